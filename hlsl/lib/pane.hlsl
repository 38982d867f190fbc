// Which surfaces let light samples through.
#pragma once
#include "gpu/SceneConstants.hlsl"

// A point or spot light may be inside a volume, and then shines through the seams between its parts.
#define SEAMS_ARE_PANES (HAS_SEVERAL_VOLUMES && HAS_PUNCTUAL_LIGHTS)
// Whether the scene has any such surface.
#define MEETS_PANES (HAS_PANES || SEAMS_ARE_PANES)

// Whether light samples take the light that goes straight through an instance with these flags. Paths that do the
// same are then weighed against them, and count no bounce.
bool is_pane(uint flags) {
    return MEETS_PANES && (flags & (INSTANCE_PANE | (SEAMS_ARE_PANES ? INSTANCE_VOLUME : 0))) != 0;
}
