//! The input is a file that a scene refers to: a mesh, a tabulated BSDF, a spectrum, a NanoVDB grid, an image
//! or an MTL library.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"newmtl") {
        let model: &[u8] = include_bytes!("../../tests/scenes/everything.obj");
        return lucerna_content_fuzz::load_and_check(&[("scene", model), ("a.mtl", bytes)]);
    }
    let user = match bytes {
        [b'p', ..] => r#"Shape "plymesh" "string filename" "input.tga""#,
        [b'S', ..] => r#"Material "fourier" "string bsdffile" "input.tga" Shape "sphere""#,
        [b't', ..] => r#"Material "measured" "string filename" "input.tga" Shape "sphere""#,
        [b'N', ..] => {
            r#"MakeNamedMedium "m" "string type" "nanovdb" "string filename" "input.tga" MediumInterface "m" Shape "sphere""#
        }
        [b'0'..=b'9', ..] => r#"LightSource "point" "spectrum I" "input.tga""#,
        _ => r#"LightSource "infinite" "string filename" "input.tga""#,
    };
    // TGA is the one format that is told by its name.
    lucerna_content_fuzz::load_and_check(&[("scene", format!("WorldBegin {user}").as_bytes()), ("input.tga", bytes)]);
});
