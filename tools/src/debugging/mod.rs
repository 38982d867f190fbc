//! The options that debug shaders.

use glam::UVec2;
use lucerna_framegraph::Gpu;

use crate::console::tell;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct DebugOptions {
    /// Print what shaders printf for this pixel, counted from the top left corner
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, help_heading = "Debugging")]
    pub pixel: Option<UVec2>,
    /// Stop at the first pass that writes NaN or infinity, and name it
    #[arg(long, help_heading = "Debugging")]
    pub check_finite: bool,
}

impl DebugOptions {
    pub fn apply(&self, gpu: &mut Gpu) {
        gpu.set_check_finite(self.check_finite);
        if self.pixel.is_some() {
            gpu.set_print_pixel(self.pixel);
            gpu.set_print_listener(Some(|line| tell(line)));
        }
    }
}

fn parse_pixel(text: &str) -> Result<UVec2, String> {
    let coordinate = |text: &str| text.trim().parse().ok();
    let pixel = text.split_once(',').and_then(|(x, y)| Some(UVec2::new(coordinate(x)?, coordinate(y)?)));
    pixel.ok_or_else(|| "expected a column and a row, each from 0, as in 640,360".into())
}
