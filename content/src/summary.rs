//! Counts what a scene holds.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::*;

/// What a scene holds, for people to read.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The kind of file.
    pub convention: Convention,
    /// The image that the file asks for.
    pub film: Film,
    /// A box around all objects.
    pub bounds: Bounds,
    /// How many there are of each thing.
    pub counts: Counts,
    /// Each camera's number and name.
    pub cameras: Vec<String>,
    /// Each clip's name and length in seconds.
    pub animations: Vec<(String, f32)>,
    /// The features that the scene uses.
    pub features: BTreeSet<&'static str>,
    /// The features that cannot be rendered.
    pub unsupported: Vec<Unsupported>,
}

/// The numbers in a [`Summary`]. What is shared counts once, except where a field says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Objects, counting each instance.
    pub objects: usize,
    /// Triangle meshes.
    pub meshes: usize,
    /// Spheres, disks and cylinders.
    pub quadrics: usize,
    /// Triangles that are stored.
    pub triangles: usize,
    /// Triangles, counting each instance.
    pub instanced_triangles: usize,
    /// Materials.
    pub materials: usize,
    /// Images.
    pub images: usize,
    /// The size of the decoded images.
    pub image_bytes: usize,
    /// Lights with no surface.
    pub lights: usize,
    /// Objects that emit light, counting each instance.
    pub area_lights: usize,
}

impl Scene {
    /// Counts what the scene holds.
    pub fn summary(&self) -> Summary {
        let mut census = Census::default();
        self.nodes.iter().for_each(|node| census.node(node));
        Summary {
            convention: self.convention,
            film: self.film.clone(),
            bounds: self.bounds(),
            counts: census.counts,
            cameras: self.camera_labels(),
            animations: self.animations.iter().map(|clip| (clip.name.clone(), clip.duration())).collect(),
            features: census.features,
            unsupported: self.unsupported.clone(),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (counts, film) = (&self.counts, &self.film);
        let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
        let format = match self.convention {
            Convention::Gltf => "glTF 2.0",
            Convention::PbrtV3 => "pbrt-v3",
            Convention::PbrtV4 => "pbrt-v4",
        };
        let bounds = format!("{:.3} to {:.3}", self.bounds.min, self.bounds.max);
        let clips = self.animations.iter().map(|(name, seconds)| format!("{name:?} ({seconds:.2} s)"));
        let rows = [
            ("format", format.into()),
            ("image", format!("{}x{}, {} samples, depth {}", film.size.x, film.size.y, film.samples, film.max_depth)),
            ("bounds", if self.bounds.is_empty() { "empty".into() } else { bounds }),
            ("objects", format!("{} (of {} meshes and {} quadrics)", counts.objects, counts.meshes, counts.quadrics)),
            ("triangles", format!("{} ({} with instances)", counts.triangles, counts.instanced_triangles)),
            ("materials", counts.materials.to_string()),
            ("images", format!("{} ({:.1} MB)", counts.images, counts.image_bytes as f64 / 1e6)),
            ("lights", format!("{}, and {} emissive objects", counts.lights, counts.area_lights)),
            ("cameras", list(self.cameras.clone())),
            ("animations", list(clips.collect())),
            ("features", list(self.features.iter().map(|&feature| feature.into()).collect())),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(formatter, "{label:<14} {value}"))?;
        write!(formatter, "not supported{}", if self.unsupported.is_empty() { "  none" } else { "" })?;
        self.unsupported.iter().try_for_each(|gap| write!(formatter, "\n  {}: {}", gap.location, gap.feature))
    }
}

#[derive(Default)]
struct Census {
    counts: Counts,
    features: BTreeSet<&'static str>,
    /// The addresses of the shared things that have been counted.
    seen: FxHashSet<usize>,
}

impl Census {
    fn is_new<T>(&mut self, shared: &Arc<T>) -> bool {
        self.seen.insert(Arc::as_ptr(shared).addr())
    }

    fn note<const N: usize>(&mut self, features: [(bool, &'static str); N]) {
        self.features.extend(features.into_iter().filter(|feature| feature.0).map(|feature| feature.1));
    }

    fn node(&mut self, node: &Node) {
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
            Geometry::Triangles(mesh) => {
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
                self.note([(is_used(&standard.sheen_color), "sheen")]);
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
            TextureNode::Noise { .. } => (Some("noise texture"), vec![]),
            TextureNode::Checkerboard { even, odd, .. } => (Some("checkerboard texture"), vec![even, odd]),
            TextureNode::Product(first, second) => (None, vec![first, second]),
            TextureNode::Mix { from, to, amount } => (None, vec![from, to, amount]),
        };
        self.features.extend(feature);
        operands.into_iter().for_each(|operand| self.texture(operand));
    }

    fn image(&mut self, image: &Arc<Image>) {
        if self.is_new(image) {
            self.counts.images += 1;
            self.counts.image_bytes += image.pixels.as_bytes().len();
        }
    }
}
