//! pbrt's subsurface materials, dispersion and portals.

use glam::{Vec3, vec3};
use lucerna_content::{Dispersion, Filling, Light, MaterialKind, Portal, Scene, Subsurface};

use crate::support::*;

fn subsurface(scene: &Scene) -> &Subsurface {
    let MaterialKind::Subsurface(subsurface) = &object(scene).material.kind else { panic!("another material") };
    subsurface
}

/// Whether the filling is given by its look, and its two colours.
fn filling(scene: &Scene) -> (bool, Vec3, Vec3) {
    match &subsurface(scene).filling {
        Filling::Coefficients { sigma_a, sigma_s } => (false, sigma_a.average(), sigma_s.average()),
        Filling::Look { albedo, free_path } => (true, albedo.average(), free_path.average()),
    }
}

#[test]
fn a_preset_wins_over_coefficients_only_in_pbrt_v4() {
    let text = r#"Material "subsurface" "string name" "Skin1" "rgb sigma_a" [1 1 1] "rgb sigma_s" [2 2 2] "float scale" 2
                  "float g" 0.5 Shape "sphere""#;
    assert_eq!(filling(&v3(text)), (false, Vec3::splat(2.0), Vec3::splat(4.0)));
    assert_near(filling(&v4(text)).2, [1.48, 1.76, 2.02]);
    assert_eq!((subsurface(&v4(text)).g, subsurface(&v4(text)).eta), (0.0, 1.33));
    let misspelt = Folder::new().load(format!("WorldBegin {}", text.replace("Skin1", "skin1")));
    assert!(misspelt.unwrap_err().to_string().contains("did you mean \"Skin1\""));
}

#[test]
fn a_colour_and_a_free_path_give_a_look() {
    let expected = (true, vec3(0.1, 0.2, 0.3), Vec3::splat(2.0));
    assert_eq!(filling(&v3(r#"Material "kdsubsurface" "rgb Kd" [.1 .2 .3] "float scale" 2 Shape "sphere""#)), expected);
    let scene = v4(r#"Material "subsurface" "rgb reflectance" [.1 .2 .3] "float scale" 2 Shape "sphere""#);
    assert_eq!(filling(&scene), expected);
}

/// The glass's index at the band nearest to each wavelength, if it disperses.
fn indices(eta: &str, wavelengths: [f32; 2]) -> Option<[f32; 2]> {
    let scene = v4(&format!(r#"Material "dielectric" {eta} Shape "sphere""#));
    let material = &object(&scene).material;
    let MaterialKind::Dielectric { eta, .. } = &material.kind else { panic!("another material") };
    let factors = material.dispersion.as_ref()?.factors();
    let band = |wavelength: f32| Dispersion::bands().partition_point(|band| band.wavelength < wavelength - 0.5);
    Some(wavelengths.map(|wavelength| eta.average().x * factors[band(wavelength)]))
}

#[test]
fn glass_disperses_by_its_spectrum_or_its_name() {
    let [blue, red] = indices(r#""spectrum eta" [300 1.8 800 1.3]"#, [450.0, 620.0]).unwrap();
    assert!((blue - 1.65).abs() < 2e-3 && (red - 1.48).abs() < 2e-3, "{blue}, {red}");
    // Schott gives 1.52668 and 1.51509 for these two lines.
    let [blue, red] = indices(r#""spectrum eta" "glass-BK7""#, [435.8, 632.8]).unwrap();
    assert!((blue - red - 0.01159).abs() < 5e-4, "{blue}, {red}");
    assert_eq!(indices(r#""float eta" 1.4"#, [450.0, 620.0]), None);
    assert_eq!(indices(r#""spectrum eta" [300 1.4 800 1.4]"#, [450.0, 620.0]), None);
}

#[test]
fn the_bands_of_the_spectrum_add_up_to_white() {
    let bands = Dispersion::bands();
    assert_eq!(bands.len(), Dispersion::BAND_COUNT as usize);
    assert_near(bands.iter().map(|band| band.color).sum::<Vec3>() / bands.len() as f32, [1.0; 3]);
    assert!(bands.is_sorted_by_key(|band| band.wavelength) && bands[0].color.z > bands[bands.len() - 1].color.z);
}

#[test]
fn a_portal_is_a_rectangle_of_world_space() {
    let text =
        |corners: &str| format!("WorldBegin Scale 2 2 2\nLightSource \"infinite\" \"point3 portal\" [{corners}]");
    let scene = Folder::new().load(text("0 0 5  0 2 5  3 2 5  3 0 5")).unwrap();
    let Light::Environment { map: Some(map), .. } = light(&scene).0 else { panic!("another light") };
    assert_eq!(map.portal, Some(Portal { corner: 5.0 * Vec3::Z, edges: [2.0 * Vec3::Y, 3.0 * Vec3::X] }));
    for (corners, cause) in
        [("0 0 5  0 2 5  3 2 5", "needs 4 corners"), ("0 0 5  0 2 5  3 3 5  3 0 5", "not a rectangle")]
    {
        let error = Folder::new().load(text(corners)).unwrap_err().to_string();
        assert!(error.contains("scene.pbrt:2") && error.contains(cause), "{error}");
    }
}
