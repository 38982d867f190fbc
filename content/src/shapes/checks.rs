//! Checks and repairs meshes that come from files.

use glam::{Affine3A, Vec2, Vec3};

use crate::TriangleMesh;
use crate::limits::{self, Budget};

/// Why a shape could not be made.
#[derive(Debug, thiserror::Error)]
pub enum ShapeFault {
    /// Its description makes no sense, or its file cannot be read.
    #[error("{0}")]
    Invalid(String),
    /// It is beyond a limit.
    #[error("{0}")]
    TooLarge(String),
}

impl From<String> for ShapeFault {
    fn from(cause: String) -> Self {
        Self::Invalid(cause)
    }
}

impl From<&str> for ShapeFault {
    fn from(cause: &str) -> Self {
        Self::Invalid(cause.into())
    }
}

/// Charges so many triangles, and vertices with a position, a normal and texture coordinates, before they are made.
pub fn reserve_mesh([vertices, triangles]: [usize; 2], budget: &Budget) -> Result<(), ShapeFault> {
    check_size(vertices.max(triangles)).map_err(ShapeFault::TooLarge)?;
    let bytes = vertices * size_of::<(Vec3, Vec3, Vec2)>() + triangles * size_of::<[u32; 3]>();
    budget.charge(bytes as u64).map_err(ShapeFault::TooLarge)
}

impl TriangleMesh {
    /// The mesh if it passes its check, with each normal of length 1.
    pub(crate) fn checked(mut self) -> Result<Self, String> {
        self.check()?;
        self.normalize_normals();
        Ok(self)
    }

    /// Checks that each index is in range, and that each attribute is absent or has a value for each vertex.
    /// The error is the cause.
    pub fn check_counts(&self) -> Result<(), String> {
        let vertices = self.positions.len();
        check_indices(self.triangles.as_flattened(), vertices)?;
        self.attributes().try_for_each(|attribute| attribute.check_count(vertices))
    }

    /// The numbers of its vertices and triangles.
    pub(crate) fn size(&self) -> [usize; 2] {
        [self.positions.len(), self.triangles.len()]
    }

    /// Refuses what would mislead the GPU.
    pub fn check(&self) -> Result<(), String> {
        check_size(self.positions.len().max(self.triangles.len()))?;
        self.check_counts()?;
        self.attributes().try_for_each(|attribute| attribute.check_finite())
    }

    fn attributes(&self) -> impl Iterator<Item = Attribute<'_>> {
        [
            Attribute::new("positions", &self.positions),
            Attribute::new("normals", &self.normals),
            Attribute::new("tangents", &self.tangents),
            Attribute::new("texture coordinates", &self.uvs),
            Attribute::new("texture coordinates", &self.second_uvs),
            Attribute::new("colours", &self.colors),
            Attribute::new("joint weights", &self.joint_weights),
        ]
        .into_iter()
    }

    /// A normal with no length takes the direction of the triangles around it.
    pub(super) fn normalize_normals(&mut self) {
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        if self.normals.contains(&Vec3::ZERO) {
            let smooth = self.smooth_normals();
            let missing = self.normals.iter_mut().zip(smooth).filter(|(normal, _)| **normal == Vec3::ZERO);
            missing.for_each(|(normal, smooth)| *normal = smooth);
        }
    }

    /// For each vertex, the mean of its triangles' normals, weighted by area.
    pub(crate) fn smooth_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize]);
            triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z)).collect()
    }
}

/// Refuses a number of vertices or triangles before any memory is set aside for it.
pub fn check_size(count: usize) -> Result<(), String> {
    if count > limits::MESH_ELEMENTS {
        return Err(format!(
            "the mesh needs {count} vertices or triangles, and the limit is {}",
            limits::MESH_ELEMENTS
        ));
    }
    Ok(())
}

pub fn check_indices(indices: &[u32], vertices: usize) -> Result<(), String> {
    match indices.iter().max() {
        Some(&index) if index as usize >= vertices => {
            Err(format!("index {} is out of range: there are {vertices} vertices", index.cast_signed()))
        }
        _ => Ok(()),
    }
}

/// A vertex attribute of any width.
struct Attribute<'a> {
    name: &'a str,
    count: usize,
    numbers: &'a [f32],
}

impl<'a> Attribute<'a> {
    fn new<T: bytemuck::Pod>(name: &'a str, values: &'a [T]) -> Self {
        Self { name, count: values.len(), numbers: bytemuck::cast_slice(values) }
    }

    fn check_count(&self, vertices: usize) -> Result<(), String> {
        if self.count != 0 && self.count != vertices {
            return Err(format!("there are {} {} for {vertices} vertices", self.count, self.name));
        }
        Ok(())
    }

    fn check_finite(&self) -> Result<(), String> {
        let Some(index) = self.numbers.iter().position(|number| !number.is_finite()) else { return Ok(()) };
        Err(format!("the {} are NaN or infinite at vertex {}", self.name, index / (self.numbers.len() / self.count)))
    }
}

/// Whether a transform is finite, and yet so flat that single precision cannot invert it.
pub fn is_singular(transform: Affine3A) -> bool {
    let is_flat = transform.matrix3.determinant().abs() <= 1e-9 * volume_if_square(transform);
    is_in_range(transform) && (is_flat || !transform.inverse().is_finite())
}

/// Refuses a transform that single precision cannot invert.
pub fn check_transform(transform: Affine3A) -> Result<(), &'static str> {
    if !is_in_range(transform) {
        Err("the transform is too large, or not finite")
    } else if is_singular(transform) {
        Err("the transform is singular: it flattens space, and cannot be inverted")
    } else {
        Ok(())
    }
}

fn is_in_range(transform: Affine3A) -> bool {
    transform.is_finite() && volume_if_square(transform).is_finite()
}

fn volume_if_square(transform: Affine3A) -> f32 {
    let axes = transform.matrix3;
    axes.x_axis.length() * axes.y_axis.length() * axes.z_axis.length()
}
