//! Paths from the lights, for the light that paths from the camera find seldom or never: caustics above all.
//!
//! Each sample of the image has light paths of its own, so samples stay independent. A pilot, whose samples are not part
//! of the image, first finds out how many of them pay and where they should go. `hlsl/passes/path/light/weights.hlsl`
//! says how the two kinds of path share the light.

use std::ops::Range;

use glam::{UVec2, Vec3};
use lucerna_content::Integrator;
use lucerna_engine::lights::{LIGHT_CLUSTERS, has_unseen_lights};
use lucerna_engine::materials::Gloss;
use lucerna_framegraph::{Bindings, Buffer, gpu_constants, gpu_struct};

use super::wave::{FEWEST_TIMED_PATHS, UNTIMED_PATHS, Wave, grid};
use crate::Frame;

/// With fewer camera paths than this, the caustics of a glossy surface or of the sky are not worth more shaders.
const LONG_RENDER: f32 = (1 << 21) as f32;
/// The fewest light paths of one sample, and the most of one sweep, which bounds their memory.
const FEWEST_PATHS: u32 = 64;
const MOST_PATHS_PER_SWEEP: u32 = 1 << 21;
/// The shares of those that a scene gets if only they can find some of its light: at least, and before the pilot.
const LEAST_SHARE: f32 = 1.0 / 32.0;
const PREVIEW_SHARE: f32 = 0.5;
/// The pilot takes one sample for this many of the image, up to the other number of camera paths.
const SAMPLES_PER_PILOT_SAMPLE: u32 = 128;
const MOST_PILOT_PATHS: u32 = 1 << 22;
const MOST_SOFTWARE_PILOT_PATHS: u32 = 1 << 17;
const BUCKETS_PER_PATH: u32 = 4;
/// The kind of work by which the graph sizes the passes of a run.
const WORKLOAD: &str = "light paths";

gpu_constants! { LightPathConstants {
    /// The photons that one light path keeps, and the splats.
    const KEPT_VERTICES: u32 = 3;
    /// The photons that one cell of the grid keeps.
    const BUCKETS_PER_CELL: u32 = 8;
    /// The words that sum one sample of a pixel: the count of its splats, their peak, and three channels.
    const SPLAT_SUM_WORDS: u32 = 5;
    /// The side of a cluster's square of bins.
    const AIM_SIDE: u32 = 64;
    /// The bins in that square.
    const AIM_BINS: u32 = AIM_SIDE * AIM_SIDE;
    /// The pilot's samples are numbered from here, so that they are not the image's.
    pub(super) const FIRST_PILOT_SAMPLE: u32 = 1 << 31;
    /// The bits of a photon's flags that count its bounces.
    const PHOTON_BOUNCES: u32 = (1 << 14) - 1;
    /// A flag: one of those bounces was not a perfect reflection or refraction.
    const PHOTON_BLURRED: u32 = 1 << 14;
    /// A flag: it is not on a surface.
    const PHOTON_IN_MEDIUM: u32 = 1 << 15;
    /// The bits from here on hold the bin through which its path left the light.
    const PHOTON_BIN_SHIFT: u32 = 16;
} }

gpu_struct! {
    /// The samples whose light paths are in the buffers.
    struct LightPathRun {
        scene_center: Vec3,
        /// The radius of a merge in the first sample.
        radius_pixels: f32,
        first_sample: u32,
        sample_count: u32,
        /// The room for each sample's paths, and its buckets: a power of two.
        most_paths: u32,
        buckets: u32,
        /// Whether those samples' camera paths follow the guide.
        is_guided: u32,
        samples_per_sweep: u32,
        _pad: [u32; 2],
    }

    /// The paths of a run that one pass traces.
    struct LightPathPiece {
        first_path: u32,
        count: u32,
        _pad: [u32; 2],
    }

    /// A ball around what the camera looks at.
    struct LightPathFocus {
        center: Vec3,
        radius: f32,
        /// From the camera.
        distance: f32,
        _pad: [u32; 3],
    }

    /// What decides the number of light paths, besides the pilot's tallies.
    struct AimChoice {
        least_share: f32,
        /// The pilot's samples, in all pixels.
        pilot_samples: f32,
        /// Whether they are taken to pay, because no pilot has run yet.
        is_presumed: u32,
        _pad: u32,
    }

    /// What the pilot has decided.
    struct LightPathVerdict {
        /// The share of `LightPathRun::most_paths` that is traced.
        share: f32,
        /// Whether they also take light that camera paths could find.
        pays: u32,
        _pad: [u32; 2],
    }

    /// A vertex of a light path.
    struct Photon {
        position: Vec3,
        /// See the `PHOTON_` constants.
        flags: u32,
        /// From `pack_magnitudes`.
        power_and_contrast: UVec2,
        /// From `pack_direction`: where it came from, and its surface's normal.
        to_source: u32,
        normal: u32,
    }

    /// What a vertex adds to one sample of one pixel.
    struct Splat {
        radiance: Vec3,
        /// An index into `splat_sums`, or `NONE` after a path's last.
        target: u32,
    }
}

/// The light paths' buffers for one frame.
pub(super) struct LightPaths {
    run: LightPathRun,
    /// Whether the scene may have light that no camera path can find.
    are_needed: bool,
    /// What the pilot decides.
    focus: Buffer,
    verdict: Buffer,
    aim_clusters: Buffer,
    aim_shares: Buffer,
    aim_bins: Buffer,
    pilot_tallies: Buffer,
    /// What a run leaves.
    photons: Buffer,
    buckets: Buffer,
    splats: Buffer,
    splat_sums: Buffer,
}

impl LightPaths {
    /// Makes room for runs of this many sweeps, unless the scene has no use for light paths.
    pub fn new(frame: &mut Frame, sweeps: u32, samples_per_sweep: u32) -> Option<Self> {
        let is_enabled = frame.enabled("caustics");
        let paths_per_pixel = frame.setting("path.light_paths", 0.25, 0.05..=1.0).clamp(0.0, 1.0);
        let radius_pixels = frame.setting("path.merge_radius", 1.5, 0.25..=8.0).max(0.01);
        let (film, scene, pixels) = (&frame.options.film, frame.snapshot(), frame.size().element_product());
        let is_global = matches!(film.integrator, Integrator::Path | Integrator::SurfacePath) && film.max_depth > 1;
        if !(is_enabled && film.light_paths && is_global) {
            return None;
        }
        let gloss = frame.scene().materials().highest_gloss();
        let are_needed = gloss == Gloss::Perfect && has_unseen_lights(&scene);
        let is_long = pixels as f32 * film.samples as f32 >= LONG_RENDER;
        let may_pay = gloss == Gloss::Perfect && !scene.emitters.is_empty() || gloss >= Gloss::Glossy && is_long;
        if !are_needed && !may_pay {
            return None;
        }

        let most_paths =
            ((pixels as f32 * paths_per_pixel) as u32).clamp(FEWEST_PATHS, MOST_PATHS_PER_SWEEP / samples_per_sweep);
        let run = LightPathRun {
            scene_center: Some((scene.bounds.min + scene.bounds.max) / 2.0)
                .filter(|c| c.is_finite())
                .unwrap_or_default(),
            radius_pixels,
            most_paths,
            buckets: (BUCKETS_PER_PATH * most_paths).next_power_of_two(),
            ..LightPathRun::default()
        };
        let for_run = |per_sample: u32| (sweeps * samples_per_sweep) as usize * per_sample as usize;
        let (clusters, bins) = (LIGHT_CLUSTERS as usize, (LIGHT_CLUSTERS * AIM_BINS) as usize);
        let graph = &mut *frame.graph;
        Some(Self {
            run,
            are_needed,
            focus: graph.persistent_buffer::<LightPathFocus>("light_focus", 1),
            verdict: graph.persistent_buffer::<LightPathVerdict>("light_verdict", 1),
            aim_clusters: graph.persistent_buffer::<f32>("aim_clusters", clusters),
            aim_shares: graph.persistent_buffer::<f32>("aim_shares", clusters),
            aim_bins: graph.persistent_buffer::<f32>("aim_bins", bins),
            pilot_tallies: graph.persistent_buffer::<u32>("pilot_tallies", bins + clusters + 1),
            photons: graph.persistent_buffer::<Photon>("photons", for_run(most_paths * KEPT_VERTICES)),
            buckets: graph.persistent_buffer::<UVec2>("photon_buckets", for_run(run.buckets)),
            splats: graph.persistent_buffer::<Splat>("splats", for_run(most_paths * KEPT_VERTICES)),
            splat_sums: graph
                .persistent_buffer::<u32>("splat_sums", (sweeps * pixels) as usize * SPLAT_SUM_WORDS as usize),
        })
    }

    /// Whether the buffers have been made anew, and so hold nothing.
    pub fn is_fresh(&self) -> bool {
        self.verdict.is_fresh()
    }

    /// What the shaders in `passes/path/light` need.
    pub fn bindings(&self) -> Bindings {
        Bindings::new()
            .uniform("light_run", self.run)
            .read("light_focus", &self.focus)
            .read("light_verdict", &self.verdict)
            .read("aim_clusters", &self.aim_clusters)
            .read("aim_shares", &self.aim_shares)
            .read("aim_bins", &self.aim_bins)
            .read_write("pilot_tallies", &self.pilot_tallies)
            .read_write("photons", &self.photons)
            .read_write("photon_buckets", &self.buckets)
            .read_write("splats", &self.splats)
            .read_write("splat_sums", &self.splat_sums)
    }

    /// Gets ready for samples that cannot wait for a pilot.
    pub fn prepare_preview(&mut self, frame: &mut Frame) {
        self.forget(frame, if self.are_needed { PREVIEW_SHARE } else { 0.0 });
    }

    /// Gets ready for the pilot, and returns its samples. A rehearsal has none.
    pub fn prepare_pilot(&mut self, frame: &mut Frame, is_rehearsal: bool) -> Range<u32> {
        self.forget(frame, 1.0);
        let most_paths =
            if frame.graph.device().info().is_software { MOST_SOFTWARE_PILOT_PATHS } else { MOST_PILOT_PATHS };
        let affordable = most_paths / frame.size().element_product();
        let count = (frame.options.film.samples / SAMPLES_PER_PILOT_SAMPLE).min(affordable).max(1);
        FIRST_PILOT_SAMPLE..FIRST_PILOT_SAMPLE + if is_rehearsal { 0 } else { count }
    }

    /// Tallies what light paths gave to one of the pilot's waves, which has this many slots.
    pub fn judge(frame: &mut Frame, traced: &Bindings, slots: u32) {
        frame.compute("passes/path/light/judge_pilot.hlsl").bind(traced).dispatch(grid(slots));
    }

    /// Settles the number of light paths and their aim, after a pilot of this many samples.
    pub fn learn(&mut self, frame: &mut Frame, samples: usize) {
        let least_share = if self.are_needed { LEAST_SHARE } else { 0.0 };
        let pilot_samples = samples as f32 * frame.size().as_vec2().element_product();
        self.build_aim(frame, AimChoice { least_share, pilot_samples, ..AimChoice::default() });
        (self.run.first_sample, self.run.sample_count) = (0, 0);
    }

    /// Traces the light paths of a wave's samples. Returns `walk` with what the camera's paths need of them.
    pub fn trace(&mut self, frame: &mut Frame, walk: &Bindings, wave: Wave) -> Bindings {
        let Wave { is_guided, samples_per_sweep, .. } = wave;
        let (first_sample, sample_count) = (wave.samples().start, wave.samples().len() as u32);
        self.run = LightPathRun { first_sample, sample_count, is_guided, samples_per_sweep, ..self.run };
        frame.graph.clear(&mut self.buckets);
        frame.graph.clear(&mut self.splat_sums);
        let (walk, paths) = (walk.clone().bind(&self.bindings()), (sample_count * self.run.most_paths).max(1));
        let most_paths = frame.graph.most_work(WORKLOAD).unwrap_or(UNTIMED_PATHS).max(FEWEST_TIMED_PATHS);
        for first_path in (0..paths).step_by(most_paths as usize) {
            let count = most_paths.min((paths - first_path).into());
            (frame.trace("passes/path/light/trace_light_paths.hlsl").bind(&walk))
                .uniform("piece", LightPathPiece { first_path, count: count as u32, _pad: [0; 2] })
                .workload(WORKLOAD, count)
                .dispatch(count as u32);
        }
        frame.compute("passes/path/light/add_splats.hlsl").bind(&walk).dispatch(grid(paths));
        walk
    }

    /// Sends this share of the paths as the lights themselves would.
    fn forget(&mut self, frame: &mut Frame, share: f32) {
        frame.trace("passes/path/light/find_focus.hlsl").write("light_focus", &mut self.focus).dispatch(1);
        frame.graph.clear(&mut self.pilot_tallies);
        self.build_aim(frame, AimChoice { least_share: share, is_presumed: 1, ..AimChoice::default() });
    }

    fn build_aim(&mut self, frame: &mut Frame, choice: AimChoice) {
        let lights = frame.lights();
        (frame.compute("passes/path/light/build_aim.hlsl").bind(&lights))
            .read("pilot_tallies", &self.pilot_tallies)
            .write("light_verdict", &mut self.verdict)
            .write("aim_clusters", &mut self.aim_clusters)
            .write("aim_shares", &mut self.aim_shares)
            .write("aim_bins", &mut self.aim_bins)
            .uniform("choice", choice)
            .dispatch(LIGHT_CLUSTERS * AIM_SIDE);
    }
}
