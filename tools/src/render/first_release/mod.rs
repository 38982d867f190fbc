//! Recognises the checkpoints and parts of release 0.1.0, whose identities were made by other rules.
//!
//! Those rules are written out here, and must never change. A render that the first release began keeps its identity
//! to the end.

mod scene_hash;

use anyhow::{Result, anyhow};
use lucerna_passes::display::Exposure;

pub(super) use self::scene_hash::SceneFiles;
use super::RenderArguments;
use super::fingerprint::{changed_controls, describe_filter, note_shot};
use super::identity::{Identity, SCENE};
use crate::files::short_hash_of;
use crate::options::{FilterName, QUALITIES, TONEMAPS, name_of, parse_size};
use crate::{SceneOptions, Session};

/// What each choice of `--filter` was.
const FILTERS: [(FilterName, &str); 3] = [
    (FilterName::Box, "Box of radius [0.5, 0.5]"),
    (FilterName::Triangle, "Triangle of radius [1, 1]"),
    (FilterName::Gaussian, "Gaussian { sigma: 0.5 } of radius [1.5, 1.5]"),
];

/// Takes from a stored identity what the command line leaves to the scene and the defaults, since those may be read
/// differently now.
pub(super) fn fill_options(options: &mut SceneOptions, stored: &Identity) {
    let filter = FILTERS.iter().find(|(_, text)| stored.get("--filter") == Some(text));
    options.size = options.size.or_else(|| parse_size(stored.get("--size")?).ok());
    options.max_depth = options.max_depth.or_else(|| stored.get("--max-depth")?.parse().ok());
    options.filter = options.filter.or(filter.map(|&(name, _)| name));
}

/// Where an animation with a stored identity ends, unless the command line says: with the clips that play.
pub(super) fn until(stored: &Identity, session: &Session) -> f32 {
    stored.get("--until").and_then(|until| until.parse().ok()).unwrap_or_else(|| session.world.duration())
}

/// The identity that the first release gives this render, apart from the scene's hash.
pub(super) fn identify(arguments: &RenderArguments, session: &Session) -> Identity {
    let (options, film) = (&arguments.scene, &session.renderer.options.film);
    // That release had none of these, so a render with one is another render.
    let mut identity = if arguments.fps.is_none() {
        changed_controls(&session.renderer.controls, session, false)
    } else {
        Identity::default()
    };
    // This one only makes the image that release's.
    identity.0.remove("caustics");
    note_shot(&mut identity, arguments, session);
    identity.note("--mode", &session.mode);
    identity.note("--size", format!("{}x{}", film.size.x, film.size.y));
    identity.note("--spp", film.samples);
    identity.note("--max-depth", film.max_depth);
    let chosen = FILTERS.iter().find(|&&(name, _)| Some(name) == options.filter);
    identity.note("--filter", chosen.map_or_else(|| describe_filter(film.filter), |&(_, text)| text.into()));
    identity.note("--seed", options.seed);
    identity.note("--time", options.time.unwrap_or(0.0));
    identity.note("--camera", options.camera.as_deref().unwrap_or("the first"));
    if let Some(fps) = arguments.fps {
        identity.note("--fps", fps);
        identity.note("look", short_hash_of(look(arguments)));
    }
    identity
}

/// Fails unless `stored` is the first release's identity of this render.
pub(super) fn check(stored: &Identity, arguments: &RenderArguments, session: &Session) -> Result<()> {
    let mut expected = identify(arguments, session);
    if arguments.scene.filter.is_none() {
        // The filter was the scene's own, so the scene's hash covers it.
        expected.note("--filter", stored.get("--filter").unwrap_or_default());
    }
    if let Some(until) = stored.get("--until") {
        // Where an animation ends changes none of its frames.
        expected.note("--until", until);
    }
    let hash = stored.get(SCENE).unwrap_or_default();
    expected.note(SCENE, hash);
    stored.check_against(&expected)?;
    let files = SceneFiles::of(arguments, session);
    if arguments.assume_same_scene || files.could_have(hash) {
        return Ok(());
    }
    let advice = "If no file of the scene has changed since release 0.1.0 wrote this, add --assume-same-scene";
    Err(anyhow!("its scene is {hash}, not {}\n{advice}", files.hash()))
}

/// The text whose hash stood for the options that shape a finished frame.
fn look(arguments: &RenderArguments) -> String {
    let options = &arguments.scene;
    let variant = |name: &str| name[..1].to_uppercase() + &name[1..];
    let option = |text: Option<String>| text.map_or("None".into(), |text| format!("Some({text})"));
    let quoted = |text: &String| format!("\"{text}\"");
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let exposure = |exposure| match exposure {
        Exposure::Auto { stops } => format!("Auto {{ stops: {stops:?} }}"),
        Exposure::Fixed { stops } => format!("Fixed {{ stops: {stops:?} }}"),
        Exposure::Ev100(value) => format!("Ev100({value:?})"),
    };
    let setting = |(name, values): &(String, Vec<f32>)| format!("({}, {values:?})", quoted(name));
    let passes = [
        option(options.quality.map(|quality| variant(name_of(quality, &QUALITIES)))),
        option(options.tonemap.map(|tonemap| variant(name_of(tonemap, &TONEMAPS)))),
        option(options.exposure.map(exposure)),
        list(options.set.iter().map(setting).collect()),
        list(options.disable.iter().map(quoted).collect()),
        option(options.show.as_ref().map(|_| quoted(&arguments.shown().join(",")))),
    ];
    let frames = option(arguments.frames.map(|frames| frames.to_string()));
    let layers = list(arguments.layers.iter().map(|layer| variant(layer.image())).collect());
    format!("({}) ({frames}, {}, {layers})", passes.join(", "), arguments.denoise)
}
