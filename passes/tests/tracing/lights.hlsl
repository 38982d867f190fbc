// Samples the lights from one point, and gives the density that they claim for given directions.
#include "gpu/Receiver.hlsl"
#include "lib/light.hlsl"
#include "lib/random.hlsl"
#include "lib/trace.hlsl"

ConstantBuffer<Receiver> receiver;
StructuredBuffer<float3> directions;
RWStructuredBuffer<float> densities;
// A direction, and the mean channel of its radiance over its density, which is 0 if there is no sample.
RWStructuredBuffer<float4> samples;

static const uint MAX_CROSSINGS = 64;

// The sum over every light that lies this way.
float density(float3 direction) {
    float total = environment_light_pdf(receiver.position, receiver.normal, direction);
    Ray ray = make_ray(receiver.position, direction);
    for (uint crossing = 0; crossing < MAX_CROSSINGS; crossing++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        Surface s = surface_at(hit);
        if (any(surface_emission(s, -direction) > 0)) total += light_pdf(receiver.position, receiver.normal, s);
        ray = ray_from(s, direction);
    }
    return total;
}

TRACE_KERNEL(uint2 thread) {
    uint index = thread.y * receiver.row + thread.x;
    Random random = random_from(hash(index));
    float u_fine = random.next();
    LightSample light = sample_light(receiver.position, receiver.normal, u_fine, random.next2());
    samples[index] = float4(light.direction, light.pdf > 0 ? average(light.radiance) / light.pdf : 0);
    densities[index] = density(directions[index]);
}
