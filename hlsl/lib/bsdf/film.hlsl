// The colours of a thin film, by Belcour and Barla's (2017) sum over the eye's response, as glTF has it.
#pragma once
#include "lib/bsdf/fresnel.hlsl"

// Their fit to the Fourier transform of the eye's response: a Gaussian for each of X, Y and Z, and a second one for X.
// Frequencies are in cycles for each nanometre.
static const float4 RESPONSE_AREAS = float4(0.8466, 1.0002, 1.0011, 0.1539);
static const float4 RESPONSE_FREQUENCIES = float4(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
static const float4 RESPONSE_VARIANCES = float4(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
static const float3x3 RGB_FROM_XYZ = { 3.2405, -1.5371, -0.4985, -0.9693, 1.8760, 0.0416, 0.0556, -0.2040, 1.0572 };
// The round trips inside the film whose interference is counted.
static const uint FILM_ORDERS = 2;
// A film fades away below this thickness, in nanometres.
static const float THINNEST_FILM = 0.03;

// The colour of `cos(2 pi delay / wavelength + shift)`, with the delay in nanometres.
float3 fringe_color(float delay, float3 shift) {
    float phase = TWO_PI * delay;
    float4 fade = exp(-square(phase) * RESPONSE_VARIANCES);
    float4 parts = RESPONSE_AREAS * cos(RESPONSE_FREQUENCIES * phase + shift.xyzx) * fade;
    return mul(RGB_FROM_XYZ, parts.xyz + float3(parts.w, 0, 0));
}

// The reflectance of a film in air, on a base that would reflect `base_f0` without it.
float3 film_reflectance(float cosine, float index, float nanometres, float3 base_f0) {
    index = lerp(1, index, smoothstep(0, THINNEST_FILM, nanometres));
    float inner_cosine = refracted_cosine(cosine, index);
    float3 root = sqrt(clamp(base_f0, 0, 0.9999));
    float3 base_index = (1 + root) / (1 - root);
    float top = fresnel_schlick(cosine, normal_reflectance(index), 1.0);
    float3 bottom = fresnel_schlick(inner_cosine, square((base_index - index) / (base_index + index)), 1.0);
    // A wave turns over where it is reflected by a denser medium.
    float3 shift = select(base_index < index, 0.0, PI);

    float3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    float3 from_inside = square(1 - top) * bottom / (1 - round_trip);
    float3 sum = top + from_inside, amplitude = from_inside - (1 - top);
    for (uint order = 1; order <= FILM_ORDERS; order++) {
        amplitude *= sqrt(round_trip);
        sum += 2 * amplitude * fringe_color(order * 2 * index * nanometres * inner_cosine, order * shift);
    }
    return saturate(sum);
}
