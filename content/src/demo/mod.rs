//! The scene that opens when no file is given: a courtyard in the late afternoon. Lengths are metres, and +y is up.

mod meshes;

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Quat, Vec3, vec2, vec3};

use crate::surroundings::panorama;
use crate::*;

/// Towards the sun.
const SUN: Vec3 = vec3(0.78, 0.56, 0.26);
/// The front of the arcade.
const ARCADE: f32 = -2.4;
/// The face of the wall on the left.
const SIDE_WALL: f32 = -3.9;
/// The height of all walls.
const HEIGHT: f32 = 3.9;

/// A small scene that needs no files.
pub fn demo() -> Scene {
    let mut court = Court { scene: Scene::default(), cube: Arc::new(TriangleMesh::cube().into()) };
    court.ground();
    court.walls();
    court.pergola();
    court.sculptures();
    court.daylight();
    let eye = look_at(vec3(2.9, 1.6, 6.6), vec3(-0.2, 1.2, 0.0), Vec3::Y);
    court.add("camera", eye, Camera { focus_distance: 7.0, ..Camera::perspective(0.56) });
    court.scene.film.max_depth = 8;
    court.scene
}

struct Court {
    scene: Scene,
    cube: Arc<Geometry>,
}

fn material(name: &str, standard: Standard) -> Arc<Material> {
    Arc::new(Material { name: name.into(), ..Material::new(MaterialKind::Standard(Box::new(standard))) })
}

fn paint(color: impl Into<Texture>, roughness: f32) -> Standard {
    Standard { base_color: color.into(), roughness: roughness.into(), ..Standard::default() }
}

fn metal(color: Vec3, roughness: f32) -> Standard {
    Standard { metallic: 1.0.into(), ..paint(color, roughness) }
}

/// `from` where the turbulence at this frequency is calm, and towards `to` where it is not.
fn mottled(from: Vec3, to: Vec3, frequency: Vec3) -> Texture {
    let world_to_texture = Affine3A::from_scale(frequency);
    let noise = TextureNode::Noise { kind: NoiseKind::Wrinkled, octaves: 4, roughness: 0.55, world_to_texture };
    Texture::from(from).mixed(to.into(), noise.into())
}

/// Turns a quadric's axis to +y.
fn upright(position: Vec3) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_x(-FRAC_PI_2), position)
}

impl Court {
    fn add(&mut self, name: &str, transform: Affine3A, item: impl Into<Node>) {
        self.scene.add(transform, Node { name: Some(name.into()), ..item.into() });
    }

    fn block(&mut self, name: &str, min: Vec3, max: Vec3, material: &Arc<Material>) {
        let transform = Affine3A::from_scale_rotation_translation(max - min, Quat::IDENTITY, min.midpoint(max));
        self.add(name, transform, Object::new(self.cube.clone(), material.clone()));
    }

    /// A closed cylinder that stands on the ground at `x` and `z`. Returns the middle of its top.
    fn drum(&mut self, name: &str, [x, z]: [f32; 2], radius: f32, height: f32, material: &Arc<Material>) -> Vec3 {
        for (shape, y) in [(Quadric::cylinder(radius, height), 0.0), (Quadric::disk(radius), height)] {
            self.add(name, upright(vec3(x, y, z)), Object::new(Geometry::from(shape), material.clone()));
        }
        vec3(x, height, z)
    }

    /// A sphere that rests on `support`.
    fn ball(&mut self, name: &str, support: Vec3, radius: f32, standard: Standard) {
        let object = Object::new(Geometry::from(Quadric::sphere(radius)), material(name, standard));
        self.add(name, upright(support + Vec3::Y * radius), object);
    }

    fn ground(&mut self) {
        let mapping = Mapping {
            source: Coordinates::Planar(Affine3A::from_rotation_x(FRAC_PI_2)),
            transform: Affine2::from_angle(0.5 * FRAC_PI_2) * Affine2::from_scale(vec2(1.7, 1.7)),
        };
        let (even, odd) = (vec3(0.8, 0.74, 0.64).into(), vec3(0.06, 0.08, 0.1).into());
        let tiles = material("tiles", paint(TextureNode::Checkerboard { even, odd, mapping }, 0.22));
        self.block("floor", vec3(-8.0, -0.2, -6.0), vec3(8.0, 0.0, 9.0), &tiles);
    }

    fn walls(&mut self) {
        const BAY: f32 = 2.1;
        const OPENING: f32 = 1.5;
        const SPRING: f32 = 2.0;
        const THICKNESS: f32 = 0.4;
        let plaster = |name, color: Vec3| material(name, paint(mottled(color, 0.72 * color, Vec3::splat(1.3)), 0.9));
        let (coral, ochre) = (plaster("coral", vec3(0.78, 0.2, 0.11)), plaster("ochre", vec3(0.72, 0.42, 0.06)));
        let teal = plaster("teal", vec3(0.03, 0.3, 0.5));
        self.block("side wall", vec3(SIDE_WALL - THICKNESS, 0.0, -5.0), vec3(SIDE_WALL, HEIGHT, 5.0), &ochre);
        self.block("back wall", vec3(SIDE_WALL, 0.0, -5.0), vec3(7.0, HEIGHT, -4.6), &teal);
        self.block("roof", vec3(SIDE_WALL, HEIGHT - 0.2, -4.6), vec3(7.0, HEIGHT, ARCADE - THICKNESS), &teal);

        let arch = Arc::new(Geometry::from(meshes::arch(0.5 * OPENING, HEIGHT - SPRING, THICKNESS)));
        let globe = Arc::new(Geometry::from(Quadric::sphere(0.17)));
        let (opal, iron) = (material("opal", paint(0.8, 0.4)), material("iron", metal(Vec3::splat(0.1), 0.5)));
        for bay in 0..5 {
            let left = SIDE_WALL + bay as f32 * BAY;
            let middle = left + BAY - 0.5 * OPENING;
            self.block("pier", vec3(left, 0.0, ARCADE - THICKNESS), vec3(left + BAY - OPENING, HEIGHT, ARCADE), &coral);
            self.add(
                "arch",
                Affine3A::from_translation(vec3(middle, SPRING, ARCADE)),
                Object::new(arch.clone(), coral.clone()),
            );
            // A lamp here would peep out from behind the knot.
            if bay == 1 {
                continue;
            }
            let lamp = vec3(middle - 0.5, 2.42, -3.7);
            let emission = Some(Emission::new(vec3(1.0, 0.68, 0.36) * 16.0));
            self.add("lamp", upright(lamp), Object { emission, ..Object::new(globe.clone(), opal.clone()) });
            self.block(
                "cord",
                lamp + vec3(-0.006, 0.17, -0.006),
                lamp.with_y(HEIGHT - 0.2) + vec3(0.006, 0.0, 0.006),
                &iron,
            );
        }
    }

    /// Slats above the court, whose shadows stripe the walls.
    fn pergola(&mut self) {
        let grain = mottled(vec3(0.3, 0.16, 0.07), vec3(0.1, 0.04, 0.02), vec3(25.0, 25.0, 1.5));
        let wood = material("wood", paint(grain, 0.6));
        for slat in 0..22 {
            let x = SIDE_WALL + 0.3 + 0.48 * slat as f32;
            self.block("slat", vec3(x, HEIGHT, ARCADE - 0.4), vec3(x + 0.07, HEIGHT + 0.12, -1.85), &wood);
        }
    }

    fn sculptures(&mut self) {
        let veins = mottled(vec3(0.88, 0.86, 0.82), vec3(0.4, 0.42, 0.47), vec3(2.0, 5.0, 2.0));
        let marble = material("marble", paint(veins, 0.3));
        let top = self.drum("plinth", [0.3, -0.3], 0.66, 0.55, &marble);
        let knot = Object::new(Geometry::from(meshes::trefoil()), material("gold", metal(vec3(1.0, 0.74, 0.32), 0.22)));
        let pose = Affine3A::from_scale_rotation_translation(
            Vec3::splat(0.26),
            Quat::from_rotation_y(0.3),
            top + Vec3::Y * 0.26 * meshes::TREFOIL_DEPTH,
        );
        self.add("knot", pose, knot);

        let top = self.drum("low plinth", [-0.85, 1.25], 0.48, 0.2, &marble);
        self.ball("glass", top, 0.48, Standard { transmission: 1.0.into(), solid: true, ..paint(1.0, 0.0) });

        let copper = material("copper", metal(vec3(0.95, 0.6, 0.46), 0.32));
        let top = self.drum("column", [-2.6, 0.5], 0.3, 1.1, &copper);
        self.ball("lacquer", top, 0.36, Standard { clearcoat: 1.0.into(), ..paint(vec3(0.02, 0.1, 0.5), 0.45) });

        self.ball("chrome", vec3(1.85, 0.0, 0.75), 0.38, metal(Vec3::splat(0.92), 0.0));
        self.ball("enamel", vec3(0.75, 0.0, 1.6), 0.17, paint(vec3(0.7, 0.03, 0.03), 0.2));
        self.ball(
            "jade",
            vec3(-1.5, 0.0, -1.2),
            0.3,
            paint(mottled(vec3(0.1, 0.5, 0.25), vec3(0.7, 0.8, 0.6), Vec3::splat(6.0)), 0.2),
        );
    }

    fn daylight(&mut self) {
        self.add("sun", look_at(SUN, Vec3::ZERO, Vec3::Y), Light::Directional { irradiance: vec3(5.6, 4.7, 3.5) });
        let (zenith, horizon, earth) = (vec3(0.16, 0.29, 0.62), vec3(0.75, 0.68, 0.62), vec3(0.25, 0.2, 0.16));
        let sky = panorama("sky", 128, |direction| {
            horizon.lerp(if direction.z > 0.0 { zenith } else { earth }, direction.z.abs().sqrt())
        });
        let map = Some(EnvironmentMap::new(Arc::new(sky), SphereLayout::LatLong));
        self.add("sky", upright(Vec3::ZERO), Light::Environment { radiance: Vec3::ONE, map });
    }
}
