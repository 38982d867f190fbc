//! Loads pbrt-v3 and pbrt-v4 scenes, with each version's own defaults and meanings.

mod builder;
mod camera;
mod colors;
mod description;
mod entity;
mod film;
mod geometry;
mod images;
mod lexer;
mod lights;
mod materials;
mod media;
mod names;
mod objects;
mod parser;
mod power;
mod sources;
mod syntax;
mod textures;
mod transforms;
mod walker;

use std::path::Path;

use crate::gaps::Gaps;
use crate::progress::Progress;
use crate::{Convention, Error, Scene};

/// The versions of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// Loads the scene whose main file is at `path` and holds `bytes`.
pub fn load(path: &Path, bytes: &[u8], report: &(dyn Fn(f32) + Sync)) -> Result<Scene, Error> {
    let sources = sources::Sources::parse(path, bytes)?;
    let (version, folder) = (sources.version(), &sources.folder);
    let mut gaps = Gaps::default();
    let description = walker::describe(&sources, version, &mut gaps)?;

    let requests = images::requests(&description, version, folder);
    let progress = Progress::new(requests.len() + description.shapes.len(), report);
    let (images, geometries) = rayon::join(
        || images::load_all(requests, folder, &progress),
        || geometry::build_all(&description.shapes, folder, &progress),
    );

    let mut builder = builder::Builder::new(&description, version, folder, images, gaps);
    let mut scene = Scene { convention: version.convention(), film: builder.film()?, ..Scene::default() };
    scene.nodes.push(builder.camera()?);
    for light in &description.lights {
        scene.nodes.extend(builder.light(light)?);
    }
    builder.add_objects(geometries?, &mut scene.nodes)?;
    builder.gaps.finish(&mut scene);
    scene.files = folder.used_files();
    Ok(scene)
}
