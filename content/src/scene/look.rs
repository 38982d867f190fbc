//! All that a model's material decides about an object, and the variants of a model's materials.

use std::sync::Arc;

use glam::Vec3;

use super::{Cutout, Emission, Geometry, Material, Media, Medium, Object, Sides, Texture, Unsupported};

/// The fields of an [`Object`] that a model's material sets.
#[derive(Clone, Debug)]
pub struct ObjectLook {
    /// How the surface scatters light.
    pub material: Arc<Material>,
    /// Which side is the front, and whether the back is drawn.
    pub sides: Sides,
    /// Makes the surface an area light.
    pub emission: Option<Emission>,
    /// Makes holes in the surface.
    pub cutout: Option<Cutout>,
    /// What fills the space on each side.
    pub media: Option<Media>,
}

/// Another set of materials for a model, as in glTF's `KHR_materials_variants`.
#[derive(Clone, Debug)]
pub struct MaterialVariant {
    /// Its name in the file.
    pub name: String,
    /// What it shows on each node that any variant changes. All of a scene's variants list the same nodes.
    pub objects: Vec<VariantObject>,
    /// What its own materials add to [`Scene::unsupported`](super::Scene::unsupported).
    pub unsupported: Vec<Unsupported>,
}

/// What a [`MaterialVariant`] shows on one node.
#[derive(Clone, Debug)]
pub struct VariantObject {
    /// An index into [`Scene::nodes`](super::Scene::nodes).
    pub node: usize,
    /// The node's shape. It is the same in all variants, unless their materials need other UV sets or tangents.
    pub geometry: Arc<Geometry>,
    /// Its material, and what comes with that.
    pub look: ObjectLook,
}

impl ObjectLook {
    /// How an object looks now.
    pub fn of(object: &Object) -> Self {
        let Object { material, sides, emission, cutout, media, .. } = object.clone();
        Self { material, sides, emission, cutout, media }
    }

    /// The same as [`on`](Self::on), with the skin and morph weights of `other`.
    pub(crate) fn posed_as(&self, geometry: Arc<Geometry>, other: &Object) -> Object {
        Object { skin: other.skin.clone(), morph_weights: other.morph_weights.clone(), ..self.on(geometry) }
    }

    /// An object of this shape that looks so.
    pub(crate) fn on(&self, geometry: Arc<Geometry>) -> Object {
        let (emission, cutout) = (self.emission.clone(), self.cutout.clone());
        Object {
            sides: self.sides,
            emission,
            cutout,
            media: self.media.clone(),
            ..Object::new(geometry, self.material.clone())
        }
    }
}

impl Texture {
    /// The sum of a colour and an emission.
    pub(crate) fn plus_emission(self, emission: Option<Emission>) -> Texture {
        let Some(Emission { radiance, texture, .. }) = emission else { return self };
        let emitted = texture.unwrap_or(1.0.into()).times(radiance);
        self.mixed(emitted, 0.5.into()).times(2.0)
    }
}

impl Media {
    /// The inside of a solid in which white light has turned to `color` after `distance`, unless it stays white.
    pub(crate) fn tinting(color: Vec3, distance: f32) -> Option<Self> {
        const DARKEST: f32 = 1e-6;
        let sigma_a = color.map(|it| -it.clamp(DARKEST, 1.0).ln()) / distance;
        let inside = Medium { sigma_a, ..Medium::default() };
        (sigma_a.is_finite() && sigma_a.max_element() > 0.0).then(|| Self { inside, ..Self::default() })
    }
}
