//! `lucerna info`: what a scene holds. It needs no GPU.

use std::path::PathBuf;

use anyhow::Result;

use crate::App;
use crate::console::{one_line, print};

#[derive(clap::Args)]
pub(crate) struct InfoArguments {
    /// A pbrt or glTF file [default: the demo]
    scene: Option<PathBuf>,
}

pub(crate) fn run(app: &App, arguments: InfoArguments) -> Result<()> {
    let scene = arguments.scene.map_or_else(|| Ok((app.scene)()), lucerna_content::load)?;
    let mut summary = scene.summary();
    let gaps = summary.unsupported.iter_mut().chain(&mut summary.unsupported_in_hybrid);
    let gaps = gaps.flat_map(|gap| [&mut gap.location, &mut gap.feature]);
    let warnings = summary.warnings.iter_mut().flat_map(|warning| [&mut warning.location, &mut warning.text]);
    gaps.chain(warnings).for_each(|text| *text = one_line(&text));
    print(summary.to_string().trim_end())
}
