// pbrt-v3's Fourier BSDFs. `engine/src/materials/tables/fourier.rs` sums their series at a set of azimuths and
// describes the layout. Here they are linear between those nodes, which makes exact sampling two binary searches.
#pragma once
#include "lib/bsdf/lobes.hlsl"
#include "lib/bsdf/tables.hlsl"
#include "lib/sampling.hlsl"

struct FourierTable {
    uint start, size;

    uint first_node() { return start + 1; }
    float cosine(int node) { return material_tables[first_node() + clamp(node, 0, int(size) - 1)].w; }
    uint first_pair(uint row) { return first_node() + size + row * size; }
    float row_total(uint row) { return material_tables[first_pair(row) + size - 1].w; }
};

FourierTable fourier_table(uint start) {
    FourierTable table = { start, uint(material_tables[start].x) };
    return table;
}

// The first of `count` entries whose w is above `value`, or the last one.
uint first_above(uint first, uint count, float value) {
    uint low = 0, high = count - 1;
    [loop] while (low < high) {
        uint middle = (low + high) / 2;
        if (material_tables[first + middle].w > value) high = middle;
        else low = middle + 1;
    }
    return low;
}

// The node before a cosine, plus the fraction of the way to the next.
float fourier_position(FourierTable table, float cosine) {
    int next = max(first_above(table.first_node(), table.size, cosine), 1);
    float low = table.cosine(next - 1), high = table.cosine(next);
    return next - 1 + clamp((cosine - low) / max(high - low, 1e-20), 0, 0.9999);
}

// Azimuths crowd towards 0, where the specular peak is.
float fourier_azimuth(int node, uint count) { return PI * square(saturate(node / (count - 1.0))); }

float3 fourier_pair_value(FourierTable table, uint pair, float phi) {
    uint2 span = uint2(material_tables[pair].xy);
    if (span.y == 0) return 0;
    uint node = min(uint(sqrt(phi / PI) * (span.y - 1)), span.y - 2);
    float low = fourier_azimuth(node, span.y), high = fourier_azimuth(node + 1, span.y);
    uint index = table.start + span.x + node;
    return lerp(material_tables[index].rgb, material_tables[index + 1].rgb, saturate((phi - low) / (high - low)));
}

// The tables measure the incident direction as it travels, in a frame that is not turned to the viewer.
float fourier_sign(Bsdf b) { return b.flags & BSDF_FROM_BEHIND ? 1 : -1; }

// The azimuth that the tables measure from.
float2 fourier_heading(float3 wo) { return normalize_or(float3(-wo.xy, 0), float3(1, 0, 0)).xy; }

BsdfValue evaluate_fourier(Bsdf b, float3 wo, float3 wi) {
    FourierTable table = fourier_table(b.table);
    float2 heading = fourier_heading(wo);
    float phi = min(azimuth(float2(dot(heading, wi.xy), abs(heading.x * wi.y - heading.y * wi.x))), PI);
    float2 position = float2(fourier_position(table, fourier_sign(b) * wi.z), b.fourier_row);
    uint2 low = uint2(position);
    float3 f_cos = 0;
    [unroll] for (uint i = 0; i < 4; i++) {
        uint2 corner = uint2(i & 1, i >> 1);
        float2 weight = select(corner == 1, frac(position), 1 - frac(position));
        uint pair = table.first_pair(low.y + corner.y) + low.x + corner.x;
        f_cos += weight.x * weight.y * fourier_pair_value(table, pair, phi);
    }
    float total = lerp(table.row_total(low.y), table.row_total(low.y + 1), frac(b.fourier_row));
    return bsdf_value(f_cos, average(f_cos) / max(total, 1e-20));
}

// Picks an entry by the running sums in w, and stretches what is left of `u` back to [0, 1).
uint pick_entry(uint first, uint count, inout float u) {
    float target = u * material_tables[first + count - 1].w;
    uint index = first_above(first, count, target);
    float before = index > 0 ? material_tables[first + index - 1].w : 0;
    u = saturate((target - before) / max(material_tables[first + index].w - before, 1e-30));
    return index;
}

// Samples the triangle that rises from `low` to `peak` and falls to `high`.
float sample_tent(float u, float low, float peak, float high) {
    float rising = (peak - low) / max(high - low, 1e-20);
    if (u < rising) return lerp(low, peak, sqrt(u / rising));
    return lerp(high, peak, safe_sqrt((1 - u) / max(1 - rising, 1e-20)));
}

BsdfSample sample_fourier(Bsdf b, float3 wo, float u_lobe, float2 u) {
    FourierTable table = fourier_table(b.table);
    float turn = choose(u_lobe, 0.5) ? 1 : -1;
    uint row = uint(b.fourier_row);
    float2 mass = float2((1 - frac(b.fourier_row)) * table.row_total(row), frac(b.fourier_row) * table.row_total(row + 1));
    if (u_lobe * (mass.x + mass.y) >= mass.x) row++;

    int column = pick_entry(table.first_pair(row), table.size, u.x);
    float cosine = sample_tent(u.x, table.cosine(column - 1), table.cosine(column), table.cosine(column + 1));
    uint2 span = uint2(material_tables[table.first_pair(row) + column].xy);
    if (span.y == 0) return rough_sample(wo, 1, false);
    int node = pick_entry(table.start + span.x, span.y, u.y);
    float low = fourier_azimuth(node - 1, span.y), high = fourier_azimuth(node + 1, span.y);
    float2 circle = unit_circle(turn * sample_tent(u.y, low, fourier_azimuth(node, span.y), high));

    float2 heading = fourier_heading(wo);
    float2 across = safe_sqrt(1 - square(cosine)) * (circle.x * heading + circle.y * float2(-heading.y, heading.x));
    BsdfSample sample = rough_sample(float3(across, fourier_sign(b) * cosine), b.alpha.x);
    if (sample.wi.z < 0) sample.eta = b.eta;
    return sample;
}
