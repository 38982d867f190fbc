//! Builds a triangle mesh from a glTF primitive.

use glam::{Vec2, Vec4};

use super::Source;
use super::accessors::Array;
use super::draco::Unpacked;
use super::materials::MeshNeeds;
use super::morphs::{MorphBase, Morphs};
use super::schema::Primitive;
use super::topology;
use crate::TriangleMesh;
use crate::shapes::{Connected, Repairs, connect, repair};

/// A mesh, and what became of it on the way.
#[derive(Default)]
pub struct BuiltMesh {
    pub mesh: TriangleMesh,
    /// Whether it lost joints that matter.
    pub repairs: Repairs,
}

pub fn build(primitive: &Primitive, needs: &MeshNeeds, source: &Source, morphs: &Morphs) -> Result<BuiltMesh, String> {
    let unpack = |draco| Unpacked::new(draco, source.declared_indices(primitive) / 3, source);
    let arrays =
        PrimitiveArrays { primitive, source, draco: primitive.extensions.draco.as_ref().map(unpack).transpose()? };
    let Some(positions) = arrays.named("POSITION")? else { return Ok(BuiltMesh::default()) };
    let vertices = positions.count;
    let Connected { triangles, mut picks } = arrays.connect(vertices)?;
    if triangles.is_empty() {
        return Ok(BuiltMesh::default());
    }

    let reader = VertexReader { arrays, vertices, picks: picks.as_deref() };
    let positions = reader.read::<3, _>("POSITION", &positions)?;
    let mut mesh = TriangleMesh { positions, triangles, stroke: primitive.stroke(), ..TriangleMesh::default() };
    reader.read_shading(&mut mesh, needs)?;
    reader.read_joints(&mut mesh)?;
    drop(reader);
    let repairs = repair(&mut mesh);
    let (has_normals, has_tangents) = (!mesh.normals.is_empty(), !mesh.tangents.is_empty());
    let mut mesh = mesh.checked()?;

    if let Some(mapping) = needs.normal_mapping.filter(|_| !has_tangents && mesh.stroke.is_none()) {
        let (split, origins) = mesh.with_tangents_within(&mapping, source.budget())?;
        let element = |vertex: u32| picks.as_ref().map_or(vertex, |picks| picks[vertex as usize]);
        (mesh, picks) = (split, Some(origins.into_iter().map(element).collect()));
    }
    let base = MorphBase { vertices, picks: picks.as_deref(), has_normals, has_tangents };
    mesh.morph_targets = morphs.targets(&primitive.targets, &base)?;
    Ok(BuiltMesh { mesh, repairs })
}

impl Source<'_> {
    /// How many indices a primitive says that it has, or else how many vertices.
    pub fn declared_indices(&self, primitive: &Primitive) -> usize {
        let accessor = primitive.indices.or(primitive.attributes.get("POSITION").copied());
        accessor.and_then(|index| self.document.accessors.get(index)).map_or(0, |accessor| accessor.count)
    }
}

/// A primitive's arrays, compressed or not.
struct PrimitiveArrays<'a> {
    primitive: &'a Primitive,
    source: &'a Source<'a>,
    draco: Option<Unpacked<'a>>,
}

impl<'a> PrimitiveArrays<'a> {
    /// An attribute, unless the primitive lacks it or it is empty.
    fn named(&self, name: &str) -> Result<Option<Array<'a>>, String> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(None) };
        let unpacked = self.draco.as_ref().and_then(|draco| draco.attribute(name, accessor, self.source).transpose());
        let array =
            unpacked.unwrap_or_else(|| self.source.array(accessor)).map_err(|cause| format!("{name}: {cause}"))?;
        Ok(Some(array).filter(|array| array.count > 0))
    }

    fn connect(&self, vertices: usize) -> Result<Connected, String> {
        let Self { primitive, source, .. } = self;
        let indices = primitive.indices.filter(|_| self.draco.is_none()).map(|it| source.array(it)).transpose()?;
        let for_indices = (source.declared_indices(primitive) as u64).saturating_mul(primitive.bytes_for_an_index());
        // Finding the vertices that are used takes under two bits for each.
        let loan = source.budget().lend(for_indices.saturating_add(vertices as u64 / 4))?;
        let corners = match (&self.draco, indices) {
            (Some(draco), _) => draco.corners(),
            (None, Some(array)) => {
                let (indices, restart) = array.indices()?;
                // A mesh may have a vertex with that number, though the specification forbids it.
                topology::corners(primitive.mode, indices, Some(restart).filter(|&it| it as usize >= vertices))?
            }
            (None, None) => topology::corners(primitive.mode, (0..vertices as u32).collect(), None)?,
        };
        let connected = connect(primitive.stroke(), corners, vertices)?;
        loan.settle(size_of_val(&*connected.triangles) as u64);
        Ok(connected)
    }
}

/// Reads the vertices that a primitive uses.
struct VertexReader<'a> {
    arrays: PrimitiveArrays<'a>,
    vertices: usize,
    picks: Option<&'a [u32]>,
}

impl VertexReader<'_> {
    fn read<const N: usize, T: From<[f32; N]>>(&self, name: &str, array: &Array) -> Result<Vec<T>, String> {
        let values = match self.picks {
            _ if array.count < self.vertices => Err(format!("{} elements for {} vertices", array.count, self.vertices)),
            Some(picks) => array.vectors(picks.iter().copied()),
            None => array.vectors(0..self.vertices as u32),
        };
        values.map_err(|cause| format!("{name}: {cause}"))
    }

    /// An attribute's values, or none if the primitive lacks it.
    fn attribute<const N: usize, T: From<[f32; N]>>(&self, name: &str) -> Result<Vec<T>, String> {
        self.arrays.named(name)?.map_or(Ok(Vec::new()), |array| self.read(name, &array))
    }

    fn read_shading(&self, mesh: &mut TriangleMesh, needs: &MeshNeeds) -> Result<(), String> {
        mesh.normals = self.attribute::<3, _>("NORMAL")?;
        // The specification has tangents ignored where there are no normals.
        if !mesh.normals.is_empty() {
            mesh.tangents = self.attribute::<4, _>("TANGENT")?;
        }
        for (slot, uvs) in [&mut mesh.uvs, &mut mesh.second_uvs].into_iter().enumerate() {
            let wanted = needs.uv_sets.get(slot);
            if let Some(set) = wanted.or((slot == 0).then_some(&0)) {
                *uvs = self.attribute::<2, _>(&format!("TEXCOORD_{set}"))?;
            }
            if wanted.is_some() && uvs.is_empty() {
                self.arrays.source.budget().charge_array::<Vec2>(mesh.positions.len())?;
                *uvs = vec![Vec2::ZERO; mesh.positions.len()];
            }
        }
        if let Some(mut colors) = self.arrays.named("COLOR_0")? {
            // Integer colours can only be fractions, and exporters forget to say so.
            colors.normalized = true;
            mesh.colors = self.read::<4, _>("COLOR_0", &colors)?;
        }
        Ok(())
    }

    /// Gives each vertex its joints, with weights that sum to 1.
    fn read_joints(&self, mesh: &mut TriangleMesh) -> Result<(), String> {
        let mut sets: Vec<[Vec<Vec4>; 2]> = Vec::new();
        loop {
            let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|name| format!("{name}_{}", sets.len()));
            let set = [self.attribute::<4, _>(&joints)?, self.attribute::<4, _>(&weights)?];
            if set.iter().any(Vec::is_empty) {
                break;
            }
            sets.push(set);
        }
        let mut influences = Vec::new();
        for vertex in 0..sets.first().map_or(0, |set| set[0].len()) {
            influences.clear();
            for [joints, weights] in &sets {
                influences.extend((0..4).map(|i| (joints[vertex][i] as u16, weights[vertex][i])));
            }
            mesh.push_influences(&mut influences);
        }
        Ok(())
    }
}
