//! Chooses between rasterising and tracing what the camera sees, by what each has cost on this GPU.

use lucerna_engine::Snapshot;
use lucerna_engine::layout::INSTANCE_ALIVE;

/// A scene with more triangles than this is traced from the start. Drawing it even once could reset the GPU.
const MOST_DRAWN_TRIANGLES: f64 = 2e8;
/// That number is estimated from about this many instances.
const SAMPLED_INSTANCES: usize = 1024;
/// An image with fewer pixels is too quickly made for its times to be compared.
const LEAST_TIMED_PIXELS: u32 = 1 << 18;
/// A method's cost is the least of this many timings, since its first frames do extra work.
const TIMINGS: u32 = 3;
/// Rays are tried only if drawing takes more milliseconds than this.
const LEAST_GAIN_MS: f64 = 0.3;
/// Shapes that have not changed in this many frames are likely to stay so, and then their trees cost nothing to keep.
const STILL_FRAMES: u64 = 4;
/// The other method is tried again when the cost of the one in use has grown or shrunk by this factor.
const CHANGE_FOR_RETRIAL: f64 = 2.0;

/// How the nearest surfaces are found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum VisibilityMethod {
    #[default]
    Raster,
    Rays,
}

impl VisibilityMethod {
    /// What profiles call its passes.
    pub fn stage(self) -> &'static str {
        match self {
            Self::Raster => "visibility",
            Self::Rays => "traced visibility",
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Raster => Self::Rays,
            Self::Rays => Self::Raster,
        }
    }
}

/// The least of a method's last few timings.
#[derive(Clone, Copy, Default)]
struct Cost {
    ms: Option<f64>,
    /// The timings towards the next value.
    least: f64,
    count: u32,
}

impl Cost {
    fn add(&mut self, ms: f64) {
        self.least = if self.count == 0 { ms } else { ms.min(self.least) };
        self.count += 1;
        if self.count == TIMINGS {
            *self = Self { ms: Some(self.least), ..Self::default() };
        }
    }
}

/// What each method has cost. All views share it, because their passes are timed together.
#[derive(Default)]
pub(crate) struct VisibilityCosts {
    costs: [Cost; 2],
    /// The method that won the last trial, and what it cost then.
    winner: Option<(VisibilityMethod, f64)>,
    method: VisibilityMethod,
    frame: u64,
}

impl VisibilityCosts {
    /// The method for a view of so many `pixels`. Rays are tried only in frames that have trees anyway, or while the
    /// scene stands still. `stage_ms` gives a stage's time in the newest finished frame.
    pub fn choose(
        &mut self,
        scene: &Snapshot,
        pixels: u32,
        has_trees: bool,
        stage_ms: impl Fn(&str) -> Option<f64>,
    ) -> VisibilityMethod {
        if triangle_count(scene) > MOST_DRAWN_TRIANGLES {
            return VisibilityMethod::Rays;
        }
        if !(has_trees || scene.still_frames >= STILL_FRAMES) || pixels < LEAST_TIMED_PIXELS {
            return VisibilityMethod::Raster;
        }
        if std::mem::replace(&mut self.frame, scene.frame) != scene.frame {
            let timed = |method: VisibilityMethod| Some((method, stage_ms(method.stage())?));
            if let Some((method, ms)) = timed(VisibilityMethod::Rays).or_else(|| timed(VisibilityMethod::Raster)) {
                self.note(method, ms);
            }
        }
        self.method
    }

    fn note(&mut self, method: VisibilityMethod, ms: f64) {
        // Frames that were in flight when the method changed still report the old one.
        if method != self.method {
            return;
        }
        self.costs[method as usize].add(ms);
        let Some(cost) = self.costs[method as usize].ms else { return };
        if let Some((_, before)) = self.winner.filter(|(winner, _)| *winner == method) {
            if cost.max(before) < CHANGE_FOR_RETRIAL * cost.min(before) {
                return;
            }
            (self.winner, self.costs[method.other() as usize]) = (None, Cost::default());
        }
        match self.costs[method.other() as usize].ms {
            None if method == VisibilityMethod::Raster && cost < LEAST_GAIN_MS => {}
            None => self.method = method.other(),
            Some(other_cost) => {
                self.method = if cost < other_cost { method } else { method.other() };
                self.winner = Some((self.method, cost.min(other_cost)));
            }
        }
    }
}

/// About how many triangles all the instances have together.
fn triangle_count(scene: &Snapshot) -> f64 {
    // Odd, so that it keeps no step with a pattern of two or four meshes.
    let step = (scene.instances.len() / SAMPLED_INSTANCES) | 1;
    let sampled = scene.instances.iter().step_by(step).filter(|instance| instance.flags & INSTANCE_ALIVE != 0);
    let meshes = sampled.filter_map(|instance| scene.meshes[instance.mesh as usize].as_ref());
    meshes.map(|mesh| f64::from(mesh.info.triangle_count)).sum::<f64>() * step as f64
}

#[cfg(test)]
mod tests {
    use super::VisibilityMethod::{Raster, Rays};
    use super::*;

    /// The methods of 40 frames with these costs. Each frame's time arrives two frames late.
    fn run(costs: &mut VisibilityCosts, [raster_ms, rays_ms]: [f64; 2]) -> Vec<VisibilityMethod> {
        let mut methods = vec![costs.method; 2];
        for frame in 0..38 {
            costs.note(methods[frame], if methods[frame] == Raster { raster_ms } else { rays_ms });
            methods.push(costs.method);
        }
        methods
    }

    #[test]
    fn the_cheaper_method_is_kept_after_a_short_trial() {
        for (times, cheaper) in [([3.0, 0.5], Rays), ([0.5, 3.0], Raster)] {
            let methods = run(&mut VisibilityCosts::default(), times);
            assert!(methods.contains(&cheaper.other()) && methods[12..].iter().all(|&method| method == cheaper));
        }
    }

    #[test]
    fn rays_are_not_tried_where_drawing_is_cheap() {
        assert!(!run(&mut VisibilityCosts::default(), [0.2, 0.1]).contains(&Rays));
    }

    #[test]
    fn a_scene_that_changes_gets_a_new_trial() {
        let mut costs = VisibilityCosts::default();
        assert_eq!(run(&mut costs, [0.5, 1.0]).last(), Some(&Raster));
        assert_eq!(run(&mut costs, [9.0, 1.2]).last(), Some(&Rays));
        assert_eq!(run(&mut costs, [0.1, 0.4]).last(), Some(&Raster));
    }
}
