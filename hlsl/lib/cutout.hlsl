// The one alpha test, for every tracer and for rasterisation.
#pragma once
#include "lib/surface.hlsl"
#include "lib/texture.hlsl"

// The probability that the surface stops a ray at this point: 0 or 1, unless its alpha blends.
// Alpha is never filtered: the share of a pixel that passes a test is not the test of the pixel's mean.
float cutout_coverage(Surface s, bool shadow) {
    if (!(s.flags & INSTANCE_CUTOUT)) return 1;
    s.footprint = 0;
    InstanceOptics cutout = extras[s.extras];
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

// Whether alpha is the same all over the footprint that a viewer at `wo` has on the surface. If it is not, filtering
// the material would mix in texels that have been cut away.
bool cutout_is_even(Surface s, float3 wo) {
    const float SAME_ALPHA = 1.0 / 255;
    if (!(s.flags & INSTANCE_CUTOUT) || extras[s.extras].alpha == NONE) return true;
    // Twice the length of the ellipse.
    set_footprint(s, wo, 2 * s.footprint);
    float difference = 0;
    // The mean, and then the point itself, in a loop so that the texture code is compiled once.
    [loop] for (uint look = 0; look < 2; look++) {
        difference = texture_value(extras[s.extras].alpha, s).x - difference;
        s.footprint = 0;
    }
    return abs(difference) < SAME_ALPHA;
}
