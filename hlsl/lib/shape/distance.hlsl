// For shapes that are given by `float signed_distance(T shape, float3 position)`, which is negative inside and never
// more in magnitude than the distance to the surface. The coordinates of a hit are its position.
#pragma once
#include "lib/shape/types.hlsl"

// A march takes at most this many steps across the shape's box, so it may miss what is thinner than one of them.
static const uint MOST_MARCH_STEPS = 1024;
// The step that crosses the surface is halved this many times.
static const uint MARCH_BISECTIONS = 12;

// The values of t at which the ray's line enters and leaves the shape's box, grown by `margin`.
float2 box_span(ShapeRay ray, float margin) {
    float3 inverse = 1 / select(abs(ray.direction) > 1 / FAR_AWAY, ray.direction, 1 / FAR_AWAY);
    float3 low = (ray.bounds_min - margin - ray.origin) * inverse, high = (ray.bounds_max + margin - ray.origin) * inverse;
    return float2(max_component(min(low, high)), min_component(max(low, high)));
}

// The ray's first hit, from outside or inside, by sphere tracing (Hart 1996). A hit is a change of sign and not a small
// distance, so a ray that leaves the surface or passes close to it goes on.
template <typename T> ShapeHit march_distance(T shape, ShapeRay ray) {
    float speed = length(ray.direction), least_step = ray.box_length() / MOST_MARCH_STEPS;
    float2 span = box_span(ray, least_step * speed);
    // Steps count from where the ray enters the box, which keeps them precise for a ray from far away.
    float entry = max(span.x, ray.t_min), end = min(span.y, ray.t_max) - entry;
    if (!(end > 0)) return no_shape_hit();
    float3 start = ray.at(entry);
    float distance = signed_distance(shape, start), side = sign_not_zero(distance);
    float before = 0, after = 0;
    [loop] for (uint step = 0; step < 2 * MOST_MARCH_STEPS && side * distance >= 0 && after < end; step++) {
        before = after;
        after = min(after + max(abs(distance) / speed, least_step), end);
        distance = signed_distance(shape, start + after * ray.direction);
    }
    if (!(side * distance < 0)) return no_shape_hit();
    [loop] for (uint bisection = 0; bisection < MARCH_BISECTIONS; bisection++) {
        float middle = (before + after) / 2;
        if (side * signed_distance(shape, start + middle * ray.direction) < 0) after = middle;
        else before = middle;
    }
    return shape_hit(entry + after, start + after * ray.direction);
}

// The direction in which the distance grows, from four points about `width` from `position`.
template <typename T> float3 distance_normal(T shape, float3 position, float width) {
    const float3 TETRAHEDRON[4] = { float3(1, 1, 1), float3(1, -1, -1), float3(-1, 1, -1), float3(-1, -1, 1) };
    float3 gradient = 0;
    [unroll] for (uint i = 0; i < 4; i++) {
        gradient += TETRAHEDRON[i] * signed_distance(shape, position + width * TETRAHEDRON[i]);
    }
    return normalize_or(gradient, float3(0, 0, 1));
}
