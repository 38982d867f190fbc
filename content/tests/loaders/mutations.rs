//! However a good file is damaged, it gives an error or a scene that is safe to render, and never a panic.

use fastrand::Rng;
use image::ImageFormat;
use lucerna_content::load;
use serde_json::{Value, json};

use crate::support::asset::Asset;
use crate::support::fbx::{FBX, binary_fbx};
use crate::support::ktx2::{asset_with, ktx2};
use crate::support::*;

const SCENES: [&str; 2] = [include_str!("../scenes/everything-v3.pbrt"), include_str!("../scenes/everything-v4.pbrt")];
const NUMBERS: [&str; 12] = ["0", "-1", "1", "2", "3", "7", "0.5", "1e-30", "1e18", "3e38", "-3e38", "2147483647"];

/// Rounds for each file. Set `LUCERNA_MUTATIONS` for a longer search.
fn rounds() -> u64 {
    std::env::var("LUCERNA_MUTATIONS").map_or(400, |rounds| rounds.parse().unwrap())
}

/// Loads `main` after each of many changes to the file `name`. Some must be refused, or add a warning or a stand-in.
fn assert_survives(folder: &Folder, main: &std::path::Path, name: &str, mutate: impl Fn(&mut Rng) -> Vec<u8>) {
    let remarks = |scene: &lucerna_content::Scene| scene.warnings.len() + scene.unsupported.len();
    let usual_remarks = load(main).map_or(usize::MAX, |scene| remarks(&scene));
    let mut noticed = 0;
    for seed in 0..rounds() {
        folder.write(name, mutate(&mut Rng::with_seed(seed)));
        match std::panic::catch_unwind(|| load(main).map(|scene| scene.check().map(|()| remarks(&scene)))) {
            Ok(Ok(Ok(count))) => noticed += usize::from(count > usual_remarks),
            Ok(Err(_)) => noticed += 1,
            fault => panic!("{name} with seed {seed}: {fault:?}"),
        }
    }
    assert!(noticed > 0, "no change to {name} was noticed");
}

fn mutate_bytes(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let place = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(place + 1),
            1 => bytes.insert(place, random.u8(b'0'..=b'9')),
            2 => bytes[place] = 0xff,
            _ => bytes[place] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

fn mutate_words(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut words: Vec<_> = text.split(' ').collect();
    for _ in 0..random.usize(1..40) {
        let (place, other) = (random.usize(..words.len()), random.usize(..words.len()));
        if words[place].parse::<f32>().is_ok() && random.u8(..3) == 0 {
            words[place] = NUMBERS[random.usize(..NUMBERS.len())];
        } else if random.u8(..100) == 0 {
            words.swap(place, other);
        }
    }
    words.join(" ").into()
}

fn mutate_json(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mutate_json(item, random)),
        Value::Object(members) => {
            members.retain(|_, _| random.u8(..200) > 0);
            members.values_mut().for_each(|member| mutate_json(member, random));
        }
        Value::Number(_) if random.u8(..50) == 0 => *value = NUMBERS[random.usize(..NUMBERS.len())].parse().unwrap(),
        _ => {}
    }
}

#[test]
fn pbrt_text() {
    for text in SCENES {
        let folder = Folder::new();
        assert_eq!(folder.load(text).unwrap().unsupported, []);
        assert_survives(&folder, &folder.write("scene.pbrt", ""), "scene.pbrt", |random| mutate_words(text, random));
    }
}

#[test]
fn files_that_pbrt_refers_to() {
    let (row, sky) = ([[9, 80, 200, 255]; 9], r#"LightSource "infinite" "string filename""#);
    for (name, bytes, user) in [
        ("a.ply", ASCII_PLY.into(), r#"Shape "plymesh" "string filename""#),
        ("a.bsdf", fourier(0), r#"Shape "sphere" "string bsdffile""#),
        ("a.pfm", pfm(&[1.0, 2.0]), sky),
        ("a.exr", exr(1.0), sky),
        ("a.png", png(&row), sky),
        ("a.tga", encode(&row, ImageFormat::Tga), sky),
        ("a.jpg", encode(&row, ImageFormat::Jpeg), sky),
    ] {
        let folder = Folder::new().with(name, &bytes).with("good.bsdf", fourier(0));
        let text = format!(r#"WorldBegin Material "fourier" "string bsdffile" "good.bsdf" {user} "{name}" WorldEnd"#);
        let main = folder.write("scene.pbrt", text.replace(sky, r#"LightSource "infinite" "string mapname""#));
        load(&main).unwrap();
        assert_survives(&folder, &main, name, |random| mutate_bytes(&bytes, random));
    }
}

#[test]
fn measured_brdf_files() {
    let (folder, bytes) = (Folder::new(), crate::pbrt_measured::file([1, 2, 2, 2]));
    let main = folder.write("scene.pbrt", crate::pbrt_measured::SCENE);
    assert_survives(&folder, &main, "a.bsdf", |random| mutate_bytes(&bytes, random));
}

#[test]
fn lens_files() {
    let (folder, lens) = (Folder::new(), crate::pbrt_lens::THIN_LENS.replace('\n', " \n "));
    let main = folder.write("scene.pbrt", r#"Camera "realistic" "string lensfile" "a.dat" WorldBegin"#);
    assert_survives(&folder, &main, "a.dat", |random| mutate_words(&lens, random));
}

#[test]
fn gltf_pointers() {
    let pointer = "/materials/0/normalTexture/extensions/KHR_texture_transform/offset";
    let material = json!({"normalTexture": {"index": 0}});
    let mut asset = crate::gltf_pointers::pointing_at(pointer, "VEC2", &[0.0, 0.0, 1.0, 3.0], material);
    asset.embedded();
    assert_survives(&asset.folder, &asset.folder.write("a.gltf", ""), "a.gltf", |random| {
        let mut json = asset.json.clone();
        mutate_json(&mut json, random);
        let mutated = mutate_bytes(pointer.as_bytes(), random);
        json.to_string().replace(pointer, &String::from_utf8_lossy(&mutated)).into()
    });
}

#[test]
fn nanovdb_files() {
    let folder = Folder::new();
    let text = r#"WorldBegin MakeNamedMedium "m" "string type" "nanovdb" "string filename" "a.nvdb"
                  MediumInterface "m" "" Shape "sphere""#;
    let (main, grid) = (folder.write("scene.pbrt", text), nanovdb::grid(1.0));
    // Most of a grid is empty entries, so the changes go to its header and to what is not zero.
    let places =
        Vec::from_iter((0..grid.len()).filter(|&place| (672..832).contains(&place) || grid[place] != 0).take(200));
    assert_survives(&folder, &main, "a.nvdb", |random| {
        let mut grid = grid.clone();
        grid[places[random.usize(..places.len())]] ^= 1 << random.u8(..8);
        let file = nanovdb::file(&[("density", grid)], random.u16(..2));
        if random.bool() { file } else { [&mutate_bytes(&file[..400], random), &file[400..]].concat() }
    });
}

#[test]
fn gltf_documents_and_buffers() {
    let mut asset = Asset::new();
    asset.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]).indices(&[0, 1, 2]).animated();
    asset.material(json!({"normalTexture": {"index": 0, "scale": 1}, "emissiveFactor": [1, 1, 1]}));
    let other =
        asset.push("materials", json!({"emissiveTexture": {"index": 0, "texCoord": 1}, "emissiveFactor": [1, 0, 0]}));
    asset.set("extensions", json!({"KHR_materials_variants": {"variants": [{"name": "red"}]}}));
    let mappings = json!({"mappings": [{"material": other, "variants": [0]}]});
    asset.primitive("extensions", json!({"KHR_materials_variants": mappings}));
    let (glb, _) = (asset.glb(), asset.load());
    let main = asset.folder.write("a.glb", "");
    assert_survives(&asset.folder, &main, "a.glb", |random| mutate_bytes(&glb, random));
    assert_survives(&asset.folder, &main, "a.glb", |random| {
        let mut json = asset.json.clone();
        mutate_json(&mut json, random);
        json.to_string().into()
    });
}

#[test]
fn ktx2_images() {
    let bytes = ktx2(glam::uvec2(12, 8), 4, |level, block| [level as u8, block as u8, 200, 255]);
    let mut asset = asset_with(&bytes);
    let text = asset.embedded();
    assert_survives(&asset.folder, &asset.folder.write("a.gltf", text), "a.ktx2", |random| {
        mutate_bytes(&bytes, random)
    });
}

#[test]
fn obj_ply_and_text_fbx_files() {
    for (main, name, text) in
        [("a.obj", "a.obj", OBJ), ("a.obj", "a.mtl", MTL), ("a.ply", "a.ply", PLY), ("a.fbx", "a.fbx", FBX)]
    {
        let folder = Folder::new().with("a.png", png(&[[9, 80, 200, 99]; 3])).with("a.obj", OBJ).with("a.mtl", MTL);
        let main = folder.write(name, text).with_file_name(main);
        assert_eq!(load(&main).unwrap().unsupported, []);
        // Each number becomes a word of its own.
        let spaced = text.replace(',', " , ").replace('\n', " \n");
        assert_survives(&folder, &main, name, |random| match random.bool() {
            true => mutate_words(&spaced, random),
            false => mutate_bytes(text.as_bytes(), random),
        });
    }
}

#[test]
fn binary_fbx_files() {
    let (folder, bytes) = (Folder::new().with("a.png", png(&[[9; 4]])), binary_fbx(FBX));
    assert_survives(&folder, &folder.write("a.fbx", &bytes), "a.fbx", |random| mutate_bytes(&bytes, random));
}
