//! A measured BRDF that is made from a known one.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use glam::{Vec2, Vec3, uvec2, vec2};
use lucerna_content::{Material, MaterialKind, MeasuredBrdf, Squares};

const ALPHA: Vec2 = vec2(0.3, 0.5);
/// The albedo would be this if the microfacets did not shadow each other.
const COLOR: Vec3 = Vec3::new(0.8, 0.5, 0.2);

fn direction(elevation: f32, azimuth: f32) -> Vec3 {
    (elevation.sin() * Vec2::from_angle(azimuth)).extend(elevation.cos())
}

fn distribution(normal: Vec3) -> f32 {
    1.0 / (PI * ALPHA.element_product() * (normal.truncate() / ALPHA).extend(normal.z).length_squared().powi(2))
}

fn projected_area(viewer: Vec3) -> f32 {
    viewer.z.midpoint((viewer.truncate() * ALPHA).extend(viewer.z).length())
}

/// The BRDF times the cosine, for GGX's microfacets with that colour.
pub fn expected(wo: Vec3, wi: Vec3) -> Vec3 {
    COLOR * distribution((wo + wi).normalize()) / (4.0 * projected_area(wo))
}

/// Those microfacets, as a file would hold them.
pub fn brushed() -> Arc<Material> {
    let size = uvec2(48, 33);
    let points =
        || (0..size.element_product()).map(|it| uvec2(it % size.x, it / size.x).as_vec2() / (size - 1).as_vec2());
    let at = |point: Vec2| direction(FRAC_PI_2 * point.x * point.x, TAU * point.y - PI);
    let azimuths = Vec::from_iter((0..=8).map(|step| step as f32 * TAU / 8.0 - PI));
    let elevations = Vec::from_iter((0..=4).map(|step| step as f32 * FRAC_PI_2 / 4.0));
    let viewers = azimuths.iter().flat_map(|&azimuth| elevations.iter().map(move |&it| direction(it, azimuth)));
    let visible = |viewer: Vec3, point: Vec2| {
        viewer.dot(at(point)).max(0.0) * distribution(at(point)) * point.x * at(point).truncate().length()
    };
    let brdf = MeasuredBrdf {
        normals: Squares { size, values: points().map(at).map(distribution).collect() },
        projected_areas: Squares { size, values: points().map(at).map(projected_area).collect() },
        visible_normals: Squares {
            size,
            values: viewers.flat_map(|it| points().map(move |point| visible(it, point))).collect(),
        },
        colors: Squares { size: uvec2(2, 2), values: vec![COLOR; 4 * azimuths.len() * elevations.len()] },
        azimuths,
        elevations,
    };
    Arc::new(Material { name: "measured".into(), ..Material::new(MaterialKind::Measured(Arc::new(brdf))) })
}
