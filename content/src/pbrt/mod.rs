//! Loads pbrt-v3 and pbrt-v4 scenes, with each version's own defaults and meanings.
//!
//! The files are parsed (`sources`), cleared of what pbrt would not use (`screening`), run through the graphics state
//! (`walker`), and built into scene data (`builder`). `report` decides which faults are warnings.

mod builder;
mod camera;
mod colors;
mod curves;
mod description;
mod dispersion;
mod displacement;
mod entity;
mod film;
mod foreign;
mod geometry;
mod image_lights;
mod images;
mod includes;
mod integrator;
mod lens;
mod lexer;
mod lights;
mod materials;
mod media;
mod medium_fields;
mod meshes;
mod motion;
mod names;
mod objects;
mod overrides;
mod parser;
mod power;
mod report;
mod screening;
mod sources;
mod state;
mod subsurface;
mod syntax;
mod textures;
mod transforms;
mod vocabulary;
mod vocabulary_table;
mod walker;

use std::path::Path;

use crate::progress::TaskCounter;
use crate::{Convention, Error, Scene};

/// The versions of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Version {
    V3,
    V4,
}

impl Version {
    /// The one of two values that belongs to this version.
    fn pick<T>(self, v3: T, v4: T) -> T {
        if self == Self::V3 { v3 } else { v4 }
    }

    fn convention(self) -> Convention {
        self.pick(Convention::PbrtV3, Convention::PbrtV4)
    }
}

/// Whether a file is seen to start with one of pbrt's directives, whatever its name.
pub fn recognizes(bytes: &[u8]) -> bool {
    parser::starts_with_directive(&crate::files::text(crate::files::head(bytes)))
}

/// Loads the scene whose main file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], on_progress: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let (sources, mut report) = sources::Sources::parse(path, bytes)?;
    let (version, folder) = (report.version, &sources.folder);
    let description = walker::describe(&sources, &mut report)?;

    let requests = images::requests(&description, version, folder);
    let progress = TaskCounter::new(requests.len() + description.shapes.len(), on_progress);
    let (images, geometries) = rayon::join(
        || images::load_all(requests, folder, &progress),
        || geometry::build_all(&description.shapes, folder, &progress, &mut report),
    );

    let mut builder = builder::Builder::new(&description, folder, images, report);
    let mut scene = Scene { convention: version.convention(), film: builder.film()?, ..Scene::default() };
    builder.add_camera(&mut scene)?;
    for light in &description.lights {
        scene.nodes.extend(builder.light(light)?);
    }
    builder.add_objects(geometries?, &mut scene.nodes)?;
    builder.finish_motion(&mut scene);
    builder.check_lit(&scene);
    builder.fit_integrator(&mut scene);
    builder.report.diagnostics.finish(&mut scene);
    scene.files = folder.used_files();
    Ok(scene)
}
