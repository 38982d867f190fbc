//! How long frames and their passes took.

/// The times of one pass.
#[derive(Clone, Debug)]
pub struct PassTiming {
    /// The pass's name.
    pub name: String,
    /// How long the GPU took, from the end of the pass before.
    pub gpu_ms: f64,
    /// How long the CPU took to record it.
    pub cpu_ms: f64,
}

/// The times of one finished frame.
#[derive(Clone, Debug, Default)]
pub struct FrameTimings {
    /// The number that [`Gpu::submit`](crate::Gpu::submit) returned.
    pub frame: u64,
    /// When the first pass started, on the GPU's own clock.
    pub gpu_start_ms: f64,
    /// How long the GPU took, from the start of the first pass to the end of the last.
    pub gpu_ms: f64,
    /// How long the CPU took from [`Gpu::graph`](crate::Gpu::graph) to the submit, the caller's own work included.
    pub declare_ms: f64,
    /// How long the CPU took to check the passes, to find or make the plan, and to find the transient resources.
    pub plan_ms: f64,
    /// How long the CPU took to record the commands and submit them, which is mostly the driver's work.
    pub record_ms: f64,
    /// How many submissions it was [cut into](crate::Gpu::set_submission_limit).
    pub submissions: usize,
    /// Each pass that ran, in order.
    pub passes: Vec<PassTiming>,
}
