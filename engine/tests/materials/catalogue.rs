//! Materials and textures of every kind.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, Vec3, uvec2, vec3};
use lucerna_content::MaterialKind::*;
use lucerna_content::*;

pub const CLAY: Vec3 = vec3(0.6, 0.35, 0.2);

pub fn rough(u: f32, v: f32) -> Roughness {
    Roughness { u: u.into(), v: v.into(), remap: Remap::None }
}

pub fn coating(alpha: f32, eta: f32, thickness: f32, albedo: f32, g: f32) -> Coating {
    Coating {
        roughness: rough(alpha, alpha),
        eta,
        thickness: thickness.into(),
        albedo: albedo.into(),
        g: g.into(),
        max_depth: 10,
    }
}

pub fn named(name: &str, convention: Convention, kind: MaterialKind) -> Arc<Material> {
    Arc::new(Material { name: name.into(), convention, ..Material::new(kind) })
}

pub fn v3(name: &str, kind: MaterialKind) -> Arc<Material> {
    named(name, Convention::PbrtV3, kind)
}

pub fn v4(name: &str, kind: MaterialKind) -> Arc<Material> {
    named(name, Convention::PbrtV4, kind)
}

pub fn gltf(name: &str, edit: impl FnOnce(&mut lucerna_content::Standard)) -> Arc<Material> {
    let mut standard =
        lucerna_content::Standard { base_color: CLAY.into(), roughness: 0.5.into(), ..Default::default() };
    edit(&mut standard);
    named(name, Convention::Gltf, Standard(Box::new(standard)))
}

pub fn anisotropy(strength: f32, rotation: f32) -> Option<Anisotropy> {
    Some(Anisotropy { strength, rotation, texture: Anisotropy::ALONG_TANGENT.into() })
}

pub fn film(ior: f32, nanometres: f32) -> Option<Iridescence> {
    Some(Iridescence { amount: 1.0.into(), ior, thickness: nanometres.into() })
}

pub fn disney(name: &str, edit: impl FnOnce(&mut lucerna_content::Disney)) -> Arc<Material> {
    let mut disney = lucerna_content::Disney { color: CLAY.into(), ..Default::default() };
    edit(&mut disney);
    v3(name, Disney(Box::new(disney)))
}

pub fn hair(name: &str, edit: impl FnOnce(&mut lucerna_content::Hair)) -> Arc<Material> {
    let mut hair = lucerna_content::Hair { across: 0.7.into(), ..Default::default() };
    edit(&mut hair);
    v4(name, Hair(Box::new(hair)))
}

pub fn subsurface(filling: Filling, alpha: f32) -> MaterialKind {
    let (roughness, reflectance, transmittance) = (rough(alpha, alpha), 1.0.into(), 1.0.into());
    let body = lucerna_content::Subsurface {
        filling,
        spectra: None,
        g: 0.0,
        eta: 1.33,
        roughness,
        reflectance,
        transmittance,
    };
    Subsurface(Box::new(body))
}

pub fn glass(alpha: f32) -> MaterialKind {
    Dielectric { reflectance: 1.0.into(), transmittance: 1.0.into(), eta: 1.5.into(), roughness: rough(alpha, alpha) }
}

/// The azimuthal series of [`fourier`], for the luminance.
pub const FOURIER_SERIES: [f32; 3] = [1.0, 0.6, 0.2];

/// Reflects on both sides with an albedo of 0.6, and transmits with one of 0.2.
pub fn fourier() -> MaterialKind {
    let cosines: Vec<f32> = (-8..=0).chain(0..=8).map(|step| (step as f32 * PI / 16.0).sin()).collect();
    let (mut series, mut coefficients) = (Vec::new(), Vec::new());
    for row in 0..cosines.len() {
        for (column, cosine) in cosines.iter().enumerate() {
            let albedo = if (row < 9) == (column < 9) { 0.2 } else { 0.6 };
            series.push([coefficients.len() as u32, 3]);
            coefficients.extend([FOURIER_SERIES; 3].concat().iter().map(|term| term * albedo * cosine.abs() / PI));
        }
    }
    Fourier(Arc::new(FourierTable { eta: 1.0, channels: 3, cosines, series, coefficients }))
}

/// At least one of each kind. None should gain energy.
pub fn materials() -> Vec<Arc<Material>> {
    let [clay, white, grey, dim] =
        [CLAY, Vec3::ONE, Vec3::splat(0.5), Vec3::splat(0.2)].map(|color| move || Texture::from(color));
    let gold = || Metal::Ior { eta: vec3(0.14, 0.37, 1.44).into(), k: vec3(3.98, 2.39, 1.6).into() };
    let remapped = |value: f32, remap| Roughness { remap, ..rough(value, value) };
    let matte = v3("matte", Diffuse { reflectance: clay(), sigma: 0.0.into() });
    let metal = v4("conductor", Conductor { metal: gold(), roughness: remapped(0.09, Remap::SquareRoot) });
    let uber =
        |kr, kt, opacity| Uber { kd: dim(), ks: grey(), kr, kt, opacity, eta: 1.4.into(), roughness: rough(0.3, 0.2) };
    vec![
        matte.clone(),
        metal.clone(),
        v3("oren-nayar", Diffuse { reflectance: clay(), sigma: 40.0.into() }),
        v4("diffusetransmission", DiffuseTransmission { reflectance: dim(), transmittance: clay() }),
        v3("mirror", Mirror { reflectance: clay() }),
        v3("brushed metal", Conductor { metal: Metal::Reflectance(clay()), roughness: rough(0.5, 0.15) }),
        v4("smooth conductor", Conductor { metal: gold(), roughness: rough(0.0, 0.0) }),
        v3("smooth glass", glass(0.0)),
        v4("rough glass", glass(0.4)),
        v4("thindielectric", ThinDielectric { eta: 1.8 }),
        v3("plastic", Plastic { kd: clay(), ks: dim(), roughness: remapped(0.1, Remap::PbrtV3) }),
        v3("substrate", Substrate { kd: clay(), ks: dim(), roughness: rough(0.3, 0.2) }),
        v3("uber", uber(0.0.into(), 0.0.into(), white())),
        v3("uber with everything", uber(dim(), grey(), grey())),
        v3(
            "translucent",
            Translucent { kd: clay(), ks: dim(), reflect: dim(), transmit: grey(), roughness: rough(0.4, 0.4) },
        ),
        v3("fourier", fourier()),
        v4("coateddiffuse", CoatedDiffuse { reflectance: clay(), coating: coating(0.2, 1.5, 0.01, 0.0, 0.0) }),
        v4("varnished", CoatedDiffuse { reflectance: clay(), coating: coating(0.0, 1.5, 0.1, 0.0, 0.0) }),
        v4("hazy", CoatedDiffuse { reflectance: clay(), coating: coating(0.3, 1.4, 0.5, 0.8, 0.3) }),
        v4(
            "coatedconductor",
            CoatedConductor { metal: gold(), roughness: rough(0.3, 0.2), coating: coating(0.2, 1.5, 0.01, 0.0, 0.0) },
        ),
        v4(
            "lacquered mirror",
            CoatedConductor { metal: gold(), roughness: rough(0.0, 0.0), coating: coating(0.0, 1.5, 0.01, 0.0, 0.0) },
        ),
        v3("mix", Mix { first: matte, second: metal, amount: dim() }),
        v4("interface", Interface),
        gltf("gltf dielectric", |_| {}),
        gltf("gltf half metal", |standard| standard.metallic = 0.5.into()),
        gltf("gltf specular", |standard| {
            (standard.ior, standard.specular, standard.specular_color) = (2.0, grey(), clay())
        }),
        gltf("gltf thin", |standard| standard.transmission = 0.7.into()),
        gltf("gltf solid", |standard| {
            (standard.transmission, standard.solid, standard.roughness) = (0.7.into(), true, 0.65.into())
        }),
        gltf("gltf clearcoat", |standard| (standard.clearcoat, standard.clearcoat_roughness) = (white(), 0.4.into())),
        gltf("gltf sheen", |standard| (standard.sheen_color, standard.sheen_roughness) = (grey(), 0.6.into())),
        gltf("gltf anisotropy", |standard| (standard.metallic, standard.anisotropy) = (grey(), anisotropy(0.7, 1.0))),
        gltf("gltf film on metal", |standard| (standard.metallic, standard.iridescence) = (white(), film(1.8, 400.0))),
        gltf("gltf film", |standard| standard.iridescence = film(1.8, 300.0)),
        gltf("gltf leaf", |standard| {
            (standard.diffuse_transmission, standard.diffuse_transmission_color) = (grey(), grey())
        }),
        disney("disney metal", |it| (it.metallic, it.anisotropic) = (white(), grey())),
        disney("disney glass", |it| (it.transmission, it.roughness) = (0.8.into(), 0.65.into())),
        v4("subsurface", subsurface(Filling::Look { albedo: clay(), free_path: white() }, 0.3)),
        crate::measured::brushed(),
        hair("hair", |it| (it.eumelanin, it.roughness_along, it.roughness_around) = (0.3.into(), grey(), grey())),
    ]
}

pub fn image(width: u32, pixels: Pixels) -> ImageTexture {
    let count = match &pixels {
        Pixels::Srgb8(pixels) | Pixels::Linear8(pixels) => pixels.len(),
        Pixels::Half(pixels) => pixels.len(),
        Pixels::Float(pixels) => pixels.len(),
        Pixels::Bc7(blocks) => 16 * blocks.levels[0].len(),
    };
    let image = Arc::new(Bitmap { name: "test".into(), size: uvec2(width, count as u32 / width), pixels });
    ImageTexture { image, channel: Channel::Rgb, mapping: Mapping::default(), wrap: [Wrap::Repeat; 2], nearest: false }
}

/// Red is u and green is v, away from the edges.
pub fn ramp() -> ImageTexture {
    let pixel = |index: u32| [((index % 64) as f32 + 0.5) / 64.0, ((index / 64) as f32 + 0.5) / 64.0, 0.25, 0.75];
    image(64, Pixels::Float((0..64 * 64).map(pixel).collect()))
}

pub fn noise(kind: NoiseKind, octaves: u32) -> Texture {
    TextureNode::Noise { kind, octaves, roughness: 0.5, world_to_texture: Affine3A::IDENTITY }.into()
}

pub fn checkerboard(even: Texture, odd: Texture, source: Coordinates) -> Texture {
    TextureNode::Checkerboard { even, odd, mapping: Mapping { source, ..Mapping::default() } }.into()
}

/// A texture that has this value everywhere, though nothing can tell.
pub fn disguised(value: impl Into<Texture>) -> Texture {
    let value = value.into();
    checkerboard(value.clone(), value, Coordinates::Uv)
}

/// Between them these use every texture feature, and a deep stack.
pub fn textures() -> Vec<Texture> {
    let origin = Affine3A::IDENTITY;
    let sources = [Coordinates::SecondUv, Coordinates::Spherical(origin), Coordinates::Cylindrical(origin)];
    let mut textures: Vec<_> = sources.map(|source| checkerboard(0.0.into(), 1.0.into(), source)).into();
    textures.extend(
        [NoiseKind::Wrinkled, NoiseKind::Windy, NoiseKind::Marble { scale: 1.0, variation: 0.2 }]
            .map(|kind| noise(kind, 2)),
    );
    textures.push(TextureNode::VertexColor(Channel::Alpha).into());
    textures.push(disguised(disguised(disguised(TextureNode::Image(ramp())))));
    textures
}

/// With [`materials`], these use every feature that any test does.
pub fn feature_holders() -> Vec<Material> {
    let node = || Texture::from(TextureNode::Image(ImageTexture { channel: Channel::Red, ..ramp() }));
    let normal_map = || Some(Relief::NormalMap { texture: node(), scale: 1.0 });
    let roughness = Roughness { u: disguised(0.1), v: node(), remap: Remap::None };
    let standard = gltf("", |standard| {
        (standard.base_color, standard.metallic, standard.roughness) = (node(), node(), node());
        (standard.clearcoat, standard.clearcoat_relief) = (node(), normal_map());
    });
    let coated = CoatedDiffuse {
        reflectance: node(),
        coating: Coating { roughness: roughness.clone(), ..coating(0.0, 1.5, 0.0, 0.0, 0.0) },
    };
    let mut holders: Vec<_> = materials().iter().map(|material| Material::clone(material)).collect();
    holders.push(Material { relief: normal_map(), ..Material::clone(&standard) });
    holders.push(Material { relief: Some(Relief::Bump(node())), ..Material::new(coated) });
    holders.push(Material::new(Conductor { metal: Metal::Reflectance(node()), roughness }));
    holders
}
