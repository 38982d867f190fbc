//! What `--show` adds to a render beyond its one image: further layers of an EXR, and the rows of a buffer.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use glam::UVec2;
use lucerna_framegraph::{Buffer, Gpu, Graph, Image};

use super::layers::OutputLayer;
use super::output_kind::OutputKind;
use crate::files::Picture;
use crate::show::{BufferRows, RowsReadback, Selected, ShowChoice, select};
use crate::transfer::Download;
use crate::usage_error::UsageError;

/// The most rows that are printed, unless the command line says which.
const PRINTED_ROWS: u32 = 32;

/// Every `--show` of the command line. [`SceneOptions`](crate::SceneOptions) declares the option, and keeps the first.
#[derive(Clone, Debug, Default)]
pub(crate) struct AllShown(pub Vec<String>);

impl FromArgMatches for AllShown {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(matches.get_many("show").into_iter().flatten().cloned().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|all| *self = all)
    }
}

impl Args for AllShown {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

/// The resources of one frame that are to be read.
#[derive(Default)]
pub(super) struct ShownResources {
    /// Each image, with the names of its channels in the file.
    layers: Vec<(Vec<String>, Image)>,
    table: Option<(Buffer, Range<u32>)>,
}

impl ShownResources {
    /// Fails unless an output of this kind, which also holds `other_layers`, can take what is chosen.
    pub fn find(graph: &mut Graph, choices: &[String], kind: OutputKind, other_layers: &[OutputLayer]) -> Result<Self> {
        let mut found = Self::default();
        let mut names = Vec::from_iter(other_layers.iter().map(|layer| layer.image().to_owned()));
        for text in choices {
            match select(graph, text)? {
                (_, Selected::Rows(..)) if choices.len() > 1 => {
                    bail!(UsageError(format!("`{text}` is a buffer, and only images can be layers of an EXR")));
                }
                (_, Selected::Rows(buffer, rows)) => {
                    let usual = 0..if kind.is_table() { u32::MAX } else { PRINTED_ROWS };
                    found.table = Some((buffer, rows.unwrap_or(usual)));
                }
                (_, Selected::Image(_)) if kind.is_table() => {
                    bail!(UsageError(format!("`{text}` is an image, and a .csv or .txt file holds a buffer's rows")));
                }
                (choice, Selected::Image(image)) if choices.len() > 1 => {
                    let name = layer_name(choice);
                    ensure!(!names.contains(&name), UsageError(format!("two layers would be called `{name}`")));
                    found.add_layer(&name, image)?;
                    names.push(name);
                }
                // It is the pipeline's output already.
                (_, Selected::Image(_)) => {}
            }
        }
        Ok(found)
    }

    fn add_layer(&mut self, name: &str, image: Image) -> Result<()> {
        let size = image.extent();
        if let Some(UVec2 { x, y }) =
            self.layers.first().map(|(_, first)| first.extent()).filter(|&first| first != size)
        {
            let problem = format!("`{name}` is {}x{}, and the first --show is {x}x{y}", size.x, size.y);
            bail!(UsageError(format!("the layers of an EXR must be of one size: {problem}")));
        }
        let channels = &ShowChoice::CHANNELS[..image.format().channels() as usize];
        self.layers
            .push((channels.iter().map(|channel| format!("{name}.{}", channel.to_uppercase())).collect(), image));
        Ok(())
    }

    pub fn read_back(self, graph: &mut Graph) -> ShownReadback {
        ShownReadback {
            layers: self.layers.into_iter().map(|(channels, image)| (channels, Download::new(graph, &image))).collect(),
            table: self.table.map(|(buffer, rows)| RowsReadback::new(graph, &buffer, rows)),
        }
    }
}

/// A range changes only the colours on a screen. In an EXR, a dot would start another layer, and names are ASCII.
fn layer_name(choice: ShowChoice) -> String {
    let name = ShowChoice { range: None, ..choice }.to_string();
    name.replace(|letter: char| letter == '.' || !letter.is_ascii() || letter.is_control(), "_")
}

/// Those resources on their way back from the GPU.
pub(super) struct ShownReadback {
    layers: Vec<(Vec<String>, Download)>,
    table: Option<RowsReadback>,
}

impl ShownReadback {
    pub fn add_layers_to(&self, picture: &mut Picture, gpu: &mut Gpu) -> Result<()> {
        for (channels, download) in &self.layers {
            picture.add_channels(&Vec::from_iter(channels.iter().map(String::as_str)), &download.wait_texels(gpu)?);
        }
        Ok(())
    }

    pub fn rows(&self, gpu: &mut Gpu) -> Result<Option<BufferRows>> {
        Ok(self.table.as_ref().map(|table| table.wait(gpu)).transpose()?)
    }
}

/// The rows as they are printed, with how to get any others.
pub(super) fn printed(rows: &BufferRows) -> String {
    let (text, BufferRows { rows: Range { start, end }, total, .. }) = (rows.to_text(), rows);
    if end - start == *total {
        return text.trim_end().into();
    }
    format!(
        "{text}These are rows {start}..{end} of {total}. NAME:rows=FIRST..END picks others, and -o FILE.csv writes all"
    )
}
