//! The frames of an animation: their times and their files. A still is a sequence of one.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lucerna_content::Animation;
use lucerna_engine::World;

use super::RenderArguments;
use crate::Session;
use crate::console::tell;
use crate::usage_error::UsageError;

/// Keeps a length that is a whole number of frames, but for rounding, from gaining one.
const FRAME_TOLERANCE: f64 = 1e-3;

/// Each frame's file is checked before the first sample. This is over 11 hours at 24 frames a second.
const MOST_FRAMES: usize = 1_000_000;

pub(super) struct Sequence {
    /// This job's share.
    pub frames: Range<u32>,
    start: f64,
    fps: f64,
}

impl Sequence {
    pub fn new(arguments: &RenderArguments, session: &Session) -> Result<Self> {
        let start = f64::from(arguments.scene.time.unwrap_or(0.0));
        let Some(fps) = arguments.fps.map(f64::from) else { return Ok(Self { frames: 0..1, start, fps: 1.0 }) };
        warn_of_idle_clips(&session.world);
        let longest_clip = session.world.animations().map(Animation::duration).fold(0.0, f32::max);
        let after_one_turn = arguments.scene.shot.turntable.map(|seconds| start + f64::from(seconds));
        let end = arguments.until.map(f64::from).or(after_one_turn).unwrap_or(longest_clip.into());
        let count = ((end - start) * fps - FRAME_TOLERANCE).ceil() as u32;
        ensure!(
            count > 0,
            UsageError(format!(
                "there are no frames from {start} s to {end} s: set --time and --until, or --turntable"
            ))
        );
        let frames = arguments.shard().of(count);
        let too_many =
            UsageError(format!("{} frames are more than the {MOST_FRAMES} that one command writes", frames.len()));
        ensure!(frames.len() <= MOST_FRAMES, too_many);
        Ok(Self { frames, start, fps })
    }

    pub fn time(&self, frame: u32) -> f32 {
        (self.start + f64::from(frame) / self.fps) as f32
    }
}

fn warn_of_idle_clips(world: &World) {
    let (clips, idle) = (Vec::from_iter(world.animations()), world.idle_animations());
    let labels = Vec::from_iter(idle.into_iter().map(|number| format!("{number} {:?}", clips[number].name)));
    if !labels.is_empty() {
        let labels = labels.join(", ");
        tell(format_args!(
            "warning: these clips move what an earlier clip moves, and are not played: {labels}. --clip picks one"
        ));
    }
}

/// `pattern` with a frame's number in place of the last run of `#` in its name.
pub(super) fn numbered(pattern: &Path, frame: u32) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().as_encoded_bytes();
    let end = name.iter().rposition(|&byte| byte == b'#').map_or(0, |last| last + 1);
    let width = name[..end].iter().rev().take_while(|&&byte| byte == b'#').count();
    let name = [&name[..end - width], format!("{frame:0width$}").as_bytes(), &name[end..]].concat();
    #[cfg(unix)]
    let name = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(&name).into_owned();
    pattern.with_file_name(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_fill_the_last_run_of_the_name() {
        assert_eq!(numbered("take#1/#2 ###.png".as_ref(), 7), Path::new("take#1/#2 007.png"));
        assert_eq!(numbered("#.png".as_ref(), 123), Path::new("123.png"));
    }
}
