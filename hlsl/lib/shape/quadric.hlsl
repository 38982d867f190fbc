// Spheres, disks and cylinders, as a procedural shape. The coordinates of a hit are its (u, v).
#pragma once
#include "gpu/GpuQuadric.hlsl"
#include "gpu/QuadricKinds.hlsl"
#include "lib/shape/types.hlsl"

// A bound on the rounding error of a point and of its intersection, relative to the coordinates' magnitude.
static const float QUADRIC_ERROR = 16 * EPSILON;

// The radius of a disk's hole.
float quadric_inner_radius(GpuQuadric quadric) { return quadric.limits.y; }

// A sphere's polar angles at v = 0 and v = 1.
float2 quadric_polar_angles(GpuQuadric quadric) { return acos(clamp(quadric.limits / quadric.radius, -1, 1)); }

// The v of a point of the whole shape.
float quadric_v(GpuQuadric quadric, float3 p) {
    float radius = quadric.radius;
    if (quadric.kind == QUADRIC_DISK) return (radius - length(p.xy)) / (radius - quadric_inner_radius(quadric));
    if (quadric.kind == QUADRIC_CYLINDER) return (p.z - quadric.limits.x) / (quadric.limits.y - quadric.limits.x);
    float2 theta = quadric_polar_angles(quadric);
    return (atan2(length(p.xy), p.z) - theta.x) / (theta.y - theta.x);
}

// The texture coordinates of a point of the whole shape. False if that point is cut away.
bool quadric_locate(GpuQuadric quadric, float3 p, out float2 uv) {
    uv = float2(azimuth(p.xy) / quadric.phi_max, quadric_v(quadric, p));
    bool below = uv.y < 0 && !(quadric.kind == QUADRIC_SPHERE && quadric.limits.x <= -quadric.radius);
    bool above = uv.y > 1 && !(quadric.kind == QUADRIC_SPHERE && quadric.limits.y >= quadric.radius);
    return !below && !above && (uv.x <= 1 || quadric.phi_max >= TWO_PI);
}

// Where a ray meets the whole shape, nearer first. -FAR_AWAY is no meeting.
float2 quadric_roots(GpuQuadric quadric, float3 origin, float3 direction) {
    if (quadric.kind == QUADRIC_DISK) {
        return float2(direction.z == 0 ? -FAR_AWAY : (quadric.limits.x - origin.z) / direction.z, -FAR_AWAY);
    }
    if (quadric.kind == QUADRIC_CYLINDER) origin.z = direction.z = 0;
    float a = length_squared(direction);
    if (a == 0) return -FAR_AWAY;
    // Measuring from the closest approach keeps a far ray's precision (Haines et al. 2019).
    float closest = -dot(origin, direction) / a;
    float half_chord_squared = (square(quadric.radius) - length_squared(origin + closest * direction)) / a;
    if (half_chord_squared < 0) return -FAR_AWAY;
    return closest + sqrt(half_chord_squared) * float2(-1, 1);
}

// The ray's first hit on the part that is not cut away.
ShapeHit shape_intersect(GpuQuadric quadric, ShapeRay ray) {
    float2 roots = quadric_roots(quadric, ray.origin, ray.direction), uv;
    [loop] for (uint root = 0; root < 2; root++) {
        float t = root == 0 ? roots.x : roots.y;
        if (!ray.spans(t)) continue;
        if (quadric_locate(quadric, ray.at(t), uv)) return shape_hit(t, float3(uv, 0));
    }
    return no_shape_hit();
}

// The point with these texture coordinates.
ShapePoint shape_point(GpuQuadric quadric, float3 coordinates) {
    ShapePoint p;
    p.uv = coordinates.xy;
    // Hardware sines are coarse. Normalising puts the point back on the surface.
    float2 around = normalize(unit_circle(p.uv.x * quadric.phi_max));
    if (quadric.kind == QUADRIC_SPHERE) {
        float2 theta = quadric_polar_angles(quadric);
        float2 up = normalize(unit_circle(lerp(theta.x, theta.y, p.uv.y)));
        p.normal = float3(up.y * around, up.x);
        p.position = quadric.radius * p.normal;
        p.dpdv = (theta.y - theta.x) * quadric.radius * float3(up.x * around, -up.y);
    } else if (quadric.kind == QUADRIC_DISK) {
        float inner_radius = quadric_inner_radius(quadric);
        p.normal = float3(0, 0, 1);
        p.position = float3(lerp(quadric.radius, inner_radius, p.uv.y) * around, quadric.limits.x);
        p.dpdv = float3((inner_radius - quadric.radius) * around, 0);
    } else {
        p.normal = float3(around, 0);
        p.position = float3(quadric.radius * around, lerp(quadric.limits.x, quadric.limits.y, p.uv.y));
        p.dpdv = float3(0, 0, quadric.limits.y - quadric.limits.x);
    }
    p.dpdu = quadric.phi_max * float3(-p.position.y, p.position.x, 0);
    p.error = QUADRIC_ERROR * max(abs(p.position), quadric.radius);
    return p;
}

// Goes around the axis with `u.y`, to the v below which lies the share `u.x` of the area.
float3 shape_sample(GpuQuadric quadric, float2 u) {
    float v = u.x, radius = quadric.radius;
    if (quadric.kind == QUADRIC_DISK) {
        v = quadric_v(quadric, float3(sqrt(lerp(square(radius), square(quadric_inner_radius(quadric)), u.x)), 0, 0));
    } else if (quadric.kind == QUADRIC_SPHERE) {
        float z = lerp(quadric.limits.x, quadric.limits.y, u.x);
        v = quadric_v(quadric, float3(safe_sqrt(square(radius) - square(z)), 0, z));
    }
    return float3(u.y, v, 0);
}
