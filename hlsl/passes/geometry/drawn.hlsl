// Which instances the camera sees, and in which pass.
#pragma once
#include "gpu/SceneConstants.hlsl"

// Below this alpha, a blended surface is not worth a layer.
static const float LEAST_COVERAGE = 1.0 / 255;

// The boundary of a medium has no surface of its own, unless it emits.
bool is_drawn(uint flags) {
    return (flags & INSTANCE_ALIVE) && (!(flags & INSTANCE_INTERFACE) || (flags & INSTANCE_EMISSIVE));
}

bool is_transparent(uint flags) { return flags & (INSTANCE_BLEND | INSTANCE_TRANSMISSIVE); }
