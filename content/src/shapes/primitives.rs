//! Simple meshes, and ways to take them apart and join them.

use glam::{Quat, Vec2, Vec3, vec2};

use crate::{Quadric, TriangleMesh};

impl TriangleMesh {
    /// A square of edge 1 around the origin in the xy plane, facing +z.
    pub fn quad() -> Self {
        Self::grid(1, 1, |uv| ((uv - 0.5).extend(0.0), Vec3::Z))
    }

    /// A cube of edge 1 around the origin, with 24 vertices.
    pub fn cube() -> Self {
        let mut cube = Self::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let turn = Quat::from_rotation_arc(Vec3::Z, normal);
            cube.append(&Self::grid(1, 1, |uv| (0.5 * (turn * (2.0 * uv - 1.0).extend(1.0)).round(), normal)));
        }
        cube
    }

    /// A sphere around the origin.
    pub fn sphere(radius: f32) -> Self {
        Quadric::sphere(radius).tessellate()
    }

    /// Triangles that share no vertices, each given by its corners.
    pub fn from_corners(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let positions = Vec::from_iter(triangles.into_iter().flatten());
        let triangles = (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        Self { positions, triangles, ..Self::default() }
    }

    /// Samples a surface over the unit square. `surface` gives the position and normal for texture coordinates.
    /// Triangles run counter-clockwise in those coordinates, and those with no area are left out.
    pub fn grid(columns: u32, rows: u32, surface: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let cells =
            |extra| (0..rows + extra).flat_map(move |row| (0..columns + extra).map(move |column| (column, row)));
        let uvs: Vec<_> =
            cells(1).map(|(column, row)| vec2(column as f32 / columns as f32, row as f32 / rows as f32)).collect();
        let (positions, normals): (Vec<_>, Vec<_>) = uvs.iter().copied().map(surface).unzip();
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            a != b && b != c && c != a
        };
        let triangles = cells(0)
            .map(|(column, row)| (row * (columns + 1) + column, (row + 1) * (columns + 1) + column))
            .flat_map(|(low, high)| [[low, low + 1, high + 1], [low, high + 1, high]])
            .filter(has_area)
            .collect();
        Self { positions, triangles, normals, uvs, ..Self::default() }
    }

    /// A mesh of these triangles, in which each has three vertices of its own.
    pub(crate) fn unwelded(&self, triangles: &[[u32; 3]]) -> Self {
        let own = (0..triangles.len() as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner));
        Self { triangles: own.collect(), ..self.gathered(triangles.as_flattened()) }
    }

    /// Copies of these vertices, with no triangles and no morph targets.
    pub(crate) fn gathered(&self, vertices: &[u32]) -> Self {
        fn gather<T: Clone>(values: &[T], vertices: &[u32]) -> Vec<T> {
            vertices.iter().map_while(|&vertex| values.get(vertex as usize).cloned()).collect()
        }
        Self {
            positions: gather(&self.positions, vertices),
            normals: gather(&self.normals, vertices),
            tangents: gather(&self.tangents, vertices),
            uvs: gather(&self.uvs, vertices),
            second_uvs: gather(&self.second_uvs, vertices),
            colors: gather(&self.colors, vertices),
            joints: gather(&self.joints, vertices),
            joint_weights: gather(&self.joint_weights, vertices),
            further_influences: gather(&self.further_influences, vertices),
            ..Self::default()
        }
    }

    /// Adds another mesh's triangles, positions, normals and first texture coordinates. Both must have the same ones.
    pub(crate) fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self.uvs.extend(&other.uvs);
    }
}
