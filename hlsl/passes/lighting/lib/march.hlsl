// Cuts a ray's way through a medium into pieces that are each taken to be even. That has a little bias where the medium
// varies, and far less noise than tracking it has.
#pragma once
#include "lib/medium.hlsl"

// A ray takes a step for each cell of a grid that it crosses, within these limits, and through a cloud a fixed number.
static const uint FEWEST_MEDIUM_STEPS = 8, MOST_MEDIUM_STEPS = 64, CLOUD_STEPS = 32;
// Below this optical depth, an exponential is taken to be straight, since rounding would swamp it.
static const float THIN_DEPTH = 1e-3;

struct Piece {
    // Along the ray.
    float start, length;
    // Per unit of length: the extinction, the scattering, and the radiance that is emitted.
    float3 sigma_t, sigma_s, emission;

    float3 passed() { return transmittance(sigma_t, length); }

    // The integral of the transmittance over the piece.
    float3 seen_length() { return select(sigma_t * length < THIN_DEPTH, length, (1 - passed()) / sigma_t); }
};

struct March {
    GpuMedium medium;
    Ray ray;
    float start, step;
    uint count;
    // Where in each piece the medium is looked up, from 0 to 1.
    float offset;

    Piece piece(uint index) {
        Piece piece = { start + index * step, step, medium.sigma_t, medium.sigma_s, (float3)0 };
#if FIELD_FEATURES
        GpuField field = field_of(medium);
        float3 position = ray.origin + (varies(field) ? piece.start + offset * step : 0) * ray.direction;
        Coefficients here = coefficients_at(medium, field, position);
        piece.sigma_t = here.absorption + here.scattering;
        piece.sigma_s = here.scattering;
        if (FIELD_HAS(field, FIELD_EMITS)) piece.emission = here.absorption * field_radiance(field, position);
#endif
        return piece;
    }
};

March march_along(Interior interior, Ray ray, float distance) {
    March march = { active_medium(interior), ray, 0, distance, HAS_MEDIA, 0 };
#if FIELD_FEATURES
    GpuField field = field_of(march.medium);
    if (varies(field)) {
        Collisions within = collisions_along(march.medium, field, ray, distance);
        float way = within.end - within.t, cells = way * length(to_grid(field.density, ray.direction, 0));
        uint count = FIELD_HAS(field, FIELD_CLOUD) ? CLOUD_STEPS : uint(clamp(cells, FEWEST_MEDIUM_STEPS, MOST_MEDIUM_STEPS));
        march.start = within.t;
        march.step = way / count;
        march.count = way > 0 ? count : 0;
        march.offset = unit_float(hash(uint2(hash_of_ray(ray), view.frame)));
    }
#endif
    return march;
}

// As `medium_passage`, for a ray whose result is not denoised.
float3 sight_passage(Interior interior, Ray ray, float distance) {
    if (!HAS_MEDIA) return 1;
    March march = march_along(interior, ray, distance);
    float3 passed = 1;
    [loop] for (uint i = 0; i < march.count; i++) passed *= march.piece(i).passed();
    return passed;
}
