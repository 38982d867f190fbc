// Perlin's (2002) gradient noise, and the patterns that pbrt makes of it.
#pragma once
#include "lib/bsdf/tables.hlsl"
#include "lib/texture/mapping.hlsl"

// Each octave's frequency over the last one's. It is not quite 2, so that their lattices do not line up.
static const float LACUNARITY = 1.99;
// The mean absolute value of the noise, which stands in for octaves too fine to see.
static const float MEAN_TURBULENCE = 0.2;

uint permuted(uint index) { return uint(material_tables[TABLE_PERMUTATION + (index & 255)].x); }

// The product of an offset with the gradient, along one of a cube's edges, that the lattice point hashes to.
float gradient_ramp(uint3 lattice, float3 offset) {
    uint choice = permuted(permuted(permuted(lattice.x) + lattice.y) + lattice.z) & 15;
    bool repeats_xy = (choice & 14) == 12;
    float first = choice < 8 || repeats_xy ? offset.x : offset.y;
    float second = choice < 4 || repeats_xy ? offset.y : offset.z;
    return (choice & 1 ? -first : first) + (choice & 2 ? -second : second);
}

float perlin_noise(float3 p) {
    float3 inside = frac(p);
    float3 fade = inside * inside * inside * (inside * (6 * inside - 15) + 10);
    float sum = 0;
    [loop] for (uint i = 0; i < 8; i++) {
        uint3 corner = i >> uint3(0, 1, 2) & 1;
        float3 weight = select(corner == 1, fade, 1 - fade);
        sum += weight.x * weight.y * weight.z * gradient_ramp(asuint(int3(floor(p))) + corner, inside - corner);
    }
    return sum;
}

// Sums octaves, or their absolute values. Those finer than `width` fade to their mean.
float sum_octaves(float3 p, float width, float octaves, float roughness, bool absolute) {
    float visible = clamp(-1 - log2(max(width, 1e-30)), 0, octaves);
    float mean = absolute ? MEAN_TURBULENCE : 0;
    float sum = 0, amplitude = 1;
    [loop] for (float octave = 0; octave <= octaves; octave++) {
        float share = smoothstep(0.3, 0.7, visible - octave);
        float noise = share > 0 ? perlin_noise(p) : 0;
        sum += amplitude * lerp(mean, absolute ? abs(noise) : noise, share);
        // pbrt counts the octave that it fades out twice.
        if (octave == floor(visible) && octave < octaves) sum += amplitude * mean;
        if (octave == octaves && visible < octaves) sum -= amplitude * mean;
        amplitude *= roughness;
        p *= LACUNARITY;
    }
    return sum;
}

// The radius of a polka dot, in cells.
static const float DOT_RADIUS = 0.35;

// Noise decides whether the cell around each whole point has a dot, and how far that is from the middle.
bool is_in_dot(float2 p) {
    float2 cell = floor(p + 0.5);
    float3 noise = 0;
    // pbrt's three places to look, in a loop so that the noise is compiled once.
    [loop] for (uint i = 0; i < 3; i++) {
        float2 place = i == 0 ? float2(0.5, 0.5) : i == 1 ? float2(1.5, 2.8) : float2(4.5, 9.8);
        noise = float3(noise.yz, perlin_noise(float3(cell + place, 0.5)));
    }
    return noise.x > 0 && distance(p, cell + (0.5 - DOT_RADIUS) * noise.yz) < DOT_RADIUS;
}

// A cubic Bezier curve through four neighbours in the marble's palette. pbrt-v3 never goes on from the second
// curve to the third, and so `extrapolates` it.
float3 marble_color(float t, bool extrapolates) {
    uint segments = MARBLE_COLORS - 3;
    uint first = min(uint(t * segments), extrapolates ? 1 : segments - 1);
    float b = t * segments - first, a = 1 - b;
    float4 weights = float4(a * a * a, 3 * a * a * b, 3 * a * b * b, b * b * b);
    float3 color = 0;
    [unroll] for (uint i = 0; i < 4; i++) color += weights[i] * material_tables[TABLE_MARBLE + first + i].rgb;
    return color;
}

template <uint features> float3 noise_value(TextureOp op, float3 p, float width) {
    float sum = sum_octaves(p, width, op.octaves, op.roughness, OP_HAS(TEXTURE_ABSOLUTE_OCTAVES));
    if (OP_HAS(TEXTURE_MARBLE)) {
        return marble_color(0.5 + 0.5 * sin(p.y + op.variation * sum), OP_HAS(TEXTURE_EXTRAPOLATED));
    }
    return OP_HAS(TEXTURE_ABSOLUTE_SUM) ? abs(sum) : sum;
}
