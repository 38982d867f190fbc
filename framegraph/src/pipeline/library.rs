//! Keeps pipelines by their recipes, and builds those that a frame lacks in parallel.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::workshop::Workshop;
use super::{Recipe, ShaderPipeline, create};
use crate::declare::pass::ShaderWork;
use crate::device::lock;
use crate::shader::files::KnownFiles;
use crate::shader::watched::Watched;
use crate::{Error, Member, Result, ShaderFile};

/// DXC and the drivers' compilers recurse deeply on large shaders.
const COMPILER_STACK_BYTES: usize = 64 << 20;

/// Beyond this many pipelines, those that have been unused the longest are dropped.
const MOST_PIPELINES: usize = 1024;

pub(crate) struct ShelfEntry {
    pub(super) recipe: Arc<Recipe>,
    pub(super) watched: Arc<Watched>,
    /// The last good pipeline, or why there has never been one.
    pub current: Result<Arc<ShaderPipeline>>,
    /// Built after an edit. It replaces `current` once a pass's bindings are seen to fit it.
    pub edited: Option<Arc<ShaderPipeline>>,
    /// What is wrong with the latest edit.
    pub edit_error: Option<Error>,
    pub(super) last_used: u64,
}

#[derive(Default)]
pub(crate) struct Shelf {
    pub entries: FxHashMap<u64, ShelfEntry>,
    /// Counts the frames that were resolved. One that is declared like the last is not.
    pub frame: u64,
    /// Whether an entry has been edited since the last of them.
    pub has_edits: bool,
    pub reload_count: u64,
    pub compile_time: Duration,
}

/// How far the threads have come through a list of recipes.
#[derive(Default)]
pub(super) struct BuildTally {
    /// The index of the next recipe to take. Setting it past the end calls the rest off.
    pub started: AtomicUsize,
    pub finished: AtomicUsize,
}

pub(crate) struct Library {
    workshop: Workshop,
    pub shelf: Mutex<Shelf>,
    files: Mutex<KnownFiles>,
}

impl Library {
    pub fn new(workshop: Workshop) -> Self {
        Self { workshop, shelf: Mutex::default(), files: Mutex::default() }
    }

    /// Makes sure that the shelf has an entry, good or failed, for each of `works`, and returns their keys.
    pub fn require<'a>(&self, works: impl Iterator<Item = &'a ShaderWork>) -> Vec<u64> {
        let (keys, missing) = self.look_up(works);
        if !missing.is_empty() {
            let start = Instant::now();
            self.shelve(self.build(&missing, &BuildTally::default()));
            lock(&self.shelf).compile_time += start.elapsed();
        }
        keys
    }

    /// Whether [`require`](Self::require) would build nothing for `work`.
    pub fn has(&self, work: &ShaderWork) -> bool {
        self.look_up([work].into_iter()).1.is_empty()
    }

    /// The key of each of `works`, and the recipes among them that have to be built.
    pub(super) fn look_up<'a>(
        &self,
        works: impl Iterator<Item = &'a ShaderWork>,
    ) -> (Vec<u64>, Vec<(u64, Arc<Recipe>)>) {
        let mut missing = FxHashMap::default();
        let mut shelf = lock(&self.shelf);
        let frame = shelf.frame;
        let key_of = |work| {
            let key = Recipe::key(work);
            match shelf.entries.get_mut(&key) {
                Some(entry) if entry.current.is_ok() || !entry.watched.has_changed() => entry.last_used = frame,
                _ => _ = missing.entry(key).or_insert_with(|| Arc::new(Recipe::of(work))),
            }
            key
        };
        (works.map(key_of).collect(), Vec::from_iter(missing))
    }

    pub(super) fn shelve(&self, built: Vec<(u64, ShelfEntry)>) {
        let mut shelf = lock(&self.shelf);
        let last_used = shelf.frame;
        shelf.entries.extend(built.into_iter().map(|(key, entry)| (key, ShelfEntry { last_used, ..entry })));
        shelf.drop_oldest();
    }

    pub fn files_of(&self, shader: &str) -> Arc<[ShaderFile]> {
        lock(&self.files).of(&self.workshop.sources, shader)
    }

    /// The pipeline for `work`, after the one that an edit is about to replace it with, if there is one.
    pub fn versions(&self, work: &ShaderWork) -> Result<Vec<Arc<ShaderPipeline>>> {
        let key = self.require([work].into_iter())[0];
        let shelf = lock(&self.shelf);
        let entry = &shelf.entries[&key];
        Ok(entry.edited.iter().cloned().chain([entry.current.clone()?]).collect())
    }

    /// The members of the first constant buffer that `work` does not bind by name, or none if its shader is broken.
    pub fn unbound_members(&self, work: &ShaderWork) -> Result<Vec<Member>> {
        let Ok(versions) = self.versions(work) else { return Ok(Vec::new()) };
        let unbound = versions[0].members.iter().find(|(buffer, _)| work.find(buffer).is_none());
        unbound.map_or(Ok(Vec::new()), |(_, members)| members.clone())
    }

    /// Builds each recipe, on as many threads as there are processors.
    pub(super) fn build(&self, recipes: &[(u64, Arc<Recipe>)], tally: &BuildTally) -> Vec<(u64, ShelfEntry)> {
        let built = Mutex::new(Vec::new());
        let work = || {
            while let Some((key, recipe)) = recipes.get(tally.started.fetch_add(1, Ordering::Relaxed)) {
                let (mut watched, start) = (Watched::default(), Instant::now());
                let current = create::create(&self.workshop, recipe, &mut watched).map(Arc::new);
                tracing::debug!("built {} ({}) in {:.3} s", recipe.file, recipe.entry, start.elapsed().as_secs_f64());
                let (recipe, watched) = (recipe.clone(), Arc::new(watched));
                lock(&built).push((
                    *key,
                    ShelfEntry { recipe, watched, current, edited: None, edit_error: None, last_used: 0 },
                ));
                tally.finished.fetch_add(1, Ordering::Relaxed);
            }
        };
        let thread_count = std::thread::available_parallelism().map_or(1, usize::from).min(recipes.len());
        std::thread::scope(|scope| {
            let spawn = |_: &usize| {
                std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work).is_ok()
            };
            if (0..thread_count).filter(spawn).count() == 0 {
                work();
            }
        });
        std::mem::take(&mut lock(&built))
    }
}

impl Shelf {
    /// The entries that the last few frames used.
    pub fn recent(&self) -> impl Iterator<Item = (&u64, &ShelfEntry)> {
        self.entries.iter().filter(|(_, entry)| entry.last_used + 2 >= self.frame)
    }

    pub fn files(&self) -> BTreeSet<PathBuf> {
        self.entries.values().flat_map(|entry| entry.watched.files()).cloned().collect()
    }

    pub fn own_text_hashes(&self) -> BTreeSet<String> {
        self.entries.values().filter_map(|entry| entry.current.as_ref().ok()?.own_text_hash.clone()).collect()
    }

    fn drop_oldest(&mut self) {
        if self.entries.len() > MOST_PIPELINES {
            let mut uses: Vec<_> = self.entries.values().map(|entry| entry.last_used).collect();
            let (_, &mut median, _) = uses.select_nth_unstable(MOST_PIPELINES / 2);
            self.entries.retain(|_, entry| entry.last_used >= median);
        }
    }
}
