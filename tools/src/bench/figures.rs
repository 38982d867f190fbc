//! Stresses animation and skinning.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use clap::Args;
use glam::{Affine3A, Quat, Vec2, Vec3, vec3, vec4};
use lucerna_content::{Animation, Interpolation, Node, Object, Property, Scene, Skin, Track, TriangleMesh};
use lucerna_engine::{Transform, World};

use super::measure::{FrameTimeReport, Run};
use super::stage::{Grid, Palette, SOLID};

const JOINTS: usize = 32;
const HEIGHT: f32 = 4.0;
const BONE: f32 = HEIGHT / (JOINTS - 1) as f32;
const FRAMES_PER_SECOND: f32 = 60.0;

#[derive(Clone, Debug, Args)]
pub struct Figures {
    /// How many figures there are, of 32 animated joints and 1,024 vertices each
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = super::objects())]
    figures: u32,
    #[command(flatten)]
    run: Run,
}

impl Figures {
    pub(super) fn run(&self) -> anyhow::Result<FrameTimeReport> {
        let (figure, grid) = (figure(), Grid::of(self.figures));
        let mut world = World::new();
        for index in 0..self.figures {
            let root = world.spawn_scene(&figure)[0];
            *world.get_mut::<Transform>(root)? = Transform::at(grid.place(index));
        }
        self.run.measure(world, |world, frame| world.set_time(frame as f32 / FRAMES_PER_SECOND))
    }
}

/// A swaying tentacle. Node 0 holds the mesh, and each later node is a joint.
fn figure() -> Scene {
    let inverse_binds = (0..JOINTS).map(|joint| Affine3A::from_translation(-BONE * joint as f32 * Vec3::Y)).collect();
    let skin = Some(Arc::new(Skin { joints: (1..=JOINTS).collect(), inverse_binds }));
    let object = Object {
        skin,
        sides: SOLID,
        ..Object::new(lucerna_content::Geometry::from(tentacle()), Palette::new().material(0).0)
    };
    let mut scene = Scene { nodes: vec![object.into()], animations: vec![Animation::default()], ..Scene::default() };
    for joint in 0..JOINTS {
        let offset = if joint == 0 { Vec3::ZERO } else { BONE * Vec3::Y };
        scene.nodes.push(Node {
            parent: Some(joint),
            transform: Affine3A::from_translation(offset),
            ..Node::default()
        });
        scene.animations[0].tracks.push(Track {
            node: joint + 1,
            rest: (Vec3::ONE, Quat::IDENTITY, offset),
            property: Property::Rotation,
            interpolation: Interpolation::Linear,
            times: [0.0, 1.0, 2.0].into(),
            values: [-0.04, 0.04, -0.04]
                .into_iter()
                .flat_map(|angle| Quat::from_rotation_z(angle).to_array())
                .collect(),
        });
    }
    scene
}

fn tentacle() -> TriangleMesh {
    let mut mesh = TriangleMesh::grid(15, 63, |uv| {
        let around = Vec2::from_angle(TAU * uv.x);
        let outwards = vec3(around.y, 0.0, around.x);
        (0.4 * (PI * uv.y).sin().max(0.0).sqrt() * outwards + HEIGHT * uv.y * Vec3::Y, outwards)
    });
    let bind = |position: &Vec3| {
        let below = (position.y / BONE).floor().min((JOINTS - 2) as f32);
        let share = position.y / BONE - below;
        ([below as u16, below as u16 + 1, 0, 0], vec4(1.0 - share, share, 0.0, 0.0))
    };
    (mesh.joints, mesh.joint_weights) = mesh.positions.iter().map(bind).unzip();
    mesh
}
