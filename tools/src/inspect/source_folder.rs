//! Finds the shaders that lie beside a program's source.

use std::path::{Path, PathBuf};

/// The folder of the source file in which this is written, for [`App::shaders`](crate::App::shaders).
///
/// It is a place on the machine that built the program. One that is installed elsewhere embeds its shaders with
/// [`App::shader_sources`](crate::App::shader_sources).
#[macro_export]
macro_rules! source_folder {
    () => {
        $crate::folder_of_source(env!("CARGO_MANIFEST_DIR"), file!())
    };
}

/// `file` is relative to the workspace's root, which is the package's folder or one above it.
#[doc(hidden)]
pub fn folder_of_source(package: &str, file: &str) -> PathBuf {
    let found = Path::new(package).ancestors().map(|root| root.join(file)).find(|path| path.is_file());
    found.as_deref().and_then(Path::parent).unwrap_or(Path::new(package)).to_owned()
}
