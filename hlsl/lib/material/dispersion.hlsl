// Glass whose index varies with wavelength. A path takes one band of the spectrum when it first meets such glass.
#pragma once
#include "gpu/SpectrumBands.hlsl"
#include "lib/bsdf/lobes.hlsl"
#include "lib/bsdf/tables.hlsl"
#include "lib/material/point.hlsl"

// The factor on the index for the band that `m` is seen in, by a table of `material_tables`. It sets `b.band_color`.
float disperse(inout Bsdf b, MaterialPoint m, uint table) {
    if (!HAS(b, BSDF_DISPERSIVE) || m.band == NO_BAND) return 1;
    float4 band = material_tables[table + m.band - 1];
    b.band_color = band.rgb;
    // Two parts of one body have the same index in every band.
    return m.is_seam ? 1 : band.w;
}

// The band that a path has, or else the one that `u` picks.
uint band_or_new(uint band, float u) { return band != NO_BAND ? band : 1 + min(uint(u * BAND_COUNT), BAND_COUNT - 1); }

// Gives a path that has no band the one in which it has seen a surface, if that disperses.
void take_band(inout uint band, inout float3 throughput, Surface s, Bsdf b) {
    if (band != NO_BAND || !HAS(b, BSDF_DISPERSIVE)) return;
    band = s.band;
    throughput *= b.band_color;
}
