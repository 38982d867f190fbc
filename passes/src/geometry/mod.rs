//! From the scene to the G-buffer, with no work on the CPU for each object.
//!
//! Compute passes cull instances into indirect draws. The rasteriser writes only depth and which triangle each pixel
//! shows, so overdraw costs little. Rays find the same where that is cheaper. One more compute pass evaluates each pixel's material.

mod culling;
mod depth_pyramid;
mod visibility;

use lucerna_framegraph::{Bindings, Format, Image};

use self::visibility::{TracedDepth, TransparentSource};
pub use self::visibility::{Visibility, VisibilityLayer, visibility};
use crate::Frame;

/// The nearest opaque surface at each pixel. `hlsl/lib/gbuffer.hlsl` decodes it.
#[derive(Clone, Debug)]
pub struct GBuffer {
    /// 1 nearest, 0 where there is no surface.
    pub depth: Image,
    /// Base colour and occlusion.
    pub base_color: Image,
    /// The shading normal, in octahedral coordinates.
    pub normal: Image,
    /// Metallic, roughness, specular reflectance and layers.
    pub material: Image,
    /// Emitted radiance, and how far from the surface rays start, in 16 bits each.
    pub packed_emissive: Image,
    /// The direction and strength of anisotropy, written if a material of the scene has any.
    pub anisotropy: Image,
    /// In pixels, from where each point is to where it was in the last frame.
    pub motion: Image,
    /// The instance plus one, and the primitive. Its memory is free once the other images are filled, unless a later
    /// pass reads it.
    pub visibility: Image,
    transparent: TransparentSource,
    traced_depth: Option<TracedDepth>,
}

/// Draws the opaque instances: [`visibility()`], and then [`fill_gbuffer`].
pub fn gbuffer(frame: &mut Frame) -> GBuffer {
    let visibility = visibility(frame);
    fill_gbuffer(frame, visibility)
}

/// The G-buffer stage: evaluates the material of the surface at each pixel.
pub fn fill_gbuffer(frame: &mut Frame, visibility: Visibility) -> GBuffer {
    let Visibility { opaque: VisibilityLayer { depth, ids }, transparent, traced_depth } = visibility;
    let mut gbuffer = GBuffer {
        depth,
        base_color: frame.image("base_color", Format::Rgba8Unorm),
        normal: frame.image("packed_normal", Format::Rg16Snorm),
        material: frame.image("material", Format::Rgba8Unorm),
        packed_emissive: frame.image("packed_emissive", Format::Rg32Uint),
        anisotropy: frame.image("anisotropy", Format::R32Uint),
        motion: frame.image("motion", Format::Rg16Float),
        visibility: ids,
        transparent,
        traced_depth,
    };
    let size = frame.size();
    (frame.compute("passes/geometry/gbuffer.hlsl"))
        .read("visibility", &gbuffer.visibility)
        .write("anisotropy_target", &mut gbuffer.anisotropy)
        .write("base_color_target", &mut gbuffer.base_color)
        .write("normal_target", &mut gbuffer.normal)
        .write("material_target", &mut gbuffer.material)
        .write("emissive_target", &mut gbuffer.packed_emissive)
        .write("motion_target", &mut gbuffer.motion)
        .dispatch(size);

    // For `--show` and `--post`. The graph drops these passes unless one of them reads the image.
    for (name, format) in [("normal", Format::Rgba16Float), ("emissive", Format::Rgba32Float)] {
        let (mut target, entry) = (frame.image(name, format), format!("unpack_{name}"));
        let unpack = frame.compute("passes/geometry/unpack.hlsl").entry(&entry).name(&entry);
        unpack.bind(&gbuffer.bindings()).write("target", &mut target).dispatch(size);
    }
    gbuffer
}

impl GBuffer {
    /// What `lib/gbuffer.hlsl` needs.
    pub fn bindings(&self) -> Bindings {
        Bindings::new()
            .read("anisotropy", &self.anisotropy)
            .read("depth", self.depth_to_read())
            .read("base_color", &self.base_color)
            .read("packed_normal", &self.normal)
            .read("material", &self.material)
            .read("packed_emissive", &self.packed_emissive)
            .read("motion", &self.motion)
    }

    /// The nearest blended or transmissive surfaces that the opaque ones do not hide, behind the layer `in_front`.
    /// `None` if the scene has no such surface.
    pub fn transparent_layer(&self, frame: &mut Frame, in_front: Option<&VisibilityLayer>) -> Option<VisibilityLayer> {
        visibility::has_transparency(frame)
            .then(|| visibility::transparent(frame, &self.transparent, self.depth_to_read(), in_front))
    }

    fn depth_to_read(&self) -> &Image {
        match &self.traced_depth {
            Some(traced) if traced.copy.is_same_as(&self.depth) => &traced.plain,
            _ => &self.depth,
        }
    }
}
