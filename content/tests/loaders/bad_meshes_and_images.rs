//! A faulty file that a scene refers to gets an error that names both.

use image::ImageFormat;

use crate::support::*;

#[track_caller]
fn assert_file_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let user = match name.rsplit('.').next() {
        Some("ply") => format!(r#"Shape "plymesh" "string filename" "{name}""#),
        Some("bsdf") => format!(r#"Material "fourier" "string bsdffile" "{name}" Shape "sphere""#),
        Some("spd") => format!(r#"LightSource "point" "spectrum I" "{name}""#),
        _ => format!(r#"LightSource "infinite" "string filename" "{name}""#),
    };
    let result = Folder::new().with(name, bytes).load(format!("WorldBegin\n{user}"));
    assert_refused(result.clone(), "scene.pbrt:2", name);
    assert_refused(result, "scene.pbrt:2", cause);
}

#[test]
fn ply_files() {
    for (good, bad, cause) in [
        ("ply\n", "obj\n", "header"),
        ("vertex 5", "vertex 4000000000", "promises 4000000000"),
        ("face 2", "face 3", "end of file"),
        ("3 1 4 2", "3 1 5 2", "index 5 is out of range"),
        ("3 1 4 2", "3 1 -4 2", "index -4 is out of range"),
        ("3 1 4 2", "200 1 4 2", "in face 1 of 2"),
        ("1 1 0", "1 1,5 0", "line 13: \"1,5\" is not a number"),
        ("float y", "real y", "line 6"),
        ("property float z\n", "", "x, y and z"),
        ("vertex_indices", "corners", "no faces"),
    ] {
        assert_file_refused("a.ply", ASCII_PLY.replace(good, bad), cause);
    }
    let header = ASCII_PLY.replace("ascii", "binary_little_endian").replace("uchar", "uint");
    let header = header.split_inclusive("end_header\n").next().unwrap().as_bytes();
    assert_file_refused("a.ply", [header, &[0; 30]].concat(), "end of file");
    assert_file_refused("a.ply", [header, &[0; 60], &[0xff; 8]].concat(), "end of file");
    assert_file_refused("a.ply", &gzip(ASCII_PLY)[..40], "gzip");
}

#[test]
fn truncated_images() {
    let pixels: Vec<_> =
        (0..=255u8).map(|value| [value, value.wrapping_mul(37), value.wrapping_mul(91), 255]).collect();
    for (name, format) in [("a.png", ImageFormat::Png), ("a.tga", ImageFormat::Tga), ("a.jpg", ImageFormat::Jpeg)] {
        let bytes = encode(&pixels, format);
        assert_file_refused(name, &bytes[..bytes.len() * 3 / 4], "cannot decode");
    }
    assert_file_refused("a.exr", &exr(1.0)[..320], "cannot decode");
    assert_file_refused("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 9 +X 9\nabc", "cannot decode");
    assert_file_refused("a.pfm", &pfm(&[1.0; 4])[..20], "promises 16 bytes");
    assert_file_refused("a.png", "", "cannot decode");
    assert_file_refused("a.xyz", "text", "not a PNG");
}

#[test]
fn images_that_promise_too_much_or_are_not_finite() {
    assert_file_refused("a.pfm", "PF\n60000 60000\n-1\n", "60000x60000");
    assert_file_refused("a.pfm", "PF\n0 4\n-1\n", "no pixels");
    assert_file_refused("a.tga", [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 24, 0], "65535x65535");
    assert_file_refused("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 30000\nabc", "cannot hold");
    assert_file_refused("a.pfm", pfm(&[f32::NAN, 1.0]), "pixel (0, 1) is NaN");
    assert_file_refused("a.exr", exr(f32::INFINITY), "pixel (0, 0) is NaN or infinite");
}

#[test]
fn spectra_and_tabulated_materials() {
    assert_file_refused("a.spd", "400 1\n500", "pairs");
    assert_file_refused("a.spd", "400 1\n500 nan", "a.spd:2");
    assert_file_refused("a.bsdf", "SCATFUN", "not a Fourier BSDF");
    assert_file_refused("a.bsdf", &fourier(0)[..100], "promises 15 values");
    assert_file_refused("a.bsdf", fourier(1), "outside");
    let folder = Folder::new().with("a.bsdf", fourier(0));
    assert_eq!(
        object(&folder.v3(r#"Material "fourier" "string bsdffile" "a.bsdf" Shape "sphere""#)).material.kind.label(),
        "Fourier BSDF"
    );
}
