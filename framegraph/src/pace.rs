//! Learns how long passes take, so that no submission runs for long. Windows and amdgpu reset a GPU after 2 s in one.

use std::time::Duration;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::Device;

/// An eighth of what those systems allow, since a forecast can be several times too low.
const GPU_LIMIT: Duration = Duration::from_millis(250);

/// What a thread is taken to cost before its shader has been timed: a long path, on a slow GPU.
const UNTIMED_MS_PER_UNIT: f64 = 0.005;

/// The size of a pass. Passes of one kind are expected to take times in proportion to their amounts.
#[derive(Clone)]
pub(crate) struct Workload {
    pub kind: SmolStr,
    /// `None` if only the GPU knows it.
    pub amount: Option<u64>,
}

/// The longest time and the largest amount among the passes of one kind, in the last frame that had any. Taking the
/// two apart keeps a small pass, whose time is all overhead, from standing for the rest.
#[derive(Clone, Copy, Default)]
struct Measure {
    gpu_ms: f64,
    amount: u64,
}

pub(crate) struct Pace {
    limit_ms: f64,
    measures: FxHashMap<SmolStr, Measure>,
}

impl Pace {
    /// Nothing resets a software driver, so that has no limit.
    pub fn new(device: &Device) -> Self {
        let mut pace = Self { limit_ms: f64::INFINITY, measures: FxHashMap::default() };
        if !device.info().is_software {
            pace.set_limit(GPU_LIMIT);
        }
        pace
    }

    pub fn set_limit(&mut self, limit: Duration) {
        self.limit_ms = limit.as_secs_f64() * 1e3;
    }

    /// Takes in the passes of one finished frame, each with its time.
    pub fn learn<'a>(&mut self, passes: impl Iterator<Item = (&'a Workload, f64)>) {
        let mut newest: FxHashMap<SmolStr, Measure> = FxHashMap::default();
        for (workload, gpu_ms) in passes.filter(|(workload, _)| workload.amount != Some(0)) {
            let measure = newest.entry(workload.kind.clone()).or_default();
            measure.gpu_ms = measure.gpu_ms.max(gpu_ms);
            measure.amount = measure.amount.max(workload.amount.unwrap_or(1));
        }
        // A device without timers reports zeros, and teaches nothing.
        self.measures.extend(newest.into_iter().filter(|(_, measure)| measure.gpu_ms > 0.0));
    }

    /// The largest power of two of this kind of work that fits in one submission, once that is known.
    pub fn most_work(&self, kind: &str) -> Option<u64> {
        let amount = (self.limit_ms / self.ms_per_unit(kind)?) as u64;
        Some(1 << amount.max(1).ilog2())
    }

    /// For each of a frame's passes, whether a new submission starts with it. Transfers have no workload.
    pub fn cuts(&self, passes: &[Option<Workload>]) -> Vec<bool> {
        let mut cuts = Vec::with_capacity(passes.len());
        let mut submission_ms = 0.0;
        for workload in passes {
            let pass_ms = workload.as_ref().map_or(0.0, |workload| self.forecast_ms(workload));
            let is_cut = submission_ms > 0.0 && pass_ms > 0.0 && submission_ms + pass_ms > self.limit_ms;
            submission_ms = if is_cut { pass_ms } else { submission_ms + pass_ms };
            cuts.push(is_cut);
        }
        cuts
    }

    fn forecast_ms(&self, workload: &Workload) -> f64 {
        match (self.ms_per_unit(&workload.kind), workload.amount) {
            (Some(ms_per_unit), amount) => ms_per_unit * amount.unwrap_or(1) as f64,
            (None, Some(amount)) => UNTIMED_MS_PER_UNIT * amount as f64,
            (None, None) => GPU_LIMIT.as_secs_f64() * 1e3,
        }
    }

    fn ms_per_unit(&self, kind: &str) -> Option<f64> {
        self.measures.get(kind).map(|measure| measure.gpu_ms / measure.amount as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pace() -> Pace {
        Pace { limit_ms: 250.0, measures: FxHashMap::default() }
    }

    fn rays(amount: u64) -> Workload {
        Workload { kind: "rays".into(), amount: Some(amount) }
    }

    #[test]
    fn large_passes_run_alone_until_they_have_been_timed() {
        let frame = [None, Some(rays(1 << 20)), None, Some(rays(1 << 20)), Some(rays(1 << 20)), Some(rays(1 << 20))];
        let mut pace = pace();
        assert_eq!(pace.cuts(&frame), [false, false, false, true, true, true]);
        pace.learn([(&rays(1 << 20), 100.0)].into_iter());
        assert_eq!(pace.cuts(&frame), [false, false, false, false, true, false]);
        pace.learn([(&rays(1 << 20), 1.0)].into_iter());
        assert_eq!(pace.cuts(&frame), [false; 6]);
    }

    #[test]
    fn the_most_work_follows_the_largest_pass_and_ignores_empty_ones() {
        let mut pace = pace();
        pace.learn([(&rays(0), 0.01)].into_iter());
        assert_eq!(pace.most_work("rays"), None);
        pace.learn([(&rays(1000), 100.0), (&rays(1), 5.0)].into_iter());
        assert_eq!(pace.most_work("rays"), Some(2048));
        pace.learn([(&rays(1), 900.0)].into_iter());
        assert_eq!(pace.most_work("rays"), Some(1));
    }
}
