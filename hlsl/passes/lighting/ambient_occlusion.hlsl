// How open each point is, from the horizons that the layer's other pixels raise around it (Bavoil et al. 2008), times
// the material's own occlusion. The result is noisy, and is denoised with the light that it dims.
#include "gpu/AmbientOcclusion.hlsl"
#include "lib/layer.hlsl"
#include "passes/lighting/lib/noise.hlsl"

ConstantBuffer<AmbientOcclusion> constants;
RWTexture2D<float> openness;

static const uint DIRECTIONS = 4;
static const uint STEPS = 4;
// Horizons with a smaller sine are taken for the facets of a smooth surface.
static const float MIN_HORIZON = 0.1;

// The cosine-weighted share of the sky that is hidden in one direction of the image.
float hidden_towards(ShadingPoint p, uint2 pixel, float2 reach, float u) {
    float radius = length(reach) * pixel_width_at(p.path_length), hidden = 0;
    for (uint step = 0; step < STEPS; step++) {
        int2 other = int2(floor(pixel + 0.5 + normalize(reach) + reach * square((step + u) / STEPS)));
        Guide guide = unpack_guide(guides[clamp_to_image(other)]);
        if (!guide.exists || !is_in_image(other)) continue;
        float3 offset = guide.offset - p.offset;
        float sine = dot(normalize_or(offset, 0), p.appearance.normal);
        // Things well in front of the point do not hide it.
        if (sine > MIN_HORIZON) hidden = max(hidden, square(sine) * saturate(2 - length(offset) / radius));
    }
    return hidden;
}

[numthreads(16, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    ShadingPoint p = load_point(pixel);
    float hidden = 0;
    if (p.exists) {
        float2 u = noise_at(pixel, STREAM_OCCLUSION, view.frame).next2();
        for (uint direction = 0; direction < DIRECTIONS; direction++) {
            float2 reach = constants.radius * view.size.y * unit_circle(TWO_PI * (direction + u.x) / DIRECTIONS);
            hidden += hidden_towards(p, pixel, reach, u.y) / DIRECTIONS;
        }
    }
    openness[pixel] = (1 - hidden) * p.appearance.occlusion;
}
