//! Builds a triangle mesh from a glTF primitive.

use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};

use super::Source;
use super::accessors::Floats;
use super::draco::Unpacked;
use super::materials::Needs;
use super::schema::{Attributes, Primitive};
use crate::{MorphTarget, TriangleMesh};

pub const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The share of a vertex's weight that may be lost with its weakest joints before that is worth telling.
const NEGLIGIBLE_WEIGHT: f32 = 0.02;

/// A mesh, and whether it lost joints that matter.
pub struct Built {
    pub mesh: TriangleMesh,
    pub lost_joints: bool,
}

pub fn build(primitive: &Primitive, needs: &Needs, source: &Source) -> Result<Built, String> {
    let draco = primitive.extensions.draco.as_ref().map(|draco| Unpacked::new(draco, source)).transpose()?;
    let reader = Reader { primitive, source, draco };
    let mut mesh = TriangleMesh { positions: reader.attribute("POSITION")?, ..TriangleMesh::default() };
    let vertices = mesh.positions.len();
    mesh.triangles = reader.triangles(vertices)?;
    mesh.normals = reader.attribute("NORMAL")?;
    // The specification has tangents ignored where there are no normals.
    if !mesh.normals.is_empty() {
        mesh.tangents = reader.attribute("TANGENT")?;
    }
    for (slot, uvs) in [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().enumerate() {
        let wanted = needs.uv_sets.get(slot);
        if let Some(set) = wanted.or((slot == 0).then_some(&0)) {
            *uvs = reader.attribute(&format!("TEXCOORD_{set}"))?;
        }
        if wanted.is_some() && uvs.is_empty() {
            *uvs = vec![Vec2::ZERO; vertices];
        }
    }
    mesh.colors = reader.colors()?;
    let lost_joints = reader.read_joints(&mut mesh)?;
    source.folder.budget.charge(mesh.vertex_bytes())?;
    let (given_normals, given_tangents) = (!mesh.normals.is_empty(), !mesh.tangents.is_empty());
    let mut mesh = mesh.checked()?;
    let mut origins: Vec<u32> = (0..vertices as u32).collect();
    if let Some(mapping) = needs.normal_mapping.filter(|_| mesh.tangents.is_empty()) {
        (mesh, origins) = mesh.with_tangents(&mapping);
    }
    let target = |target| reader.target(target, [given_normals, given_tangents], &origins);
    mesh.morph_targets = primitive.targets.iter().map(target).collect::<Result<_, _>>()?;
    Ok(Built { mesh, lost_joints })
}

struct Reader<'a> {
    primitive: &'a Primitive,
    source: &'a Source<'a>,
    draco: Option<Unpacked<'a>>,
}

impl Reader<'_> {
    fn floats(&self, name: &str) -> Result<Option<Floats>, String> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        let unpacked = self.draco.as_ref().and_then(|draco| draco.attribute(name, accessor, self.source).transpose());
        unpacked.unwrap_or_else(|| self.source.floats(accessor)).map(Some).map_err(|cause| format!("{name}: {cause}"))
    }

    /// An attribute's values, or none if the primitive lacks it.
    fn attribute<T: Pod>(&self, name: &str) -> Result<Vec<T>, String> {
        self.floats(name)?.map_or(Ok(Vec::new()), Floats::elements).map_err(|cause| format!("{name}: {cause}"))
    }

    fn colors(&self) -> Result<Vec<Vec4>, String> {
        match self.floats("COLOR_0")? {
            Some(rgb) if rgb.width == 3 => Ok(rgb.elements::<Vec3>()?.iter().map(|color| color.extend(1.0)).collect()),
            other => other.map_or(Ok(Vec::new()), Floats::elements),
        }
    }

    fn triangles(&self, vertices: usize) -> Result<Vec<[u32; 3]>, String> {
        let indices = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => return Ok(draco.triangles()),
            (None, Some(accessor)) => self.source.indices(accessor)?,
            (None, None) => (0..vertices as u32).collect(),
        };
        let windows = indices.windows(3);
        Ok(match self.primitive.mode {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => {
                windows.enumerate().map(|(i, strip)| [strip[0], strip[1 + i % 2], strip[2 - i % 2]]).collect()
            }
            TRIANGLE_FAN => windows.map(|rim| [rim[1], rim[2], indices[0]]).collect(),
            mode => return Err(format!("{mode} is not a primitive mode")),
        })
    }

    fn target(&self, target: &Attributes, given: [bool; 2], origins: &[u32]) -> Result<MorphTarget, String> {
        let offsets = |name: &str, has_base: bool| match target.get(name).filter(|_| has_base) {
            Some(&accessor) => self.source.elements::<Vec3>(accessor).map(|offsets| {
                Vec::from_iter(origins.iter().map_while(|&vertex| offsets.get(vertex as usize).copied())).into()
            }),
            None => Ok(Default::default()),
        };
        Ok(MorphTarget {
            positions: offsets("POSITION", true)?,
            normals: offsets("NORMAL", given[0])?,
            tangents: offsets("TANGENT", given[1])?,
        })
    }

    /// Keeps each vertex's four strongest joints, with weights that sum to 1. Returns whether the rest mattered.
    fn read_joints(&self, mesh: &mut TriangleMesh) -> Result<bool, String> {
        let mut sets: Vec<[Vec<Vec4>; 2]> = Vec::new();
        while self.primitive.attributes.contains_key(&format!("JOINTS_{}", sets.len())) {
            let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|name| self.attribute(&format!("{name}_{}", sets.len())));
            sets.push([joints?, weights?]);
        }
        if sets.iter().flatten().any(|values| values.len() != mesh.positions.len()) {
            return Err("each set of joints and weights needs one element for each vertex".into());
        }
        let (mut lost, mut influences) = (false, Vec::new());
        for vertex in 0..sets.first().map_or(0, |set| set[0].len()) {
            influences.clear();
            for [joints, weights] in &sets {
                influences.extend((0..4).map(|i| (joints[vertex][i] as u16, weights[vertex][i].max(0.0))));
            }
            influences.sort_by(|a, b| b.1.total_cmp(&a.1));
            lost |= influences[4..].iter().map(|influence| influence.1).sum::<f32>() > NEGLIGIBLE_WEIGHT;
            let weights = Vec4::from([0, 1, 2, 3].map(|i| influences[i].1));
            // A joint with no weight may hold any number.
            mesh.joints.push([0, 1, 2, 3].map(|i| if weights[i] > 0.0 { influences[i].0 } else { 0 }));
            mesh.joint_weights.push(if weights.x > 0.0 { weights / weights.element_sum() } else { Vec4::X });
        }
        Ok(lost)
    }
}
