//! What the fuzz targets share.

use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Writes the files and loads the first. It may be refused, but a scene that loads must pass its check.
pub fn load_and_check(files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        std::fs::write(FOLDER.path().join(name), bytes).unwrap();
    }
    if let Ok(mut scene) = lucerna_content::load(FOLDER.path().join(files[0].0)) {
        scene.check().unwrap();
        scene.frame_and_light();
        scene.summary().to_string();
    }
}
