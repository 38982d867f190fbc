//! Loads FBX files, binary or text, in metres and with +y up.

mod animations;
mod blends;
mod materials;
mod meshes;
mod nodes;
mod optics;
mod skins;
mod survey;
mod textures;

use std::path::Path;

use crate::files::{self, Folder};
use crate::limits::{self, Loan};
use crate::models::{ModelContext, read_with_ufbx};
use crate::{Error, ModelFormat, Scene};

const BINARY_SIGNATURE: &[u8] = b"Kaydara FBX Binary";
const TEXT_SIGNATURE: &str = "; FBX";

/// Whether a file is FBX, by its name or else its first bytes.
pub fn recognizes(path: &Path, bytes: &[u8]) -> bool {
    let start = files::text(files::head(bytes));
    files::extension(path) == "fbx" || bytes.starts_with(BINARY_SIGNATURE) || start.starts_with(TEXT_SIGNATURE)
}

/// Loads the model whose file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], report: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let folder = Folder::around(path);
    let mut context = ModelContext::new(path, &folder, ModelFormat::Fbx);
    let text = (!bytes.starts_with(BINARY_SIGNATURE)).then(|| files::text(bytes));
    let (file, _loan) = parse(text.as_deref().map_or(bytes, str::as_bytes), &context)?;
    if file.nodes.iter().all(|node| node.is_root) {
        return Err(context.error("this FBX file has no nodes"));
    }
    let shown = nodes::shown(&file);
    survey::survey(&file, &shown, &mut context);
    let recipes = materials::read_all(&shown, &mut context)?;
    context.decode_images(recipes.values(), report)?;
    nodes::add_all(&file, &mut context)?;
    let holders = meshes::add_all(&shown, &recipes, &mut context)?;
    optics::add_all(&file, &shown, &mut context);
    animations::add_all(&file, &holders, &mut context)?;
    context.finish()
}

fn options<'a>() -> ufbx::LoadOpts<'a> {
    let axes = ufbx::CoordinateAxes::right_handed_y_up();
    ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: axes,
        target_camera_axes: axes,
        target_light_axes: axes,
        target_unit_meters: 1.0,
        // A node need not inherit its parent's scale. Nodes are added so that plain products give the same result.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        skip_mesh_parts: true,
        node_depth_limit: limits::BLOCK_NESTING as u32,
        ..Default::default()
    }
}

fn parse<'a>(bytes: &[u8], context: &ModelContext<'a>) -> Result<(ufbx::SceneRoot, Loan<'a>), Error> {
    read_with_ufbx(bytes, options(), context.budget()).map_err(|fault| {
        match fault.is_damage.then(|| bytes_before_fault(bytes, context)) {
            Some(read) if bytes.starts_with(BINARY_SIGNATURE) => context.error(format!("byte {read}: {}", fault.cause)),
            Some(read) => {
                let line = 1 + bytes[..read].trim_ascii_end().iter().filter(|&&byte| byte == b'\n').count();
                Error::new(format!("{}:{line}", context.path.display()), fault.cause)
            }
            None => context.error(fault.cause),
        }
    })
}

/// The library's errors have no place, so a damaged file is read again, with a report of progress at every byte.
fn bytes_before_fault(bytes: &[u8], context: &ModelContext) -> usize {
    let mut read = 0;
    let mut note = |progress: &ufbx::Progress| {
        read = progress.bytes_read as usize;
        ufbx::ProgressResult::Continue
    };
    let options =
        ufbx::LoadOpts { progress_cb: ufbx::ProgressCb::Mut(&mut note), progress_interval_hint: 1, ..options() };
    drop(read_with_ufbx(bytes, options, context.budget()));
    read.min(bytes.len())
}
