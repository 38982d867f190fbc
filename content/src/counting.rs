//! Counts what a scene holds, and notes the features that it uses.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::*;

#[derive(Default)]
pub struct SceneCounter {
    pub counts: Counts,
    pub features: BTreeSet<&'static str>,
    /// The addresses of the shared things that have been counted.
    seen: FxHashSet<usize>,
}

impl SceneCounter {
    fn is_new<T>(&mut self, shared: &Arc<T>) -> bool {
        self.seen.insert(Arc::as_ptr(shared).addr())
    }

    fn note<const N: usize>(&mut self, features: [(bool, &'static str); N]) {
        self.features.extend(features.into_iter().filter(|feature| feature.0).map(|feature| feature.1));
    }

    pub fn node(&mut self, node: &Node) {
        node.object.iter().for_each(|object| self.object(object));
        node.light.iter().for_each(|light| self.light(light));
        if let Some(camera) = &node.camera {
            self.note([
                (camera.lens_radius > 0.0, "thin lens"),
                (matches!(camera.projection, Projection::Orthographic { .. }), "orthographic camera"),
                (matches!(camera.projection, Projection::Spherical(_)), "spherical camera"),
            ]);
        }
    }

    fn light(&mut self, light: &Light) {
        self.counts.lights += 1;
        let feature = match light {
            Light::Point { .. } => "point light",
            Light::Spot { .. } => "spot light",
            Light::Image { shape, .. } => {
                self.image(&shape.image);
                "light with an image"
            }
            Light::Custom { .. } => "custom light",
            Light::Directional { .. } => "directional light",
            Light::Environment { map: None, .. } => "uniform environment",
            Light::Environment { map: Some(map), .. } => {
                self.image(&map.image);
                "environment map"
            }
        };
        self.features.insert(feature);
    }

    fn object(&mut self, object: &Object) {
        let new = usize::from(self.is_new(&object.geometry));
        self.counts.objects += 1;
        self.counts.area_lights += usize::from(object.emission.is_some());
        match &*object.geometry {
            Geometry::Quadric(_) => self.counts.quadrics += new,
            Geometry::Procedural { .. } => self.note([(true, "procedural shape")]),
            Geometry::Triangles(mesh) => {
                self.note([
                    (mesh.stroke == Some(Stroke::Points), "points"),
                    (mesh.stroke == Some(Stroke::Lines), "lines"),
                    (mesh.strands.is_some(), "curves"),
                ]);
                self.counts.meshes += new;
                self.counts.triangles += new * mesh.triangles.len();
                self.counts.instanced_triangles += mesh.triangles.len();
            }
        }
        self.note([
            (new == 0, "instancing"),
            (object.emission.is_some(), "area light"),
            (object.cutout.is_some(), "alpha"),
            (object.media.is_some(), "media"),
            (
                object.media.iter().any(|it| it.inside.field.is_some() || it.outside.field.is_some()),
                "media that vary or glow",
            ),
            (object.material.dispersion.is_some(), "dispersion"),
            (object.skin.is_some(), "skinning"),
            (!object.morph_weights.is_empty(), "morph targets"),
        ]);
        self.material(&object.material);
        let cutouts = object.cutout.iter().flat_map(|cutout| cutout.shadow_alpha.iter().chain([&cutout.alpha]));
        cutouts.chain(object.emission.iter().flat_map(|it| &it.texture)).for_each(|texture| self.texture(texture));
    }

    fn material(&mut self, material: &Arc<Material>) {
        if !self.is_new(material) {
            return;
        }
        self.counts.materials += 1;
        self.features.insert(material.kind.label());
        self.note([
            (matches!(material.relief, Some(Relief::Bump(_))), "bump map"),
            (matches!(material.relief, Some(Relief::NormalMap { .. })), "normal map"),
        ]);
        material.textures().into_iter().for_each(|texture| self.texture(texture));
        match &material.kind {
            MaterialKind::Mix { first, second, .. } => [first, second].into_iter().for_each(|it| self.material(it)),
            MaterialKind::Standard(standard) => {
                let is_used = |texture: &Texture| texture.constant() != Some(glam::Vec3::ZERO);
                let layers = [(&standard.transmission, "transmission"), (&standard.clearcoat, "clearcoat")];
                self.note(layers.map(|(texture, name)| (is_used(texture), name)));
                self.note([
                    (is_used(&standard.sheen_color), "sheen"),
                    (is_used(&standard.diffuse_transmission), "diffuse transmission"),
                    (standard.anisotropy.is_some(), "anisotropy"),
                    (standard.iridescence.is_some(), "iridescence"),
                ]);
            }
            _ => {}
        }
    }

    fn texture(&mut self, texture: &Texture) {
        let Texture::Node(node) = texture else { return };
        let (feature, operands) = match &**node {
            TextureNode::Image(lookup) => {
                self.image(&lookup.image);
                (Some("image texture"), vec![])
            }
            TextureNode::VertexColor(_) => (Some("vertex colours"), vec![]),
            TextureNode::V => (None, vec![]),
            TextureNode::Dots(_) => (Some("dots texture"), vec![]),
            TextureNode::Facing(_) => (Some("direction texture"), vec![]),
            TextureNode::Noise { .. } => (Some("noise texture"), vec![]),
            TextureNode::Checkerboard { even, odd, .. } => (Some("checkerboard texture"), vec![even, odd]),
            TextureNode::Product(first, second) => (None, vec![first, second]),
            TextureNode::Mix { from, to, amount } => (None, vec![from, to, amount]),
        };
        self.features.extend(feature);
        operands.into_iter().for_each(|operand| self.texture(operand));
    }

    fn image(&mut self, image: &Arc<Bitmap>) {
        if self.is_new(image) {
            self.counts.images += 1;
            self.counts.image_bytes += image.pixels.byte_count();
        }
    }
}
