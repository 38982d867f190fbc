//! What a driver says of the code that it has compiled, through `VK_KHR_pipeline_executable_properties`.

use std::ffi::CStr;
use std::sync::atomic::Ordering;

use ash::{khr, vk};

use crate::{Device, Result};

/// What Mesa's and AMD's drivers, and NVIDIA's, call the registers of a thread.
const REGISTER_NAMES: [&str; 4] = ["VGPRs", "numUsedVgprs", "Register Count", "Max live registers"];

/// What drivers call the registers that did not fit, and were moved to memory.
const SPILL_NAMES: [&str; 3] = ["Spilled VGPRs", "Spilled SGPRs", "Spill Count"];

/// What they call the memory that stands in for registers, which holds spills and arrays.
const SCRATCH_NAMES: [&str; 4] = ["Scratch size", "scratchMemUsageInBytes", "Local Memory Size", "Scratch Memory Size"];

/// The figures for one compiled shader of a pipeline.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderStatistics {
    /// What the driver calls the shader.
    pub name: String,
    /// Each figure, by the driver's own name for it.
    pub figures: Vec<(String, f64)>,
}

impl ShaderStatistics {
    /// The vector registers of each thread, if the driver says.
    pub fn registers(&self) -> Option<u64> {
        self.sum(&REGISTER_NAMES)
    }

    /// How many registers were spilled to memory, if the driver says.
    pub fn spills(&self) -> Option<u64> {
        self.sum(&SPILL_NAMES)
    }

    /// The bytes of memory for spills and for arrays, if the driver says.
    pub fn scratch_bytes(&self) -> Option<u64> {
        // NVIDIA's driver leaves stray bits in the high word.
        self.sum(&SCRATCH_NAMES).map(|bytes| bytes & u64::from(u32::MAX))
    }

    fn sum(&self, names: &[&str]) -> Option<u64> {
        let figures = self.figures.iter().filter(|(name, _)| names.contains(&name.as_str()));
        figures.map(|&(_, value)| value as u64).reduce(|sum, value| sum + value)
    }
}

impl Device {
    /// The flags to make a pipeline with. They are empty unless statistics are wanted, and the driver has them.
    pub(crate) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        let is_possible = self.0.adapter.features.executables.pipeline_executable_info == vk::TRUE;
        if is_possible && self.0.keeps_statistics.load(Ordering::Relaxed) {
            vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
        } else {
            vk::PipelineCreateFlags::empty()
        }
    }

    /// The statistics of each shader in a pipeline, if `flags` asked for them.
    ///
    /// # Safety
    /// The pipeline must be this device's, and made with `flags` from [`pipeline_flags`](Self::pipeline_flags).
    pub(crate) unsafe fn statistics_of(
        &self,
        pipeline: vk::Pipeline,
        flags: vk::PipelineCreateFlags,
    ) -> Result<Vec<ShaderStatistics>> {
        if !flags.contains(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR) {
            return Ok(Vec::new());
        }
        let extension = khr::pipeline_executable_properties::Device::new(&self.0.instance.raw, self.raw());
        let whole = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the flag is given only where the extension is on.
        let executables = unsafe { extension.get_pipeline_executable_properties(&whole) }?;
        let mut shaders = Vec::new();
        for (index, executable) in (0..).zip(executables) {
            let one = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            // SAFETY: the pipeline has this executable, and was made with the flag.
            let statistics = unsafe { extension.get_pipeline_executable_statistics(&one) }?;
            let figures = statistics.iter().map(figure).collect();
            shaders.push(ShaderStatistics { name: text(executable.name_as_c_str().ok()), figures });
        }
        Ok(shaders)
    }
}

fn figure(statistic: &vk::PipelineExecutableStatisticKHR) -> (String, f64) {
    use vk::PipelineExecutableStatisticFormatKHR as Kind;
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match statistic.format {
            Kind::BOOL32 => statistic.value.b32.into(),
            Kind::INT64 => statistic.value.i64 as f64,
            Kind::UINT64 => statistic.value.u64 as f64,
            _ => statistic.value.f64,
        }
    };
    (text(statistic.name_as_c_str().ok()), value)
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
