// Tilts the shading normal by bump and normal maps.
#pragma once
#include "gpu/MaterialEntry.hlsl"
#include "lib/bsdf/lobes.hlsl"
#include "lib/surface.hlsl"

// A normal that is bent towards the viewer ends up with about this cosine.
static const float LEAST_FACING = 0.02;

// The share of a pixel that a bump map is filtered over. Finer detail is steeper and reflects less, so brightness
// depends on it. pbrt-v3 takes one over the root of the sample count, here of 1024, and pbrt-v4 stops at an eighth.
float bump_blur(MaterialEntry entry) {
    return HAS(entry, BSDF_PBRT_V3) ? 1.0 / 32 : 1.0 / 8;
}

// The derivatives of position along u and v that pbrt displaces. On a mesh with normals each version replaces them:
// pbrt-v3 by a reversed pair of unit vectors, and pbrt-v4 by a pair as long as the first.
float2x3 bump_axes(MaterialEntry entry, Surface s) {
    MeshInfo mesh = meshes[instances[s.instance].mesh];
    bool is_smoothed = mesh.shape == SHAPE_TRIANGLES && (mesh.flags & (MESH_NORMALS | MESH_TANGENTS)) != 0;
    if (!is_smoothed || !HAS(entry, BSDF_PBRT_V3 | BSDF_PBRT_V4)) return float2x3(s.dpdu, s.dpdv);
    float scale = HAS(entry, BSDF_PBRT_V3) ? -1 : length(cross(s.shading_normal, s.dpdu));
    return scale * float2x3(s.tangent, cross(s.shading_normal, s.tangent));
}

// `slopes` are the height's derivatives along u and v.
float3 bumped_normal(MaterialEntry entry, Surface s, float2 slopes) {
    float2x3 axes = bump_axes(entry, s);
    float3 normal = cross(axes[0] + slopes.x * s.shading_normal, axes[1] + slopes.y * s.shading_normal);
    return face_forward(normalize_or(normal, s.shading_normal), s.normal);
}

float3 mapped_normal(MaterialEntry entry, Surface s, float3 texel, float scale) {
    float3 local = (2 * texel - 1) * float3(scale, scale, 1);
    float bitangent_sign = HAS(entry, BSDF_PBRT_V4) ? 1 : s.bitangent_sign;
    Frame frame = { s.tangent, bitangent_sign * cross(s.shading_normal, s.tangent), s.shading_normal };
    return normalize_or(frame.to_world(local), s.shading_normal);
}

// Bends a normal just far enough for the viewer to be in front of it.
float3 bend_towards(float3 normal, float3 wo) {
    float shortfall = LEAST_FACING - dot(normal, wo);
    return shortfall > LEAST_FACING ? normalize_or(normal + shortfall * wo, wo) : normal;
}

// The normal that bounds reflection outside pbrt: that of the smooth surface where rays can start on it, and
// otherwise the geometric one. It is on the viewer's side.
float3 smooth_horizon(Surface s, float3 wo) {
    float3 geometric = face_forward(s.normal, wo);
    return bulge_towards(s, wo) > 0 ? bend_towards(face_forward(s.shading_normal, geometric), wo) : geometric;
}
