// Motion blur (McGuire et al. 2012, "A reconstruction filter for plausible motion blur"). `find_fastest` notes the fastest
// motion in each tile. `main` then looks along the fastest one nearby, for what passes over the pixel or is uncovered by it.
#include "gpu/MotionBlur.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/random.hlsl"

ConstantBuffer<MotionBlur> constants;
Texture2D<float4> source, tracks;
Texture2D<float2> fastest;
RWTexture2D<float2> fastest_out;
RWTexture2D<float4> target;

// A tile is searched at this many pixels along each side.
static const uint SEARCH_POINTS = 32;
static const uint TAPS = 32;
// Less motion than this, in pixels to each side, is not blurred.
static const float LEAST_REACH = 0.25;

float4 track_at(int2 pixel) { return tracks[uint2((pixel + 0.5) * size_of(tracks) / size_of(source))]; }

// How far a point moves to each side during the exposure, in pixels.
float2 reach_of(float4 track) {
    float2 reach = constants.half_exposure * track_motion(track) * size_of(source) / size_of(tracks);
    return reach / max(length(reach) / constants.tile, 1);
}

int2 clamp_to_source(int2 pixel) { return clamp(pixel, 0, int2(size_of(source)) - 1); }

float2 longer(float2 first, float2 second) { return dot(first, first) > dot(second, second) ? first : second; }

[numthreads(8, 8, 1)]
void find_fastest(uint2 tile : SV_DispatchThreadID) {
    if (any(tile >= size_of(fastest_out))) return;
    float2 found = 0;
    for (uint i = 0; i < square(SEARCH_POINTS); i++) {
        uint2 within = uint2(i % SEARCH_POINTS, i / SEARCH_POINTS) * constants.tile / SEARCH_POINTS;
        found = longer(found, reach_of(track_at(clamp_to_source(tile * constants.tile + within))));
    }
    fastest_out[tile] = found;
}

float2 fastest_around(uint2 pixel) {
    float2 found = 0;
    for (int i = 0; i < 9; i++) {
        int2 tile = int2(pixel / constants.tile) + int2(i % 3, i / 3) - 1;
        found = longer(found, fastest[clamp(tile, 0, int2(size_of(fastest)) - 1)]);
    }
    return found;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(source))) return;
    float4 own_track = track_at(pixel), own_color = source[pixel];
    float2 own_reach = reach_of(own_track), sweep = fastest_around(pixel);
    // A pixel that moves about as fast as any nearby is blurred along its own way.
    if (2 * length(own_reach) > length(sweep)) sweep = normalize(own_reach) * length(sweep);
    target[pixel] = own_color;
    if (length(sweep) < LEAST_REACH) return;

    float shift = unit_float(hash(uint3(pixel, view.frame)));
    float4 sum = 0;
    for (uint tap = 0; tap < TAPS; tap++) {
        float2 offset = sweep * (2 * (tap + shift) / TAPS - 1);
        int2 other = clamp_to_source(floor(pixel + 0.5 + offset));
        // The nearer of the two decides: it either passes over this pixel, or moves off it.
        float4 track = track_at(other);
        float reach = length(is_nearer(track, own_track) ? reach_of(track) : own_reach);
        // The tap stands for its part of the sweep, and is seen for the share of the exposure that it takes to cross that.
        if (length(offset) < reach) sum += length(sweep) / (TAPS * reach) * float4(source[other].rgb, 1);
    }
    target[pixel] = float4((sum.rgb + saturate(1 - sum.a) * own_color.rgb) / max(sum.a, 1), own_color.a);
}
