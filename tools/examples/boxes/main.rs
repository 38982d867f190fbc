//! A component, its packed buffer on the GPU, and a raster pass that draws a box around each entity that has it.

use std::process::ExitCode;

use lucerna::App;
use lucerna::engine::{Mesh, World};
use lucerna::framegraph::{Blend, Image, Load, Topology, gpu_struct};
use lucerna::glam::{Vec3, vec3};
use lucerna::hecs::{Entity, With};
use lucerna::passes::{Frame, Point};

/// The component.
struct Boxed {
    color: Vec3,
}

gpu_struct! {
    /// What shaders see of it. An entity without the component has zeros.
    struct BoxStyle { color: Vec3, opacity: f32 }
}

fn box_every_mesh(world: &mut World) {
    let entities: Vec<_> = world.query::<With<Entity, &Mesh>>().iter().collect();
    for entity in entities {
        world.insert_one(entity, Boxed { color: vec3(0.0, 1.0, 0.2) }).expect("the entity was just found");
    }
}

fn draw_boxes(frame: &mut Frame, mut display: Image) -> Image {
    const CORNERS_OF_TWELVE_EDGES: u32 = 24;
    let (others, instance_count) = (frame.graph.all_resources(), frame.snapshot().instances.len() as u32);
    if frame.enabled("boxes") {
        (frame.raster("boxes.hlsl"))
            .color(&mut display, Load::Keep)
            .blend(Blend::Alpha)
            .topology(Topology::Lines)
            .bind(&others)
            .draw(CORNERS_OF_TWELVE_EDGES, instance_count);
    }
    display
}

fn main() -> ExitCode {
    App::new()
        .shaders(lucerna::source_folder!())
        .component("box_styles", |boxed: &Boxed| BoxStyle { color: boxed.color, opacity: 1.0 })
        .startup(box_every_mesh)
        .extend(Point::Display, draw_boxes)
        .run()
}
