// Follows the camera rays of a batch of samples again, and finds how much of the background each one showed. The rays
// are the path tracer's own, so that taking this from its image leaves no trace of the background at an edge.
#include "gpu/SampleRun.hlsl"
#include "lib/light/environment.hlsl"
#include "lib/material.hlsl"
#include "lib/medium.hlsl"
#include "lib/random.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"
#include "passes/path/filter.hlsl"

ConstantBuffer<SampleRun> batch;
// The mean over all samples so far: of the background's radiance in the image, and in alpha of the share that shows it.
RWTexture2D<float4> background;

// The share of the light from beyond the scene that comes straight along a ray, in the channel that passes least.
float open_share(Ray ray, Sobol random) {
    // A volume around the camera is left out: its surface bends the ray, and so covers the pixel.
    Interior interior = interior_in(CAMERA_MEDIUM);
    float3 share = 1;
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS && all(share > 0); crossing++) {
        Hit hit = trace_closest(ray);
        share *= medium_passage(interior, ray, hit.t);
        if (hit.instance == NONE) return saturate(min(share.r, min(share.g, share.b)));
        uint flags = instances[hit.instance].flags;
        if (!(flags & (INSTANCE_INTERFACE | INSTANCE_TRANSMISSIVE))) break;
        Surface s = surface_at(hit);
        if (!(flags & INSTANCE_INTERFACE)) {
            interior.meet(s, -ray.direction);
            share *= bsdf_straight_share(material_bsdf(s, -ray.direction, random.next()), -ray.direction);
        }
        interior.scatter(s, -ray.direction, true);
        ray.origin = ray_from(s, ray.direction).origin;
    }
    return 0;
}

TRACE_KERNEL(uint2 pixel) {
    if (any(pixel >= view.size) || batch.count == 0) return;
    float4 sum = 0;
    float weights = 0;
    // The last turn is for the pixel's centre. It is in this loop so that the tracer is compiled once.
    [loop] for (uint turn = 0; turn <= batch.count; turn++) {
        Sobol random = sobol_sample(hash(uint3(pixel, view.seed)), batch.first + turn);
        FilterSample film = sample_filter(random.next2());
        Ray ray = camera_ray(pixel + 0.5 + film.offset, random.next2());
        bool is_center = turn == batch.count;
        if (is_center) {
            // With negative lobes a filter's weights only average 1. The centre gets the rest, which keeps alpha at
            // exactly 0 or 1 away from edges.
            film.weight = batch.count - weights;
            if (film.weight == 0) break;
            ray = camera_ray(pixel + 0.5);
        }
        float3 radiance = SHOWS_ENVIRONMENT && !is_center ? environment_radiance(ray.direction, ray.origin) : 0;
        sum += film.weight * open_share(ray, random) * float4(radiance, 1);
        weights += film.weight;
    }
    float4 mean = batch.before > 0 ? background[pixel] : 0;
    background[pixel] = mean + (sum - batch.count * mean) / (batch.before + batch.count);
}
