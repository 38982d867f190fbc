// Direct light from emissive surfaces and the environment. A few points on the lights are weighed by what they would
// give, and one of them gets the shadow ray: resampled importance sampling (Talbot, Cline and Egbert 2005).
#include "gpu/SampledLights.hlsl"
#include "lib/light.hlsl"
#include "passes/lighting/lib/clusters.hlsl"
#include "passes/lighting/lib/kernel.hlsl"
#include "lib/layer/direct.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "lib/layer/signal.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/rays.hlsl"

ConstantBuffer<SampledLights> constants;
// With AMBIENT_OCCLUSION, it stands in for the shadow rays.
Texture2D<float> openness;
RWTexture2D<float4> diffuse;
RWTexture2D<float4> specular;
// The `light_slope` of the diffuse signal.
RWTexture2D<float4> slopes;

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
            if (shares_rays(r.p)) ray_pdf = shape;
            value.specular *= mis_weight(light.pdf, ray_pdf);
        }
    }
    value.diffuse *= light.radiance / light.pdf;
    value.specular *= light.radiance / light.pdf;
    return value;
}

// One shadowed sample, and the direction of its light.
DiffuseSpecular resample(Receiver r, uint2 pixel, uint index, inout Random random, out float3 wi) {
    DiffuseSpecular picked = (DiffuseSpecular)0;
    float4 to_light = 0;
    float total = 0, picked_importance = 0;
    float diffuse_albedo = average(r.lobes.diffuse + r.lobes.diffuse_transmission) + MIN_ALBEDO;
    float2 albedos = float2(diffuse_albedo, average(r.lobes.specular));
    [loop] for (uint candidate = 0; candidate < constants.candidates; candidate++) {
        float2 u = ray_noise(pixel, STREAM_SAMPLED_LIGHTS, index * constants.candidates + candidate).next2();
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
    wi = to_light.xyz;
    DiffuseSpecular factors = { weight, weight };
    if (EXACT_MATERIALS && any(weight > 0)) {
        factors = reflectance_at(r.p).correction(wi);
        factors.diffuse *= weight;
        factors.specular *= weight;
    }
    picked.diffuse *= factors.diffuse;
    picked.specular *= factors.specular;
    return picked;
}

bool takes_punctual(ShadingPoint p) {
    return (HAS_PUNCTUAL_LIGHTS || HAS_DIRECTIONAL_LIGHTS) && p.exists && !is_clustered(p.offset);
}

bool is_sampled(ShadingPoint p) { return p.exists && (HAS_AREA_LIGHTS || HAS_ENVIRONMENT || takes_punctual(p)); }

void store_signals(uint2 pixel, ShadingPoint p, DiffuseSpecular light, float marker) {
    diffuse[pixel] = float4(light.diffuse, is_sampled(p) && p.has_diffuse() ? marker : ABSENT);
    specular[pixel] = float4(light.specular, marker);
}

KERNEL(uint2 place) {
    if (place.x >= ray_grid.columns || place.y >= view.size.y) return;
    uint2 pixel = tracing_pixel(place);
    print_for_pixel(view.first_pixel + pixel);
    DiffuseSpecular sum = (DiffuseSpecular)0;
    [loop] for (uint x = place.x * ray_grid.stride; x < min((place.x + 1) * ray_grid.stride, view.size.x); x++) {
        if (x != pixel.x) store_signals(uint2(x, pixel.y), load_point(uint2(x, pixel.y)), sum, SKIPPED);
    }
    if (pixel.x >= view.size.x) return;

    Receiver r;
    r.p = load_point(pixel);
    r.takes_punctual = takes_punctual(r.p);
    float3 slope = 0;
    if (is_sampled(r.p)) {
        r.lobes = appearance_lobes(r.p.appearance, r.p.wo);
        Random random = random_at(pixel, STREAM_SAMPLED_LIGHTS);
        float weight = 1.0 / ray_grid.rays;
#if AMBIENT_OCCLUSION
        weight *= openness[pixel];
#endif
        [loop] for (uint ray = 0; ray < ray_grid.rays; ray++) {
            float3 wi;
            DiffuseSpecular value = resample(r, pixel, ray_number(ray), random, wi);
            sum.diffuse += weight * value.diffuse;
            sum.specular += weight * value.specular;
            slope += weight * average(value.diffuse) * light_slope(r.p, wi);
        }
    }
    store_signals(pixel, r.p, sum, 0);
    slopes[pixel] = float4(slope / max(average(sum.diffuse), FAINTEST), 0);
}
