// What the file of a procedural shape works with, all in the shape's own space. For its struct `T`, that file defines:
//
//   ShapeHit shape_intersect(T shape, ShapeRay ray);       the ray's first hit, or `no_shape_hit()`
//   ShapePoint shape_point(T shape, float3 coordinates);   the surface at a hit's coordinates
//   float3 shape_sample(T shape, float2 u);                if `T` states its area: coordinates, uniform over it
#pragma once
#include "lib/math.hlsl"

// The points `origin + t direction` for t in (t_min, t_max). The direction may have any length.
struct ShapeRay {
    float3 origin, direction;
    float t_min, t_max;
    // The box that the shape has stated.
    float3 bounds_min, bounds_max;

    // The point at `t`.
    float3 at(float t) { return origin + t * direction; }
    // Whether `t` is between the ray's ends.
    bool spans(float t) { return t > t_min && t < t_max; }
    // The length of the box's diagonal, as a difference in t.
    float box_length() { return length(bounds_max - bounds_min) / length(direction); }
};

// Where a ray meets a shape.
struct ShapeHit {
    float t;
    // Any three numbers from which `shape_point` can find the point again, such as its position.
    float3 coordinates;
};

// A hit at `t`. One that the ray does not span counts as a miss.
ShapeHit shape_hit(float t, float3 coordinates) {
    ShapeHit hit = { t, coordinates };
    return hit;
}

// A miss.
ShapeHit no_shape_hit() { return shape_hit(-FAR_AWAY, 0); }

// A point of a shape.
struct ShapePoint {
    float3 position;
    // To the front, and of any length.
    float3 normal;
    float2 uv;
    // The derivatives of position along `uv`, which set the tangent and how textures are filtered.
    float3 dpdu, dpdv;
    // A bound on how far `position` and a ray's hit there may be off the surface, along each axis. Rays start clear of
    // it. At 0, a small share of the shape's box is assumed.
    float3 error;
};

// A point with some tangent and the default error.
ShapePoint make_shape_point(float3 position, float3 normal, float2 uv = 0) {
    Frame frame = frame_around(normalize_or(normal, float3(0, 0, 1)));
    ShapePoint p = { position, frame.z, uv, frame.x, frame.y, float3(0, 0, 0) };
    return p;
}
