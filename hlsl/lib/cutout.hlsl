// The one alpha test, for every tracer and for rasterisation.
#pragma once
#include "lib/surface.hlsl"
#include "lib/texture.hlsl"

// The probability that the surface stops a ray at this point: 0 or 1, unless its alpha blends.
float cutout_coverage(Surface s, bool shadow) {
    if (!(s.flags & INSTANCE_CUTOUT)) return 1;
    Extras cutout = extras[s.extras];
    float coverage = 1;
    // A loop, so that the texture code is compiled once.
    [loop] for (uint test = 0; test < (shadow ? 2 : 1); test++) {
        uint source = test == 0 ? cutout.alpha : cutout.shadow_alpha;
        if (source == NONE) continue;
        float alpha = texture_value(source, s).x;
        if (test == 1) coverage *= float(alpha > 0);
        else coverage *= s.flags & INSTANCE_BLEND ? saturate(alpha) : float(alpha >= cutout.alpha_cutoff);
    }
    return coverage;
}

// Whether the surface stops a ray at this point. `u` is uniform in [0, 1), and matters only to blended surfaces.
bool cutout_blocks(Surface s, bool shadow, float u) { return u < cutout_coverage(s, shadow); }
