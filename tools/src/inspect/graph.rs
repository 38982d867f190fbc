//! `lucerna graph`: shows the compiled frame.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::{WARM_UP_FRAMES, open, warm_up};
use crate::console::print;
use crate::files::Roster;
use crate::{App, SceneOptions};

#[derive(clap::Args)]
pub(crate) struct GraphArguments {
    /// What to write [default: by the output's extension, else svg]
    #[arg(long)]
    format: Option<GraphFormat>,
    /// Where to write it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show the first frame, which uploads the scene, instead of a steady one
    #[arg(long)]
    first_frame: bool,
    #[command(flatten)]
    scene: SceneOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum GraphFormat {
    /// A picture of the passes, their resources and barriers, and memory against time
    Svg,
    /// A graph for Graphviz
    Dot,
    /// Everything, for programs
    Json,
}

pub(crate) fn run(app: &App, arguments: GraphArguments) -> Result<()> {
    let extension =
        arguments.output.as_ref().and_then(|path| GraphFormat::from_str(path.extension()?.to_str()?, true).ok());
    let mut roster = Roster::default();
    let output = arguments.output.map(|path| roster.add_output(path)).transpose()?;
    let mut session = open(app, &arguments.scene, Some(&mut roster))?;
    warm_up(&mut session, if arguments.first_frame { 1 } else { WARM_UP_FRAMES })?;
    roster.add_inputs(session.inputs())?;
    let frame = session.gpu.last_frame().context("no frame was compiled")?;
    let text = match arguments.format.or(extension).unwrap_or(GraphFormat::Svg) {
        GraphFormat::Svg => frame.to_svg(),
        GraphFormat::Dot => frame.to_dot(),
        GraphFormat::Json => frame.to_json(),
    };
    match output {
        Some(output) => output.write(text),
        None => print(text.trim_end()),
    }
}
