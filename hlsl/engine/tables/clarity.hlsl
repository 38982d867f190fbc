// Bakes the share of the light from a grey base that a hazy coat never scattered. One group takes each table.
#include "engine/tables/layer_walk.hlsl"

StructuredBuffer<LayerBake> rows;

static const float VIEWER_COSINE = 0.7;
static const float GREY = 0.5;

// What leaves with no scattering, and in all.
groupshared float energies[2][WALK_THREADS];

float energy_over_grey(LayerTerms terms) {
    float sum = 0;
    [unroll] for (int term = MAX_BASE_BOUNCES; term >= 0; term--) {
        sum = GREY * sum + average(terms.energy[term].rgb) + terms.energy[term].w;
    }
    return sum;
}

[numthreads(WALK_THREADS, 1, 1)]
void main(uint2 group : SV_GroupID, uint thread : SV_GroupIndex) {
    [loop] for (uint scatters = 0; scatters < 2; scatters++) {
        LayerBake layers = rows[group.y];
        if (!scatters) layers.albedo = 0;
        energies[scatters][thread] = energy_over_grey(share_of_walks(layers, VIEWER_COSINE, thread));
    }
    GroupMemoryBarrierWithGroupSync();
    if (thread > 0) return;
    float2 sums = 0;
    [loop] for (uint other = 0; other < WALK_THREADS; other++) sums += float2(energies[0][other], energies[1][other]);
    material_tables[rows[group.y].first].x = min(energy_ratio(sums.x, sums.y).x, 1);
}
