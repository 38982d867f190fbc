#include "lib/shape/distance.hlsl"

float signed_distance(Ring ring, float3 p) {
    float to_circle = length(float2(length(p.xy) - ring.radius, p.z));
    float thickness = ring.thickness + ring.depth * sin(ring.ripples * azimuth(p.xy));
    // Ripples steepen the function, and it must never overstate the distance.
    return 0.5 * (to_circle - thickness);
}

ShapeHit shape_intersect(Ring ring, ShapeRay ray) { return march_distance(ring, ray); }

ShapePoint shape_point(Ring ring, float3 p) {
    float2 uv = float2(azimuth(p.xy), azimuth(float2(length(p.xy) - ring.radius, p.z))) / TWO_PI;
    return make_shape_point(p, distance_normal(ring, p, 0.01 * ring.thickness), uv);
}
