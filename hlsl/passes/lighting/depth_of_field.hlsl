// Blurs a frame as a thin lens would. Each pixel gathers the circles of confusion that cover it (Jimenez 2014): those
// at its own depth or behind make up its colour, and nearer ones are laid over that.
#include "gpu/LensBlur.hlsl"
#include "gpu/LensConstants.hlsl"
#include "lib/image.hlsl"
#include "lib/layer/guide.hlsl"
#include "passes/lighting/lib/noise.hlsl"

ConstantBuffer<LensBlur> constants;
Texture2D<float4> radiance, tracks;
// The radiance, then the circle's radius in pixels, which is negative before the focus.
Texture2D<float4> circles;
RWTexture2D<float4> circles_target, target;
// For each tile, the radius of the widest circle from before the focus.
Texture2D<float> tiles;
RWTexture2D<float> tiles_target;

// Circles end at this many tiles.
static const int MAX_TILES = 8;
// A smaller circle stays within its pixel.
static const float LEAST_RADIUS = 0.5;
// A circle lies in front of another if its signed radius is smaller by this share.
static const float DEPTH_GAP = 0.25;
// A disc gets a tap for each pixel, within these limits.
static const float2 TAP_LIMITS = float2(8, 96);
static const float GOLDEN_ANGLE = 2.39996323;

float circle_radius(uint2 pixel) {
    float3 origin, direction;
    pinhole_ray(jittered_center(pixel), origin, direction);
    float depth = track_length(tracks[pixel]) / length(mul((float3x3)view.camera_to_world, direction));
    float radius = view.projection == PROJECTION_ORTHOGRAPHIC
        ? constants.radius / view.cone_width * (depth / view.focus_distance - 1)
        : constants.radius / view.cone_spread * (1 / view.focus_distance - 1 / depth);
    return clamp(radius, -MAX_TILES * float(LENS_TILE), MAX_TILES * float(LENS_TILE));
}

// The bits of a float that is not negative, which sort as it does.
groupshared uint widest_in_tile;

[numthreads(LENS_TILE, LENS_TILE, 1)]
void measure(uint2 pixel : SV_DispatchThreadID, uint2 tile : SV_GroupID, uint thread : SV_GroupIndex) {
    if (thread == 0) widest_in_tile = 0;
    GroupMemoryBarrierWithGroupSync();
    if (all(pixel < view.size)) {
        float radius = circle_radius(pixel);
        circles_target[pixel] = float4(radiance[pixel].rgb, radius);
        if (radius < 0) InterlockedMax(widest_in_tile, asuint(-radius));
    }
    GroupMemoryBarrierWithGroupSync();
    if (thread == 0) tiles_target[tile] = asfloat(widest_in_tile);
}

// Gives each tile the widest circle that reaches it.
[numthreads(8, 8, 1)]
void spread(uint2 tile : SV_DispatchThreadID) {
    int2 size = size_of(tiles), here = tile;
    if (any(here >= size)) return;
    float widest = 0;
    for (int y = max(here.y - MAX_TILES, 0); y <= min(here.y + MAX_TILES, size.y - 1); y++) {
        for (int x = max(here.x - MAX_TILES, 0); x <= min(here.x + MAX_TILES, size.x - 1); x++) {
            float radius = tiles[int2(x, y)];
            float2 gap = max(abs(int2(x, y) - here) - 1, 0) * float(LENS_TILE);
            if (radius > length(gap)) widest = max(widest, radius);
        }
    }
    tiles_target[tile] = widest;
}

uint tap_count(float radius) { return uint(clamp(PI * square(radius), TAP_LIMITS.x, TAP_LIMITS.y)); }

// Taps lie on a spiral that `turn` rotates.
float4 tap_at(uint2 pixel, uint index, float turn, float distance) {
    float2 place = pixel + 0.5 + distance * unit_circle(TWO_PI * turn + GOLDEN_ANGLE * index);
    return circles[clamp_to_image(int2(floor(place)))];
}

// The mean over the pixel's own circle, without taps whose signed radius is below `front`.
float3 gather_behind(uint2 pixel, float front, float2 u) {
    float4 center = circles[pixel];
    float radius = abs(center.a);
    if (radius < LEAST_RADIUS) return center.rgb;
    uint count = tap_count(radius);
    float4 sum = 0;
    for (uint i = 0; i < count; i++) {
        float4 tap = tap_at(pixel, i, u.x, radius * sqrt((i + u.y) / count));
        if (tap.a >= front) sum += float4(tap.rgb, 1);
    }
    return sum.a > 0 ? sum.rgb / sum.a : center.rgb;
}

// The light of the other taps within `reach`, and in alpha how much of the pixel they cover.
float4 gather_in_front(uint2 pixel, float front, float reach, float2 u) {
    if (reach < LEAST_RADIUS) return 0;
    uint count = tap_count(reach);
    float4 sum = 0;
    for (uint i = 0; i < count; i++) {
        // Taps crowd towards the middle, where narrow circles are found.
        float distance = reach * (i + u.y) / count, area = TWO_PI * distance * reach / count;
        float4 tap = tap_at(pixel, i, u.x, distance);
        if (tap.a < front && abs(tap.a) > distance) sum += float4(tap.rgb, 1) * area / (PI * square(tap.a));
    }
    return sum / max(sum.a, 1);
}

[numthreads(8, 8, 1)]
void blur(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    float radius = circles[pixel].a, front = radius - LEAST_RADIUS - DEPTH_GAP * abs(radius);
    float2 u = noise_at(pixel, STREAM_LENS, view.frame).next2();
    // A circle in front is from before the focus, or is narrower than this one.
    float4 over = gather_in_front(pixel, front, max(tiles[pixel / LENS_TILE], front), u);
    target[pixel] = float4(over.rgb + (1 - over.a) * gather_behind(pixel, front, u), 1);
}
