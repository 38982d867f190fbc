//! `--show`: makes any image or buffer of the frame graph visible.

mod choice;
mod colors;
mod columns;
mod listing;
mod probe;
mod rows;
mod selection;
#[cfg(test)]
mod tests;

use lucerna_framegraph::{Error, Graph, Result};
use lucerna_passes::Output;

pub(crate) use choice::ShowChoice;
pub(crate) use listing::{FrameResource, ResourceShape};
pub(crate) use probe::Probe;
pub(crate) use rows::{BufferRows, RowsReadback};
pub(crate) use selection::Selected;

/// The image that `choice` names, in the words of `--show`: its own values, and colours for them.
pub(crate) fn show(graph: &mut Graph, choice: &str) -> Result<Output> {
    match select(graph, choice)? {
        (choice, Selected::Image(image)) => Ok(colors::in_color(graph, image, choice.range)),
        (choice, Selected::Rows(..)) => Err(choice.fault("it is a buffer, which has rows and no image".into())),
    }
}

/// As [`show`] if an image is chosen, and else `output`. A wrong choice fails the graph.
pub(crate) fn show_instead(graph: &mut Graph, choice: Option<&str>, output: Output) -> Output {
    match choice.map(|choice| select(graph, choice)) {
        Some(Ok((choice, Selected::Image(image)))) => return colors::in_color(graph, image, choice.range),
        // The passes that fill it are then compiled and run, though the output may not need them.
        Some(Ok((_, Selected::Rows(buffer, _)))) => graph.keep(&buffer),
        Some(Err(error)) => graph.fail(error),
        None => {}
    }
    output
}

/// Reads the words of `--show`, and finds what they name.
pub(crate) fn select(graph: &mut Graph, text: &str) -> Result<(ShowChoice, Selected)> {
    let choice: ShowChoice = text.parse().map_err(|problem| Error::Resource { resource: text.into(), problem })?;
    let selected = Selected::find(graph, &choice)?;
    Ok((choice, selected))
}
