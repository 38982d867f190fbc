//! What a scene holds, as numbers and as text.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use crate::choices::labels;
use crate::counting::SceneCounter;
use crate::*;

/// What a scene holds, for people to read.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The kind of file.
    pub convention: Convention,
    /// The format, if it is a model.
    pub model_format: ModelFormat,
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
    /// Each material variant's name.
    pub variants: Vec<String>,
    /// The features that the scene uses.
    pub features: BTreeSet<&'static str>,
    /// The features that cannot be rendered.
    pub unsupported: Vec<Unsupported>,
    /// Those that only the hybrid pipeline cannot render.
    pub unsupported_in_hybrid: Vec<Unsupported>,
    /// The faults of the file that were read past.
    pub warnings: Vec<Warning>,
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
        let mut counter = SceneCounter::default();
        self.nodes.iter().for_each(|node| counter.node(node));
        Summary {
            convention: self.convention,
            model_format: self.model_format,
            film: self.film.clone(),
            bounds: self.bounds(),
            counts: counter.counts,
            cameras: labels(self.camera_names()),
            animations: self.animations.iter().map(|clip| (clip.name.clone(), clip.duration())).collect(),
            variants: self.variants.iter().map(|variant| variant.name.clone()).collect(),
            features: counter.features,
            unsupported: self.unsupported.clone(),
            unsupported_in_hybrid: self.unsupported_in_hybrid.clone(),
            warnings: self.warnings.clone(),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (counts, film) = (&self.counts, &self.film);
        let list = |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
        let format = match self.convention {
            Convention::Gltf => match self.model_format {
                ModelFormat::Gltf => "glTF 2.0",
                ModelFormat::Obj => "OBJ",
                ModelFormat::Fbx => "FBX",
                ModelFormat::Ply => "PLY",
            },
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
            ("variants", list(self.variants.iter().map(|name| format!("{name:?}")).collect())),
            ("features", list(self.features.iter().map(|&feature| feature.into()).collect())),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(formatter, "{label:<14} {value}"))?;
        if !self.warnings.is_empty() {
            writeln!(formatter, "warnings")?;
            self.warnings.iter().try_for_each(|warning| writeln!(formatter, "  {warning}"))?;
        }
        if !self.unsupported_in_hybrid.is_empty() {
            writeln!(formatter, "not supported in hybrid mode")?;
            let line = |gap: &Unsupported| writeln!(formatter, "  {}: {}", gap.location, gap.feature);
            self.unsupported_in_hybrid.iter().try_for_each(line)?;
        }
        write!(formatter, "not supported{}", if self.unsupported.is_empty() { "  none" } else { "" })?;
        self.unsupported.iter().try_for_each(|gap| write!(formatter, "\n  {}: {}", gap.location, gap.feature))
    }
}
