//! The commands for people who write passes: to start one, and to see, time and capture the frame that it is in.

pub(crate) mod bench;
pub(crate) mod capture;
pub(crate) mod graph;
pub(crate) mod new_pass;
pub(crate) mod profile;
pub(crate) mod source_folder;
mod trace;

use anyhow::Result;

use crate::app::HYBRID;
use crate::{App, SceneOptions, Session};

/// The first frames upload the scene, build its trees and fill its history. Later ones are all alike.
const WARM_UP_FRAMES: u32 = 3;

/// Opens a scene with stand-ins for whatever is not supported, since no image is kept.
fn open(app: &App, options: &SceneOptions) -> Result<Session> {
    let session = Session::open(app, options, HYBRID, &options.device_options())?;
    session.check_supported(true)?;
    Ok(session)
}

fn warm_up(session: &mut Session, frames: u32) -> Result<()> {
    for _ in 0..frames {
        session.run_frame()?;
        session.check_controls()?;
    }
    session.gpu.wait_idle()?;
    session.gpu.take_timings();
    Ok(())
}

/// The value that `share` of `values` do not exceed, or 0 if there are none.
pub(crate) fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_by(f64::total_cmp);
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use super::percentile;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let values = || (1..=200).rev().map(f64::from);
        assert_eq!([0.5, 0.99, 1.0].map(|share| percentile(values(), share)), [100.0, 198.0, 200.0]);
    }
}
