//! A monitor in the scene that shows what a second camera sees.

use lucerna::content::{self, Camera, MaterialKind, TriangleMesh};
use lucerna::engine::{Entity, Material, Mesh, Transform, World, materials::LiveTexture};
use lucerna::glam::{Affine3A, Vec3, uvec2, vec3};
use lucerna::passes::{Frame, Output, Subview, hybrid, path};

/// Beside a `Camera`: the texture that shows its picture.
struct Feed(LiveTexture);

fn add_monitor(world: &mut World) {
    let screen = LiveTexture::new("screen", uvec2(128, 128));
    let material = content::Material::new(MaterialKind::Unlit { color: screen.texture() });
    let eye = world.camera().map_or(Affine3A::IDENTITY, |camera| world.world_transform(camera));
    // The quad's v runs up, and an image's runs down.
    let upright = Affine3A::from_scale(vec3(1.0, -1.0, 1.0));
    let ahead = Transform(eye * Affine3A::from_translation(vec3(0.7, 0.3, -3.5)) * upright);
    world.spawn((Mesh::new(TriangleMesh::quad()), Material::new(material), ahead));
    world.spawn((Camera::perspective(0.7), Transform::looking_at(vec3(-3.0, 2.0, -2.0), Vec3::ZERO), Feed(screen)));
}

fn with_monitor(frame: &mut Frame) -> Output {
    let pipeline = if frame.enabled("real-time") { hybrid } else { path };
    for (camera, Feed(screen)) in &mut frame.world.query::<(Entity, &Feed)>() {
        let seen = Subview::new("monitor").camera(camera).size(screen.size()).declare(frame, pipeline);
        frame.fill_texture(screen, &seen.radiance);
    }
    pipeline(frame)
}

fn main() -> std::process::ExitCode {
    lucerna::App::new().startup(add_monitor).pipeline("monitor", with_monitor).run()
}
