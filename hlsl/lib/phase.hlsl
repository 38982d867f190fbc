// The directions in which a medium scatters light.
#pragma once
#include "lib/math.hlsl"

// The Henyey-Greenstein phase function, of the cosine between the directions of travel before and after.
float phase(float g, float cosine) {
    float spread = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (4 * PI * spread * sqrt(spread));
}

// A new direction of travel, with density `phase`.
float3 sample_phase(float g, float3 direction, float2 u) {
    float cosine = abs(g) < 1e-3 ? 2 * u.x - 1 : (1 + g * g - square((1 - g * g) / (1 - g + 2 * g * u.x))) / (2 * g);
    return frame_around(direction).to_world(float3(safe_sqrt(1 - cosine * cosine) * unit_circle(TWO_PI * u.y), cosine));
}
