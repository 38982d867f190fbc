//! The input is a file that a scene refers to: a mesh, a tabulated BSDF, a spectrum, a NanoVDB grid, a lens,
//! an image or an MTL library.

#![no_main]

const KTX2_USER: &str = r#"{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
    "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3}, {"componentType": 5126, "type": "VEC2", "count": 3}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}], "images": [{"uri": "a.ktx2"}]
}"#;
const LENS_USER: &str = r#"Camera "realistic" "string lensfile" "a.dat" WorldBegin"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"\xabKTX") {
        return lucerna_content_fuzz::load_and_check(&[("scene", KTX2_USER.as_bytes()), ("a.ktx2", bytes)]);
    }
    if bytes.starts_with(b"#") {
        return lucerna_content_fuzz::load_and_check(&[("scene", LENS_USER.as_bytes()), ("a.dat", bytes)]);
    }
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
