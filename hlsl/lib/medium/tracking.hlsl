// Follows a ray through a medium that varies, without bias (Novak et al. 2018, "Monte Carlo methods for volumetric
// light transport simulation").
//
// Each brick of the medium is filled up to its majorant with matter that does nothing. Distances in that even mixture
// are easy to sample, and the real medium is looked up only where the ray collides.
#pragma once
#include "lib/medium/field.hlsl"
#include "lib/ray.hlsl"
#include "lib/sampling.hlsl"

// Bounds the work of one ray, in bricks and collisions. A ray that needs more is taken to be absorbed.
static const uint MAX_TRACKING_STEPS = 16384;
// Below this weight a ray plays Russian roulette.
static const float LEAST_TRACKED_WEIGHT = 0.05;

// The collisions of one ray with the mixture, in their order.
struct Collisions {
    GpuGrid grid;
    bool has_bricks;
    // The extinction that a density of 1 can have.
    float extinction;
    // The ray in units of bricks, and the brick that it is in.
    float3 origin, inverse_direction;
    int3 brick;
    // The distance of the last collision, the mixture's extinction there, and where the ray or the medium ends.
    float t, majorant, end;
    uint steps;

    // Goes on to the next collision, whose distance `u` picks. False if there is none.
    bool next(float u) {
        float depth = -log(1 - u);
        [loop] while (t < end && ++steps < MAX_TRACKING_STEPS) {
            float3 exits = has_bricks ? (brick + step(0, inverse_direction) - origin) * inverse_direction : end;
            float leave = clamp(min_component(exits), t, end);
            majorant = has_bricks ? extinction * brick_at(grid, brick).majorant : extinction;
            if (depth < majorant * (leave - t)) {
                t += depth / majorant;
                return true;
            }
            depth -= majorant * (leave - t);
            t = leave;
            brick += select(exits == min_component(exits), sign(inverse_direction), 0);
        }
        return false;
    }

    // Whether the ray stopped short of its end.
    bool gave_up() { return steps >= MAX_TRACKING_STEPS; }
};

// Those within `distance` of the ray's origin.
Collisions collisions_along(GpuMedium medium, GpuField field, Ray ray, float distance) {
    Collisions collisions = (Collisions)0;
    collisions.grid = field.density;
    collisions.has_bricks = !FIELD_HAS(field, FIELD_CLOUD);
    collisions.extinction = max_component(medium.sigma_t);
    float3 origin = to_grid(field.density, ray.origin, 1), direction = to_grid(field.density, ray.direction, 0);
    float3 inverse_direction = 1 / select(abs(direction) < 1e-20, 1e-20, direction);
    float3 to_low = (field.density.low - origin) * inverse_direction;
    float3 to_high = (field.density.high - origin) * inverse_direction;
    collisions.t = max(max_component(min(to_low, to_high)), 0);
    collisions.end = min(min_component(max(to_low, to_high)), distance);
    collisions.origin = origin / BRICK_CELLS;
    collisions.inverse_direction = inverse_direction * BRICK_CELLS;
    collisions.brick = int3(clamp(origin + collisions.t * direction, field.density.low, field.density.high) / BRICK_CELLS);
    return collisions;
}

// Ends a faint ray, or makes it brighter. False if it ends.
bool survives_roulette(inout float3 weight, inout Random random) {
    float chance = max_component(weight) / LEAST_TRACKED_WEIGHT;
    if (chance >= 1) return true;
    bool survives = random.next() < chance;
    weight = survives ? weight / chance : 0;
    return survives;
}

// Random bits for a ray.
uint hash_of_ray(Ray ray) { return hash(uint4(asuint(ray.origin), hash(asuint(ray.direction)))); }

// An estimate of the share of the light that gets through, by ratio tracking. The ray's own bits are its seed.
float3 tracked_transmittance(GpuMedium medium, GpuField field, Ray ray, float distance) {
    Random random = random_from(hash_of_ray(ray));
    Collisions collisions = collisions_along(medium, field, ray, distance);
    float3 passed = 1;
    [loop] while (collisions.next(random.next())) {
        Coefficients here = coefficients_at(medium, field, ray.origin + collisions.t * ray.direction);
        passed *= saturate(1 - (here.absorption + here.scattering) / collisions.majorant);
        if (!survives_roulette(passed, random)) break;
    }
    return collisions.gave_up() ? 0 : passed;
}

// As `fly`, by spectral tracking (Kutz et al. 2017). Absorption dims the ray, and does not end it. `u` picks the first
// collision, and the light that is emitted on the way is added to `emitted`.
bool track(GpuMedium medium, GpuField field, Ray ray, float u, Random random, inout float distance,
        inout float3 throughput, inout float3 emitted) {
    Collisions collisions = collisions_along(medium, field, ray, distance);
    float3 weight = 1;
    bool scatters = false;
    [loop] for (; collisions.next(u); u = random.next()) {
        float3 position = ray.origin + collisions.t * ray.direction;
        Coefficients here = coefficients_at(medium, field, position);
        float3 absorbed = here.absorption / collisions.majorant, scattered = here.scattering / collisions.majorant;
        if (FIELD_HAS(field, FIELD_EMITS) && any(absorbed > 0)) {
            emitted += throughput * weight * absorbed * field_radiance(field, position);
        }
        float3 passed = saturate(1 - absorbed - scattered), importance = abs(throughput) * weight;
        float chance = dot(importance, scattered) / max(dot(importance, scattered + passed), 1e-30);
        scatters = random.next() < chance;
        weight *= scatters ? scattered / chance : passed / (1 - chance);
        if (scatters || !survives_roulette(weight, random)) break;
    }
    if (scatters) distance = collisions.t;
    throughput *= collisions.gave_up() ? 0 : weight;
    return scatters;
}
