//! The structs and constants that `hlsl/lib/light.hlsl` shares.

use glam::Vec3;
use lucerna_framegraph::{gpu_constants, gpu_struct};

gpu_constants! { LightKinds {
    /// An emissive triangle.
    pub const LIGHT_TRIANGLE: u32 = 0;
    /// A whole sphere, round in world space.
    pub const LIGHT_SPHERE: u32 = 1;
    /// Any other procedural shape.
    pub const LIGHT_SHAPE: u32 = 2;
    /// A point, spot or custom light.
    pub const LIGHT_PUNCTUAL: u32 = 3;
    /// A flag: a texture or a cut-out makes the radiance vary over the surface.
    pub const LIGHT_VARIES: u32 = 1 << 31;
    /// A flag: no ray hits the surface, so only sampling finds its light.
    pub const LIGHT_HIDDEN: u32 = 1 << 30;
} }

gpu_constants! { LightClusters {
    /// How many clusters the lights are divided into, at most. The first are subtrees.
    pub const LIGHT_CLUSTERS: u32 = 16;
    /// The environment lights.
    pub const CLUSTER_ENVIRONMENT: u32 = LIGHT_CLUSTERS - 2;
    /// The directional lights.
    pub const CLUSTER_DIRECTIONAL: u32 = LIGHT_CLUSTERS - 1;
    /// All the subtrees together.
    pub const CLUSTER_WHOLE_TREE: u32 = LIGHT_CLUSTERS;
} }

gpu_constants! { LightMargins {
    /// A bound on the error of a sampled point and of a ray's intersection there, relative to the coordinates.
    pub const LIGHT_RELATIVE_ERROR: f32 = 8.0 * f32::EPSILON;
    /// Widens each node's cone, so that rounding never hides a light.
    pub const LIGHT_CONE_MARGIN: f32 = 1e-6;
} }

gpu_struct! {
    /// A leaf of the light tree.
    pub struct GpuLight {
        /// A triangle's corners in world space. A sphere's centre is `a`, and its radius `b.x`.
        pub a: Vec3,
        /// A `LIGHT_` kind.
        pub kind: u32,
        pub b: Vec3,
        pub instance: u32,
        pub c: Vec3,
        /// The triangle's index in its mesh, or an index into `punctual_lights`.
        pub primitive: u32,
        pub radiance: Vec3,
        /// `LIGHT_VARIES`, `INSTANCE_EMITS_BACK`, and `INSTANCE_REVERSED` if the front is not the obvious side.
        pub flags: u32,
        /// How far from the surface a shadow ray must stop to be clear of rounding errors.
        pub offset: f32,
        /// The subtree that it is in.
        pub cluster: u32,
        /// An area light's radiance, averaged over its surface and its channels.
        pub brightness: f32,
        pub _pad: u32,
    }
}

gpu_struct! {
    /// Counts and sums over the scene's lights.
    pub struct LightSet {
        /// The radiance of the environment lights that have no map.
        pub uniform_radiance: Vec3,
        /// The irradiance from all environment lights, averaged over normals and channels.
        pub environment_irradiance: f32,
        /// How many have a map.
        pub environment_count: u32,
        /// The probability that a sample of the environment is taken uniformly, and from none of them.
        pub uniform_share: f32,
        /// How many point, spot and custom lights there are.
        pub punctual_count: u32,
        /// How many directional lights there are.
        pub directional_count: u32,
        /// A bit for each cluster that holds a light.
        pub clusters: u32,
        /// Unused.
        pub _pad: [u32; 3],
    }
}
