//! The options that debug shaders.

use anyhow::Result;
use lucerna_framegraph::Gpu;
use lucerna_passes::Renderer;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct DebugOptions {}

impl DebugOptions {
    pub fn apply(&self, _gpu: &mut Gpu, _renderer: &mut Renderer) -> Result<()> {
        Ok(())
    }
}
