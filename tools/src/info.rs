//! `lucerna info`: what a scene holds. It needs no GPU.

use std::path::PathBuf;

use anyhow::Result;

use crate::App;
use crate::console::print;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A pbrt or glTF file [default: the demo]
    scene: Option<PathBuf>,
}

pub(crate) fn run(app: &App, arguments: Arguments) -> Result<()> {
    let scene = arguments.scene.map_or_else(|| Ok((app.scene)()), lucerna_content::load)?;
    print(scene.summary().to_string().trim_end())
}
