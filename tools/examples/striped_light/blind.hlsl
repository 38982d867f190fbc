float3 light_intensity(Blind blind, float3 offset) {
    float across = offset.x / -offset.z;
    return frac(blind.slats * across) < 0.5 ? blind.intensity : 0;
}
