//! Lucerna's shaders, embedded so that an installed program needs no checkout.
//!
//! `lib/` holds what passes share: BSDFs, lights, sampling and tracing. `passes/` holds one file for each pass,
//! and `engine/` those that update the scene's buffers and bake its material tables.
//!
//! ```
//! assert!(lucerna_hlsl::source("lib/trace.hlsl").is_some());
//! ```

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The embedded text of a file, by its path from the `hlsl` folder.
pub fn source(path: &str) -> Option<Cow<'static, [u8]>> {
    if READS_CHECKOUT {
        let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let file = Some(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).filter(|_| is_inside)?;
        return std::fs::read(file).ok().map(Cow::Owned);
    }
    EMBEDDED.iter().find(|(known, _)| *known == path).map(|(_, text)| Cow::Borrowed(*text))
}

/// The folder whose files replace the embedded ones, and can be edited while a program runs: the one that
/// `LUCERNA_SHADERS` names, or else the checkout's if the program runs from within that checkout.
pub fn editable_folder() -> Option<PathBuf> {
    std::env::var_os("LUCERNA_SHADERS").map(PathBuf::from).or_else(|| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let inside = std::env::current_exe().ok()?.starts_with(folder.parent()?);
        (inside && folder.is_dir()).then(|| folder.to_owned())
    })
}
