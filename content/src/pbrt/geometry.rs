//! Builds the geometry of pbrt's shapes, in parallel.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::description::DeclaredShape;
use super::entity::Entity;
use super::meshes::{MeshReader, expected_size, heights, sweep};
use super::report::PbrtReport;
use super::syntax::Directive;
use super::{Version, curves};
use crate::files::Folder;
use crate::progress::TaskCounter;
use crate::shapes::{Faceted, Fineness, ShapeFault, curve_quads, reserve_mesh};
use crate::{Error, Geometry, Quadric, QuadricKind, files, ply};

/// What a shape turned out to be.
#[derive(Clone)]
pub enum LoadedShape {
    /// Its geometry, and the ranges of triangles that pbrt takes as one primitive.
    Drawn(Arc<Geometry>, Arc<[Range<usize>]>),
    /// It has no area, or pbrt leaves it out.
    Empty,
    Unsupported,
}

/// What tells that two shapes have the same geometry.
#[derive(PartialEq, Eq, Hash)]
enum Origin<'a> {
    File(&'a str),
    /// A directive in a file that may be included more than once.
    Text(*const Directive),
}

/// For each shape, the first that has the same geometry.
fn first_users<'a>(shapes: &[DeclaredShape<'a>]) -> Vec<usize> {
    let mut known = FxHashMap::default();
    let first_user = |(index, DeclaredShape { entity, .. }): (usize, &DeclaredShape<'a>)| {
        let origin = match (entity.kind(), entity.string("filename")) {
            ("plymesh", Some(name)) => Origin::File(name),
            // Its mesh may hold its neighbours too.
            ("curve", _) => return index,
            _ if entity.inherited.attributes.is_empty() => Origin::Text(entity.directive),
            _ => return index,
        };
        *known.entry(origin).or_insert(index)
    };
    shapes.iter().enumerate().map(first_user).collect()
}

/// The surface of each shape. Shapes that have the same geometry share it.
pub fn build_all(
    shapes: &[DeclaredShape],
    folder: &Folder,
    progress: &TaskCounter,
    report: &mut PbrtReport,
) -> Result<Vec<LoadedShape>, Error> {
    let (first_users, version) = (first_users(shapes), report.version);
    let is_first = |index: usize| first_users[index] == index;
    // All are charged before any is built, so that a scene that is too large is refused at once.
    for (_, DeclaredShape { entity, .. }) in shapes.iter().enumerate().filter(|(index, _)| is_first(*index)) {
        reserve_mesh(expected_size(entity), &folder.budget).map_err(|fault| entity.error(fault))?;
    }
    let bundle_sizes = curves::bundle_sizes(shapes);
    let fineness = Fineness::for_scene(bundle_sizes.iter().sum());
    let build_once = |(index, shape): (usize, &DeclaredShape)| {
        let (mut notes, mut faulty_curves) = (Vec::new(), Vec::new());
        let surface = if bundle_sizes[index] > 0 {
            curves::build(&shapes[index..][..bundle_sizes[index]], version, fineness, &folder.budget).and_then(
                |(mesh, faults)| {
                    faulty_curves = faults;
                    finish_mesh(mesh.into(), folder, &mut notes)
                },
            )
        } else if is_first(index) && shape.entity.kind() != "curve" {
            build(&shape.entity, version, folder, &mut notes)
        } else {
            Ok(LoadedShape::Empty)
        };
        progress.count((surface, notes, faulty_curves))
    };
    let built: Vec<_> = shapes.par_iter().enumerate().with_max_len(1 + shapes.len() / 4096).map(build_once).collect();

    let mut surfaces: Vec<LoadedShape> = Vec::with_capacity(shapes.len());
    for (index, (surface, notes, faulty_curves)) in built.into_iter().enumerate() {
        for (offset, cause) in faulty_curves {
            report.tolerate(shapes[index + offset].entity.error(cause), "left out")?;
        }
        let entity = &shapes[index].entity;
        let about = |text: &dyn std::fmt::Display| match entity.string("filename") {
            Some(name) => entity.error(format!("\"{name}\": {text}")),
            None => entity.error(text),
        };
        for Error { location, cause } in notes.iter().map(|note| about(note)) {
            report.diagnostics.warn(location, cause);
        }
        surfaces.push(match surface {
            _ if !is_first(index) => surfaces[first_users[index]].clone(),
            Ok(surface) => surface,
            Err(ShapeFault::Invalid(cause)) => {
                report.tolerate(about(&cause), "left out").map(|()| LoadedShape::Empty)?
            }
            Err(ShapeFault::TooLarge(cause)) => return Err(about(&cause)),
        });
    }
    Ok(surfaces)
}

fn build(
    entity: &Entity,
    version: Version,
    folder: &Folder,
    notes: &mut Vec<String>,
) -> Result<LoadedShape, ShapeFault> {
    let shape = match entity.kind() {
        "sphere" | "disk" | "cylinder" => return quadric(entity),
        "plymesh" => Some(ply_mesh(entity, version, folder, notes)?),
        _ => MeshReader { entity, version, budget: &folder.budget, notes }.read()?,
    };
    shape.map_or(Ok(LoadedShape::Unsupported), |shape| finish_mesh(shape, folder, notes))
}

fn finish_mesh(mut shape: Faceted, folder: &Folder, notes: &mut Vec<String>) -> Result<LoadedShape, ShapeFault> {
    notes.extend(shape.mesh.repair(&folder.budget)?);
    let mesh = shape.mesh;
    Ok(if mesh.triangles.is_empty() {
        LoadedShape::Empty
    } else {
        LoadedShape::Drawn(Arc::new(mesh.into()), shape.patches.into())
    })
}

fn ply_mesh(
    entity: &Entity,
    version: Version,
    folder: &Folder,
    notes: &mut Vec<String>,
) -> Result<Faceted, ShapeFault> {
    let path = folder.resolve(entity.string("filename").ok_or("\"plymesh\" needs a \"string filename\"")?);
    let (shape, other_faces) = match files::read(&path) {
        Ok(bytes) => ply::parse(&bytes, &folder.budget)?,
        Err(files::ReadFault::Unreadable(cause)) => return Err(ShapeFault::Invalid(cause)),
        Err(files::ReadFault::TooLarge(cause)) => return Err(ShapeFault::TooLarge(cause)),
    };
    if other_faces > 0 {
        notes.push(format!("{other_faces} faces are neither triangles nor quads (left out)"));
    }
    // pbrt-v3 cuts a quad into two triangles, and pbrt-v4 makes a bilinear patch of it.
    if version == Version::V3 { Ok(shape) } else { curve_quads(shape, &folder.budget) }
}

fn quadric(entity: &Entity) -> Result<LoadedShape, ShapeFault> {
    let radius = entity.float("radius", 1.0).abs();
    let kind = match entity.kind() {
        "sphere" => {
            let [z_min, z_max] = heights(entity, -radius, radius).map(|z| z.clamp(-radius, radius));
            QuadricKind::Sphere { z_min, z_max }
        }
        "disk" => {
            let inner_radius = entity.float("innerradius", 0.0).abs();
            QuadricKind::Disk { height: entity.float("height", 0.0), inner_radius }
        }
        _ => {
            let [z_min, z_max] = heights(entity, -1.0, 1.0);
            QuadricKind::Cylinder { z_min, z_max }
        }
    };
    let quadric = Quadric { kind, radius, phi_max: sweep(entity) };
    match quadric.area() {
        ..=0.0 => Ok(LoadedShape::Empty),
        0.0..=f32::MAX => Ok(LoadedShape::Drawn(Arc::new(quadric.into()), Arc::default())),
        _ => Err(ShapeFault::TooLarge("the shape is too large to represent".into())),
    }
}
