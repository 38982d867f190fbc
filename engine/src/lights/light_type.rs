//! Lights whose intensity an HLSL function gives. `hlsl/lib/light/custom.hlsl` dispatches to them.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use lucerna_content::Light;
use lucerna_framegraph::{Bindings, GpuType, Graph, gpu_struct};

use crate::PackedBuffer;
use crate::registry::{RegisteredValue, Registry, ValueSlot};

/// Makes a `gpu_struct!` a light that shines from its entity's origin.
pub trait LightType: GpuType + Send + Sync {
    /// The HLSL file that defines `light_intensity` for the struct.
    const FILE: &'static str;

    /// Its intensity summed over all directions, as a mean of the channels. Lights are sampled in proportion to this,
    /// so an estimate will do. At 0 the light is off.
    fn power(&self) -> f32;

    /// The distance at which it has faded to nothing, as a point light does at its range.
    fn reach(&self) -> f32 {
        f32::INFINITY
    }

    /// The angle from -z beyond which it is cut off.
    fn spread(&self) -> f32 {
        PI
    }

    /// The light as a component.
    fn into_light(self) -> Light {
        let value = RegisteredValue::new(self, Self::FILE);
        let profile = LightProfile { value, power: self.power(), reach: self.reach(), spread: self.spread() };
        Light::Custom { scale: Vec3::ONE, profile: Arc::new(profile) }
    }
}

/// What [`Light::Custom`] holds: a value of any [`LightType`], and its answers.
pub(super) struct LightProfile {
    value: RegisteredValue,
    pub power: f32,
    pub reach: f32,
    pub spread: f32,
}

gpu_struct! {
    /// What a registered light has besides its `PunctualLight`.
    struct CustomLight {
        /// Its own +x, in world space.
        right: Vec3,
        type_id: u32,
        /// Its own +y.
        up: Vec3,
        /// Its place in the array of its type.
        index: u32,
        /// Turns its intensity into a factor on the `PunctualLight`'s.
        inverse_mean: f32,
        _pad: [u32; 3],
    }
}

/// The scene's registered lights.
pub(super) struct CustomLights {
    registry: Registry,
    placed: PackedBuffer<CustomLight>,
    slots: Vec<ValueSlot>,
}

impl CustomLights {
    pub fn new() -> Self {
        Self { registry: Registry::new("light"), placed: PackedBuffer::new("custom_lights"), slots: Vec::new() }
    }

    pub fn clear(&mut self) {
        // Backwards, so that the same lights get the same slots again.
        while let Some(slot) = self.slots.pop() {
            self.registry.remove(slot);
        }
    }

    /// Adds a light that points along the unit vector `axis`, and returns its index in `custom_lights`. `mean` is
    /// the intensity that its `PunctualLight` has before scaling.
    pub fn push(&mut self, profile: &LightProfile, mean: f32, transform: &Affine3A, axis: Vec3) -> u32 {
        let right = transform.transform_vector3(Vec3::X).reject_from_normalized(axis);
        let right = right.normalize_or(axis.any_orthonormal_vector());
        let up = right.cross(axis);
        let is_mirrored = up.dot(transform.transform_vector3(Vec3::Y)) < 0.0;
        let up = if is_mirrored { -up } else { up };
        let (place, slot) = (self.slots.len() as u32, self.registry.insert(&profile.value));
        let ValueSlot { type_id, index } = slot;
        let inverse_mean = if mean > 0.0 { mean.recip() } else { 0.0 };
        self.placed.set(place, CustomLight { right, type_id, up, index, inverse_mean, _pad: [0; 3] });
        self.slots.push(slot);
        place
    }

    /// Sends any changes, and adds what shaders need to `bindings`.
    pub fn upload(&mut self, graph: &mut Graph, bindings: Bindings) -> Bindings {
        if self.slots.is_empty() {
            return bindings;
        }
        self.registry.upload(graph, bindings).read("custom_lights", &self.placed.upload(graph))
    }
}
