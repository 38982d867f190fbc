//! Rays and lights see the vertices that a user's pass writes.

use glam::{Vec3, vec3};
use lucerna_content::TriangleMesh;
use lucerna_engine::{Mesh, VertexPass, World};
use lucerna_framegraph::gpu_struct;
use lucerna_passes::testing::Harness;

use crate::rays::{Probe, trace};

gpu_struct! {
    struct Lift {
        height: f32,
        _pad: [u32; 3],
    }
}

/// A square from -1 to 1 in x and y, of 512 triangles, that faces -z.
pub fn sheet() -> TriangleMesh {
    TriangleMesh::grid(16, 16, |uv| ((2.0 * uv - 1.0).extend(0.0), -Vec3::Z))
}

/// Takes each vertex to `z = height + x² + y²`.
pub fn lift(height: f32) -> VertexPass {
    VertexPass::new(height + 2.0, move |writer| {
        let count = writer.mesh.vertex_count;
        let pass = writer.compute(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tracing/lift.hlsl"));
        pass.constants(Lift { height, _pad: [0; 3] }).dispatch(count);
    })
}

#[test]
fn tracers_follow_a_users_pass() {
    let mut harness = Harness::new(World::new(), 1, 1);
    for tracer in harness.tracers() {
        harness.renderer.options.tracer = tracer;
        harness.reset(World::new());
        let sheet = harness.world.spawn((Mesh::new(sheet()), lift(0.0)));
        let origins = [vec3(0.01, 0.02, -1.0), vec3(0.51, -0.74, -1.0), vec3(-0.99, 0.98, -1.0)];
        for height in [1.0, 7.0, 3.0] {
            *harness.world.get_mut(sheet).unwrap() = lift(height);
            let results = trace(&mut harness, &origins.map(|origin| Probe::towards(origin, origin + Vec3::Z)));
            for (origin, result) in origins.iter().zip(results) {
                // Between vertices, the triangles lie a little off the bowl.
                let miss = result.t - (1.0 + height + origin.truncate().length_squared());
                assert!((0.0..0.01).contains(&miss) && result.blocked == 1, "{tracer}: {result:?} at {height}");
            }
        }
    }
}
