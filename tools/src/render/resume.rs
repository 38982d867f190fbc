//! Decides whether a render can go on from a stored part, and what is then left to do.

use std::ops::Range;
use std::thread::{self, JoinHandle};

use anyhow::{Result, ensure};

use super::identity::{Identity, Lineage, SCENE};
use super::part::Part;
use super::{RenderArguments, first_release};
use crate::Session;

/// The arguments, with what a stored part knows and they leave open.
pub(super) fn completed(arguments: &RenderArguments, part: Option<&Part>) -> RenderArguments {
    let mut arguments = arguments.clone();
    if let Some(Part { header, .. }) = part {
        arguments.scene.spp.get_or_insert(header.total_samples);
        if header.lineage.is_of_first_release() {
            first_release::fill_options(&mut arguments.scene, &header.lineage.identity);
        }
    }
    arguments
}

/// Refuses to go on from another scene, other settings or another shard.
pub(super) fn check(part: &Part, identity: &Identity, arguments: &RenderArguments, session: &Session) -> Result<()> {
    let Part { header, picture } = part;
    match header.lineage.by_first_release().filter(|_| header.lineage.is_of_first_release()) {
        Some(stored) => first_release::check(&stored, arguments, session)?,
        None => header.lineage.identity.check_against(identity)?,
    }
    ensure!(header.shard == arguments.shard(), "it is of shard {}, not {}", header.shard, arguments.shard());
    if session.is_progressive() {
        let (film, samples) = (&session.renderer.options.film, &header.samples);
        let (size, share) = (lucerna_engine::view::cropped(film).1, arguments.share_of(film.samples));
        ensure!(picture.size == size, "its image is {}x{}, not {}x{}", picture.size.x, picture.size.y, size.x, size.y);
        let (count, names) = if arguments.alpha { (4, "R, G, B and A") } else { (3, "R, G and B") };
        let has_channels = picture.channels.len() == count && picture.alpha().is_some() == arguments.alpha;
        ensure!(has_channels, "it has channels other than {names}");
        ensure!(
            samples.start == share.start && samples.end <= share.end,
            "its samples {samples:?} do not begin {share:?}"
        );
    }
    ensure!(arguments.fps.is_some() || header.frame == 0, "it is a frame of an animation");
    Ok(())
}

/// The frames to render: from the stored one on, and then any earlier one that is not on disk.
pub(super) fn frames_left(frames: Range<u32>, stored: Option<u32>, is_on_disk: impl Fn(u32) -> bool) -> Vec<u32> {
    let Some(stored) = stored.filter(|stored| frames.contains(stored)) else { return frames.collect() };
    let (earlier, later): (Vec<_>, Vec<_>) = frames.partition(|&frame| frame < stored);
    later.into_iter().chain(earlier.into_iter().filter(|&frame| !is_on_disk(frame))).collect()
}

/// A render's lineage, of which one piece may still be in the making.
pub(super) struct PendingLineage {
    lineage: Lineage,
    /// For a shard, the first release's identity. It takes reading the scene's files again.
    by_first_release: Option<JoinHandle<Identity>>,
}

impl PendingLineage {
    /// A resumed render keeps the lineage that it began with.
    pub fn new(identity: Identity, resumed: Option<&Part>, arguments: &RenderArguments, session: &Session) -> Self {
        if let Some(part) = resumed {
            return Self { lineage: part.header.lineage.clone(), by_first_release: None };
        }
        let by_first_release = arguments.writes_a_part().then(|| {
            let mut identity = first_release::identify(arguments, session);
            let files = first_release::SceneFiles::of(arguments, session);
            thread::spawn(move || {
                identity.note(SCENE, files.hash());
                identity
            })
        });
        Self { lineage: Lineage::new(identity, None), by_first_release }
    }

    pub fn get(&mut self) -> &Lineage {
        if let Some(thread) = self.by_first_release.take() {
            let by_first_release = thread.join().expect("hashing does not panic");
            self.lineage = Lineage::new(std::mem::take(&mut self.lineage.identity), Some(by_first_release));
        }
        &self.lineage
    }
}
