//! `lucerna info`: what a scene holds. It needs no GPU.

use std::path::PathBuf;

use anyhow::Result;

use crate::console::{one_line, print};
use crate::editing::edits::WorldEdits;
use crate::{App, SceneOptions};

#[derive(clap::Args)]
pub(crate) struct InfoArguments {
    /// A pbrt, glTF, OBJ, FBX or PLY file, or a saved view [default: the demo]
    scene: Option<PathBuf>,
}

pub(crate) fn run(app: &App, arguments: InfoArguments) -> Result<()> {
    let options = SceneOptions { scene: arguments.scene, ..SceneOptions::default() }.over_saved()?;
    let mut scene = options.scene_file().map_or_else(|| Ok((app.scene)()), lucerna_content::load)?;
    if let Some(view) = &options.saved {
        // Edits may be of the camera and the light that a scene is given.
        let mut world = app.start_world(&options.complete(scene.clone())?.0);
        let mut edits = WorldEdits::new(&world);
        scene.warnings.extend(view.edit(&mut world, &mut edits, &app.inspectors)?);
    }
    let mut summary = scene.summary();
    let gaps = summary.unsupported.iter_mut().chain(&mut summary.unsupported_in_hybrid);
    let gaps = gaps.flat_map(|gap| [&mut gap.location, &mut gap.feature]);
    let warnings = summary.warnings.iter_mut().flat_map(|warning| [&mut warning.location, &mut warning.text]);
    gaps.chain(warnings).for_each(|text| *text = one_line(&text));
    print(summary.to_string().trim_end())
}
