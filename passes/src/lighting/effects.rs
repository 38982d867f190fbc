//! Which passes run in a frame.

use glam::Vec3;
use lucerna_content::LightOrigin;
use lucerna_engine::materials::lobes::{BSDF_OWN, BSDF_SHEEN};
use lucerna_framegraph::{Bindings, ComputePass};

use super::quality::Quality;
use crate::Frame;

/// The switches, less those that have nothing to do in this scene.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Effects {
    /// Point, spot and directional lights are summed exactly.
    pub punctual_lights: bool,
    /// Emissive surfaces and the environment are sampled.
    pub sampled_lights: bool,
    /// Direct light is shadowed by rays.
    pub shadows: bool,
    /// Diffuse rays are gathered.
    pub global_illumination: bool,
    /// Specular rays bring back the light of surfaces, and mirrors are followed.
    pub reflections: bool,
    /// Rays go on through the nearest transparent layer.
    pub refraction: bool,
    /// Media scatter light and glow, and light travels under surfaces. If not, media only absorb.
    pub scattering: bool,
    /// Occlusion from the screen stands in for rays.
    pub ambient_occlusion: bool,
    /// Blended and transmissive surfaces are drawn.
    pub forward: bool,
    /// Light is reflected by the path tracer's own BSDFs, and not only by the model that the G-buffer holds.
    pub exact_materials: bool,
    /// Signals go through the denoising stage.
    pub denoise: bool,
}

impl Effects {
    pub(super) fn of(frame: &mut Frame) -> Self {
        let bounces = frame.options.film.max_depth;
        let lit = frame.enabled("lighting") && bounces > 0;
        let shadows = frame.enabled("shadows") && lit;
        let global_illumination = frame.enabled("global-illumination") && lit && bounces > 1;
        let reflections = frame.enabled("reflections") && lit;
        let forward = frame.enabled("forward");
        let refraction = frame.enabled("refraction") && forward && bounces > 0;
        let own_medium = frame.view.medium;
        let has_scattering = frame.scene().has_scattering() || own_medium.sigma_s != Vec3::ZERO;
        let scattering = frame.enabled("scattering") && has_scattering && (shadows || global_illumination);

        let needs_exact_materials = frame.scene().materials().lobes_in_use() & (BSDF_SHEEN | BSDF_OWN) != 0;
        let exact_materials =
            frame.enabled("exact-materials") && (needs_exact_materials || frame.options.quality == Quality::High);

        let scene = frame.snapshot();
        let has = |origin| scene.lights.iter().any(|(light, _)| light.origin() == origin);
        let punctual_lights = lit && (has(LightOrigin::Position) || has(LightOrigin::Direction));
        let has_wide_lights = has(LightOrigin::AllSides) || !scene.emitters.is_empty();
        // Mirrors and glass show points outside the view, where there are no clusters.
        let sees_past_clusters = reflections || refraction || frame.view.is_spherical();
        let sampled_lights = lit && (has_wide_lights || (punctual_lights && sees_past_clusters));
        Self {
            punctual_lights,
            sampled_lights,
            shadows,
            global_illumination,
            reflections,
            refraction,
            scattering,
            ambient_occlusion: frame.enabled("ambient-occlusion") && sampled_lights && !shadows && !global_illumination,
            forward,
            exact_materials,
            denoise: frame.enabled("denoise"),
        }
    }

    /// Whether specular rays meet the scene. If not, they all reach the environment.
    pub fn traces_specular(self) -> bool {
        self.reflections || self.shadows
    }

    /// Whether any pass traces rays.
    pub fn traces(self) -> bool {
        self.shadows || self.global_illumination || self.reflections || self.refraction
    }
}

/// Starts a pass that includes `lib/kernel.hlsl` and samples lights, and that traces only if told to.
pub(super) fn kernel<'f>(frame: &'f mut Frame, file: &str, traces: bool) -> ComputePass<'f> {
    if traces {
        return frame.trace(file).define("TRACING", true);
    }
    let lights = if frame.snapshot().emitters.is_empty() && !frame.view.is_spherical() {
        let no_tree = ["HAS_LIGHT_TREE", "HAS_AREA_LIGHTS", "HAS_SHAPE_LIGHTS"];
        no_tree.iter().fold(frame.light_lists(), |lights: Bindings, name| lights.define(name, false))
    } else {
        frame.lights()
    };
    frame.compute(file).bind(&lights).define("TRACING", false)
}
