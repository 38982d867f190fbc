// The modified Phong model (Lafortune and Willems 1994): Lambert's law, and a cosine lobe around the mirror direction.

float3 mirror_direction(float3 wo) { return float3(-wo.xy, wo.z); }

float phong_lobe(Phong material, float3 wo, float3 wi) {
    return pow(saturate(dot(mirror_direction(wo), wi)), material.exponent) / TWO_PI;
}

float3 material_evaluate(Phong material, float3 wo, float3 wi) {
    return lerp(material.color * INV_PI, (material.exponent + 2) * phong_lobe(material, wo, wi), material.gloss);
}

float3 material_sample(Phong material, float3 wo, float3 u) {
    if (u.z >= material.gloss) return sample_cosine_hemisphere(u.xy);
    float cosine = pow(u.x, 1 / (material.exponent + 1));
    float3 in_lobe = float3(safe_sqrt(1 - square(cosine)) * unit_circle(TWO_PI * u.y), cosine);
    return frame_around(mirror_direction(wo)).to_world(in_lobe);
}

float material_density(Phong material, float3 wo, float3 wi) {
    return lerp(wi.z * INV_PI, (material.exponent + 1) * phong_lobe(material, wo, wi), material.gloss);
}
