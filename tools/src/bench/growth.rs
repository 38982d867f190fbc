//! How the cost of a path grows with the scene: a field of balls under a ceiling of lamps.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Quat, Vec3, vec3};
use lucerna_content::{Camera, Emission, Geometry, Material, Object, Scene, TriangleMesh, look_at};

use super::paths::{Score, score};
use crate::app::PATH;
use crate::{App, SceneOptions, Session};

/// The side of the field.
const FIELD: f32 = 20.0;
const LAMP_HEIGHT: f32 = 4.0;
/// The lamps' total area, however many they are.
const LAMP_AREA: f32 = 8.0;

#[derive(Clone, Debug, clap::Args)]
pub struct Growth {
    /// How many emissive triangles there are
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    emitters: u32,
    /// About how many triangles the instances of one ball add up to
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    triangles: u64,
    #[command(flatten)]
    scene: SceneOptions,
}

/// The middles of `count` cells of a square grid over the field, and a cell's side.
fn grid(count: u32) -> (impl Iterator<Item = Vec3>, f32) {
    let side = (count as f32).sqrt().ceil() as u32;
    let cell = FIELD / side as f32;
    let middle = move |index: u32| ((index as f32) + 0.5) * cell - FIELD / 2.0;
    ((0..count).map(move |index| vec3(middle(index % side), 0.0, middle(index / side))), cell)
}

impl Growth {
    pub(super) fn run(&self, app: &App) -> Result<Score> {
        anyhow::ensure!(self.scene.scene.is_none(), "this benchmark makes its own scene");
        let gpu = app.open_gpu(&self.scene, &self.scene.device.options())?;
        let (scene, triangles) = self.generate();
        let mut session = Session::new(app, &self.scene, PATH.into(), gpu)?;
        session.open_scene(&self.scene, scene);
        let mut score = score(&mut session, 2)?;
        score.case = format!("{} emitters, {triangles} triangles", self.emitters);
        Ok(score)
    }

    /// Also returns the balls' true number of triangles.
    fn generate(&self) -> (Scene, u64) {
        let mut scene = Scene::default();
        (scene.film.samples, scene.film.max_depth) = (64, 8);
        scene.add(look_at(vec3(0.0, 3.0, 0.45 * FIELD), Vec3::ZERO, Vec3::Y), Camera::perspective(0.7));
        let grey = Arc::new(Material::diffuse(Vec3::splat(0.6)));
        let floor = Affine3A::from_scale_rotation_translation(vec3(FIELD, 1.0, FIELD), Quat::IDENTITY, -0.5 * Vec3::Y);
        scene.add(floor, Object::new(Geometry::from(TriangleMesh::cube()), grey.clone()));

        let ball = TriangleMesh::sphere(1.0);
        let each = ball.triangles.len() as u64;
        let (balls, ball) = (self.triangles.div_ceil(each) as u32, Arc::new(Geometry::from(ball)));
        let (places, cell) = grid(balls);
        let scale = 0.4 * cell;
        for place in places {
            let transform =
                Affine3A::from_scale_rotation_translation(Vec3::splat(scale), Quat::IDENTITY, place + scale * Vec3::Y);
            scene.add(transform, Object::new(ball.clone(), grey.clone()));
        }

        let leg = (2.0 * LAMP_AREA / self.emitters as f32).sqrt();
        let lamp = |corner| [corner, corner + leg * Vec3::X, corner + leg * Vec3::Z];
        let lamps = TriangleMesh::from_corners(grid(self.emitters).0.map(lamp));
        let lamps =
            Object { emission: Some(Emission::new(Vec3::splat(50.0))), ..Object::new(Geometry::from(lamps), grey) };
        scene.add(Affine3A::from_translation(LAMP_HEIGHT * Vec3::Y), lamps);
        (scene, u64::from(balls) * each)
    }
}
