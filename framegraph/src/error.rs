//! What can go wrong, as one typed error.

use ash::vk;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to set up the device, or to compile or run a frame.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A loader, driver, layer or compiler is absent or too old.
    #[error("{problem}\n{advice}")]
    Toolchain {
        /// What is missing.
        problem: String,
        /// What the user can do about it.
        advice: String,
    },
    /// A pass was declared wrongly.
    #[error("pass `{pass}`: {problem}")]
    Pass {
        /// The name of the pass.
        pass: String,
        /// The mistake, naming the resource or field.
        problem: String,
    },
    /// A resource cannot be made as described.
    #[error("resource `{resource}`: {problem}")]
    Resource {
        /// The name of the resource.
        resource: String,
        /// Why not.
        problem: String,
    },
    /// A shader did not compile.
    #[error("shader `{file}` did not compile:\n{message}")]
    Shader {
        /// The shader file.
        file: String,
        /// The compiler's message.
        message: String,
    },
    /// Something is larger than the device allows.
    #[error("`{resource}` is too large for this device: it needs {needed}, and the device has {available}")]
    TooLarge {
        /// The name of the resource.
        resource: String,
        /// What was asked for, with its unit.
        needed: String,
        /// What there is, with its unit.
        available: String,
    },
    /// The driver gave up on the device. Nothing made from it can be used again.
    #[error("the GPU device was lost (a driver reset, a timeout or a fault in a shader)")]
    DeviceLost,
    /// The validation layers reported something.
    #[error("the Vulkan validation layers reported:\n{0}")]
    Validation(String),
    /// A RenderDoc capture could not be taken.
    #[error("{0}")]
    Capture(String),
    /// Any other failed Vulkan call.
    #[error("a Vulkan call failed: {0:?}")]
    Vulkan(vk::Result),
}

impl Error {
    pub(crate) fn pass(pass: &str, problem: impl Into<String>) -> Self {
        Self::Pass { pass: pass.to_owned(), problem: problem.into() }
    }

    pub(crate) fn resource(resource: &str, problem: impl Into<String>) -> Self {
        Self::Resource { resource: resource.to_owned(), problem: problem.into() }
    }

    pub(crate) fn too_large(resource: &str, needed: String, available: String) -> Self {
        Self::TooLarge { resource: resource.to_owned(), needed, available }
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        if result == vk::Result::ERROR_DEVICE_LOST { Self::DeviceLost } else { Self::Vulkan(result) }
    }
}

/// A clause such as ``; did you mean `source`?`` for the candidate nearest to `name`, or nothing if none is near.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LEAST_SIMILARITY: f64 = 0.7;
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro(name, candidate), candidate))
        .filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, nearest)| format!("; did you mean `{nearest}`?"))
}

/// A byte count for people, such as `1.5 MiB`.
pub fn format_bytes(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    match (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1) {
        0 => format!("{bytes} B"),
        unit => format!("{:.1} {}", bytes as f64 / (1u64 << (10 * unit)) as f64, UNITS[unit]),
    }
}
