// Takes one sample of the light that is scattered into each pixel by the media before its surface, or from under that
// surface, and averages it with earlier frames. What the media emit is added to the image at once.
#define WALK_SCATTERS 1
#include "gpu/Changes.hlsl"
#include "gpu/Scattering.hlsl"
#include "lib/layer/guide.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/noise.hlsl"
#include "passes/lighting/lib/sharp.hlsl"
#include "passes/lighting/lib/walk.hlsl"
#include "lib/subsurface.hlsl"
#include "passes/scattering/haze.hlsl"

ConstantBuffer<Scattering> constants;
StructuredBuffer<Changes> changes;
RWTexture2D<float4> radiance;
// The share of an even light that each pixel would get, and the mean distance from which it comes.
RWTexture2D<float4> tints;
// The mean of the light over that share, and the number of frames in it.
RWTexture2D<float4> history;
Texture2D<float4> previous_history, previous_tints;

// It lies beyond the streams of the layers' passes.
static const uint STREAM_SCATTERING = 1000;
// The most surfaces that the camera's ray is followed through.
static const uint MAX_SIGHT_STEPS = 16;
// The surfaces that are lit after the light has scattered, and the least width of their lobes.
static const uint LIT_SURFACES = 3;
static const float LEAST_ALPHA = 0.1;
// While the camera moves: the most frames of history, and the change in distance from which it is dropped.
static const float MOVING_HISTORY = 16, MOST_DISTANCE_CHANGE = 0.25;

// All that scatters light into a pixel, and one place that stands for it.
struct Scatterers {
    float3 tint;
    // The sum of their distances, each times its part of the tint.
    float distance_sum;
    // The place: a point of a medium or of a surface, and its weight over the tint's sum.
    PathVertex<PlainSampling> vertex;
    Interior interior;
    float3 weight;

    // Adds one, and returns whether it is to take that place.
    bool add(float3 own_tint, float3 own_weight, float distance, inout Random random) {
        if (!any(own_tint > 0)) return false;
        tint += own_tint;
        distance_sum += dot(own_tint, 1) * distance;
        if (random.next() * dot(tint, 1) > dot(own_tint, 1)) return false;
        weight = own_weight / dot(own_tint, 1);
        return true;
    }
};

// Follows the camera's ray as `opaque_surfaces.hlsl` does, to the first surface that shows no sharp image.
Scatterers find_scatterers(Ray ray, float u, inout Random random, inout float3 emitted) {
    Scatterers found = (Scatterers)0;
    Interior interior = camera_interior();
    float3 weight = 1;
    float way = 0;
    bool is_direct = true;
    [loop] for (uint step = 0; step < MAX_SIGHT_STEPS && any(weight > 0); step++) {
        Hit hit = trace_closest(ray);
        float3 wo = -ray.direction;
        if (HAS_MEDIA) {
            Haze haze = haze_along(interior.medium(), ray, hit.t, u);
            emitted += weight * haze.emitted;
            if (found.add(weight * haze.scattered, weight * haze.weight, way + haze.distance, random)) {
                found.vertex.surface.position = ray.origin + haze.distance * ray.direction;
                found.vertex.in_medium = true;
                found.vertex.g = interior.medium().g;
                found.vertex.wo = wo;
                found.interior = interior;
            }
            weight *= medium_passage(interior, ray, hit.t);
        }
        if (hit.instance == NONE) break;
        way += hit.t;
        Surface s = surface_at(hit);
        if (s.flags & INSTANCE_INTERFACE) {
            interior.scatter(s, wo, true);
            ray.origin = ray_from(s, -wo).origin;
            continue;
        }
        set_footprint(s, wo, final_pixel_width_at(way));
        interior.meet(s, wo);
        if (is_lit_from_below(s.material)) {
            Bsdf bsdf = material_bsdf(s, wo, 0);
            if (found.add(weight * bsdf.diffuse, weight, way, random)) {
                found.vertex.surface = s;
                found.vertex.bsdf = bsdf;
                found.vertex.in_medium = false;
                found.vertex.wo = wo;
                found.interior = interior;
            }
            break;
        }
        Appearance a = material_appearance(s, wo);
        float3 direction = reflect(-wo, a.normal);
        if (is_mirror(a)) {
            weight *= appearance_lobes(a, wo).specular;
        } else if (is_clear_glass(s, a)) {
            weight *= is_direct ? appearance_lobes(a, wo).transmitted : a.base_color;
            direction = pass_glass(wo, a.normal, crossed_index(s, a, wo), weight);
        } else {
            break;
        }
        is_direct = false;
        interior.scatter(s, wo, dot(direction, a.normal) < 0);
        ray = ray_from(s, direction);
    }
    return found;
}

// One sample of the light that the scatterers send to the camera.
float3 scattered_light(Scatterers found, Sobol points, inout Random random) {
    PathVertex<PlainSampling> vertex = found.vertex;
    Walk walk = (Walk)0;
    walk.interior = found.interior;
    walk.throughput = found.weight * dot(found.tint, 1);
    if (SCENE_HAS(BSDF_SUBSURFACE) && !vertex.in_medium) {
        // The boundary's own reflection is in the layer.
        vertex.bsdf.chances.diffuse = 1;
        walk.throughput *= resolve_subsurface(vertex.surface, vertex.bsdf, vertex.wo, walk.throughput, points);
    }
    float alpha;
    bool goes_on = any(walk.throughput > 0) && leave_vertex(walk, vertex, random, alpha);
    [loop] for (uint bounce = 0; goes_on; bounce++) {
        Hit hit;
        Surface s;
        if (!advance(walk, random, hit, s) || bounce == min(LIT_SURFACES, constants.further_bounces)) break;
        set_footprint(s, walk.ray.direction, hit.t * LEAST_ALPHA);
        goes_on = scatter(walk, s, LEAST_ALPHA, random, alpha);
    }
    return is_finite(walk.radiance) ? walk.radiance : 0;
}

// What the last frame knew of the light from this far along a pixel's ray.
float4 reprojected_history(uint2 pixel, float distance) {
    if (!constants.camera_moved) return previous_history[pixel];
    int2 before = int2(floor(pixel + 0.5 + camera_motion(pixel, distance)));
    if (!is_in_image(before)) return 0;
    // In a medium the distance is that of one random point, which tells nothing.
    bool is_elsewhere = !HAS_SCATTERING && abs(previous_tints[before].w - distance) > MOST_DISTANCE_CHANGE * distance;
    float4 known = is_elsewhere ? 0 : previous_history[before];
    return float4(known.rgb, min(known.w, MOVING_HISTORY));
}

KERNEL(uint2 pixel) {
    if (any(pixel >= view.size)) return;
    print_for_pixel(pixel);
    Random random = random_at(pixel, STREAM_SCATTERING);
    Noise noise = noise_at(pixel, STREAM_SCATTERING, view.frame);
    float3 emitted = 0;
    Scatterers found = find_scatterers(camera_ray(jittered_center(pixel)), min(noise.next(), ONE_MINUS_EPSILON), random, emitted);
    if (any(emitted > 0) && is_finite(emitted)) radiance[pixel] += float4(emitted, 0);
    if (!any(found.tint > 0) || !is_finite(found.tint) || !constants.is_lit) {
        tints[pixel] = 0;
        history[pixel] = constants.camera_moved ? 0 : previous_history[pixel];
        return;
    }
    float distance = found.distance_sum / dot(found.tint, 1);
    float3 light = scattered_light(found, sobol_sample(hash(uint3(pixel, view.seed)), view.frame), random);
    float4 known = reprojected_history(pixel, distance);
    float frames = min(known.w + 1, changes[0].pixel_history);
    tints[pixel] = float4(found.tint, distance);
    history[pixel] = float4(lerp(known.rgb, select(found.tint > 0, light / found.tint, 0), 1 / frames), frames);
}
