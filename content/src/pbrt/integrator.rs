//! Reads what pbrt's integrator means for the image.

use std::f32::consts::PI;

use glam::Mat3;

use super::builder::Builder;
use super::entity::Entity;
use super::syntax::Keyword;
use crate::{Film, Integrator, MaterialKind, Scene};

impl<'a> Builder<'a> {
    /// The type of the scene's integrator, such as `path`.
    pub fn integrator_type(&self) -> &'a str {
        let integrator = self.description.options.get(&Keyword::Integrator);
        integrator.map_or(self.version.pick("path", "volpath"), Entity::kind)
    }

    /// Whether the scene's integrator sees media. pbrt's `path` passes straight through them.
    pub fn renders_media(&self) -> bool {
        matches!(self.integrator_type(), "volpath" | "simplevolpath" | "bdpt" | "mlt")
    }

    /// Looks for the things in a finished scene on which pbrt's integrators disagree.
    pub fn fit_integrator(&mut self, scene: &mut Scene) {
        let (kind, entity) = (self.integrator_type(), self.description.options.get(&Keyword::Integrator));
        scene.film.light_paths = matches!(kind, "bdpt" | "mlt" | "sppm" | "lightpath");
        let mut objects = scene.nodes.iter().filter_map(|node| node.object.as_ref());
        if matches!(kind, "path" | "simplepath" | "sppm")
            && scene.film.integrator == Integrator::Path
            && objects
                .any(|object| matches!(object.material.kind, MaterialKind::Interface) && object.emission.is_none())
        {
            scene.film.integrator = Integrator::SurfacePath;
            if let Some(place) = entity.map(Entity::location).or(self.description.world.map(|world| &world.location)) {
                self.report.diagnostics.add_for_hybrid(place, "the shadows of shapes with no material (none)");
            }
        }
    }

    /// Sets the film's integrator and depth. Its size and its sensor come first.
    pub fn read_integrator(&mut self, entity: &Entity, film: &mut Film) {
        film.max_depth = entity.integer("maxdepth", 5).max(0).cast_unsigned();
        film.integrator = match entity.kind() {
            "path" | "volpath" | "simplevolpath" | "bdpt" | "mlt" | "sppm" => Integrator::Path,
            // With either switch off, it misses point lights or mirrors.
            "simplepath" if entity.bool("samplelights", true) && entity.bool("samplebsdf", true) => Integrator::Path,
            "directlighting" => Integrator::DirectLighting,
            "whitted" => Integrator::Whitted,
            "ambientocclusion" => {
                if self.white_balance != Mat3::IDENTITY {
                    self.unsupported(entity, "ambient occlusion through a sensor or a white balance (drawn grey)");
                }
                let max_distance = entity.float("maxdistance", f32::INFINITY).max(0.0);
                Integrator::AmbientOcclusion { max_distance, scale: self.version.pick(PI, 1.0) }
            }
            kind => {
                self.unsupported(entity, format!("the integrator \"{kind}\" (path traced)"));
                Integrator::Path
            }
        };
        if film.integrator != Integrator::Path {
            let feature = format!("the integrator \"{}\" (lit as by a path tracer)", entity.kind());
            self.report.diagnostics.add_for_hybrid(entity.location(), feature);
        }
        if let &[left, right, top, bottom] = entity.integers("pixelbounds")
            && (left.max(top) > 0 || i64::from(right) < film.size.x.into() || i64::from(bottom) < film.size.y.into())
        {
            self.unsupported(entity, "an integrator's \"pixelbounds\" (the whole image is drawn)");
        }
        if entity.bool("regularize", false) {
            self.report.warn(entity.error("\"regularize\" blurs caustics in pbrt"), "ignored: they stay sharp");
        }
    }
}
