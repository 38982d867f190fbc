// A colour that no light changes.
#pragma once
#include "gpu/UnlitMaterial.hlsl"
#include "lib/material/point.hlsl"

float3 material_color(UnlitMaterial material, Surface s, MaterialPoint m) {
    return material.color * m.texels[SLOT_COLOR];
}
