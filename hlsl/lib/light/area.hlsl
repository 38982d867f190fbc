// Emissive triangles and shapes. Those that look large are sampled by solid angle, and the rest by area.
#pragma once
#include "gpu/GpuLight.hlsl"
#include "lib/emission.hlsl"
#include "lib/light/sample.hlsl"
#if HAS_EMISSION_TEXTURES || HAS_CUTOUTS
#include "lib/cutout.hlsl"
#endif

// Below this many steradians area sampling is as good, and above the other the spherical formulas lose precision.
static const float MIN_SPHERICAL_AREA = 0.02;
static const float MAX_SPHERICAL_AREA = 6.2;

// A triangle as seen from a point: its corners' directions and the solid angle between them.
struct SphericalTriangle {
    float3 a, b, c;
    float area;

    bool is_worth_sampling() { return area > MIN_SPHERICAL_AREA && area < MAX_SPHERICAL_AREA; }

    // Arvo's (1995) method: cut off a triangle of the wanted area, and go along the cut.
    float3 sample(float2 u) {
        float3 towards_b = normalize(b - dot(a, b) * a), towards_c = normalize(c - dot(a, c) * a);
        float cos_alpha = dot(towards_b, towards_c), sin_alpha = length(cross(towards_b, towards_c));
        // The area of (a, b, cut) obeys tan(area / 2) = k t sin(alpha) / (1 + k t cos(alpha)), where k and t are the
        // tangents of half the arcs from a to b and to the cut.
        float2 half_area = unit_circle(u.x * area / 2);
        float k = length(b - a) / length(b + a);
        float2 half_arc = normalize(float2(k * (half_area.x * sin_alpha - half_area.y * cos_alpha), half_area.y));
        float3 cut = (square(half_arc.x) - square(half_arc.y)) * a + 2 * half_arc.x * half_arc.y * towards_c;
        float drop = u.y * length_squared(cut - b) / 2;
        return normalize((1 - drop) * b + safe_sqrt(drop * (2 - drop)) * normalize_or(cut - dot(cut, b) * b, 0));
    }
};

SphericalTriangle spherical_triangle(GpuLight light, float3 position) {
    SphericalTriangle t = {
        normalize(light.a - position), normalize(light.b - position), normalize(light.c - position), 0
    };
    // Van Oosterom and Strackee (1983).
    t.area = 2 * atan2(abs(dot(t.a, cross(t.b, t.c))), 1 + dot(t.a, t.b) + dot(t.b, t.c) + dot(t.c, t.a));
    return t;
}

// From a density per area at a point of a light to one per solid angle at the receiver.
float per_solid_angle(float area, float3 to_light, float3 light_normal) {
    float projected = area * abs(dot(light_normal, normalize(to_light)));
    return projected > 0 ? length_squared(to_light) / projected : 0;
}

// 1 - cos of the half-angle that a sphere light covers, or 0 if the receiver is not clearly outside it.
float sphere_versine(GpuLight light, float3 position) {
    float sin_squared = square(light.b.x) / length_squared(light.a - position);
    return light.kind == LIGHT_SPHERE && sin_squared < 0.999 ? sin_squared / (1 + sqrt(1 - sin_squared)) : 0;
}

// The area that a procedural shape would have if its transform stretched all of it as it does this point.
float stretched_area(Surface s) {
    Instance instance = instances[s.instance];
    // How much the transform grows areas here, from the world-space normal.
    float factor = steadying_factor(instance);
    float3x3 linear_map = factor * linear_part(instance);
    float growth = abs(determinant(linear_map)) / length(mul(s.normal, linear_map)) / square(factor);
    return meshes[instance.mesh].shape_area * growth;
}

// The density of a point of a procedural shape, sampled uniformly in object space.
float shape_pdf(Surface s, float3 position) {
    return per_solid_angle(stretched_area(s), s.position - position, s.normal);
}

// A point of a light, for no receiver in particular.
Hit uniform_point_of(GpuLight light, float2 u) {
    Hit hit = { light.instance, light.primitive, sample_triangle(u), 0 };
    if (HAS_SHAPE_LIGHTS && light.kind != LIGHT_TRIANGLE) {
        hit = procedural_hit(light.instance, sample_shape(meshes[instances[light.instance].mesh], u), 0);
    }
    return hit;
}

// One over the density per area with which `uniform_point_of` picks this point.
float light_area(GpuLight light, Surface s) {
    if (HAS_SHAPE_LIGHTS && light.kind != LIGHT_TRIANGLE) return stretched_area(s);
    return abs(dot(cross(light.b - light.a, light.c - light.a), s.normal)) / 2;
}

// Whether no ray hits a light. Like a delta light, it then shares nothing with the rays that go its way.
bool is_hidden(GpuLight light) { return HAS_CUTOUTS && (light.flags & LIGHT_HIDDEN); }

// What a point of a light gives towards `wo`, less the share that is cut away.
float3 emitted_radiance(GpuLight light, Surface s, float3 wo) {
    float3 radiance = surface_emission(s, wo);
#if HAS_CUTOUTS
    if (!is_hidden(light)) radiance *= cutout_coverage(s, false);
#endif
    return radiance;
}

// A sampled point of a light.
struct LightPoint {
    float3 position, normal;
    // A triangle's weights, or a procedural shape's coordinates.
    float3 coordinates;
    float offset;
    float pdf;
};

LightPoint sample_triangle_light(GpuLight light, float3 position, float2 u) {
    float3 edge1 = light.b - light.a, edge2 = light.c - light.a, crossed = cross(edge1, edge2);
    LightPoint p;
    p.normal = normalize_or(crossed, 0);
    float2 weights = sample_triangle(u);
    SphericalTriangle seen = spherical_triangle(light, position);
    if (seen.is_worth_sampling()) weights = triangle_weights(edge1, edge2, position - light.a, seen.sample(u));
    p.coordinates = float3(weights, 0);
    p.position = interpolate(light.a, light.b, light.c, weights);
    p.pdf = per_solid_angle(dot(crossed, p.normal) / 2, p.position - position, p.normal);
    if (seen.is_worth_sampling()) p.pdf = 1 / seen.area;
    p.offset = light.offset;
    if (light.flags & INSTANCE_REVERSED) p.normal = -p.normal;
    return p;
}

LightPoint sample_shape_light(GpuLight light, float3 position, float2 u) {
    float versine = sphere_versine(light, position);
    if (versine > 0) {
        float3 to_center = light.a - position;
        float3 local = sample_cone(u, versine);
        Frame frame = frame_around(normalize(to_center));
        // The normal there, in terms that stay precise for a small, far sphere.
        float2 miss = local.xy * length(to_center) / light.b.x;
        float depth = safe_sqrt(1 - dot(miss, miss));
        float3 normal = frame.to_world(float3(miss * local.z, -dot(miss, local.xy)) - depth * local);
        LightPoint p = {
            light.a + light.b.x * normal, light.flags & INSTANCE_REVERSED ? -normal : normal, float3(0, 0, 0),
            light.offset, 1 / (TWO_PI * versine)
        };
        return p;
    }
    Instance instance = instances[light.instance];
    MeshInfo mesh = meshes[instance.mesh];
    float3 coordinates = sample_shape(mesh, u);
    Surface s = procedural_surface(light.instance, instance, mesh, point_of_shape(mesh, coordinates));
    LightPoint p = { s.position, s.normal, coordinates, s.offset, shape_pdf(s, position) };
    return p;
}

LightSample sample_area_light(GpuLight light, float3 position, float2 u) {
    if (!HAS_AREA_LIGHTS) return no_light();
    LightPoint p;
    if (HAS_SHAPE_LIGHTS && light.kind != LIGHT_TRIANGLE) p = sample_shape_light(light, position, u);
    else p = sample_triangle_light(light, position, u);

    float3 back = position - p.position;
    bool faces_receiver = dot(p.normal, back) > 0 || (light.flags & INSTANCE_EMITS_BACK);
    if (!faces_receiver || !(p.pdf > 0 && p.pdf < FAR_AWAY)) return no_light();
    float3 to_light = 2 * p.offset * face_forward(p.normal, back) - back;
    LightSample result = {
        normalize(to_light), length(to_light) * (1 - SHADOW_GAP), light.radiance, p.pdf, false, 0, p.normal
    };
#if HAS_EMISSION_TEXTURES || HAS_CUTOUTS
    result.is_delta = is_hidden(light);
    if (light.flags & LIGHT_VARIES) {
        Hit hit = { light.instance, light.primitive, p.coordinates.xy, 0 };
        if (HAS_SHAPE_LIGHTS && light.kind != LIGHT_TRIANGLE) hit = procedural_hit(light.instance, p.coordinates, 0);
        result.radiance = emitted_radiance(light, surface_at(hit), back);
    }
#endif
    return result;
}

// The density with which `sample_area_light` picks this point of the light.
float area_light_pdf(GpuLight light, float3 position, Surface emitter) {
    if (HAS_SHAPE_LIGHTS && light.kind != LIGHT_TRIANGLE) {
        float versine = sphere_versine(light, position);
        return versine > 0 ? 1 / (TWO_PI * versine) : shape_pdf(emitter, position);
    }
    SphericalTriangle seen = spherical_triangle(light, position);
    if (seen.is_worth_sampling()) return 1 / seen.area;
    return per_solid_angle(light_area(light, emitter), emitter.position - position, emitter.normal);
}
