// Maps between the unit square and the sphere of directions.
#pragma once
#include "lib/math.hlsl"

float3 lat_long_direction(float2 uv) {
    float theta = PI * uv.y;
    return float3(sin(theta) * unit_circle(TWO_PI * uv.x), cos(theta));
}

float2 lat_long_uv(float3 direction) {
    return float2(azimuth(direction.xy) / TWO_PI, atan2(length(direction.xy), direction.z) / PI);
}

// Clarberg's (2008) octahedral map, which keeps areas: +z is at the centre and -z at the corners.
float3 equal_area_direction(float2 uv) {
    float2 p = 2 * uv - 1;
    float to_equator = 1 - abs(p.x) - abs(p.y);
    float r = 1 - abs(to_equator);
    float phi = (r > 0 ? (abs(p.y) - abs(p.x)) / r + 1 : 1) * PI / 4;
    float2 around = abs(unit_circle(phi)) * select(p >= 0, 1.0, -1.0);
    return float3(around * r * safe_sqrt(2 - r * r), sign_not_zero(to_equator) * (1 - r * r));
}

float2 equal_area_uv(float3 direction) {
    float r = safe_sqrt(1 - abs(direction.z));
    float v = r * azimuth(abs(direction.xy)) * 2 / PI;
    float2 p = float2(r - v, v);
    if (direction.z < 0) p = 1 - p.yx;
    return 0.5 + 0.5 * p * select(direction.xy >= 0, 1.0, -1.0);
}
