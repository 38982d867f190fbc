//! Works out what decides a render's image, so that parts of different renders are never mixed.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::Arguments;
use super::part::Identity;
use crate::Session;
use crate::files::{hash_of, sha256};

/// How many hexadecimal digits of a hash are kept.
const DIGITS: usize = 16;

/// The scene's files are hashed in the background at once, before anyone has time to edit them.
pub(super) struct PendingIdentity {
    identity: Identity,
    scene: Option<JoinHandle<String>>,
}

impl PendingIdentity {
    /// The controls that count are those of the session's last frame. The device and the tracer may differ, since all
    /// converge to the same image.
    pub fn new(arguments: &Arguments, session: &Session) -> Self {
        let (options, renderer) = (&arguments.scene, &session.renderer);
        let film = &renderer.options.film;
        let mut identity = Identity::default();
        let mut note = |name: &str, value: String| identity.0.insert(name.into(), value);
        note("--mode", session.mode.clone());
        note("--size", format!("{}x{}", film.size.x, film.size.y));
        note("--spp", film.samples.to_string());
        note("--max-depth", film.max_depth.to_string());
        note("--filter", format!("{:?} of radius {}", film.filter.kind, film.filter.radius));
        note("--seed", options.seed.to_string());
        note("--time", options.time.unwrap_or(0.0).to_string());
        note("--camera", options.camera.clone().unwrap_or("the first".into()));
        renderer.controls.switches().iter().for_each(|(name, on)| _ = note(name, on.to_string()));
        renderer.controls.settings().iter().for_each(|setting| _ = note(&setting.name, setting.value.to_string()));

        let mut files = session.files.clone();
        // The frames that an animation has already written are finished images, so their look has to match too.
        if let Some(fps) = arguments.fps {
            let looks =
                (options.quality, options.tonemap, options.exposure, &options.set, &options.disable, &options.show);
            note("--fps", fps.to_string());
            note("--until", arguments.until.map_or("the end".into(), |until| until.to_string()));
            note(
                "look",
                hash_of(format!("{looks:?} {:?}", (arguments.frames, arguments.denoise, &arguments.layers)))[..DIGITS]
                    .into(),
            );
            files.extend(options.post.iter().cloned());
        }
        Self { identity, scene: Some(thread::spawn(move || hash_files(&files))) }
    }

    pub fn get(&mut self) -> &Identity {
        if let Some(scene) = self.scene.take() {
            self.identity.0.insert("scene".into(), scene.join().expect("hashing does not panic"));
        }
        &self.identity
    }
}

/// By contents alone, so that a scene may be moved, or copied to other machines.
fn hash_files(files: &[PathBuf]) -> String {
    let mut hashes: Vec<_> = files.iter().map(|file| sha256(file).unwrap_or_default()).collect();
    hashes.sort();
    hash_of(hashes.concat())[..DIGITS].into()
}
