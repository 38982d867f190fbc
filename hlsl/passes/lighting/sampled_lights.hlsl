// Direct light from emissive surfaces and the environment. A few points on the lights are weighed by what they would
// give, and one of them gets the shadow ray: resampled importance sampling (Talbot, Cline and Egbert 2005).
#include "gpu/SampledLights.hlsl"
#include "lib/light.hlsl"
#include "passes/lighting/lib/clusters.hlsl"
#include "passes/lighting/lib/kernel.hlsl"
#include "lib/layer/direct.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "lib/layer/signal.hlsl"

ConstantBuffer<SampledLights> constants;
// With AMBIENT_OCCLUSION, it stands in for the shadow rays.
Texture2D<float> openness;
RWTexture2D<float4> diffuse;
RWTexture2D<float4> specular;

struct Receiver {
    ShadingPoint p;
    AppearanceLobes lobes;
    // Whether point, spot and directional lights are sampled too, since no cluster holds the point.
    bool takes_punctual;
};

// The light that a material shades for itself is divided by its albedo, or by this if that is less.
static const float LEAST_SHADED_ALBEDO = 0.01;

// What stands for `diffuse_shape` in a material that shades itself.
float3 shaded_shape(Receiver r, LightSample light) {
    float3 irradiance = light.radiance / light.pdf;
    float3 radiance = direct_radiance(r.p, r.lobes, light.direction, irradiance);
    return select(irradiance > 0, radiance / irradiance, 0) / max(r.lobes.diffuse, LEAST_SHADED_ALBEDO);
}

// A light sample's estimate of the two signals. The diffuse and specular rays find the rest of the light.
DiffuseSpecular estimate(Receiver r, LightSample light) {
    float shape = r.p.diffuse_shape(light.direction);
    float3 reflected = appearance_evaluate(r.lobes, light.direction).specular;
    DiffuseSpecular value = { (float3)shape, reflected / r.p.specular_albedo(r.lobes) };
    bool is_environment = !light.is_delta && light.distance >= FAR_AWAY;
    if (shades_itself(r.p) && !is_environment) value.diffuse = shaded_shape(r, light);
    if (!light.is_delta) {
        if (constants.has_diffuse_rays) value.diffuse *= mis_weight(light.pdf, shape);
        if (constants.specular_rays_are_traced || is_environment) {
            float ray_pdf = r.p.reflection_chance(r.lobes) * appearance_specular_pdf(r.lobes, light.direction);
            value.specular *= mis_weight(light.pdf, ray_pdf);
        }
    }
    value.diffuse *= light.radiance / light.pdf;
    value.specular *= light.radiance / light.pdf;
    return value;
}

DiffuseSpecular resample(Receiver r, uint2 pixel, uint index, inout Random random) {
    DiffuseSpecular picked = (DiffuseSpecular)0;
    float4 to_light = 0;
    float total = 0, picked_importance = 0;
    float diffuse_albedo = average(r.lobes.diffuse + r.lobes.diffuse_transmission) + MIN_ALBEDO;
    float2 albedos = float2(diffuse_albedo, average(r.lobes.specular));
    [loop] for (uint candidate = 0; candidate < constants.candidates; candidate++) {
        float2 u = noise_at(pixel, STREAM_SAMPLED_LIGHTS, index * constants.candidates + candidate).next2();
        LightSample light = sample_light(r.p.position, r.p.receiver_normal(), random.next(), u, r.takes_punctual);
        if (!(light.pdf > 0)) continue;
        DiffuseSpecular value = estimate(r, light);
        float importance = dot(albedos, float2(average(value.diffuse), average(value.specular)));
        if (!(importance > 0 && importance < FAR_AWAY)) continue;
        total += importance;
        if (random.next() * total <= importance) {
            picked = value;
            picked_importance = importance;
            to_light = float4(light.direction, light.distance);
        }
    }
    float3 weight = 0;
    if (total > 0) {
        weight = light_passage(r.p.ray(to_light.xyz, to_light.w), r.p.interior(to_light.xyz)).share;
        weight *= total / picked_importance / constants.candidates;
    }
    picked.diffuse *= weight;
    picked.specular *= weight;
    return picked;
}

KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    Receiver r;
    r.p = load_point(pixel);
    r.takes_punctual = (HAS_PUNCTUAL_LIGHTS || HAS_DIRECTIONAL_LIGHTS) && r.p.exists && !is_clustered(r.p.offset);
    bool is_sampled = r.p.exists && (HAS_AREA_LIGHTS || HAS_ENVIRONMENT || r.takes_punctual);
    DiffuseSpecular sum = (DiffuseSpecular)0;
    if (is_sampled) {
        r.lobes = appearance_lobes(r.p.appearance, r.p.wo);
        Random random = random_at(pixel, STREAM_SAMPLED_LIGHTS);
        float weight = 1.0 / constants.rays;
#if AMBIENT_OCCLUSION
        weight *= openness[pixel];
#endif
        [loop] for (uint ray = 0; ray < constants.rays; ray++) {
            DiffuseSpecular value = resample(r, pixel, view.frame * constants.rays + ray, random);
            sum.diffuse += weight * value.diffuse;
            sum.specular += weight * value.specular;
        }
    }
    diffuse[pixel] = float4(sum.diffuse, is_sampled && r.p.has_diffuse() ? 0 : ABSENT);
    specular[pixel] = float4(sum.specular, 0);
}
