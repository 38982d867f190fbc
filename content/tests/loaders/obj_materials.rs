//! MTL libraries.

use glam::{Vec2, Vec3};
use lucerna_content::*;

use crate::support::*;

const FACE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl my paint\nf 1/1 2/2 3/3\n";

fn with_library(library: &str) -> Result<Scene, Error> {
    let ramp = Vec::from_iter((0..100).map(|x| [2 * x, 2 * x, 2 * x, 255]));
    let folder = Folder::new().with("a.mtl", library).with("red leaf.png", png(&[[255, 0, 0, 51]]));
    let folder = folder.with("ramp.png", png(&ramp)).with("normals.png", png(&[[200, 128, 255, 255]]));
    load(folder.with("bad.png", &png(&ramp)[..50]).write("a.obj", format!("mtllib a.mtl\n{FACE}")))
}

fn painted(statements: &str) -> Object {
    let scene = with_library(&format!("newmtl my paint\n{statements}")).unwrap();
    assert_eq!((&*scene.warnings, &*scene.unsupported), (&[][..], &[][..]));
    object(&scene).clone()
}

/// The means of three numbers of a material.
fn means(textures: [&Texture; 3]) -> [f32; 3] {
    textures.map(|texture| texture.average().x)
}

#[test]
fn phong_and_physical_keys() {
    let phong = painted("Kd 0.1 0.2 0.3\nKs 0.25\nNs 30\nKe 1 2 3");
    let it = standard_of(&phong);
    assert_near(it.base_color.average(), [0.1, 0.2, 0.3]);
    assert_near(means([&it.roughness, &it.metallic, &it.specular_color]), [0.5, 0.0, 0.5]);
    assert_near(phong.emission.unwrap().radiance, [1.0, 2.0, 3.0]);
    let physical = painted("Ns 30\nPr 0.2\nPm 0.9\nPs 0.3\nPc 0.4\nPcr 0.1");
    let it = standard_of(&physical);
    assert_near(means([&it.roughness, &it.metallic, &it.specular_color]), [0.2, 0.9, 1.0]);
    assert_near(means([&it.sheen_color, &it.clearcoat, &it.clearcoat_roughness]), [0.3, 0.4, 0.1]);
    let blender =
        with_library("# Blender 4.2 MTL File\nnewmtl my paint\nNs 640\nKa 0.7 0.7 0.7\nKs 0.5\nillum 3").unwrap();
    let it = standard_of(object(&blender));
    assert_near(means([&it.roughness, &it.metallic, &it.specular_color]), [0.2, 0.7, 1.0]);
}

#[test]
fn glass_and_mirrors() {
    let glass = painted("illum 7\nKd 0 0 0\nNi 1.33\nTf 0.9 1 0.8\nd 0.1");
    let it = standard_of(&glass);
    assert!(it.solid && glass.cutout.is_none());
    assert_near(it.base_color.average(), [0.9, 1.0, 0.8]);
    assert_near([it.ior, it.transmission.average().x, it.roughness.average().x], [1.33, 1.0, 0.0]);
    let mirror = painted("illum 5\nKd 0 0 0\nKs 0.9 0.8 0.7");
    assert_near(standard_of(&mirror).metallic.average(), Vec3::ONE);
    assert_near(color(&mirror.material), [0.9, 0.8, 0.7]);
}

#[test]
fn opacity() {
    for (statements, expected) in [
        ("d 0.3\nTr 0.1", 0.3),
        ("Tr 0.1", 0.9),
        ("illum 4\nTf 0.5 0.5 0.5", 0.5),
        ("d 0.5\nmap_d red leaf.png", 0.1),
        ("map_Kd red leaf.png\nmap_d red leaf.png", 0.2),
        ("map_d -imfchan g normals.png", 128.0 / 255.0),
    ] {
        assert_near(painted(statements).cutout.unwrap().alpha.average(), Vec3::splat(expected));
    }
    assert!(painted("illum 4\nTf 1 1 1\nmap_Kd red leaf.png").cutout.is_none());
}

#[test]
fn maps_take_their_options_and_windows_paths() {
    let object = painted("Kd 0.5 0.5 0.5\nmap_Kd -s 2 4 -o 0.5 0.25 0 -clamp on -blendu off C:\\My Art\\Red Leaf.PNG");
    assert_near(color(&object.material), [0.5, 0.0, 0.0]);
    let map = lookup(&standard_of(&object).base_color);
    assert_eq!(map.wrap, [Wrap::Clamp; 2]);
    assert_eq!(map.mapping.transform.transform_point2(mesh(&object).uvs[1]), Vec2::new(2.5, 0.75));
    assert_near(color(&painted("Kd 0 0 0\nmap_Kd -mm 0.25 0.5 red leaf.png").material), [0.75, 0.25, 0.25]);
}

#[test]
fn a_bump_map_may_hold_heights_or_normals() {
    let normal = |statement: &str| {
        let object = painted(statement);
        assert_near(mesh(&object).tangents[0].truncate(), Vec3::X);
        let Some(Relief::NormalMap { texture, scale }) = &object.material.relief else { panic!() };
        let image = &lookup(texture).image;
        (image.texel(image.size.x / 2, 0).truncate() * 255.0, *scale)
    };
    assert_near(normal("map_Bump normals.png").0, [200.0, 128.0, 255.0]);
    // A surface that rises to the right faces left.
    let (texel, scale) = normal("bump -bm 3 ramp.png");
    assert_near(texel, [127.0, 128.0, 255.0]);
    assert_eq!(scale, 3.0);
}

#[test]
fn libraries_are_found_and_their_images_beside_them() {
    let folder = Folder::new().with("one.mtl", "newmtl other").with("mes matières/é.png", png(&[[0, 255, 0, 255]]));
    let folder = folder
        .with("mes matières/b c.mtl", "newmtl my paint\nmap_Kd é.png")
        .with("two.mtl", "newmtl my paint\nKd 1 0 0");
    let color_with = |name: &str, libraries: &str| {
        color(&object(&load(folder.write(name, format!("{libraries}\n{FACE}"))).unwrap()).material)
    };
    assert_near(color_with("a.obj", "mtllib mes matières\\b c.mtl\nmtllib one.mtl"), Vec3::Y);
    assert_near(color_with("a.obj", "mtllib one.mtl two.mtl"), Vec3::X);
    assert_near(color_with("two.obj", "mtllib old name.mtl"), Vec3::X);
    assert_listed(&load(folder.write("a.obj", format!("mtllib gone.mtl\n{FACE}"))).unwrap(), "a.obj:1", "gone.mtl");
}

#[test]
fn what_is_not_drawn_is_listed_and_faults_have_their_lines() {
    let scene =
        with_library("newmtl unused\ndisp gone.png\nnewmtl my paint\nmap_Kd gone.png\ndisp ramp.png\naniso 1").unwrap();
    assert_eq!(scene.unsupported.len(), 3);
    assert_listed(&scene, "a.mtl:4", "the missing image \"gone.png\"");
    assert_listed(&scene, "a.mtl:5", "\"disp\"");
    assert_listed(&scene, "a.mtl:3", "anisotropy");
    assert!(with_library("").unwrap().warnings[0].to_string().contains("a.obj:8: no material is named \"my paint\""));
    assert_refused(with_library("newmtl my paint\nKd 0,5 0 0"), "a.mtl:2", "\"0,5\" is not a number");
    assert_refused(with_library("newmtl my paint\nmap_Kd bad.png"), "a.mtl:2", "cannot decode");
}
