//! The options that set up a shot, and the outputs beyond a plain image.

mod alpha;
mod camera;
mod shown;
#[cfg(unix)]
mod video;

use std::collections::BTreeMap;

use crate::support::Folder;

/// Each channel of an EXR file, by its name.
fn channels(folder: &Folder, name: &str) -> BTreeMap<String, Vec<f32>> {
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
    let channels = image.layer_data.channel_data.list.iter();
    channels.map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect())).collect()
}
