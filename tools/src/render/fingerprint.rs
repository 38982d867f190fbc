//! Works out a render's identity: all that decides its image, and nothing that does not.

use std::collections::BTreeSet;
use std::path::PathBuf;

use lucerna_content::{Filter, FilterKind, Reads};
use lucerna_passes::Controls;
use lucerna_passes::progressive::is_among;

use super::RenderArguments;
use super::identity::{FILE_PREFIX, Identity, SCENE};
use crate::Session;
use crate::files::{ImageFormat, short_hash_of};
use crate::options::{QUALITIES, TONEMAPS, describe_exposure, name_of};

/// The passes between the radiance and the image as shown.
const DISPLAY: [&str; 3] = ["auto-exposure", "bloom", "tonemap"];

/// What has been learnt of the passes whose work is kept.
pub(super) struct KeptWork {
    controls: Controls,
    /// The hashes of the shader files that are not stock ones.
    shaders: String,
}

impl KeptWork {
    /// The last frame's controls, and every shader that has been compiled.
    pub fn so_far(session: &Session) -> Self {
        Self { controls: session.renderer.controls.clone(), shaders: String::from_iter(session.gpu.shader_hashes()) }
    }
}

/// The device and the tracer may differ, since all converge to the same image.
pub(super) fn identify(arguments: &RenderArguments, session: &Session, kept: &KeptWork, first_frame: u32) -> Identity {
    let (options, film) = (&arguments.scene, &session.renderer.options.film);
    let mut identity = changed_controls(&kept.controls, session, is_shown(arguments));
    if !kept.shaders.is_empty() {
        identity.note("shader text", short_hash_of(&kept.shaders));
    }
    identity.note("--mode", &session.mode);
    identity.note("--size", format!("{}x{}", film.size.x, film.size.y));
    identity.note("--max-depth", film.max_depth);
    identity.note("--seed", options.seed);
    identity.note("--camera", session.chosen.camera);
    note_shot(&mut identity, arguments, session);
    let moves = arguments.fps.is_some() || session.world.duration() > 0.0 || session.app.has_systems();
    // Adding zero turns -0 into 0.
    identity.note("--time", options.time.filter(|_| moves).unwrap_or(0.0) + 0.0);
    if !session.app.is_hybrid(&session.mode) {
        identity.note("--spp", film.samples);
        identity.note("--filter", describe_filter(film.filter));
    }
    note_files(&mut identity, &session.reads, options.env.as_ref());
    // The frames that an animation has already written are finished images, so their look has to match too.
    if let Some(fps) = arguments.fps {
        identity.note("--fps", fps);
        identity.note("first frame", first_frame);
        note_look(&mut identity, arguments, session);
    }
    identity
}

/// Each of these is noted only if it is given, so a render that uses none has the identity of earlier releases.
pub(super) fn note_shot(identity: &mut Identity, arguments: &RenderArguments, session: &Session) {
    let shot = &arguments.scene.shot;
    // Adding zero turns -0 into 0.
    let entries = [
        ("--look-at", shot.look_at.map(|aim| format!("{}:{}", aim.eye + 0.0, aim.target + 0.0))),
        ("--fov", shot.fov.map(|degrees| degrees.to_string())),
        ("--sun", shot.sun().map(|sun| format!("{},{}", sun.elevation + 0.0, sun.azimuth + 0.0))),
        ("--clip", session.chosen.clip.map(|number| number.to_string())),
        ("--variant", session.chosen.variant.map(|number| number.to_string())),
        ("--alpha", arguments.alpha.then(|| "on".into())),
        ("--shutter", Some(session.renderer.options.film.shutter).filter(|&it| it > 0.0).map(|it| it.to_string())),
        ("--turntable", shot.turntable.map(|seconds| seconds.to_string())),
    ];
    for (name, value) in entries {
        value.inspect(|value| identity.note(name, value));
    }
}

/// The switches and settings that are not at their defaults, which differ between devices and releases.
pub(super) fn changed_controls(controls: &Controls, session: &Session, with_display: bool) -> Identity {
    let switches = controls.switches().iter().filter(|(_, on)| !on).map(|(name, _)| (name.clone(), "off".into()));
    let settings = controls.settings().iter().filter(|setting| setting.value != setting.default);
    let settings = settings.map(|setting| (setting.name.clone(), setting.value.to_string()));
    let pipeline = session.progressive();
    let unbiased = pipeline.as_ref().map_or(&[][..], |pipeline| pipeline.unbiased_controls());
    let counts = |name: &str| !is_among(name, unbiased) && (with_display || !is_among(name, &DISPLAY));
    Identity(switches.chain(settings).filter(|(name, _)| counts(name)).collect())
}

/// Stored identities hold this text, so it must stay as it is.
pub(super) fn describe_filter(filter: Filter) -> String {
    let kind = match filter.kind {
        FilterKind::Box => "Box".into(),
        FilterKind::Triangle => "Triangle".into(),
        FilterKind::Gaussian { sigma } => format!("Gaussian {{ sigma: {sigma:?} }}"),
        FilterKind::Mitchell { b, c } => format!("Mitchell {{ b: {b:?}, c: {c:?} }}"),
        FilterKind::Lanczos { tau } => format!("Lanczos {{ tau: {tau:?} }}"),
    };
    format!("{kind} of radius [{}, {}]", filter.radius.x, filter.radius.y)
}

/// Each file counts under the name that the scene gives it, so a scene may be moved, or copied to other machines.
fn note_files(identity: &mut Identity, reads: &Reads, environment: Option<&PathBuf>) {
    let digits =
        |hashes: &BTreeSet<u128>| hashes.iter().map(|&hash| format!("{:016x}", hash as u64)).collect::<String>();
    let hash = |path: &PathBuf| reads.hashes.get(path).map(digits);
    for (name, path) in &reads.names {
        if let Some(hash) = hash(path).or_else(|| (!path.exists()).then(|| "missing".into())) {
            identity.note(&format!("{FILE_PREFIX}{name}"), hash);
        }
    }
    if let Some(hash) = environment.and_then(hash) {
        identity.note("--env", hash);
    }
    // What is left is the scene's own file, or those that a program builds its scene from.
    let named: BTreeSet<_> = reads.names.values().chain(environment).collect();
    let own: BTreeSet<_> = reads.hashes.keys().filter(|path| !named.contains(path)).filter_map(hash).collect();
    identity.note(SCENE, if own.is_empty() { "built in".into() } else { String::from_iter(own) });
}

/// Whether the display passes reach the output.
fn is_shown(arguments: &RenderArguments) -> bool {
    arguments.scene.show.is_some() || arguments.kind().is_ok_and(|kind| kind.image_format() == ImageFormat::Png)
}

fn note_look(identity: &mut Identity, arguments: &RenderArguments, session: &Session) {
    let options = &session.renderer.options;
    if !session.is_progressive() {
        identity.note("--quality", name_of(options.quality, &QUALITIES));
        identity.note("--frames", arguments.frames());
        options.render_scale.filter(|&scale| scale < 1.0).inspect(|scale| identity.note("--render-scale", scale));
    }
    if is_shown(arguments) {
        identity.note("--tonemap", name_of(options.tonemap, &TONEMAPS));
        identity.note("--exposure", describe_exposure(options.exposure));
    }
    let layers: BTreeSet<_> = arguments.layers.iter().map(|layer| layer.image()).collect();
    let posts = arguments.scene.post.iter().map(|path| path.file_stem().unwrap_or_default().to_string_lossy());
    let optional = [
        ("--show", arguments.shown().join(",")),
        ("--denoise", if arguments.denoise { "on" } else { "" }.into()),
        ("--layers", Vec::from_iter(layers).join(",")),
        ("--post", Vec::from_iter(posts).join(",")),
    ];
    optional.into_iter().filter(|(_, value)| !value.is_empty()).for_each(|(name, value)| identity.note(name, value));
}
