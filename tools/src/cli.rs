//! The list of commands, and the one place where errors are printed.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use lucerna_framegraph::suggestion;

use crate::console::{describe, print_warnings, tell};
use crate::usage_error::UsageError;
use crate::{App, bench, compare, info, inspect, render, toolchain, viewer};

/// Renders pbrt, glTF, OBJ, FBX and PLY scenes, in real time or by path tracing
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: viewer::ViewArguments,
}

#[derive(Subcommand)]
enum Command {
    /// Show a scene in a window; this is the default. With no display, render it to PNG files
    View(Box<viewer::ViewArguments>),
    /// Render a scene to an image file
    Render(Box<render::RenderArguments>),
    /// Count what a scene holds, and list the features that it uses and those that are not supported
    Info(info::InfoArguments),
    /// Draw the compiled frame: its passes, resources, barriers and memory
    Graph(Box<inspect::graph::GraphArguments>),
    /// Capture a frame for RenderDoc
    Capture(Box<inspect::capture::CaptureArguments>),
    /// Time each pass, and write a trace for Perfetto
    Profile(Box<inspect::profile::ProfileArguments>),
    /// Write a working pass to start from
    NewPass(inspect::new_pass::NewPassArguments),
    /// Measure how far one image is from another
    Compare(compare::CompareArguments),
    /// Put the shards of a render together
    Merge(render::merge::MergeArguments),
    /// Time a fixed scene, and print one line of JSON
    #[command(subcommand)]
    Bench(bench::Bench),
    /// Fetch whatever is missing into your cache folder: DXC, a software driver, the validation layers
    Setup(toolchain::setup::SetupArguments),
    /// Show the devices and tools that were found, and what to do about those that were not
    Doctor,
}

impl App {
    /// Does what the command line asks, and prints any error. Return the result from `main`.
    pub fn run(self) -> ExitCode {
        self.run_with(&Vec::from_iter(std::env::args_os())).into()
    }

    /// The same for any command line, whose first word is the program's name. Returns the exit status.
    pub fn run_with(self, words: &[OsString]) -> u8 {
        refuse_misspelt_command(words);
        let command_line = CommandLine::parse_from(words);
        print_warnings();
        let Err(error) = dispatch(&self, command_line.command.unwrap_or(Command::View(command_line.view.into())))
        else {
            return 0;
        };
        tell(format_args!("error: {}", describe(&error)));
        if error.is::<UsageError>() { 2 } else { 1 }
    }
}

/// A first word that is no command is taken for a scene, which would make a poor error of `lucerna rendr`.
fn refuse_misspelt_command(words: &[OsString]) {
    let mut command = CommandLine::command();
    let Some(word) = words.get(1).and_then(|word| word.to_str()) else { return };
    let nearest = suggestion(word, command.get_subcommands().map(clap::Command::get_name));
    let is_bare = word.starts_with(char::is_alphabetic) && !word.contains(['.', '/', '\\']) && word != "help";
    if is_bare && command.find_subcommand(word).is_none() && !std::path::Path::new(word).exists() {
        let message = format!("there is no command or scene called `{word}`{nearest}");
        command.error(clap::error::ErrorKind::InvalidSubcommand, message).exit();
    }
}

fn dispatch(app: &App, command: Command) -> Result<()> {
    match command {
        Command::View(arguments) => viewer::run(app, *arguments),
        Command::Render(mut arguments) => {
            arguments.scene = arguments.scene.over_saved()?;
            render::run(app, &arguments)
        }
        Command::Info(arguments) => info::run(app, arguments),
        Command::Graph(arguments) => inspect::graph::run(app, *arguments),
        Command::Capture(arguments) => inspect::capture::run(app, *arguments),
        Command::Profile(arguments) => inspect::profile::run(app, *arguments),
        Command::NewPass(arguments) => inspect::new_pass::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Merge(arguments) => render::merge::run(arguments),
        Command::Bench(bench) => bench.run(app),
        Command::Setup(arguments) => toolchain::setup::run(arguments),
        Command::Doctor => toolchain::doctor::run(),
    }
}
