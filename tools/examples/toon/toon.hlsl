// Flat bands of light, and a hard highlight.

static const float HIGHLIGHT_COSINE = 0.99;

// The surface, for the path tracer, and for the sky and bounced light.
void material_pattern(Toon material, Surface s, float3 wo, inout StandardMaterial standard) {
    standard.base_color = material.color;
    standard.specular = 0;
}

// One light's share. Its shadow is multiplied in afterwards.
float3 material_shade(Toon material, LitPoint at) {
    float band = ceil(saturate(dot(at.surface.normal, at.wi)) * material.bands) / material.bands;
    bool is_highlight = dot(at.surface.normal, normalize(at.wo + at.wi)) > HIGHLIGHT_COSINE;
    return at.irradiance * INV_PI * band * (at.surface.base_color + is_highlight * material.highlight);
}
