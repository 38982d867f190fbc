// Makes a layer of the light that media scatter and emit towards the camera, and of that from under surfaces. The other
// layers hold what media let through.
//
// The layer's weight is the share of each pixel's path that scatters, which has no noise and keeps a cloud's shape. Its
// signals are the light at one point of that path, which is picked by that share.
#define WRITES_LAYER 1
#define WALK_SCATTERS 1
#include "gpu/MediaLayer.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/cache.hlsl"
#include "passes/lighting/lib/haze.hlsl"
#include "lib/layer/signal.hlsl"
#include "passes/lighting/lib/rays.hlsl"

ConstantBuffer<MediaLayer> constants;
// The light that comes straight from the lights, which has the shafts, and the rest.
RWTexture2D<float4> direct, indirect;
RWTexture2D<uint2> passed;

// The denoiser takes two pixels for alike if their light scatters at distances within this share of each other.
static const float DEPTH_TOLERANCE = 0.1;
// Glossy lobes are widened to this GGX width, since a medium shows no glint.
static const float LEAST_ALPHA = 0.1;
// A path that scatters and emits less than this shows no medium.
static const float LEAST_SHARE = 1e-6;

// The light that a walk finds after its first turn. It ends at the first surface that the radiance cache knows.
float3 further_light(Walk walk, inout Random random) {
    walk.radiance = 0;
    [loop] for (uint bounce = 1; ; bounce++) {
        Hit hit;
        Surface s;
        if (!advance(walk, random, hit, s) || bounce + walk.scatterings >= constants.max_bounces || !CACHE) break;
        uint slot = cell_at(s, -walk.ray.direction);
        if (slot != NONE) return walk.radiance + walk.throughput * cache_cells[slot].radiance;
        float alpha;
        set_footprint(s, -walk.ray.direction, cell_width_at(distance(s.position, view.position)));
        if (!scatter(walk, s, LEAST_ALPHA, random, alpha) || !survives(walk, random)) break;
    }
    return walk.radiance;
}

// Stores the haze as a white, matte surface at its mean distance. False if there is none.
bool store_haze(uint2 pixel, Haze haze) {
    Ray ray = relative_ray(jittered_center(pixel));
    ShadingPoint p = (ShadingPoint)0;
    p.exists = haze.distances.y > LEAST_SHARE && any(haze.weight + haze.emission > 0);
    p.path_length = p.exists ? haze.distances.x / haze.distances.y : FAR_AWAY;
    p.offset = ray.origin + p.path_length * ray.direction;
    p.wo = -ray.direction;
    bool is_body = any(haze.normal != 0);
    p.rounding = is_body ? 0 : DEPTH_TOLERANCE * p.path_length;
    p.appearance.normal = is_body ? haze.normal : p.wo;
    p.appearance.base_color = p.appearance.roughness = p.appearance.occlusion = 1;
    p.weight = haze.weight;
    store_point(pixel, p, p.wo, camera_motion(pixel, p.path_length), haze.emission);
    passed[pixel] = pack_magnitudes(float4(1, 1, 1, 0));
    return p.exists;
}

float4 as_sample(float3 radiance) { return float4(is_finite(radiance) ? radiance : 0, 0); }

KERNEL(uint2 place) {
    if (place.x >= ray_grid.columns || place.y >= view.size.y) return;
    // The pixel whose turn it is comes last, so that its haze is kept.
    uint2 lit = tracing_pixel(place), pixel;
    print_for_pixel(lit);
    Noise noise = ray_noise(lit, STREAM_MEDIA, view.frame / ray_grid.stride);
    float u = noise.next();
    Haze haze;
    bool scatters;
    [loop] for (uint i = 1; i <= ray_grid.stride; i++) {
        pixel = uint2(place.x * ray_grid.stride + (lit.x + i) % ray_grid.stride, place.y);
        scatters = false;
        if (pixel.x >= view.size.x) continue;
        haze = haze_along(camera_ray(jittered_center(pixel)), constants.max_steps, constants.max_bounces, u);
        scatters = store_haze(pixel, haze) && any(haze.weight > 0);
        direct[pixel] = indirect[pixel] = float4(0, 0, 0, scatters ? SKIPPED : ABSENT);
    }
    if (!scatters) return;
    Random random = random_at(pixel, STREAM_MEDIA);
    Walk walk = walk_from(haze, noise, random);
    direct[pixel] = as_sample(walk.radiance);
    indirect[pixel] = as_sample(any(walk.throughput > 0) ? further_light(walk, random) : 0);
}
