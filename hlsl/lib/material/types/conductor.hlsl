// A metal, with the exact Fresnel term.
#pragma once
#include "lib/material/pbrt.hlsl"

void material_lobes(ConductorMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) { set_metal(b, m, material); }
