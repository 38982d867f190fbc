//! pbrt-v4's `measured` material.

use glam::uvec2;
use lucerna_content::MaterialKind;

use crate::support::*;

pub const SCENE: &str = "WorldBegin\nMaterial \"measured\" \"string filename\" \"a.bsdf\" Shape \"sphere\"";

/// A material with two viewers. The first sees 0.5 at all wavelengths, and the second only the long ones.
pub fn file(vndf_shape: [u64; 4]) -> Vec<u8> {
    let spectra = [0.5, 0.5, 0.0, 1.0].map(|value| [value; 4]).concat();
    let arrays: [(&str, &[u64], &[f32]); 7] = [
        ("phi_i", &[1], &[0.0]),
        ("theta_i", &[2], &[0.0, 1.5]),
        ("wavelengths", &[2], &[580.0, 600.0]),
        ("ndf", &[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        ("sigma", &[2, 2], &[1.0; 4]),
        ("vndf", &vndf_shape, &[1.0; 8]),
        ("spectra", &[1, 2, 2, 2, 2], &spectra),
    ];
    let start = 18 + arrays.iter().map(|(name, shape, _)| 13 + name.len() + 8 * shape.len()).sum::<usize>();
    let (mut head, mut body) = (b"tensor_file\0\x01\0\x07\0\0\0".to_vec(), Vec::<u8>::new());
    for (name, shape, values) in arrays {
        head.extend([&[name.len() as u8, 0], name.as_bytes(), &[shape.len() as u8, 0, 10]].concat());
        head.extend([&[(start + body.len()) as u64], shape].concat().iter().flat_map(|word| word.to_le_bytes()));
        body.extend(bytemuck::cast_slice::<f32, u8>(values));
    }
    [head, body].concat()
}

#[test]
fn spectra_become_colours() {
    let scene = Folder::new().with("a.bsdf", file([1, 2, 2, 2])).load(SCENE).unwrap();
    let MaterialKind::Measured(brdf) = &object(&scene).material.kind else { panic!("another material") };
    assert_eq!((brdf.normals.size, &brdf.elevations[..], brdf.colors.values.len()), (uvec2(3, 2), &[0.0, 1.5][..], 8));
    assert_near(brdf.colors.values[0], [0.5; 3]);
    assert!(brdf.colors.values[4].x > 0.9 && brdf.colors.values[4].y < 0.1, "{}", brdf.colors.values[4]);
}

#[test]
fn faults_name_their_line_and_cause() {
    let sound = file([1, 2, 2, 2]);
    for (bytes, cause) in [
        (fourier(0), "not a measured BSDF"),
        (sound[..sound.len() - 1].to_vec(), "cut short"),
        (file([2, 1, 2, 2]), "\"vndf\" has the shape [2, 1, 2, 2]"),
    ] {
        let error = Folder::new().with("a.bsdf", bytes).load(SCENE).unwrap_err().to_string();
        assert!(error.contains("scene.pbrt:2") && error.contains("a.bsdf") && error.contains(cause), "{error}");
    }
}
