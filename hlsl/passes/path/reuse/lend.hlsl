// Notes a path's receiver and its source, as the path reaches them. See `records.hlsl`.
#pragma once
#include "lib/vertex.hlsl"
#include "passes/path/path.hlsl"
#include "passes/path/reuse/records.hlsl"
#if LIGHT_PATHS
#include "passes/path/light/plan.hlsl"
#endif

// A path has no receiver yet, has just left it, has passed a source, or will have none.
static const uint REUSE_OPEN = 0;
static const uint REUSE_OFFERED = 1;
static const uint REUSE_LENT = 2;
static const uint REUSE_CLOSED = 3;

// A surface whose diffuse lobe is sampled less often than this receives nothing.
static const float LEAST_RECEIVER_CHANCE = 0.1;
// A patch's cone keeps this cosine clear of the surface, where rays start in other places.
static const float PATCH_MARGIN = 1.5 * BULGE_MARGIN;

// What one step knows of the light that it lends.
struct Loan {
    // The density of the ray that found the vertex, or 0 if the vertex cannot be a source.
    float pdf;
    bool is_made;
    // The diffuse lobes, as a viewer straight above the surface sees them.
    float3 reflectance, transmittance;

    // The part of `f_cos` that is those lobes', for light from `wi`.
    float3 diffuse_part(Bsdf b, float3 wi, float3 f_cos) {
        float3 local = b.frame.to_local(wi), color = 0;
        if (dot(wi, b.side_normal) > 0 && local.z > 0) color = reflectance * diffuse_shape(b, float3(0, 0, 1), local);
        if (dot(wi, b.side_normal) < 0 && local.z < 0) color = transmittance;
        return select(f_cos > 0, color * abs(local.z) * INV_PI / f_cos, 0);
    }
};

// Whether a surface's diffuse lobe is what `Bsdf::diffuse` says, and rays from it meet no medium.
bool is_plain(PathVertex<GuidedSampling> vertex, Interior interior) {
    if (HAS(vertex.bsdf, BSDF_FOURIER) || is_own_bsdf(vertex.bsdf) || is_pane(vertex.surface.flags)) return false;
    bool is_in_air = interior.ids[0] == CAMERA_MEDIUM && all(view.medium.sigma_t == 0);
    return !HAS_MEDIA || (is_in_air && !(vertex.surface.flags & INSTANCE_MEDIA));
}

// A patch around `normal`, on the side of `s` that `above` points to.
Patch patch_on(Surface s, float3 above, Bsdf b, float3 normal) {
    float agreement = min(dot(normal, above), min(dot(normal, b.side_normal), dot(normal, bsdf_shading_normal(b))));
    Patch patch = (Patch)0;
    patch.position = s.position + s.offset * above;
    patch.normal = normal;
    patch.least_cosine = safe_sqrt(1 - square(saturate(agreement))) + PATCH_MARGIN;
    return patch;
}

void receive(inout Path path, PathVertex<GuidedSampling> vertex) {
#if LIGHT_PATHS
    // What light paths leave of a source's light depends on the receiver.
    if (light_paths_per_sample() > 0) return;
#endif
    Bsdf b = vertex.bsdf;
    if (b.chances.diffuse < LEAST_RECEIVER_CHANCE || path.bounces > MOST_PATCH_BOUNCES) return;
    Patch patch = patch_on(vertex.surface, face_forward(vertex.surface.normal, vertex.wo), b, bsdf_shading_normal(b));
    patch.is_layered = HAS(b, BSDF_COATED | BSDF_SUBSTRATE);
    patch.bounces = path.bounces;
    patch.chance = b.chances.diffuse;
    store_patch(path.slot, RECEIVER, patch);
    float3 albedo = b.tint * b.diffuse * diffuse_shape(b, float3(0, 0, 1), float3(0, 0, 1));
    reuse_records[part(path.slot, PART_ALBEDO)] = words(path.throughput * albedo, 0u);
    path.reuse = REUSE_OFFERED;
}

void lend(inout Path path, PathVertex<GuidedSampling> vertex, MaterialPoint material, inout Loan loan) {
    float3 above = face_forward(vertex.surface.normal, vertex.wo);
    Bsdf b = bsdf_of(material, vertex.surface, above);
    loan.reflectance = b.tint * b.diffuse;
    if (HAS(b, BSDF_DIFFUSE_TRANSMISSION)) loan.transmittance = b.tint * b.diffuse_transmission;
    loan.is_made = any(loan.reflectance + loan.transmittance > 0);
    if (!loan.is_made) return;
    Patch patch = patch_on(vertex.surface, above, b, above);
    patch.is_layered = HAS(b, BSDF_COATED | BSDF_SUBSTRATE | BSDF_GLTF);
    patch.bounces = path.bounces - 1;
    store_patch(path.slot, SOURCE, patch);
    reuse_records[part(path.slot, PART_THROUGHPUT)] = words(path.throughput, 0u);
    slot_radiance[part(path.slot, ACCOUNT_SAMPLED)] = 0;
    slot_radiance[part(path.slot, ACCOUNT_BEYOND)] = 0;
    path.throughput = 1;
    path.worth = settings.lent_worth;
    path.reuse = REUSE_LENT;
}

// Before anything else of a step. Only the first thing that a receiver's ray hits can be a source.
Loan begin_step(inout Path path, inout Step step) {
    step.account = step.connection_account = path.reuse == REUSE_LENT ? ACCOUNT_BEYOND : ACCOUNT_OWN;
    Loan loan = (Loan)0;
    if (path.reuse == REUSE_OFFERED) {
        loan.pdf = path.last.pdf;
        path.reuse = REUSE_CLOSED;
    }
    return loan;
}

// Once a vertex on a surface has its BSDF.
void take_part(inout Path path, PathVertex<GuidedSampling> vertex, MaterialPoint material, inout Loan loan) {
    if (!is_plain(vertex, path.interior)) return;
    if (loan.pdf > 0) lend(path, vertex, material, loan);
    else if (path.reuse == REUSE_OPEN && !path.is_blurred) receive(path, vertex);
}

// Once the vertex has taken its light sample and its next direction.
void end_step(inout Path path, PathVertex<GuidedSampling> vertex, Loan loan, inout Step step) {
    // A ray that may have been aimed has another density than the one that it remembers.
    if (path.reuse == REUSE_OFFERED && vertex.aims()) {
        patch_words[path.slot][RECEIVER] = 0;
        path.reuse = REUSE_CLOSED;
    }
    if (!loan.is_made) return;
    step.connection_account = ACCOUNT_SAMPLED;
    float3 sampled = loan.diffuse_part(vertex.bsdf, step.connection.light.direction, step.connection.f_cos), beyond = 0;
    if (step.goes_on && path.last.pdf > 0) beyond = loan.diffuse_part(vertex.bsdf, path.ray.direction, vertex.own.f_cos);
    reuse_records[part(path.slot, PART_FACTORS)] =
            uint4(pack_magnitudes(float4(sampled / loan.pdf, 0)), pack_magnitudes(float4(beyond / loan.pdf, 0)));
}
