// Spheres, disks and cylinders, in object space. Every tracer and the lights share these.
#pragma once
#include "lib/scene.hlsl"

struct Quadric {
    uint shape;
    float radius;
    float phi_max;
    // z_min and z_max, or a disk's height and inner radius.
    float2 limits;

    float inner_radius() { return limits.y; }

    // A sphere's polar angles at v = 0 and v = 1.
    float2 polar_angles() { return acos(clamp(limits / radius, -1, 1)); }

    float area() {
        if (shape == SHAPE_DISK) return phi_max / 2 * (square(radius) - square(inner_radius()));
        return phi_max * radius * (limits.y - limits.x);
    }

    // The v below which lies this share of the area.
    float v_of_area_share(float share) {
        if (shape == SHAPE_CYLINDER) return share;
        if (shape == SHAPE_DISK) return v_at(float3(sqrt(lerp(square(radius), square(inner_radius()), share)), 0, 0));
        float z = lerp(limits.x, limits.y, share);
        return v_at(float3(safe_sqrt(square(radius) - square(z)), 0, z));
    }

    float v_at(float3 p) {
        if (shape == SHAPE_DISK) return (radius - length(p.xy)) / (radius - inner_radius());
        if (shape == SHAPE_CYLINDER) return (p.z - limits.x) / (limits.y - limits.x);
        float2 theta = polar_angles();
        return (atan2(length(p.xy), p.z) - theta.x) / (theta.y - theta.x);
    }

    // The texture coordinates of a point of the whole shape. False if that point is cut away.
    bool locate(float3 p, out float2 uv) {
        uv = float2(azimuth(p.xy) / phi_max, v_at(p));
        bool below = uv.y < 0 && !(shape == SHAPE_SPHERE && limits.x <= -radius);
        bool above = uv.y > 1 && !(shape == SHAPE_SPHERE && limits.y >= radius);
        return !below && !above && (uv.x <= 1 || phi_max >= TWO_PI);
    }
};

Quadric quadric_of(MeshInfo mesh) {
    Quadric quadric = { mesh.shape, mesh.quadric.x, mesh.quadric.y, mesh.quadric.zw };
    return quadric;
}

struct QuadricPoint {
    float3 position, normal, dpdu, dpdv;
};

QuadricPoint quadric_point(Quadric quadric, float2 uv) {
    // Hardware sines are coarse. Normalising puts the point back on the surface.
    float2 around = normalize(unit_circle(uv.x * quadric.phi_max));
    QuadricPoint p;
    if (quadric.shape == SHAPE_SPHERE) {
        float2 theta = quadric.polar_angles();
        float2 up = normalize(unit_circle(lerp(theta.x, theta.y, uv.y)));
        p.normal = float3(up.y * around, up.x);
        p.position = quadric.radius * p.normal;
        p.dpdv = (theta.y - theta.x) * quadric.radius * float3(up.x * around, -up.y);
    } else if (quadric.shape == SHAPE_DISK) {
        p.normal = float3(0, 0, 1);
        p.position = float3(lerp(quadric.radius, quadric.inner_radius(), uv.y) * around, quadric.limits.x);
        p.dpdv = float3((quadric.inner_radius() - quadric.radius) * around, 0);
    } else {
        p.normal = float3(around, 0);
        p.position = float3(quadric.radius * around, lerp(quadric.limits.x, quadric.limits.y, uv.y));
        p.dpdv = float3(0, 0, quadric.limits.y - quadric.limits.x);
    }
    p.dpdu = quadric.phi_max * float3(-p.position.y, p.position.x, 0);
    return p;
}

// Where a ray meets the whole shape, nearer first. A negative value is no meeting.
float2 quadric_roots(Quadric quadric, float3 origin, float3 direction) {
    if (quadric.shape == SHAPE_DISK) {
        return float2(direction.z == 0 ? -1 : (quadric.limits.x - origin.z) / direction.z, -1);
    }
    if (quadric.shape == SHAPE_CYLINDER) origin.z = direction.z = 0;
    float a = length_squared(direction);
    if (a == 0) return -1;
    // Measuring from the closest approach keeps a far ray's precision (Haines et al. 2019).
    float closest = -dot(origin, direction) / a;
    float half_chord_squared = (square(quadric.radius) - length_squared(origin + closest * direction)) / a;
    if (half_chord_squared < 0) return -1;
    return closest + sqrt(half_chord_squared) * float2(-1, 1);
}
