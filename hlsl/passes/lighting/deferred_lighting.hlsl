// Sums the exact, unshadowed light of every directional light, and of the point and spot lights of a pixel's cluster.
// With SHADOWS it also picks one of them, in proportion to its share of the sum, for the pixel's one shadow ray.
#include "lib/light/punctual.hlsl"
#include "passes/lighting/lib/clusters.hlsl"
#include "lib/layer/direct.hlsl"
#include "passes/lighting/lib/noise.hlsl"

StructuredBuffer<uint> clusters;
// Alpha holds the picked light: an index into `punctual_lights`, or -1 minus one into `directional_lights`.
RWTexture2D<float4> unshadowed;

struct LightSum {
    ShadingPoint p;
    Reflectance reflectance;
    float3 radiance;
    float u, picked;

    void add(LightSample light, float id) {
        if (all(light.radiance == 0)) return;
        float3 share = direct_radiance(p, reflectance, light.direction, light.radiance);
        radiance += share;
        if (SHADOWS && any(share > 0) && choose(u, average(share) / average(radiance))) picked = id;
    }
};

void add_cluster(inout LightSum sum, uint start, float3 position) {
    for (uint group = 0; group < grid.summary_words; group++) {
        for (uint words = clusters[start + group]; words != 0; words &= words - 1) {
            uint word = 32 * group + firstbitlow(words);
            for (uint bits = clusters[start + grid.summary_words + word]; bits != 0; bits &= bits - 1) {
                uint index = 32 * word + firstbitlow(bits);
                PunctualLight light = punctual_lights[index];
                if (length_squared(light.position - position) >= square(light.range)) continue;
                sum.add(punctual_light_at(light, position), index);
            }
        }
    }
}

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= view.size)) return;
    ShadingPoint p = load_point(pixel);
    LightSum sum = (LightSum)0;
    // Points outside the clusters are left to `sampled_lights.hlsl`.
    if (p.exists && is_clustered(p.offset)) {
        sum.p = p;
        sum.reflectance = reflectance_at(p);
        sum.u = noise_at(pixel, STREAM_LIGHT_CHOICE, view.frame).next();
        for (uint i = 0; i < light_set.directional_count; i++) {
            sum.add(directional_light_at(directional_lights[i]), -1.0 - i);
        }
#if HAS_PUNCTUAL_LIGHTS
        add_cluster(sum, cluster_at(p.offset), p.position);
#endif
    }
    unshadowed[pixel] = float4(sum.radiance, sum.picked);
}
