//! The commands for people who write passes: to start one, and to see, time and capture the frame that it is in.

pub(crate) mod capture;
pub(crate) mod graph;
pub(crate) mod new_pass;
pub(crate) mod profile;
pub(crate) mod source_folder;
mod trace;

use anyhow::Result;

use crate::app::HYBRID;
use crate::files::Roster;
use crate::session::FRAME_SECONDS;
use crate::{App, SceneOptions, Session};

/// The first frames upload the scene, build its trees and fill its history. Later ones are all alike.
pub(crate) const WARM_UP_FRAMES: u32 = 3;

/// Opens a scene with stand-ins for whatever is not supported, since no image is kept.
pub(crate) fn open(app: &App, options: &SceneOptions, roster: Option<&mut Roster>) -> Result<Session> {
    let session = Session::open(app, options, HYBRID)?;
    session.check_supported(true)?;
    roster.map_or(Ok(()), |roster| roster.add_inputs(session.inputs()))?;
    Ok(session)
}

/// Brings the world to its next frame as the viewer does. There the animation plays unless `--time` pins it, or a
/// progressive pipeline needs it to stand still.
fn advance(session: &mut Session) {
    let is_paused = session.options.time.is_some() || session.is_progressive();
    session.step(if is_paused { 0.0 } else { FRAME_SECONDS });
}

/// Runs the systems and the animation, and then the frame. Returns its number.
pub(crate) fn run_next_frame(session: &mut Session) -> Result<u64> {
    advance(session);
    session.run_frame()
}

/// After this, the session's inputs include the files of its shaders.
pub(crate) fn warm_up(session: &mut Session, frames: u32) -> Result<()> {
    for _ in 0..frames {
        run_next_frame(session)?;
        session.check_controls()?;
    }
    session.gpu.wait_idle()?;
    session.gpu.take_timings();
    Ok(())
}
