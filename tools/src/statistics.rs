//! Sums up measured times.

use indexmap::IndexMap;
use lucerna_framegraph::PassTiming;

/// The stage of a pass that was declared in none.
pub(crate) const NO_STAGE: &str = "other";

/// The value that `share` of `values` do not exceed, or 0 if there are none.
pub(crate) fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 0.5)
}

/// The times of several passes, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Total {
    pub gpu_ms: f64,
    pub cpu_ms: f64,
}

/// Adds up the passes that share a name, such as the levels of a pyramid. Names come in the order of their first pass.
pub(crate) fn by_name<'a>(passes: impl IntoIterator<Item = &'a PassTiming>) -> IndexMap<&'a str, Total> {
    by_family(passes, |name| name)
}

/// The same for the passes to whose names `family` gives the same answer.
pub(crate) fn by_family<'a>(
    passes: impl IntoIterator<Item = &'a PassTiming>,
    family: fn(&str) -> &str,
) -> IndexMap<&'a str, Total> {
    let mut totals = IndexMap::<_, Total>::new();
    for pass in passes {
        let total = totals.entry(family(&pass.name)).or_default();
        total.gpu_ms += pass.gpu_ms;
        total.cpu_ms += pass.cpu_ms;
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let values = || (1..=200).rev().map(f64::from);
        assert_eq!([0.5, 0.99, 1.0].map(|share| percentile(values(), share)), [100.0, 198.0, 200.0]);
    }

    #[test]
    fn passes_of_one_name_add_up_in_the_order_of_the_frame() {
        let passes = [("down", 1.0), ("blur", 2.0), ("down", 4.0)].map(|(name, gpu_ms)| PassTiming {
            name: name.into(),
            gpu_ms,
            cpu_ms: 0.5,
        });
        let expected = [("down", Total { gpu_ms: 5.0, cpu_ms: 1.0 }), ("blur", Total { gpu_ms: 2.0, cpu_ms: 0.5 })];
        assert_eq!(Vec::from_iter(by_name(&passes)), expected);
    }
}
