// Lacquered paint, and bare metal, by turns.
void material_pattern(Stripes material, Surface s, float3 wo, inout StandardMaterial standard) {
    bool is_painted = frac(s.uv.x * material.count) < 0.5;
    standard.base_color = is_painted ? material.paint : 0.9;
    standard.metallic = !is_painted;
    standard.clearcoat = is_painted;
    standard.clearcoat_roughness = 0.4;
    standard.roughness = 0.5;
}
