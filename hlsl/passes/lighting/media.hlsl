// Makes a layer of the light that media scatter and emit towards the camera. The other layers hold how they dim it.
//
// The layer's weight is the share of each pixel's path that scatters, which has no noise and keeps a cloud's shape. Its
// signals are the light at one point of that path, which is picked by that share.
#define WRITES_LAYER 1
#define WALK_SCATTERS 1
#include "gpu/MediaLayer.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/cache.hlsl"
#include "passes/lighting/lib/walk.hlsl"
#include "passes/lighting/lib/sight.hlsl"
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

// What the media along one pixel's path send back along it.
struct Haze {
    // The share of the path that scatters, and the radiance that is emitted.
    float3 weight, emission;
    // The sum of each piece's distance times the share of the path that ends in it, and that of those shares.
    float2 distances;
    // The piece that has been picked, the path as it enters that piece, and the number that picks.
    Piece piece;
    Sight sight;
    float u;

    // Adds the next piece of `path`'s ray, and dims the path by it.
    void add(inout Sight path, Piece next) {
        float3 seen = path.weight * next.seen_length(), scattered = seen * next.sigma_s;
        weight += scattered;
        emission += seen * next.emission;
        float ended = average(seen * next.sigma_t), depth = min(next.length / 2, 1 / average(next.sigma_t));
        if (ended > 0) distances += ended * float2(path.length + next.start + depth, 1);
        if (any(scattered > 0) && choose(u, average(scattered) / average(weight))) {
            piece = next;
            sight = path;
        }
        path.weight *= next.passed();
    }
};

Haze haze_along(uint2 pixel, float u) {
    Haze haze = (Haze)0;
    haze.u = u;
    Sight sight = sight_along(camera_ray(jittered_center(pixel)));
    [loop] for (uint step = 1; ; step++) {
        Hit hit = trace_closest(sight.ray);
        March march = march_along(sight.interior, sight.ray, hit.t);
        [loop] for (uint i = 0; i < march.count; i++) haze.add(sight, march.piece(i));
        if (hit.instance == NONE || step == constants.max_steps) break;
        Surface s = surface_at(hit);
        float3 wo = -sight.ray.direction;
        sight.length += hit.t;
        set_footprint(s, wo, final_pixel_width_at(sight.length));
        sight.interior.meet(s, wo);
        if (!sight.passes(s, material_appearance(s, wo)) || sight.bounces >= constants.max_bounces) break;
    }
    return haze;
}

// A walk that has come to a point of the picked piece, over the layer's weight. One channel picks the distance, and the
// throughput combines all three (Wilkie et al. 2014).
Walk walk_to_point(Haze haze, float2 u, out float3 position) {
    Piece piece = haze.piece;
    float3 density = haze.sight.weight * piece.sigma_s, shares = density * piece.seen_length();
    float pick = u.x * dot(shares, 1);
    uint channel = pick < shares.r ? 0 : pick < shares.r + shares.g ? 1 : 2;
    float sigma = piece.sigma_t[channel], depth = sigma * u.y * piece.seen_length()[channel];
    float distance = depth < THIN_DEPTH ? u.y * piece.seen_length()[channel] : -log(1 - depth) / sigma;
    density *= transmittance(piece.sigma_t, distance);
    position = haze.sight.ray.origin + (piece.start + distance) * haze.sight.ray.direction;

    Walk walk = (Walk)0;
    walk.ray = haze.sight.ray;
    walk.interior = haze.sight.interior;
    walk.throughput = select(haze.weight > 0, density / average(density) * (average(haze.weight) / haze.weight), 0);
    return walk;
}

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

// Stores the haze as a white, matte surface that faces the camera from the mean distance. False if there is none.
bool store_haze(uint2 pixel, Haze haze) {
    Ray ray = relative_ray(jittered_center(pixel));
    ShadingPoint p = (ShadingPoint)0;
    p.exists = haze.distances.y > LEAST_SHARE && any(haze.weight + haze.emission > 0);
    p.path_length = p.exists ? haze.distances.x / haze.distances.y : FAR_AWAY;
    p.offset = ray.origin + p.path_length * ray.direction;
    p.rounding = DEPTH_TOLERANCE * p.path_length;
    p.appearance.normal = p.wo = -ray.direction;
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
        haze = haze_along(pixel, u);
        scatters = store_haze(pixel, haze) && any(haze.weight > 0);
        direct[pixel] = indirect[pixel] = float4(0, 0, 0, scatters ? SKIPPED : ABSENT);
    }
    if (!scatters) return;
    Random random = random_at(pixel, STREAM_MEDIA);
    float3 position;
    Walk walk = walk_to_point(haze, noise.next2(), position);
    turn_in_medium(walk, position, random);
    direct[pixel] = as_sample(walk.radiance);
    indirect[pixel] = as_sample(further_light(walk, random));
}
