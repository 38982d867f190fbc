//! A small game: roll the marble onto the lamp, with the arrow keys or by holding the right mouse button.

use std::process::ExitCode;

use lucerna::content::{self, Bounds, Camera, Emission, Light, Scene, TriangleMesh};
use lucerna::egui::{Key, PointerButton, Ui};
use lucerna::engine::{Material, Mesh, Name, Transform, World};
use lucerna::glam::{Affine3A, Quat, Vec3, vec3};
use lucerna::hecs::With;
use lucerna::{App, Fields, Tick};

const RADIUS: f32 = 0.3;
/// The marble's centre stays this near to the middle of the board.
const REACH: f32 = 2.6;
/// Each lamp is the golden angle on from the last, so that none comes up twice.
const LAMP_TURN: f32 = 2.4;
const YELLOW: Vec3 = vec3(1.0, 0.8, 0.1);

#[derive(Clone)]
struct Marble {
    push: f32,
    friction: f32,
    velocity: Vec3,
    score: u32,
}

struct Lamp;

fn backdrop() -> Scene {
    let camera = content::Node {
        transform: *Transform::looking_at(vec3(0.0, 6.0, 7.0), Vec3::ZERO),
        ..Camera::perspective(0.65).into()
    };
    let sky = Light::Environment { radiance: vec3(0.2, 0.25, 0.35), map: None };
    Scene { nodes: vec![camera, sky.into()], ..Scene::default() }
}

fn set_up(world: &mut World) {
    let paint = |color, roughness| Material::new(content::Material::standard(color, 0.0, roughness));
    let (cube, ball) = (TriangleMesh::cube(), Mesh::new(TriangleMesh::sphere(RADIUS)));
    let board = Affine3A::from_scale_rotation_translation(vec3(6.0, 0.2, 6.0), Quat::IDENTITY, -0.1 * Vec3::Y);
    world.spawn((Name("board".into()), Mesh::new(cube), paint(Vec3::splat(0.5), 0.8), Transform(board)));
    let marble = Marble { push: 9.0, friction: 1.2, velocity: Vec3::ZERO, score: 0 };
    let red = paint(vec3(0.8, 0.05, 0.05), 0.2);
    world.spawn((Name("marble".into()), marble, ball.clone(), red, Transform::at(RADIUS * Vec3::Y)));
    world.spawn((Name("lamp".into()), Lamp, ball, Emission::new(6.0 * YELLOW), Transform::at(vec3(1.8, RADIUS, 0.0))));
}

fn roll(world: &mut World, tick: &mut Tick) {
    let Tick { input, seconds, .. } = *tick;
    let keys = vec3(input.axis(Key::ArrowLeft, Key::ArrowRight), 0.0, input.axis(Key::ArrowUp, Key::ArrowDown));
    let ray = input.ray.filter(|_| input.is_held(PointerButton::Secondary));
    let clicked = ray.and_then(|(origin, direction)| world.pick(origin, direction));
    for (marble, transform) in world.query_mut::<(&mut Marble, &mut Transform)>() {
        let place = Vec3::from(transform.translation);
        let wish = clicked.map_or(keys, |pick| (pick.position - place).with_y(0.0)).normalize_or_zero();
        marble.velocity = (marble.velocity + marble.push * wish * seconds) * (-marble.friction * seconds).exp();
        let next = place + marble.velocity * seconds;
        let bounces = next.abs().cmpgt(Vec3::splat(REACH));
        marble.velocity = Vec3::select(bounces, -marble.velocity, marble.velocity);
        transform.translation = next.clamp(Vec3::splat(-REACH), Vec3::splat(REACH)).into();
        tick.draw.line(next, next + 0.4 * marble.velocity, Vec3::ONE);
    }
    let fence = vec3(REACH + RADIUS, 2.0 * RADIUS, REACH + RADIUS);
    tick.draw.bounds(Bounds { min: -fence.with_y(0.0), max: fence }, Affine3A::IDENTITY, vec3(0.1, 0.8, 1.0));
}

fn score(world: &mut World, tick: &mut Tick) {
    let Some(&lamp) = world.query::<With<&Transform, &Lamp>>().iter().next() else { return };
    let mut is_reached = false;
    for (marble, transform) in world.query_mut::<(&mut Marble, &Transform)>() {
        let distance = transform.translation.distance(lamp.translation) - 2.0 * RADIUS;
        is_reached = distance < 0.0;
        marble.score += u32::from(is_reached);
        tick.draw.text(Vec3::from(lamp.translation) + 0.8 * Vec3::Y, format!("{distance:.1} m"), YELLOW);
    }
    if is_reached {
        for transform in world.query_mut::<With<&mut Transform, &Lamp>>() {
            transform.translation = transform.translation.rotate_y(LAMP_TURN);
        }
    }
}

fn scoreboard(ui: &mut Ui, world: &mut World) {
    for marble in world.query_mut::<&mut Marble>() {
        ui.heading(format!("Score: {}", marble.score));
        ui.label("Roll onto the lamp with the arrow keys, or hold the right mouse button.");
        if ui.button("Start again").clicked() {
            marble.score = 0;
        }
    }
}

fn marble_fields(fields: &mut Fields, marble: &mut Marble) {
    fields.number("push", &mut marble.push, 0.0..=30.0);
    fields.number("friction", &mut marble.friction, 0.0..=5.0);
}

fn main() -> ExitCode {
    App::new()
        .scene(backdrop)
        .startup(set_up)
        .every_frame(roll)
        .every_frame(score)
        .panel("Marble game", scoreboard)
        .inspector("Marble", marble_fields)
        .run()
}
