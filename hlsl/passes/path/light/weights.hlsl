// Divides each path's light between the two ways of finding it: from the camera, and from the light.
//
// A light path joins a camera path at one vertex only, the junction. That is the first vertex to scatter broadly, or if
// none does, the last that is not a perfect mirror or refraction. If the camera sees the junction, the light path is
// connected to the lens, and otherwise it is merged (Georgiev et al. 2012). Direct light at the junction is always left
// to the camera path.
//
// BSDFs are sampled about alike in both directions, so the vertices between the junction and the light cancel from the
// ratio of the two densities. What is left is a factor for each end: the junction's `catchment` and the light's
// `contrast`. Both ways work out the same two, so their weights sum to 1, however rough the estimates are.
#pragma once
#include "lib/vertex.hlsl"
#include "passes/path/light/aim.hlsl"
#include "passes/path/path.hlsl"

// Scattering is broad up to this density per projected solid angle, which is about 12 times a diffuse surface's.
static const float BROAD_DENSITY = 4;
// Light paths get none of a path until they are this many times as likely to find it, and all of it from the other
// figure on. It is Veach's cutoff heuristic with a ramp, and it leaves ordinary paths wholly to the camera.
static const float FIRST_ADVANTAGE = 2;
static const float FULL_ADVANTAGE = 8;
// The pilot asks for this many times as much, so that it counts only the paths that would be fireflies.
static const float PILOT_STRICTNESS = 4;

float light_path_weight(float catchment, float contrast) {
    if (!(catchment > 0 && contrast > 0)) return 0;
    if (contrast >= FAR_AWAY) return 1;
    if (!light_paths_pay()) return 0;
    return saturate((catchment * contrast - FIRST_ADVANTAGE) / (FULL_ADVANTAGE - FIRST_ADVANTAGE));
}

// From the density with which a vertex's own BSDF picks `wi` to one per projected solid angle. A medium counts as diffuse.
float projected_density(PathVertex<GuidedSampling> vertex, float3 wi, float pdf) {
    return vertex.is_volume() ? INV_PI : pdf / max(abs(dot(wi, bsdf_shading_normal(vertex.bsdf))), MIN_COSINE);
}

// The scattering coefficient at a point in a medium.
float3 scattering_at(Interior interior, float3 position) {
    GpuMedium medium = interior.medium();
#if FIELD_FEATURES
    if (varies(field_of(medium))) return coefficients_at(medium, field_of(medium), position).scattering;
#endif
    return medium.sigma_s;
}

// The cross-section that a merge presents to light paths: a disc, or what the particles in a ball block.
float merge_area(PathVertex<GuidedSampling> vertex, Interior interior, uint sample) {
    float3 position = vertex.surface.position;
    float radius = merge_radius(distance_from_camera(position), vertex.is_volume(), sample);
    return PI * square(radius) * (vertex.is_volume() ? 4.0 / 3 * radius * average(scattering_at(interior, position)) : 1);
}

// Whether a light path can be connected to the lens from a vertex that the camera sees. If not, it is merged there.
bool reaches_lens(PathVertex<GuidedSampling> vertex) {
#ifdef HAS_COMPOUND_LENS
    return false;
#else
    return !HAS(vertex.bsdf, BSDF_SUBSURFACE);
#endif
}

// The area and solid angle from which a junction takes light paths, times their number.
float catchment(float area, float density) {
    float strictness = light_run.first_sample >= FIRST_PILOT_SAMPLE ? PILOT_STRICTNESS : 1;
    return light_paths_per_sample() * area / (max(density, INV_PI) * strictness);
}

// The radiance that a camera path brings back from a light, over the power of a light path that goes the other way.
// The vertex beside the light, at `position`, scatters that way with `scatter_pdf`, which is 0 for a delta lobe.
float contrast(LightSample light, float3 position, float scatter_pdf) {
    if (scatter_pdf == 0 && light.is_delta) return FAR_AWAY;
    float radiance = average(abs(light.radiance));
    if (scatter_pdf > 0) radiance *= scatter_pdf / (light.pdf + (light.is_delta ? 0 : scatter_pdf));
    return radiance > 0 ? min(radiance * inverse_path_power(light, position), FAR_AWAY) : 0;
}

// The light sample that would have found this point of an emitter, from the last vertex of a camera path.
LightSample emitter_as_sample(LastVertex<GuidedSampling> last, Surface emitter, float3 to_light) {
    LightSample light = no_light();
    uint rank = light_rank(emitter);
    if (rank == NONE) return light;
    light.direction = to_light;
    light.radiance = emitted_radiance(lights[rank], emitter, -to_light);
    light.is_delta = is_hidden(lights[rank]);
    light.cluster = lights[rank].cluster;
    light.pdf = last.sampling.emitter_density(last.position, last.horizon, emitter);
    return light;
}

LightSample environment_as_sample(LastVertex<GuidedSampling> last, float3 to_light) {
    float3 radiance = environment_radiance(to_light, last.position);
    LightSample light = { to_light, FAR_AWAY, radiance, 0, false, CLUSTER_ENVIRONMENT, (float3)0 };
    light.pdf = last.sampling.environment_density(last.position, last.horizon, to_light);
    return light;
}

// Makes a vertex the path's junction if it may be, before the path leaves it along `next`.
void pass_vertex(inout Path path, PathVertex<GuidedSampling> vertex, BsdfSample next) {
    path.junction.is_last = !path.junction.is_final && !next.is_delta;
    if (!path.junction.is_last) return;
    float3 position = vertex.surface.position;
    float area = lens_area(position), density = projected_density(vertex, next.wi, vertex.own.pdf);
    if (path.bounces > 0 || !reaches_lens(vertex)) area = merge_area(vertex, path.interior, path.sample);
    path.junction.catchment = catchment(area, density);
    path.junction.is_final = density <= BROAD_DENSITY;
}
