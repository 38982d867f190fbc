// Glints: a small lamp, seen in curved mirrors or through curved glass.
//
// Its image may be smaller than a pixel, or in a faint reflection, and yet very bright, so that a camera ray
// seldom finds it. No light path can find it either. So each perfect bounce also takes a light sample, which
// counts if it falls within the cone that the pixel has spread to (after Kaplanyan and Dachsbacher 2013). That
// blurs the glint over about a pixel, and the cone shrinks from sample to sample as the radius of a merge does.
#pragma once
#include "passes/path/light/weights.hlsl"

// The cone's half-angle is this share of the angle that the pixel has spread to, and at most the other figure.
static const float GLINT_SHARE = 1;
static const float WIDEST_GLINT = 0.25;
// Light samples take over from rays between being the first and the second of these times as likely to find a glint.
static const float FIRST_GLINT_ADVANTAGE = 1;
static const float FULL_GLINT_ADVANTAGE = 2;
static const float NEARLY_ALL = 0.9999;

// The root of the Gaussian curvature that a triangle's vertex normals stand for. Other shapes count as flat.
float curvature_at(Surface s) {
    Instance instance = instances[s.instance];
    MeshInfo mesh = meshes[instance.mesh];
    if (is_procedural(mesh) || !(mesh.flags & MESH_NORMALS)) return 0;
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, s.primitive);
    Vertex a = vertices[corners.x], b = vertices[corners.y], c = vertices[corners.z];
    float3 turned = cross(vertex_normal(b) - vertex_normal(a), vertex_normal(c) - vertex_normal(a));
    float3 area = normal_to_world(instance, cross(b.position - a.position, c.position - a.position));
    return any(area != 0) ? sqrt(length(turned) / length(area)) : 0;
}

// Whether a vertex takes light samples for glints. Its only perfect lobe must be the specular one.
bool makes_glints(Path path, PathVertex<GuidedSampling> vertex) {
    Bsdf b = vertex.bsdf;
    bool has_others = b.chances.pass_through > 0 || b.chances.coat > 0;
    return !path.is_blurred && !vertex.is_volume() && b.chances.specular > 0 && is_mirror(b.alpha) && !has_others;
}

// A pixel's cone after a perfect bounce. Curvature always counts as spreading it, and never as focusing it.
Glint glint_after(Path path, PathVertex<GuidedSampling> vertex, BsdfSample bounce, float chance) {
    Glint glint = { path.cone_width / TEXTURE_SHARPNESS, view.cone_spread, makes_glints(path, vertex) ? chance : 0 };
    if (path.bounces > 0) {
        glint.width = path.glint.width + path.glint.angle * distance(path.last.position, vertex.surface.position);
        glint.angle = path.glint.angle;
    }
    // How far the ray turns for each turn of the normal.
    float bending = bounce.transmits ? abs(1 - 1 / bounce.eta) : 2;
    glint.angle = glint.angle / bounce.eta + bending * curvature_at(vertex.surface) * glint.width;
    return glint;
}

// 1 - cos of the half-angle within which a light sample counts.
float glint_versine(Glint glint, uint sample) {
    return square(min(GLINT_SHARE * glint.angle, WIDEST_GLINT) * shrinkage(sample)) / 2;
}

// The share of a glint that goes to light samples with this density.
float glint_weight(Glint glint, uint sample, float light_pdf) {
    float advantage = TWO_PI * glint_versine(glint, sample) * light_pdf / glint.chance;
    return saturate((advantage - FIRST_GLINT_ADVANTAGE) / (FULL_GLINT_ADVANTAGE - FIRST_GLINT_ADVANTAGE));
}

// Samples a light, and tries the lobe on its side of the surface. Lights that no ray can hit give no glints.
Connection connect_to_glint(Path path, PathVertex<GuidedSampling> vertex, float u_fine, float2 u) {
    Connection connection = (Connection)0;
    LightSample light = vertex.sampling.pick_light(vertex.surface.position, 0, u_fine, u);
    if (light.is_delta || !(light.pdf > 0)) return connection;
    // Reflection comes first among the specular lobe's numbers, and transmission last.
    float u_lobe = dot(light.direction, bsdf_normal(vertex.bsdf)) > 0 ? 0 : vertex.bsdf.chances.specular * NEARLY_ALL;
    BsdfSample bounce = bsdf_pick(vertex.bsdf, vertex.wo, u_lobe, 0.5);
    if (!bounce.is_delta || !(bounce.pdf > 0) || (is_pane(vertex.surface.flags) && is_straight(bounce))) return connection;
    Glint glint = glint_after(path, vertex, bounce, bounce.pdf);
    float versine = glint_versine(glint, path.sample);
    if (length_squared(light.direction - bounce.wi) >= 2 * versine) return connection;
    float3 scattered = bounce.weight * bounce.pdf * vertex.bsdf.tint / (TWO_PI * versine);
    connection.light = light;
    connection.ray = shadow_ray(vertex.surface.position, vertex.origin(light.direction), light);
    connection.interior = vertex.interior_towards(light.direction, path.interior);
    connection.radiance = scattered * light.radiance * (glint_weight(glint, path.sample, light.pdf) / light.pdf);
    return connection;
}
