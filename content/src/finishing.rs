//! The last steps of loading a model, whatever its format.

use crate::diagnostics::Diagnostics;
use crate::files::Folder;
use crate::{Error, Scene, poses, scales};

/// Makes a model's nodes fit to render, and gives it its lists. `place_of` names a node that has an object.
pub fn finish_model(
    mut scene: Scene,
    folder: &Folder,
    place_of: &dyn Fn(usize) -> String,
    mut diagnostics: Diagnostics,
) -> Result<Scene, Error> {
    poses::charge_poses(&scene, place_of, &folder.budget)?;
    scales::settle(&mut scene, place_of, &folder.budget, &mut diagnostics)?;
    scene.size_strokes();
    diagnostics.finish(&mut scene);
    Ok(Scene { files: folder.used_files(), ..scene })
}
