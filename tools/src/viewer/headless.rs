//! What `lucerna view` does with no display: it renders each pipeline's image to a PNG in the working folder.

use anyhow::Result;
use glam::{UVec2, uvec2};
use lucerna_framegraph::Device;

use super::ViewArguments;
use crate::app::{HYBRID, PATH};
use crate::files::unused_path;
use crate::{App, render};

/// What a software driver renders in about a minute.
const SOFTWARE_SIZE: UVec2 = uvec2(480, 270);
const SOFTWARE_SAMPLES: u32 = 32;
const SOFTWARE_FRAMES: u32 = 16;

pub(super) fn run(app: &App, ViewArguments { scene, against, denoise, mut frames, .. }: ViewArguments) -> Result<()> {
    let mut scene = scene.over_saved()?;
    let against = against.map(|mode| app.known_mode(&mode)).transpose()?;
    if Device::new(&scene.device.options())?.info().is_software {
        scene.size.get_or_insert(SOFTWARE_SIZE);
        scene.spp.get_or_insert(SOFTWARE_SAMPLES);
        frames.get_or_insert(SOFTWARE_FRAMES);
    }
    // As in the window, stand-ins are shown and listed.
    scene.allow_unsupported = true;
    let modes = match scene.mode.take().or(app.default_mode.clone()) {
        Some(mode) => vec![mode],
        None if against.is_some() => vec![HYBRID.into()],
        // These name things that only one pipeline may have.
        None if !scene.disable.is_empty() || !scene.set.is_empty() || scene.show.is_some() => vec![HYBRID.into()],
        None => vec![HYBRID.into(), PATH.into()],
    };
    for mode in modes.into_iter().chain(against) {
        let output = unused_path(&scene.file_name(&mode, "png"));
        let denoise = denoise && app.find_progressive(&mode).is_some();
        scene.mode = Some(mode);
        render::run(
            app,
            &render::RenderArguments { output, scene: scene.clone(), frames, denoise, ..Default::default() },
        )?;
    }
    Ok(())
}
