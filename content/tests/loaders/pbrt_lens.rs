//! pbrt's `realistic` camera.

use std::f32::consts::PI;

use lucerna_content::{Error, Scene};

use crate::support::*;

/// A stop, and then a lens with a focal length of 100 mm that is thin at its axis.
pub const THIN_LENS: &str = "# radius thickness index diameter\n0 1 0 20\n100 0.1 1.5 20\n-100 50 1 20\n";

fn load(lens: &str, parameters: &str) -> Result<Scene, Error> {
    let text = format!("\nCamera \"realistic\" \"string lensfile\" \"a.dat\" {parameters} WorldBegin");
    Folder::new().with("a.dat", lens).load(text)
}

#[test]
fn a_thin_lens_focuses_by_the_lens_equation_and_is_as_bright_as_its_stop() {
    let scene = load(THIN_LENS, r#""float focusdistance" 0.45 "float aperturediameter" 4"#).unwrap();
    let camera = camera(&scene).0;
    let lens = camera.compound_lens.as_ref().unwrap();
    let is_near = |found: f32, expected: f32| (found / expected - 1.0).abs() < 0.02;
    // 1 / 150 + 1 / 300 = 1 / 100.
    assert!(is_near(lens.image_distance, 0.15) && is_near(camera.lens_radius, 0.002), "{camera:?}");
    assert!(is_near(scene.film.scale, PI * (2.0f32 / 150.0).powi(2)), "{}", scene.film.scale);
    assert_eq!((scene.unsupported.len(), scene.unsupported_in_hybrid.len()), (0, 1));
}

#[test]
fn faults_name_their_line_and_cause() {
    for (lens, parameters, cause) in [
        ("50 3 1.5", "", "4 numbers for each"),
        ("50 3 1.5 -2", "", "surface 1"),
        ("-50 3 1.5 20  50 3 1 20", "", "cannot focus"),
        (THIN_LENS, r#""float focusdistance" 0.3"#, "cannot focus"),
    ] {
        let error = load(lens, parameters).unwrap_err().to_string();
        assert!(error.contains("scene.pbrt:2") && error.contains("a.dat") && error.contains(cause), "{error}");
    }
}
