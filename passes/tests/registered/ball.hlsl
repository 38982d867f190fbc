// A sphere by its signed distance.
#include "lib/sampling.hlsl"
#include "lib/shape/distance.hlsl"

float signed_distance(Ball ball, float3 p) { return length(p - ball.center) - ball.radius; }

ShapeHit shape_intersect(Ball ball, ShapeRay ray) { return march_distance(ball, ray); }

ShapePoint shape_point(Ball ball, float3 p) {
    return make_shape_point(p, distance_normal(ball, p, 1e-3 * ball.radius), float2(0, p.z));
}

float3 shape_sample(Ball ball, float2 u) { return ball.center + ball.radius * sample_sphere(u); }
