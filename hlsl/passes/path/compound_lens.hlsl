// Traces a camera's ray through the glass surfaces of its lens.
#pragma once
#include "gpu/GpuLens.hlsl"
#include "gpu/GpuLensSurface.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<GpuLens> compound_lens;
// From the film outwards.
StructuredBuffer<GpuLensSurface> lens_surfaces;
// For even steps of the film's radius along +x, the low and the high corner of the rectangle that light comes through.
StructuredBuffer<float4> lens_pupils;

// Takes a ray to a surface, and bends it there. False if the rim stops it, or it is reflected.
bool pass_lens_surface(GpuLensSurface surface, inout float3 origin, inout float3 direction) {
    // This form of the sphere's equation keeps its precision as the surface gets flat.
    float3 offset = origin - float3(0, 0, surface.z);
    float height = surface.curvature * length_squared(offset) - 2 * offset.z;
    float slope = direction.z - surface.curvature * dot(offset, direction);
    float discriminant = square(slope) - surface.curvature * height;
    if (discriminant < 0) return false;
    offset += direction * height / (slope - sqrt(discriminant));
    origin = offset + float3(0, 0, surface.z);
    direction = refract(direction, normalize(float3(0, 0, 1) - surface.curvature * offset), surface.index_ratio);
    return length(origin.xy) <= surface.opening && direction.z < 0;
}

// The ray for a point of the image and of the pupil. Returns its weight, which is 1 on average in the image's middle.
float compound_lens_ray(float2 pixel, float2 u_lens, inout Ray ray) {
    float2 film = -compound_lens.image_distance * (view.screen_origin + pixel * view.screen_step);
    uint ring = min(uint(length(film) * compound_lens.rings_per_length), compound_lens.ring_count - 1);
    float4 pupil = lens_pupils[ring];
    float2 place = lerp(pupil.xy, pupil.zw, u_lens), turn = normalize_or(float3(film, 0), float3(1, 0, 0)).xy;
    float rear = lens_surfaces[0].z;
    float3 origin = float3(film, 0);
    float3 direction = normalize(float3(place.x * turn + place.y * float2(-turn.y, turn.x), rear) - origin);
    float2 size = pupil.zw - pupil.xy;
    float weight = square(square(direction.z) / rear) * size.x * size.y / compound_lens.brightness;
    [loop] for (uint index = 0; index < compound_lens.surface_count; index++) {
        if (!pass_lens_surface(lens_surfaces[index], origin, direction)) return 0;
    }
    ray.origin = view.position + mul((float3x3)view.camera_to_world, origin);
    ray.direction = normalize(mul((float3x3)view.camera_to_world, direction));
    return weight;
}
