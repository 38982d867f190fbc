// No surface: only the boundary of a medium or of a light.
#pragma once
#include "gpu/InterfaceMaterial.hlsl"
#include "lib/material/point.hlsl"

void material_lobes(InterfaceMaterial material, inout Bsdf b, MaterialPoint m, float3 wo) { b.pass_through = 1; }
