// The first visible surface of each pixel: its depth at the centre, and its normal and albedo averaged over the pixel.
#include "lib/material.hlsl"
#include "lib/medium.hlsl"
#include "lib/random.hlsl"
#include "lib/trace.hlsl"

RWTexture2D<float> depth;
RWTexture2D<float4> normal;
RWTexture2D<float4> albedo;

static const uint SAMPLES = 8;

// Goes through invisible boundaries that give no light. False if the ray leaves the scene.
bool first_surface(Ray ray, out Surface s) {
    s = (Surface)0;
    for (uint crossing = 0; crossing < MAX_CROSSINGS; crossing++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        s = surface_at(hit);
        if ((s.flags & (INSTANCE_INTERFACE | INSTANCE_EMISSIVE)) != INSTANCE_INTERFACE) return true;
        ray.origin = ray_from(s, ray.direction).origin;
    }
    return false;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    float3 normal_sum = 0, albedo_sum = 0;
    depth[pixel] = 0;
    [loop] for (uint index = 0; index <= SAMPLES; index++) {
        bool is_center = index == SAMPLES;
        Sobol random = sobol_sample(hash(pixel), index);
        float2 within = is_center ? 0.5 : random.next2();
        Ray ray = camera_ray(pixel + within, is_center ? 0.5 : random.next2());
        Surface s;
        if (!first_surface(ray, s)) continue;
        if (is_center) {
            depth[pixel] = depth_of(s.position);
            break;
        }
        float pixel_width = pixel_width_at(distance(s.position, ray.origin));
        set_footprint(s, ray.direction, pixel_width);
        Bsdf bsdf = material_bsdf(s, -ray.direction, random.next(), pixel_width);
        normal_sum += bsdf_shading_normal(bsdf);
        albedo_sum += saturate(bsdf_albedo(bsdf, -ray.direction));
    }
    normal[pixel] = float4(normal_sum / SAMPLES, 1);
    albedo[pixel] = float4(albedo_sum / SAMPLES, 1);
}
