//! Reads the meshes that a pbrt file spells out, and tessellates the shapes that have no exact form in Lucerna.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec4, vec3};

use super::Version;
use super::entity::Entity;
use super::syntax::{Parameter, ParameterKind};
use crate::TriangleMesh;
use crate::limits::Budget;
use crate::shapes::{Faceted, Knots, NURBS_CELLS, REVOLVED_CELLS, ShapeFault};
use crate::shapes::{bilinear_patches, loop_subdivide, nurbs, subdivided_size};

/// The angle that a shape is swept through.
pub fn sweep(entity: &Entity) -> f32 {
    entity.float("phimax", 360.0).clamp(0.0, 360.0) / 360.0 * TAU
}

/// `zmin` and `zmax`, in order.
pub fn heights(entity: &Entity, low: f32, high: f32) -> [f32; 2] {
    let (low, high) = (entity.float("zmin", low), entity.float("zmax", high));
    [low.min(high), low.max(high)]
}

/// The vertices and triangles that a shape will have, where its parameters alone tell.
pub fn expected_size(entity: &Entity) -> [usize; 2] {
    let (points, faces) = (entity.triples("P").len(), entity.integers("indices").len() / 3);
    let grid = |cells: usize| [cells, 2 * cells];
    match entity.kind() {
        "trianglemesh" => [points, faces],
        "loopsubdiv" => subdivided_size(points, faces, levels(entity)),
        "heightfield" => grid(entity.floats("Pz").len()),
        "nurbs" => grid(NURBS_CELLS.pow(2) as usize),
        "cone" | "paraboloid" | "hyperboloid" => grid(REVOLVED_CELLS.element_product() as usize),
        _ => [0, 0],
    }
}

/// Makes the mesh of one shape.
pub struct MeshReader<'a> {
    pub entity: &'a Entity<'a>,
    pub version: Version,
    pub budget: &'a Budget,
    /// The warnings so far.
    pub notes: &'a mut Vec<String>,
}

impl MeshReader<'_> {
    /// The shape's mesh, not yet checked, or `None` if it is of another type.
    pub fn read(&mut self) -> Result<Option<Faceted>, ShapeFault> {
        let mesh = match self.entity.kind() {
            "trianglemesh" => TriangleMesh { triangles: self.faces()?, ..self.vertices()? },
            "bilinearmesh" => return bilinear_patches(&self.vertices()?, &self.faces()?, self.budget).map(Some),
            "loopsubdiv" => self.subdivision_surface()?,
            "heightfield" => height_field(self.entity)?,
            "nurbs" => spline_surface(self.entity)?,
            "cone" | "paraboloid" | "hyperboloid" => revolved(self.entity),
            _ => return Ok(None),
        };
        Ok(Some(mesh.into()))
    }

    /// The attributes of an inline mesh, with no triangles.
    fn vertices(&mut self) -> Result<TriangleMesh, String> {
        let entity = self.entity;
        let positions = entity.triples("P").to_vec();
        if positions.is_empty() && !entity.integers("indices").is_empty() {
            return Err("the mesh needs positions in \"point3 P\"".into());
        }
        let uvs = [ParameterKind::Pair, ParameterKind::Float]
            .iter()
            .find_map(|&kind| entity.find("uv", &[kind]).or(entity.find("st", &[kind])));
        let mut uvs = uvs.map_or(&[][..], Parameter::floats).as_chunks().0;
        if self.version == Version::V3 && uvs.len() > positions.len() {
            let (given, vertices) = (uvs.len(), positions.len());
            self.notes
                .push(format!("there are {given} texture coordinates for {vertices} vertices (the first are used)"));
            uvs = &uvs[..vertices];
        }
        let tangents = self.one_each("tangents", entity.triples("S"));
        Ok(TriangleMesh {
            normals: self.one_each("normals", entity.triples("N")).to_vec(),
            tangents: tangents.iter().map(|tangent| tangent.normalize_or(Vec3::X).extend(1.0)).collect(),
            uvs: self.one_each("texture coordinates", uvs).iter().copied().map(Vec2::from).collect(),
            positions,
            ..TriangleMesh::default()
        })
    }

    /// The values if there is one for each vertex, or else none.
    fn one_each<'v, T>(&mut self, name: &str, values: &'v [T]) -> &'v [T] {
        let vertices = self.entity.triples("P").len();
        if values.is_empty() || values.len() == vertices {
            return values;
        }
        self.notes.push(format!("there are {} {name} for {vertices} vertices (ignored)", values.len()));
        &[]
    }

    /// The corners of each face. In pbrt-v4 a mesh of one face needs no indices.
    fn faces<const CORNERS: usize>(&mut self) -> Result<Vec<[u32; CORNERS]>, String> {
        let indices: &[u32] = bytemuck::cast_slice(self.entity.integers("indices"));
        let (faces, excess) = indices.as_chunks();
        match self.entity.triples("P").len() {
            _ if !excess.is_empty() => self.notes.push(format!(
                "the mesh needs a multiple of {CORNERS} indices, not {} (the last are ignored)",
                indices.len()
            )),
            points if indices.is_empty() && points == CORNERS && self.version == Version::V4 => {
                return Ok(vec![std::array::from_fn(|corner| corner as u32)]);
            }
            1.. if indices.is_empty() => return Err("the mesh needs \"integer indices\"".into()),
            _ => {}
        }
        Ok(faces.to_vec())
    }

    fn subdivision_surface(&mut self) -> Result<TriangleMesh, ShapeFault> {
        // pbrt's normals point to the side from which the corners run clockwise.
        let triangles = self.faces()?.into_iter().map(|[a, b, c]| [a, c, b]).collect();
        let cage = TriangleMesh { positions: self.entity.triples("P").to_vec(), triangles, ..TriangleMesh::default() };
        loop_subdivide(cage.checked()?, levels(self.entity), self.budget)
    }
}

fn levels(entity: &Entity) -> u32 {
    entity.integer("levels", entity.integer("nlevels", 3)).max(0).cast_unsigned()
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
