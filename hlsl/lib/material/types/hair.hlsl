// Chiang et al.'s (2016) hair, whose tangent runs along it.
//
// Light leaves after 0, 1, 2 or more crossings of the fibre. Each of those orders has a colour, a lobe along the fibre
// and a lobe around it.
#pragma once
#include "gpu/HairMaterial.hlsl"
#include "lib/bsdf.hlsl"

// The last one stands for all that follow.
static const uint HAIR_ORDERS = 4;
// What a unit of each pigment absorbs (d'Eon et al. 2011).
static const float3 EUMELANIN = float3(0.419, 0.697, 1.37), PHEOMELANIN = float3(0.187, 0.4, 1.05);
// For each order: the factor on the variance along the fibre, and on the tilt of its scales.
static const float4 HAIR_VARIANCES = float4(1, 0.25, 4, 4), HAIR_TILTS = float4(-2, 1, 4, 0);
static const float LEAST_HAIR_ROUGHNESS = 0.01;

// A fibre, as one viewer sees it.
struct Fibre {
    // The viewer's angle out of the plane across the fibre, and that around it.
    float elevation, around;
    // The angles to the normal of its wall in that plane, outside and inside.
    float incidence, refraction;
    // The widths of the lobes along the fibre and around it.
    float variance, scale;
    float tilt;
    // What the wall reflects, and what one crossing leaves.
    float reflected;
    float3 crossed;
};

// The absorption inside the fibre. The polynomial is Chiang's fit to the colour of dense hair.
float3 hair_absorption(HairMaterial material, float around) {
    float fit = 5.969 + around * (-0.215 + around * (2.532 + around * (-10.73 + around * (5.574 + around * 0.245))));
    float3 pigments = max(material.eumelanin, 0) * EUMELANIN + max(material.pheomelanin, 0) * PHEOMELANIN;
    return max(material.absorption, 0) + pigments + square(log(clamp(material.color, 1e-30, 1)) / fit);
}

// The widths are Chiang's fits too, which make the roughnesses look even.
Fibre fibre_of(HairMaterial material, float3 wo) {
    float along = clamp(material.roughness_along, LEAST_HAIR_ROUGHNESS, 1);
    float around = clamp(material.roughness_around, LEAST_HAIR_ROUGHNESS, 1);
    float eta = max(material.eta, 1.001), across = max(length(wo.yz), 1e-6);
    Fibre fibre;
    fibre.elevation = atan2(wo.x, across);
    fibre.around = atan2(wo.z, wo.y);
    float offset = clamp(2 * material.across - 1, -1, 1);
    fibre.incidence = asin(offset);
    fibre.refraction = asin(clamp(offset * across * rsqrt(square(eta) - square(wo.x)), -1, 1));
    fibre.variance = square(0.726 * along + 0.812 * square(along) + 3.7 * pow(along, 20));
    fibre.scale = sqrt(PI / 8) * (0.265 * around + 1.194 * square(around) + 5.372 * pow(around, 22));
    fibre.tilt = radians(material.tilt);
    fibre.reflected = fresnel_dielectric(across * cos(fibre.incidence), eta);
    float distance = 2 * cos(fibre.refraction) * rsqrt(1 - square(wo.x / eta));
    fibre.crossed = exp(-hair_absorption(material, around) * distance);
    return fibre;
}

// The share of the light that leaves in one order.
float3 order_color(Fibre fibre, uint order) {
    if (order == 0) return fibre.reflected;
    float3 color = square(1 - fibre.reflected) * fibre.crossed, again = fibre.reflected * fibre.crossed;
    if (order >= 2) color *= again;
    return order == HAIR_ORDERS - 1 ? color * again / max(1 - again, 1e-6) : color;
}

// The sine and the cosine of the elevation around which an order leaves.
float2 order_cone(Fibre fibre, uint order) {
    float elevation = fibre.elevation + HAIR_TILTS[order] * fibre.tilt;
    return float2(-sin(elevation), abs(cos(elevation)));
}

// The angle around the fibre at which it leaves.
float order_turn(Fibre fibre, uint order) {
    return fibre.around + order * (2 * fibre.refraction + PI) - 2 * fibre.incidence;
}

// `exp(-x)` times the modified Bessel function I0(x): by its series, and beyond that by its asymptote.
float scaled_bessel(float x) {
    if (x > 6) return rsqrt(TWO_PI * x) * (1 + (1 + 9 / (16 * x)) / (8 * x));
    float sum = 1;
    [unroll] for (uint k = 10; k > 0; k--) sum = 1 + sum * square(x / (2 * k));
    return sum * exp(-x);
}

// The logistic distribution's share below `x`.
float logistic_below(float x, float scale) { return 1 / (1 + exp(min(-x / scale, 80))); }

// An order's density per solid angle. Along the fibre it is d'Eon's, and around it a logistic one.
float order_density(Fibre fibre, uint order, float3 wi) {
    float2 cone = order_cone(fibre, order), leaving = float2(wi.x, length(wi.yz));
    float sharpness = 1 / (HAIR_VARIANCES[order] * fibre.variance);
    float falloff = exp(-sharpness * dot(cone - leaving, cone - leaving) / 2);
    float along = sharpness * falloff * scaled_bessel(sharpness * cone.y * leaving.y) / (1 - exp(-2 * sharpness));
    if (order == HAIR_ORDERS - 1) return along / TWO_PI;
    float turns = (azimuth(wi.yz) - order_turn(fibre, order)) / TWO_PI;
    float tail = exp(-TWO_PI * abs(turns - round(turns)) / fibre.scale);
    return along * tail / (fibre.scale * square(1 + tail) * (1 - 2 * logistic_below(-PI, fibre.scale)));
}

// All the orders' light, and in w the density with which they are sampled: each by its brightness.
float4 sum_orders(Fibre fibre, float3 wi) {
    float3 sum = 0;
    float total = 0;
    [loop] for (uint order = 0; order < HAIR_ORDERS; order++) {
        sum += order_color(fibre, order) * order_density(fibre, order, wi);
        total += average(order_color(fibre, order));
    }
    return float4(sum, average(sum) / total);
}

// The model has no cosine at the wall, so this takes out the one that its caller puts in.
float3 material_evaluate(HairMaterial material, float3 wo, float3 wi) {
    return sum_orders(fibre_of(material, wo), wi).rgb / abs(wi.z);
}

// The density of `material_sample`.
float material_density(HairMaterial material, float3 wo, float3 wi) { return sum_orders(fibre_of(material, wo), wi).w; }

// A direction from one order.
float3 material_sample(HairMaterial material, float3 wo, float3 u) {
    Fibre fibre = fibre_of(material, wo);
    float left = 0, choice = u.z;
    uint order;
    [unroll] for (order = 0; order < HAIR_ORDERS; order++) left += average(order_color(fibre, order));
    [loop] for (order = 0; order < HAIR_ORDERS - 1; order++) {
        float share = average(order_color(fibre, order));
        if (choose(choice, share / max(left, share))) break;
        left -= share;
    }

    // The elevation of a direction from a von Mises-Fisher lobe around the cone.
    float variance = HAIR_VARIANCES[order] * fibre.variance;
    float cosine = 1 + variance * log(max(lerp(exp(-2 / variance), 1, u.x), 1e-30));
    float2 cone = order_cone(fibre, order);
    float sine = clamp(cosine * cone.x + safe_sqrt(1 - square(cosine)) * cos(TWO_PI * u.y) * cone.y, -1, 1);

    float edge = logistic_below(-PI, fibre.scale);
    float spread = clamp(-fibre.scale * log(max(1 / lerp(edge, 1 - edge, choice) - 1, 1e-30)), -PI, PI);
    float turn = order == HAIR_ORDERS - 1 ? TWO_PI * choice : order_turn(fibre, order) + spread;
    return float3(sine, safe_sqrt(1 - square(sine)) * unit_circle(turn));
}
