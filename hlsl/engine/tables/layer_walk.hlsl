// pbrt-v4's random walk between a coat and its white base.
#pragma once
#include "engine/tables/baking.hlsl"
#include "gpu/LayerBake.hlsl"
#include "lib/phase.hlsl"

// The steps of a Kronecker sequence, one for each number that a walk may draw after `even_point`.
StructuredBuffer<uint> walk_steps;

// For each entry of a table. The threads of a group share them.
static const uint WALKS = 4096;
// A walk ends when its weight is under this.
static const float NEGLIGIBLE = 1e-4;
// Bounces beyond the last term join it, as if off a base this bright. Only over a bright base do they matter.
static const float BRIGHT_BASE = 0.9;

struct WalkNumbers {
    uint index, drawn;

    float next() { return kronecker(walk_steps[drawn++], index); }

    float2 next2() {
        float first = next();
        return float2(first, next());
    }
};

// Energy by the number of bounces off the base: in rgb what was spread widely, and in w what is still glossy.
struct LayerTerms {
    float4 energy[MAX_BASE_BOUNCES + 1];

    // With no index into the array, which can then stay in registers.
    void add(uint bounces, float4 more) {
        [unroll] for (uint term = 0; term <= MAX_BASE_BOUNCES; term++) energy[term] += term == bounces ? more : 0;
    }
};

// At the coat a walk both leaves and goes on, which has less variance than a choice.
void walk_layers(LayerBake layers, float cosine, uint index, inout LayerTerms terms) {
    WalkNumbers numbers = { index, 0 };
    FacetExit entry = enter_dielectric(cosine, layers.coat_alpha, layers.eta, even_point(index));
    float3 direction = other_side(entry.direction), weight = entry.weight;
    float height = layers.thickness;
    uint bounces = 0;
    bool is_glossy = layers.is_metal, is_hazy = any(layers.albedo > 0);
    [loop] for (uint event = 0; event < layers.max_events && max_component(weight) >= NEGLIGIBLE; event++) {
        float boundary = direction.z > 0 ? layers.thickness : 0;
        float distance = abs(boundary - height) / max(abs(direction.z), LEAST_COSINE), flight = FAR_AWAY;
        if (is_hazy) flight = -log(1 - numbers.next());
        else weight *= exp(-distance);

        float2 u = numbers.next2();
        if (flight < distance) {
            height += flight * direction.z;
            direction = sample_phase(layers.g, normalize(direction), u);
            weight *= layers.albedo;
            is_glossy = false;
            continue;
        }

        height = boundary;
        float3 wo = float3(-direction.xy, abs(direction.z));
        FacetExit exit = { sample_lambertian(u), 1 };
        if (direction.z > 0) {
            FacetSplit split = sample_dielectric(wo, layers.coat_alpha, 1 / layers.eta, u);
            float3 leaving = weight * split.transmitted.weight;
            terms.add(bounces, is_glossy ? float4(0, 0, 0, leaving.x) : float4(leaving, 0));
            if (split.is_total_reflection) is_glossy = false;
            exit = split.reflected;
            exit.direction = other_side(exit.direction);
        } else {
            if (bounces < MAX_BASE_BOUNCES) bounces++;
            else weight *= BRIGHT_BASE;
            if (layers.is_metal) exit = sample_white_metal(wo, layers.metal_alpha, u);
        }
        direction = exit.direction;
        weight *= exit.weight;
    }
}

// One thread's part of the mean of the walks that start at this cosine.
LayerTerms share_of_walks(LayerBake layers, float cosine, uint thread) {
    LayerTerms terms = (LayerTerms)0;
    [loop] for (uint index = thread; index < WALKS; index += WALK_THREADS) walk_layers(layers, cosine, index, terms);
    [unroll] for (uint term = 0; term <= MAX_BASE_BOUNCES; term++) terms.energy[term] /= WALKS;
    return terms;
}

// 0 where the divisor is too small for the light to matter.
float3 energy_ratio(float3 dividend, float divisor) { return divisor > 1e-12 ? dividend / divisor : 0; }
