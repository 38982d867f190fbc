// From a point of a surface to the coordinates of a texture, and the width of the ray's footprint in them.
#pragma once
#include "gpu/TextureFeatures.hlsl"
#include "gpu/TextureOp.hlsl"
#include "lib/surface.hlsl"

// Whether `op` has one of these bits. Bits that are not in the template's `features` compile to nothing.
#define OP_HAS(bits) ((features & (bits)) != 0 && (op.flags & (bits)) != 0)

// What textures need of a surface.
struct TexturePoint {
    float3 position, normal;
    float2 uv, second_uv;
    float4 color;
    // The footprint's width in world units, and in the units of `uv`.
    float width, uv_width;
    // Whether images are filtered over an ellipse, and its axes in the units of `uv`.
    bool is_elliptical;
    float2x2 uv_axes;
};

TexturePoint texture_point(Surface s) {
    float uv_width = s.footprint * rsqrt(max(abs(dot(cross(s.dpdu, s.dpdv), s.normal)), 1e-30));
    TexturePoint p = { s.position, s.normal, s.uv, s.second_uv, s.color, s.footprint, uv_width, false, (float2x2)0 };
    return p;
}

// Stretches the footprint along the view, keeping its area. That is sharper at grazing angles, and costs more texels.
TexturePoint elliptical_texture_point(Surface s, float3 wo) {
    TexturePoint p = texture_point(s);
    float squeeze = sqrt(max(abs(dot(wo, s.normal)), 1 / MAX_FOOTPRINT_STRETCH));
    float3 across = normalize_or(cross(s.normal, wo), frame_around(s.normal).x);
    float2x3 axes = s.footprint * float2x3(cross(across, s.normal) / squeeze, across * squeeze);
    float area = dot(cross(s.dpdu, s.dpdv), s.normal);
    float2x3 uv_gradients = float2x3(cross(s.dpdv, s.normal), cross(s.normal, s.dpdu)) / max(abs(area), 1e-30);
    p.is_elliptical = true;
    p.uv_axes = mul(axes, transpose(uv_gradients));
    return p;
}

struct Coordinates {
    float3 p;
    // The footprint's width in texels or cells.
    float width;
    bool is_solid;
};

template <uint features> Coordinates projected_coordinates(TextureOp op, TexturePoint p) {
    float4 position = float4(p.position, 1);
    Coordinates at = { mul(float3x4(op.rows[0], op.rows[1], op.rows[2]), position), p.width, OP_HAS(TEXTURE_SOLID) };
    if (OP_HAS(TEXTURE_NORMALIZED)) {
        at.width /= max(length(at.p), 1e-20);
        at.p = normalize_or(at.p, float3(0, 0, 1));
    }
    if (OP_HAS(TEXTURE_SPHERICAL | TEXTURE_CYLINDRICAL)) {
        float turns = azimuth(at.p.xy) / TWO_PI;
        at.width *= rsqrt(TWO_PI * max(length(at.p.xy), 1e-20));
        if (OP_HAS(TEXTURE_SPHERICAL)) {
            at.p.xy = float2(acos(clamp(at.p.z, -1, 1)) / PI, turns);
            at.width *= rsqrt(PI);
        } else {
            at.p.xy = float2(frac(turns + 0.5), at.p.z);
        }
    }
    return at;
}

template <uint features> Coordinates coordinates_of(TextureOp op, TexturePoint p) {
    Coordinates at = { float3(p.uv, 0), p.uv_width, false };
    if (OP_HAS(TEXTURE_SECOND_UV)) {
        // Surfaces carry no derivatives for the second set, so it is looked up at full detail.
        at.p.xy = p.second_uv;
        at.width = 0;
    }
    if (OP_HAS(TEXTURE_PROJECTED)) at = projected_coordinates<features>(op, p);
    at.p.xy = op.uv_matrix.xy * at.p.x + op.uv_matrix.zw * at.p.y + op.uv_offset;
    at.width *= op.density;
    return at;
}
