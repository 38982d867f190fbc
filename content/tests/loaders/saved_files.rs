//! Files as people and their tools save them give the same scene as clean ones.

use lucerna_content::load;
use serde_json::json;

use crate::support::asset::Asset;
use crate::support::*;

const SCENE: &str = r#"# Un café
LookAt 0 1 5  0 0 0  0 1 0
Camera "perspective" "float fov" [ 40 ]
WorldBegin
Texture "grün" "spectrum" "imagemap" "string filename" "textures/né ici.png"
Material "diffuse" "texture reflectance" "grün" # "quoted" [
Shape "plymesh" "string filename" "ply/table.ply"
"#;

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

/// The same text in other encodings and with other white space.
fn resaved(text: &str) -> Vec<Vec<u8>> {
    let texts =
        [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.replace("  ", "\t")];
    let encodings = [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes), gzip(text)];
    texts.map(String::into_bytes).into_iter().chain(encodings).collect()
}

#[test]
fn a_pbrt_file_is_the_same_however_it_was_saved() {
    let folder = Folder::new().with("textures/né ici.png", png(&[[1, 2, 3, 255]])).with("ply/table.ply", ASCII_PLY);
    let describe = |bytes: &[u8]| folder.describe(&folder.load(bytes).unwrap());
    let respelled = [SCENE.replace('/', "\\"), SCENE.replace('/', "\\\\"), SCENE.replace(" [ 40 ]", "[+4.0E1]")];
    for bytes in resaved(SCENE).into_iter().chain(respelled.map(String::into_bytes)) {
        assert_eq!(describe(&bytes), describe(SCENE.as_bytes()), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn an_error_has_the_same_line_however_the_file_was_saved() {
    for bytes in resaved("# one\n\nWorldBegin\nOops") {
        assert_refused(Folder::new().load(bytes), "scene.pbrt:4", "Oops");
    }
}

#[test]
fn a_gltf_asset_is_the_same_in_every_container() {
    let mut asset = Asset::new();
    asset.material(json!({"name": "grün", "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})).animated();
    let mut files = resaved(&asset.embedded());
    files.push(asset.embedded().replace("5126", "5.126e3").replace(": 3,", ": 3.0,").into());
    files.push(asset.glb());
    asset.folder.write("mes données/ü 1.bin", &asset.buffer);
    for uri in ["mes données/ü 1.bin", "mes%20donn%C3%A9es/%C3%BC%201.bin", "mes données\\ü 1.bin"] {
        files.push(asset.set("buffers/0/uri", json!(uri)).json.to_string().into());
    }
    let expected = asset.load();
    for bytes in files {
        let scene = load(asset.folder.write("Model.GLTF", bytes)).unwrap();
        assert_eq!(asset.folder.describe(&scene), asset.folder.describe(&expected));
    }
}
