// One of two other materials, chosen at random at each hit.
#pragma once
#include "gpu/MixMaterial.hlsl"
#include "lib/material/point.hlsl"

uint material_choice(MixMaterial material, inout MaterialPoint m, inout float u) {
    float3 amount = saturate(material.amount * m.texels[SLOT_COLOR]);
    bool second = choose(u, average(amount));
    float3 share = second ? amount : 1 - amount;
    m.tint *= share / max(average(share), 1e-20);
    return second ? material.second : material.first;
}
