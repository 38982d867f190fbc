// A layer holds one surface to light for each pixel. Every lighting pass works on a layer, be it opaque or transparent.
// Bind it with `SurfaceLayer::bindings`. To fill one, define WRITES_LAYER as 1 and use `SurfaceLayer::written_by`.
#pragma once
#include "lib/footing.hlsl"
#include "lib/material/appearance.hlsl"
#include "lib/medium.hlsl"
#include "lib/packing.hlsl"
#include "lib/surface.hlsl"
#include "lib/layer/guide.hlsl"

// The rasteriser's positions are off by a small share of a pixel's width. Points are kept this share off the surface.
static const float CLEARANCE = 0.03;
// Relative to the distance from the camera: of a point from the depth buffer, and of one that a ray has found.
static const float ROUNDING_ERROR = 32 * EPSILON;
static const float EXACT_ROUNDING_ERROR = 2 * EPSILON;
// The least albedo that light is divided by before it is denoised.
static const float MIN_ALBEDO = 1e-4;

// The surface that a layer holds at one pixel.
struct ShadingPoint {
    // A little in front of the surface, so that rays can start here.
    float3 position;
    // The same from the camera, which is more precise.
    float3 offset;
    // How far from this surface a ray must start to be clear of the rounding errors of world space.
    float rounding;
    // The unit direction towards the viewer.
    float3 wo;
    // The material, with the shading normal.
    Appearance appearance;
    // The index behind the surface over that in front, or 0 if another layer shows what is behind.
    float eta;
    // From the camera, by way of any mirrors and glass.
    float path_length;
    // The factor on this point's radiance in the image.
    float3 weight;
    // From `pack_footing`, or 0.
    uint footing;
    // The `innermost` media on the viewer's side of the surface, and behind it.
    uint2 media_before, media_behind;
    // The instance plus one, the primitive and the barycentrics' bits, or zeros if they are not known.
    uint4 hit;
    // Whether the pixel has a surface. If not, all else is zero.
    bool exists;

    bool has_diffuse() { return exists && appearance.metallic < 1 && appearance.transmission < 1; }
    bool transmits() { return eta > 0 && appearance.transmission > 0; }
    bool reflects() { return appearance.specular + appearance.metallic + appearance.clearcoat > 0; }
    bool has_specular() { return exists && (reflects() || transmits()); }

    // Puts the point on a surface.
    void place(Surface s) {
        offset = s.position - view.position;
        rounding = s.offset;
    }

    // Notes the hit that the surface came from, so that its exact material can be found again.
    void note_hit(Hit from) { hit = uint4(from.instance + 1, from.primitive, asuint(from.barycentrics)); }

    // Notes the media around a surface that a ray in `interior` has met.
    void immerse(Surface s, Interior interior) {
        Interior before = interior, behind = interior;
        before.scatter(s, wo, false);
        behind.scatter(s, wo, true);
        media_before = innermost(before);
        media_behind = innermost(behind);
    }

    // How far off the camera may have found the point. Rays also start behind a surface that light passes through, and
    // must not skip a second sheet just behind it, so such points are found exactly and need room only for rounding.
    float margin() {
        bool is_exact = appearance.translucency > 0 || transmits();
        if (is_exact) return EXACT_ROUNDING_ERROR * path_length;
        return ROUNDING_ERROR * path_length + CLEARANCE * pixel_width_at(path_length);
    }

    // About how far `position` is kept from the surface, along `axis`.
    float clearance(float3 axis) { return margin() + rounding * abs(dot(axis, appearance.normal)); }

    // What `sample_light` takes as the receiver's normal.
    float3 receiver_normal() { return appearance.translucency > 0 ? 0 : appearance.normal; }

    // The diffuse lobe times the cosine, over its albedo. It is also the density of diffuse rays.
    float diffuse_shape(float3 wi) {
        float cosine = dot(wi, appearance.normal);
        return abs(cosine) * INV_PI * (cosine > 0 ? 1 - appearance.translucency : appearance.translucency);
    }

    // The albedo that the specular signal is divided by.
    float3 specular_albedo(AppearanceLobes lobes) {
        return max(lobes.specular + (transmits() ? lobes.transmitted : 0), MIN_ALBEDO);
    }

    // The share of specular rays that are reflected.
    float reflection_chance(AppearanceLobes lobes) {
        return saturate(average(lobes.specular) / average(specular_albedo(lobes)));
    }

    // What a ray that leaves the point is in.
    Interior interior(float3 direction) {
        return interior_in(dot(direction, appearance.normal) >= 0 ? media_before : media_behind);
    }

    // A ray that starts clear of the surface, on the side that it leaves by.
    Ray ray(float3 direction, float t_max = FAR_AWAY) {
        Ray ray = make_ray(position, direction, t_max);
        // Back through the clearance that `store_point` added, to the same height on the far side.
        float3 step = -margin() * (wo + appearance.normal) - 2 * rounding * appearance.normal;
        if (dot(direction, appearance.normal) >= 0) {
            Footing flat = unpack_footing(footing);
            step = bulge_step(flat.normal, flat.bulge, direction);
        }
        if (any(step != 0)) ray = moved_to(ray, position + step);
        return ray;
    }
};

// Only rays need a point's footing, and pbrt's surfaces have none.
#if FRAME_TRACES
#define HAS_FOOTINGS SCENE_HAS(BSDF_GLTF)
#else
#define HAS_FOOTINGS false
#endif

#if WRITES_LAYER
RWTexture2D<uint4> guides;
RWTexture2D<uint4> appearances;
RWTexture2D<float4> tracks;
RWTexture2D<uint2> weights;
RWTexture2D<uint2> emissions;
RWTexture2D<uint> footings, anisotropies, coat_normals;
RWTexture2D<uint4> interiors, hits;

// Stores a point that lies on its surface, at `offset`. Its geometric normal on the viewer's side is `normal`.
void store_point(uint2 pixel, ShadingPoint p, float3 normal, float2 motion, float3 emission) {
    tracks[pixel] = pack_track(motion, p.path_length, p.rounding);
    emissions[pixel] = pack_color(emission);
    if (!p.exists) {
        guides[pixel] = 0;
        return;
    }
    Appearance a = p.appearance;
    // Stepping back along the camera's path keeps the point on this side of any wall beside it.
    float3 offset = p.offset + p.margin() * (p.wo + normal / 2) + p.rounding * normal;
    guides[pixel] = pack_guide(offset, a.normal, a.roughness);
    uint finish = pack_bytes(float4(a.metallic, a.transmission, sqrt(a.specular), appearance_layer_bits(a) / 255.0));
    uint color = pack_bytes(float4(sqrt(a.base_color), a.occlusion));
    appearances[pixel] = uint4(color, finish, pack_direction(a.normal), pack_direction(p.wo));
    weights[pixel] = pack_magnitudes(float4(p.weight, p.eta));
    if (HAS_FOOTINGS) footings[pixel] = p.footing;
    if (HAS_MEDIA) interiors[pixel] = uint4(p.media_before, p.media_behind);
    if (SCENE_HAS(BSDF_ANISOTROPIC)) anisotropies[pixel] = anisotropy_bits(a);
    if (SCENE_HAS(BSDF_COAT_NORMAL)) coat_normals[pixel] = pack_direction(any(a.coat_normal != 0) ? a.coat_normal : a.normal);
#if EXACT_MATERIALS
    hits[pixel] = p.hit;
#endif
}
#else
Texture2D<uint4> guides;
Texture2D<uint4> appearances;
Texture2D<float4> tracks;
Texture2D<uint2> weights;
Texture2D<uint2> emissions;
Texture2D<uint> footings, anisotropies, coat_normals;
Texture2D<uint4> interiors, hits;

// The radiance at a pixel that needs no lighting.
float3 load_emission(uint2 pixel) { return unpack_color(emissions[pixel]); }

// The surface at a pixel.
ShadingPoint load_point(uint2 pixel) {
    ShadingPoint p = (ShadingPoint)0;
    Guide guide = unpack_guide(guides[pixel]);
    if (!guide.exists) return p;
    uint4 packed = appearances[pixel];
    float4 color = unpack_bytes(packed.x), finish = unpack_bytes(packed.y);
    p.exists = true;
    p.offset = guide.offset;
    p.position = view.position + guide.offset;
    p.rounding = track_rounding(tracks[pixel]);
    p.wo = unpack_direction(packed.w);
    p.weight = unpack_magnitudes(weights[pixel]).rgb;
    p.eta = unpack_magnitudes(weights[pixel]).a;
    p.path_length = track_length(tracks[pixel]);
    if (HAS_FOOTINGS) p.footing = footings[pixel];
    if (HAS_MEDIA) {
        p.media_before = interiors[pixel].xy;
        p.media_behind = interiors[pixel].zw;
    }
    p.appearance.base_color = square(color.rgb);
    p.appearance.occlusion = color.a;
    p.appearance.normal = unpack_direction(packed.z);
    p.appearance.roughness = guide.roughness;
    p.appearance.metallic = finish.x;
    p.appearance.transmission = finish.y;
    p.appearance.specular = square(finish.z);
    set_layer_bits(p.appearance, packed.y >> 24);
    if (SCENE_HAS(BSDF_ANISOTROPIC)) set_anisotropy_bits(p.appearance, anisotropies[pixel]);
    if (SCENE_HAS(BSDF_COAT_NORMAL)) p.appearance.coat_normal = unpack_direction(coat_normals[pixel]);
#if EXACT_MATERIALS
    p.hit = hits[pixel];
#endif
    return p;
}
#endif
