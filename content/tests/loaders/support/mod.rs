//! Scratch folders, and short ways into a loaded scene.

pub mod asset;
pub mod fbx;
pub mod ktx2;
pub mod nanovdb;

use std::io::Write;
use std::path::PathBuf;

use glam::{Affine3A, Vec3};
use lucerna_content::*;

pub const TRIANGLE: &str = r#"Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0] "integer indices" [0 1 2]"#;

/// A unit square as a quad, and a triangle beside it.
pub const ASCII_PLY: &str = "ply\nformat ascii 1.0\ncomment a test\nelement vertex 5\nproperty float x\n\
    property float y\nproperty float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n4 0 1 2 3\n3 1 4 2\n";

/// A model with every kind of statement, and its library, which names the image `a.png`.
pub const OBJ: &str = include_str!("../../scenes/everything.obj");
pub const MTL: &str = include_str!("../../scenes/everything.mtl");
/// A coloured polygon that is not convex, with the image `a.png`.
pub const PLY: &str = include_str!("../../scenes/everything.ply");

/// A scratch folder whose name has a space and an accent.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("mes scènes ").tempdir().unwrap())
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.write(name, bytes);
        self
    }

    pub fn load(&self, text: impl AsRef<[u8]>) -> Result<Scene, Error> {
        load(self.write("scene.pbrt", text))
    }

    pub fn v3(&self, world: &str) -> Scene {
        self.load(format!("WorldBegin\n{world}\nWorldEnd")).unwrap()
    }

    pub fn v4(&self, world: &str) -> Scene {
        self.load(format!("Film \"rgb\" WorldBegin\n{world}")).unwrap()
    }

    /// A scene's data as text, with no mention of this folder.
    pub fn describe(&self, scene: &Scene) -> String {
        format!("{:?} {:?} {:?}", scene.nodes, scene.film, scene.animations)
            .replace(self.0.path().to_str().unwrap(), "")
    }
}

pub fn v3(world: &str) -> Scene {
    Folder::new().v3(world)
}

pub fn v4(world: &str) -> Scene {
    Folder::new().v4(world)
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// An image of one row.
pub fn encode(pixels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.as_flattened().to_vec()).unwrap();
    let mut bytes = std::io::Cursor::new(Vec::new());
    match format {
        image::ImageFormat::Jpeg => image::DynamicImage::from(image).to_rgb8().write_to(&mut bytes, format),
        _ => image.write_to(&mut bytes, format),
    }
    .unwrap();
    bytes.into_inner()
}

pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    encode(pixels, image::ImageFormat::Png)
}

/// A grey image of one column, from the bottom up.
pub fn pfm(values: &[f32]) -> Vec<u8> {
    [format!("Pf\n1 {}\n-1.0\n", values.len()).as_bytes(), bytemuck::cast_slice(values)].concat()
}

pub fn objects(scene: &Scene) -> Vec<&Object> {
    scene.nodes.iter().filter_map(|node| node.object.as_ref()).collect()
}

pub fn object(scene: &Scene) -> &Object {
    objects(scene)[0]
}

pub fn mesh(object: &Object) -> &TriangleMesh {
    let Geometry::Triangles(mesh) = &*object.geometry else { panic!("not a mesh") };
    mesh
}

pub fn light(scene: &Scene) -> (&Light, Affine3A) {
    scene
        .nodes
        .iter()
        .zip(scene.world_transforms())
        .find_map(|(node, to_world)| Some((node.light.as_ref()?, to_world)))
        .unwrap()
}

pub fn camera(scene: &Scene) -> (&Camera, Affine3A) {
    scene
        .nodes
        .iter()
        .zip(scene.world_transforms())
        .find_map(|(node, to_world)| Some((node.camera.as_ref()?, to_world)))
        .unwrap()
}

/// The mean of the material's first texture, which is its main colour.
pub fn color(material: &Material) -> Vec3 {
    material.textures()[0].average()
}

/// The first image that a texture looks up.
pub fn lookup(texture: &Texture) -> &ImageTexture {
    let Texture::Node(node) = texture else { panic!("a constant") };
    match &**node {
        TextureNode::Image(lookup) => lookup,
        TextureNode::Product(first, _) => lookup(first),
        other => panic!("{other:?} is not an image"),
    }
}

/// Each triangle's normal by the order of its corners, as long as its area.
pub fn areas(mesh: &TriangleMesh) -> impl Iterator<Item = Vec3> {
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize]));
    corners.map(|[a, b, c]| 0.5 * (b - a).cross(c - a))
}

/// Within a thousandth of the expected length, or of 1 if that is more.
#[track_caller]
pub fn assert_near(actual: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(actual.distance(expected) <= 1e-3 * expected.length().max(1.0), "{actual} is not {expected}");
}

#[track_caller]
pub fn assert_refused(result: Result<Scene, Error>, place: &str, cause: &str) {
    let Err(error) = result else { panic!("expected an error about \"{cause}\"") };
    assert!(
        error.location.ends_with(place) && error.cause.contains(cause),
        "expected {place} and \"{cause}\": {error}"
    );
}

/// A grey image of 4 by 4 pixels.
pub fn exr(value: f32) -> Vec<u8> {
    use exr::prelude::*;
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = Image::from_channels((4, 4), SpecificChannels::rgb(|_| (value, value, value)));
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// A tabulated BSDF with two cosines and one coefficient, whose series all start at `start`.
pub fn fourier(start: u32) -> Vec<u8> {
    let (one, minus_one) = (1f32.to_bits(), (-1f32).to_bits());
    let header = [1, 2, 1, 1, 1, 1, 0, 0, 0, one, 0, 0, 0, 0];
    let words = [&header[..], &[minus_one, one], &[0, one, 0, one], &[start, 1].repeat(4), &[one]].concat();
    [b"SCATFUN\x01", bytemuck::cast_slice(&words)].concat()
}

/// One of the scene's warnings is on this line of the main file, and holds this text.
#[track_caller]
pub fn assert_warned(scene: &Scene, line: u32, text: &str) {
    let is_it = |it: &Warning| it.location.ends_with(&format!("scene.pbrt:{line}")) && it.text.contains(text);
    assert!(scene.warnings.iter().any(is_it), "expected line {line} and \"{text}\": {:#?}", scene.warnings);
}

/// The glTF model of an object's material.
pub fn standard_of(object: &Object) -> &Standard {
    let MaterialKind::Standard(standard) = &object.material.kind else { panic!("not a standard material") };
    standard
}

/// One of the scene's unsupported features is at this place, and holds this text.
#[track_caller]
pub fn assert_listed(scene: &Scene, place: &str, text: &str) {
    let is_it = |it: &Unsupported| it.location.ends_with(place) && it.feature.contains(text);
    assert!(scene.unsupported.iter().any(is_it), "expected {place} and \"{text}\": {:#?}", scene.unsupported);
}
