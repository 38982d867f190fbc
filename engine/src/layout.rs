//! The structs that hold a scene on the GPU. `hlsl/lib/scene.hlsl` declares the buffers of them.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, vec2};
use lucerna_content::{Bitmap, Medium, Pixels};
use lucerna_framegraph::{Format, gpu_constants, gpu_struct};

gpu_constants! { SceneConstants {
    /// An index that points to nothing.
    pub const NONE: u32 = u32::MAX;

    /// The slot holds an instance. A free slot is all zeros.
    pub const INSTANCE_ALIVE: u32 = 1;
    /// Front and back are swapped.
    pub const INSTANCE_REVERSED: u32 = 2;
    /// The camera sees through clockwise triangles.
    pub const INSTANCE_CULL_BACK: u32 = 4;
    /// Each hit needs an alpha test.
    pub const INSTANCE_CUTOUT: u32 = 8;
    /// Alpha is a probability, not a mask.
    pub const INSTANCE_BLEND: u32 = 16;
    /// The surface emits light.
    pub const INSTANCE_EMISSIVE: u32 = 32;
    /// Its back emits too.
    pub const INSTANCE_EMITS_BACK: u32 = 64;
    /// The surface separates two media.
    pub const INSTANCE_MEDIA: u32 = 128;
    /// The material is `Interface`: rays pass straight through.
    pub const INSTANCE_INTERFACE: u32 = 256;
    /// The scene behind shows through the material.
    pub const INSTANCE_TRANSMISSIVE: u32 = 512;
    /// Light may go straight through the material, so shadow rays look at it. pbrt's materials are never panes.
    pub const INSTANCE_PANE: u32 = 1024;
    /// The surface encloses a body, which may lie in others. It has `INSTANCE_MEDIA` too.
    pub const INSTANCE_VOLUME: u32 = 2048;
    /// The pane may be a little rough: enough to scatter a small light, and too little for paths to find it by chance.
    pub const INSTANCE_HAZY: u32 = 4096;

    /// The most volumes that a ray can be inside at once. Entering one more forgets the outermost.
    pub const MAX_NESTING: u32 = 8;

    /// The vertices have normals.
    pub const MESH_NORMALS: u32 = 1;
    /// The vertices have tangents.
    pub const MESH_TANGENTS: u32 = 2;
    /// The vertices have a second set of texture coordinates.
    pub const MESH_SECOND_UVS: u32 = 4;
    /// The vertices have colours.
    pub const MESH_COLORS: u32 = 8;
    /// The vertices have texture coordinates.
    pub const MESH_UVS: u32 = 16;
    /// The triangles are only the box around a procedural shape.
    pub const MESH_BOX: u32 = 32;
    /// The triangles stand for curves. The next three say how, as [`Strands`](lucerna_content::Strands) does.
    pub const MESH_STRANDS: u32 = 1 << 8;
    /// See [`MESH_STRANDS`].
    pub const MESH_ROUND: u32 = 1 << 9;
    /// See [`MESH_STRANDS`].
    pub const MESH_RIBBON: u32 = 1 << 10;
    /// See [`MESH_STRANDS`].
    pub const MESH_WIDE_BERTH: u32 = 1 << 11;

    /// The mesh is its triangles.
    pub const SHAPE_TRIANGLES: u32 = 0;
} }

gpu_struct! {
    /// One placed copy of a mesh.
    pub struct Instance {
        /// The rows of the transform from object space to world space.
        pub rows: [Vec4; 3],
        /// An index into `meshes`.
        pub mesh: u32,
        /// An index into the material table.
        pub material: u32,
        /// An index into `extras`, or [`NONE`]. An emissive instance shares its slot with no other.
        pub extras: u32,
        /// `INSTANCE_` bits.
        pub flags: u32,
    }
}

gpu_struct! {
    /// What few instances have: an area light, a cut-out, media.
    pub struct InstanceOptics {
        /// The emitted radiance.
        pub radiance: Vec3,
        /// A texture that multiplies it, or [`NONE`].
        pub emission_texture: u32,
        /// The alpha texture, or [`NONE`].
        pub alpha: u32,
        /// The shadow-alpha texture, or [`NONE`].
        pub shadow_alpha: u32,
        /// The least alpha at which a masked surface exists.
        pub alpha_cutoff: f32,
        /// A hash of the colour of a volume's surface.
        pub tint: u32,
        /// The medium behind the surface.
        pub inside: GpuMedium,
        /// The medium in front of it.
        pub outside: GpuMedium,
    }
}

gpu_struct! {
    /// A medium. Coefficients are per world unit.
    pub struct GpuMedium {
        /// Absorption plus scattering.
        pub sigma_t: Vec3,
        /// The Henyey-Greenstein asymmetry.
        pub g: f32,
        /// Scattering.
        pub sigma_s: Vec3,
        /// The index of refraction, which is 1 outside volumes.
        pub index: f32,
        /// One more than its place in `medium_fields`, or 0 if it is the same everywhere and dark.
        pub field: u32,
        /// Unused.
        pub _pad: [u32; 3],
    }
}

gpu_struct! {
    /// Where a mesh lies in the shared vertex and index buffers.
    pub struct MeshInfo {
        /// The low corner of its bounds, in object space.
        pub bounds_min: Vec3,
        /// Its start in `vertices` and `uvs`. Its indices count from here.
        pub first_vertex: u32,
        /// The high corner of its bounds.
        pub bounds_max: Vec3,
        /// Its start in `indices`, which holds three for each triangle.
        pub first_index: u32,
        /// How many triangles it has.
        pub triangle_count: u32,
        /// Its start in `vertex_details`, if it has tangents, colours or second texture coordinates.
        pub first_detail: u32,
        /// `MESH_` bits.
        pub flags: u32,
        /// [`SHAPE_TRIANGLES`], or the id of the type of procedural shape that the triangles are drawn for.
        pub shape: u32,
        /// That shape's place in the array of its type.
        pub shape_index: u32,
        /// Its area in object space, or 0 if it cannot be sampled.
        pub shape_area: f32,
        /// Unused.
        pub _pad: [u32; 2],
    }
}

gpu_struct! {
    /// What every vertex has.
    pub struct Vertex {
        /// In object space.
        pub position: Vec3,
        /// From [`pack_direction`].
        pub normal: u32,
    }
}

gpu_struct! {
    /// What only some meshes' vertices have.
    pub struct VertexDetail {
        /// The second texture coordinates.
        pub second_uv: Vec2,
        /// From [`pack_direction`], with the lowest bit set if the bitangent is negated.
        pub tangent: u32,
        /// The square roots of red, green, blue and alpha, a byte each from the lowest.
        pub color: u32,
    }
}

impl Instance {
    /// Whether the slot holds anything.
    pub fn is_alive(&self) -> bool {
        self.flags & INSTANCE_ALIVE != 0
    }

    /// The [`rows`](Self::rows) of a transform.
    #[inline]
    pub fn rows_of(transform: &Affine3A) -> [Vec4; 3] {
        let Mat4 { x_axis, y_axis, z_axis, .. } = Mat4::from(*transform).transpose();
        [x_axis, y_axis, z_axis]
    }

    /// From object space to world space.
    #[inline]
    pub fn transform(&self) -> Affine3A {
        let [x, y, z] = self.rows;
        Affine3A::from_mat4(Mat4::from_cols(x, y, z, Vec4::W).transpose())
    }
}

/// Without its field, which only [`GpuScene::medium`](crate::GpuScene::medium) knows.
impl From<&Medium> for GpuMedium {
    fn from(&Medium { sigma_a, sigma_s, g, .. }: &Medium) -> Self {
        Self { sigma_t: sigma_a + sigma_s, g, sigma_s, index: 1.0, ..Self::default() }
    }
}

impl VertexDetail {
    /// Packs the attributes. The tangent's `w` is the sign of the bitangent.
    pub fn new(second_uv: Vec2, tangent: Vec4, color: Vec4) -> Self {
        let color = color.to_array().map(|value| (value.clamp(0.0, 1.0).sqrt() * 255.0).round() as u8);
        let tangent = pack_direction(tangent.truncate()) & !1 | u32::from(tangent.w < 0.0);
        Self { second_uv, tangent, color: u32::from_le_bytes(color) }
    }
}

/// The format that holds an image's pixels as they are.
pub fn texture_format(image: &Bitmap) -> Format {
    match &image.pixels {
        Pixels::Srgb8(_) => Format::Rgba8Srgb,
        Pixels::Linear8(_) => Format::Rgba8Unorm,
        Pixels::Half(_) => Format::Rgba16Float,
        Pixels::Float(_) => Format::Rgba32Float,
        Pixels::Bc7(blocks) if blocks.is_srgb => Format::Bc7Srgb,
        Pixels::Bc7(_) => Format::Bc7Unorm,
    }
}

/// Packs a direction as two signed 16-bit octahedral coordinates. The zero vector becomes [`NO_DIRECTION`].
pub fn pack_direction(direction: Vec3) -> u32 {
    let point = direction / direction.abs().element_sum();
    if !point.is_finite() {
        return NO_DIRECTION;
    }
    let folded = if point.z >= 0.0 { point.xy() } else { (1.0 - point.yx().abs()) * vec2(point.x, point.y).signum() };
    let [x, y] = folded.to_array().map(|value| (value * f32::from(i16::MAX)).round() as i16 as u16);
    u32::from(x) | u32::from(y) << 16
}

gpu_constants! { PackingConstants {
    /// The packed form of a direction of zero length. No real direction packs to it.
    pub const NO_DIRECTION: u32 = 0x8000_8000;
} }
