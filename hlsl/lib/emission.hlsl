// The light that surfaces give off.
#pragma once
#include "lib/surface.hlsl"
#if HAS_EMISSION_TEXTURES
#include "lib/texture.hlsl"
#endif

// The radiance that a surface emits towards `wo`.
float3 surface_emission(Surface s, float3 wo) {
    if (!(s.flags & INSTANCE_EMISSIVE) || (dot(s.normal, wo) <= 0 && !(s.flags & INSTANCE_EMITS_BACK))) return 0;
    float3 radiance = extras[s.extras].radiance;
#if HAS_EMISSION_TEXTURES
    // Unfiltered, so that every way of finding this point sees the same value.
    s.footprint = 0;
    if (extras[s.extras].emission_texture != NONE) radiance *= texture_value(extras[s.extras].emission_texture, s);
#endif
    return radiance;
}
