// What rays need to know of a smooth-shaded triangle in order to leave it, in one word.
#pragma once
#include "lib/packing.hlsl"
#include "lib/surface.hlsl"

struct Footing {
    // False on pbrt's surfaces, which have no use for the rest.
    bool exists;
    // The geometric normal on the viewer's side, and the height of the smooth surface along it.
    float3 normal;
    float bulge;
};

static const float FOOTING_NORMAL_STEPS = 511;
// The bulge keeps its exponent and four more bits.
static const uint BULGE_DROPPED_BITS = 19;

// Ten bits for each octahedral coordinate, and twelve for the bulge. It is never 0, which stands for no footing.
uint pack_footing(Surface s, float3 wo) {
    uint2 normal = uint2(round((to_octahedral(face_forward(s.normal, wo)) + 1) * FOOTING_NORMAL_STEPS)) + 1;
    return normal.x << 22 | normal.y << 12 | asuint(bulge_towards(s, wo)) >> BULGE_DROPPED_BITS;
}

Footing unpack_footing(uint packed) {
    float2 normal = (float2(packed >> 22, packed >> 12 & 0x3ff) - 1) / FOOTING_NORMAL_STEPS - 1;
    Footing footing = { packed != 0, from_octahedral(normal), asfloat((packed & 0xfff) << BULGE_DROPPED_BITS) };
    return footing;
}
