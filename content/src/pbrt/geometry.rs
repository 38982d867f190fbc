//! Builds the geometry of pbrt's shapes, in parallel.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3, Vec4, vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::description::Shape;
use super::entity::Entity;
use super::syntax::{Kind, Parameter};
use crate::files::Folder;
use crate::progress::Progress;
use crate::shapes::{Faceted, Knots, bilinear_patches, loop_subdivide, nurbs};
use crate::{Error, Geometry, Quadric, QuadricKind, TriangleMesh, files, ply};

/// What a shape turned out to be.
#[derive(Clone)]
pub enum Surface {
    /// Its geometry, and the ranges of triangles that pbrt takes as one primitive.
    Drawn(Arc<Geometry>, Arc<[Range<usize>]>),
    /// It has no area.
    Empty,
    Unsupported,
}

/// The surface of each shape. Shapes that name one PLY file share it.
pub fn build_all(shapes: &[Shape], folder: &Folder, progress: &Progress) -> Result<Vec<Surface>, Error> {
    let mut first_users = FxHashMap::default();
    let mut source = |(index, shape): (usize, &Shape)| match (shape.entity.kind(), shape.entity.string("filename")) {
        ("plymesh", Some(name)) => *first_users.entry(name.to_owned()).or_insert(index),
        _ => index,
    };
    let sources: Vec<usize> = shapes.iter().enumerate().map(&mut source).collect();
    let build_once = |(index, shape): (usize, &Shape)| match sources[index] == index {
        true => progress.count(build(&shape.entity, folder)),
        false => progress.count(Ok(Surface::Empty)),
    };
    let built: Vec<_> = shapes.par_iter().enumerate().with_max_len(1 + shapes.len() / 4096).map(build_once).collect();
    sources.into_iter().map(|source| built[source].clone()).collect()
}

fn build(entity: &Entity, folder: &Folder) -> Result<Surface, Error> {
    let shape = match entity.kind() {
        "sphere" | "disk" | "cylinder" => return quadric(entity),
        "plymesh" => {
            let path = folder.resolve(entity.required_string("filename")?);
            let surface = files::read(&path).and_then(|bytes| ply::parse(&bytes)).and_then(checked);
            return surface.map_err(|cause| entity.error(format!("{}: {cause}", path.display())));
        }
        "trianglemesh" => triangle_mesh(entity).map(Faceted::from),
        "bilinearmesh" => vertices(entity).and_then(|vertices| bilinear_patches(&vertices, &faces(entity)?)),
        "loopsubdiv" => subdivision_surface(entity).map(Faceted::from),
        "heightfield" => height_field(entity).map(Faceted::from),
        "nurbs" => spline_surface(entity).map(Faceted::from),
        "cone" | "paraboloid" | "hyperboloid" => Ok(revolved(entity).into()),
        _ => return Ok(Surface::Unsupported),
    };
    shape.and_then(checked).map_err(|cause| entity.error(cause))
}

fn checked(shape: Faceted) -> Result<Surface, String> {
    let mesh = shape.mesh.checked()?;
    Ok(if mesh.triangles.is_empty() {
        Surface::Empty
    } else {
        Surface::Drawn(Arc::new(mesh.into()), shape.patches.into())
    })
}

fn sweep(entity: &Entity) -> f32 {
    entity.float("phimax", 360.0).clamp(0.0, 360.0) / 360.0 * TAU
}

/// `zmin` and `zmax`, in order.
fn heights(entity: &Entity, low: f32, high: f32) -> [f32; 2] {
    let (low, high) = (entity.float("zmin", low), entity.float("zmax", high));
    [low.min(high), low.max(high)]
}

fn quadric(entity: &Entity) -> Result<Surface, Error> {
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
        ..=0.0 => Ok(Surface::Empty),
        0.0..=f32::MAX => Ok(Surface::Drawn(Arc::new(quadric.into()), Arc::default())),
        _ => Err(entity.error("the shape is too large to represent")),
    }
}

fn revolved(entity: &Entity) -> TriangleMesh {
    let radius = entity.float("radius", 1.0);
    let line = |from: Vec3, to: Vec3| TriangleMesh::revolved(sweep(entity), |v| from.lerp(to, v));
    match entity.kind() {
        "cone" => line(Vec3::X * radius, Vec3::Z * entity.float("height", 1.0)),
        "hyperboloid" => line(entity.triple("p1", Vec3::ZERO), entity.triple("p2", Vec3::ONE)),
        _ => {
            let [low, high] = heights(entity, 0.0, 1.0);
            // Squaring spaces the rings evenly in radius, which keeps the tip round.
            let point = |z: f32| vec3(radius * (z / high).max(0.0).sqrt(), 0.0, z);
            let mut mesh = TriangleMesh::revolved(sweep(entity), |v| point(low.lerp(high, v * v)));
            mesh.uvs.iter_mut().for_each(|uv| uv.y *= uv.y);
            mesh
        }
    }
}

/// The attributes of an inline mesh, with no triangles.
fn vertices(entity: &Entity) -> Result<TriangleMesh, String> {
    let positions = entity.triples("P").to_vec();
    if positions.is_empty() && !entity.integers("indices").is_empty() {
        return Err("the mesh needs positions in \"point3 P\"".into());
    }
    let uvs = ["uv", "st"].iter().find_map(|name| entity.find(name, &[Kind::Pair, Kind::Float]));
    let uvs = uvs.map_or(&[][..], Parameter::floats).as_chunks().0.iter().copied().map(Vec2::from);
    Ok(TriangleMesh {
        normals: entity.triples("N").to_vec(),
        tangents: entity.triples("S").iter().map(|tangent| tangent.normalize_or(Vec3::X).extend(1.0)).collect(),
        // pbrt-v3 lets a mesh have more than it needs.
        uvs: uvs.take(positions.len()).collect(),
        positions,
        ..TriangleMesh::default()
    })
}

/// The corners of each face. A mesh of one face needs no indices.
fn faces<const CORNERS: usize>(entity: &Entity) -> Result<Vec<[u32; CORNERS]>, String> {
    let indices: &[u32] = bytemuck::cast_slice(entity.integers("indices"));
    match (indices.as_chunks(), entity.triples("P").len()) {
        (([], []), points) if points == CORNERS => Ok(vec![std::array::from_fn(|corner| corner as u32)]),
        (([], []), 1..) => Err("the mesh needs \"integer indices\"".into()),
        ((faces, []), _) => Ok(faces.to_vec()),
        _ => Err(format!("the mesh needs a multiple of {CORNERS} indices, not {}", indices.len())),
    }
}

fn triangle_mesh(entity: &Entity) -> Result<TriangleMesh, String> {
    Ok(TriangleMesh { triangles: faces(entity)?, ..vertices(entity)? })
}

fn subdivision_surface(entity: &Entity) -> Result<TriangleMesh, String> {
    // pbrt's normals point to the side from which the corners run clockwise.
    let triangles = faces(entity)?.into_iter().map(|[a, b, c]| [a, c, b]).collect();
    let cage = TriangleMesh { positions: entity.triples("P").to_vec(), triangles, ..TriangleMesh::default() };
    loop_subdivide(cage.checked()?, entity.integer("levels", entity.integer("nlevels", 3)).max(0).cast_unsigned())
}

fn height_field(entity: &Entity) -> Result<TriangleMesh, String> {
    let [columns, rows] = ["nu", "nv"].map(|name| entity.integer(name, 0).max(0).cast_unsigned());
    let heights = entity.floats("Pz");
    if columns.min(rows) < 2 || heights.len() as u64 != u64::from(columns) * u64::from(rows) {
        return Err(format!("there are {} heights for a grid of {columns}x{rows}", heights.len()));
    }
    let mut mesh = TriangleMesh::grid(columns - 1, rows - 1, |uv| (uv.extend(0.0), Vec3::Z));
    mesh.positions.iter_mut().zip(heights).for_each(|(position, &height)| position.z = height);
    Ok(TriangleMesh { normals: Vec::new(), ..mesh })
}

fn spline_surface(entity: &Entity) -> Result<TriangleMesh, String> {
    let [u, v] = ["u", "v"].map(|axis| {
        let count = |name: String| entity.integer(&name, 0).max(0) as usize;
        let wanted = entity.float(&format!("{axis}0"), f32::MIN)..=entity.float(&format!("{axis}1"), f32::MAX);
        Knots::new(
            entity.floats(&format!("{axis}knots")),
            count(format!("n{axis}")),
            count(format!("{axis}order")),
            wanted,
        )
    });
    let plain = entity.triples("P").iter().map(|point| point.extend(1.0));
    let weighted = entity.floats("Pw").as_chunks().0.iter().copied().map(Vec4::from);
    nurbs(&u?, &v?, &plain.chain(weighted).collect::<Vec<_>>())
}
