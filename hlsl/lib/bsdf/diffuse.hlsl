// The broad lobes: Lambertian reflection and its variants, and sheen.
#pragma once
#include "lib/bsdf/fresnel.hlsl"
#include "lib/bsdf/lobes.hlsl"
#include "lib/bsdf/tables.hlsl"

// What Ashikhmin and Shirley's (2000) glossy layer lets through to its substrate.
float substrate_transmittance(float cosine) { return 1 - fifth_power(1 - cosine / 2); }

// How far the diffuse lobe departs from Lambert's law.
float diffuse_shape(Bsdf b, float3 wo, float3 wi) {
    float cosine = abs(wi.z);
    if (HAS(b, BSDF_COATED)) return coat_transmittance(b.table, cosine, b.coat_thickness);
    if (HAS(b, BSDF_OREN_NAYAR)) return 1 + b.oren_nayar_ratio * max(dot(wo.xy, wi.xy), 0) / max(wo.z, cosine);
    if (HAS(b, BSDF_SUBSTRATE)) return substrate_transmittance(cosine);
    if (HAS(b, BSDF_SUBSURFACE)) return (1 - fresnel_dielectric(cosine, b.eta)) / b.mean_transmittance;
    return 1;
}

// Estevez and Kulla's (2017) fit to the shadowing of fibres.
float sheen_lambda(float cosine, float alpha) {
    float smoothness = square(1 - alpha);
    float3 curve = lerp(float3(21.5473, 3.82987, 0.19823), float3(25.3245, 3.32435, 0.16801), smoothness);
    float2 ramp = lerp(float2(-1.97760, -4.32054), float2(-1.27393, -4.85967), smoothness);
    float2 x = float2(clamp(min(cosine, 1 - cosine), 1e-6, 0.5), 0.5);
    float2 fit = curve.x / (1 + curve.y * pow(x, curve.z)) + ramp.x * x + ramp.y;
    return exp(cosine < 0.5 ? fit.x : 2 * fit.y - fit.x);
}

// Their "Charlie" sheen, as KHR_materials_sheen gives it. It is sampled uniformly over the hemisphere.
BsdfValue evaluate_sheen(Bsdf b, float3 wo, float3 wi) {
    float sin2 = max(1 - square(normalize(wo + wi).z), 1e-8);
    float distribution = (2 + 1 / b.sheen_alpha) * pow(sin2, 0.5 / b.sheen_alpha) / TWO_PI;
    float shadowing = 1 / (1 + sheen_lambda(wo.z, b.sheen_alpha) + sheen_lambda(wi.z, b.sheen_alpha));
    return bsdf_value(b.sheen * distribution * shadowing / (4 * wo.z), 1 / TWO_PI);
}
