// Which kinds of scattering the scene has.
#pragma once
#include "gpu/MaterialFeatures.hlsl"

// The `BSDF_` bits that the scene's materials use. The fields and code of all others compile to nothing.
#ifndef BSDF_FEATURES
#define BSDF_FEATURES 0xffffffff
#endif
#define SCENE_HAS(bits) ((BSDF_FEATURES & (bits)) != 0)
// Whether a `Bsdf` or a `MaterialEntry` has one of these bits.
#define HAS(owner, bits) (SCENE_HAS(bits) && (owner.flags & (bits)) != 0)
