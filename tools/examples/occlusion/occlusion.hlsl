// Ambient occlusion: the share of rays from the visible surface that meet nothing within reach.
#include "gpu/Occlusion.hlsl"
#include "lib/random.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"

RWTexture2D<float4> openness;
ConstantBuffer<Occlusion> settings;

float open_share(Surface surface, float3 normal, uint seed) {
    float open_rays = 0;
    for (uint index = 0; index < settings.ray_count; index++) {
        Sobol random = sobol_sample(seed, index);
        float3 direction = frame_around(normal).to_world(sample_cosine_hemisphere(random.next2()));
        open_rays += !trace_shadow(ray_from(surface, direction, settings.reach));
    }
    return open_rays / settings.ray_count;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    Ray ray = camera_ray(pixel + 0.5);
    Hit hit = trace_closest(ray);
    float share = 1;
    if (hit.instance != NONE) {
        Surface surface = surface_at(hit);
        share = open_share(surface, face_forward(surface.normal, -ray.direction), hash(pixel));
    }
    openness[pixel] = float4(share.xxx, 1);
}
