// Bakes what the walk between a coat and its base gives, so that shading needs no walk. One group takes each column.
//
// The light that comes out is a polynomial in the base's reflectance, whose terms count the bounces off the base. The
// table starts with the layers' clarity. Then it has, for each GGX width, one row for each term, with a column for
// each cosine of the viewer. An entry's rgb is the factor on the diffuse lobe, and its alpha that on the metal's own
// lobe. That lobe has no term for zero bounces, so the first row's alpha holds its albedo instead.
#include "engine/tables/layer_walk.hlsl"
#include "lib/bsdf/specular.hlsl"

StructuredBuffer<LayerBake> rows;

static const uint TRANSMITTANCE_STEPS = 16;

groupshared LayerTerms walked[WALK_THREADS];
groupshared float buried_albedos[WALK_THREADS];

// The mean of `coat_transmittance`, weighted by the cosine.
float mean_transmittance(LayerBake layers, float thickness) {
    uint row = layers.coat_table + COAT_COLUMNS * nearest_row(layers.coat_alpha, layers.coat_rows);
    float sum = 0;
    [loop] for (uint step = 0; step < TRANSMITTANCE_STEPS; step++) {
        float cosine = (step + 0.5) / TRANSMITTANCE_STEPS;
        sum += 2 * cosine * coat_transmittance(row, cosine, thickness);
    }
    return sum / TRANSMITTANCE_STEPS;
}

// One thread's part of the albedo of the buried lobe, for a white metal.
float share_of_buried_albedo(LayerBake layers, float cosine, float thickness, uint thread) {
    float2 alpha = sqrt(square(layers.metal_alpha) + square(layers.widening * layers.coat_alpha));
    float sum = 0;
    [loop] for (uint index = thread; index < WALKS && layers.is_metal; index += WALK_THREADS) {
        float3 u = even_point(index);
        float3 wo = bend(direction_at(cosine, u.x), layers.eta);
        FacetExit up = sample_white_metal(wo, alpha, u.yz);
        float passage = exp(-thickness * (1 / wo.z + 1 / up.direction.z));
        sum += up.weight * (1 - fresnel_dielectric(up.direction.z, 1 / layers.eta)) * passage;
    }
    return sum / WALKS;
}

[numthreads(WALK_THREADS, 1, 1)]
void main(uint2 group : SV_GroupID, uint thread : SV_GroupIndex) {
    LayerBake layers = rows[group.y];
    if (layers.rows > 1 && layers.rows_follow_coat) layers.coat_alpha = row_alpha(layers.row, layers.rows);
    else if (layers.rows > 1) layers.metal_alpha = row_alpha(layers.row, layers.rows);
    float cosine = column_cosine(group.x, RESPONSE_COLUMNS);
    // The lobes are shaped as if the layer were only this thick.
    float thickness = layers.thickness * layer_clarity(layers.first);
    walked[thread] = share_of_walks(layers, cosine, thread);
    buried_albedos[thread] = share_of_buried_albedo(layers, cosine, thickness, thread);
    GroupMemoryBarrierWithGroupSync();

    // Each term is the walks' energy over that of the lobes.
    uint term = thread;
    if (term > MAX_BASE_BOUNCES) return;
    float4 energy = 0;
    float glossy = 0;
    [loop] for (uint other = 0; other < WALK_THREADS; other++) {
        energy += walked[other].energy[term];
        glossy += buried_albedos[other];
    }
    float3 on_diffuse = energy_ratio(energy.rgb, mean_transmittance(layers, thickness));
    float on_glossy = term == 0 ? glossy : energy_ratio(energy.w, glossy).x;
    material_tables[response_row(layers.first, layers.row, term) + group.x] = float4(on_diffuse, on_glossy);
}
