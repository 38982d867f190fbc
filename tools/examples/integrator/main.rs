//! An integrator of direct light, which converges in the viewer, resumes from checkpoints and renders in shards.

use lucerna::App;
use lucerna::passes::{Frame, Progressive, SampleBatch, path};

struct DirectLight;

impl Progressive for DirectLight {
    fn name(&self) -> &str {
        "direct"
    }

    fn sample(&self, frame: &mut Frame, batch: &SampleBatch) {
        let (size, filter, has_shadows) = (frame.size(), path::pixel_filter(frame), frame.enabled("shadows"));
        frame.trace("direct.hlsl").define("SHADOWS", has_shadows).bind(&filter).bind(&batch.bindings()).dispatch(size);
    }
}

fn main() -> std::process::ExitCode {
    App::new().shaders(lucerna::source_folder!()).progressive(DirectLight).run()
}
