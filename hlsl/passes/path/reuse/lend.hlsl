// Notes a path's receiver and its sources, as the path reaches them. See `records.hlsl`.
#pragma once
#include "lib/vertex.hlsl"
#include "passes/path/path.hlsl"
#include "passes/path/reuse/records.hlsl"
#if LIGHT_PATHS
#include "passes/path/light/glints.hlsl"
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
// A lent path's throughput starts again at 1, and Russian roulette takes it to be worth this much.
static const float LENT_WORTH = 0.5;

// Light samples go through panes and boundaries, and the rays between patches do not.
#define LENDS_LAMPS (!LIGHT_CROSSES_SURFACES)
// Behind a portal, the sky differs from point to point.
#define LENDS_SKY (!LIGHT_CROSSES_SURFACES && !HAS_PORTALS)

// What one step knows of the light that it lends.
struct Loan {
    // The density of the ray that found the vertex, or 0 if the vertex cannot be a source.
    float pdf;
    // Whether it has become a diffuse one.
    bool is_made;
    // If it has become a receiver, its kind.
    uint kind;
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

// Whether light paths take some of the light that camera paths find. How much depends on the receiver and on glossy lobes.
bool has_rivals() {
#if LIGHT_PATHS
    return light_paths_pay();
#else
    return false;
#endif
}

bool may_swap_light_sample(Path path, PathVertex<GuidedSampling> vertex) {
#if LIGHT_PATHS
    return makes_glints(path, vertex);
#else
    return false;
#endif
}

// Whether a surface's diffuse lobe is what `Bsdf::diffuse` says, and rays from it meet no medium.
bool is_plain(PathVertex<GuidedSampling> vertex, Interior interior) {
    if (HAS(vertex.bsdf, BSDF_FOURIER | BSDF_SUBSURFACE | BSDF_DISPERSIVE)) return false;
    if (is_own_bsdf(vertex.bsdf) || is_pane(vertex.surface.flags) || is_on_curve(vertex.surface)) return false;
    if (has_rivals() && HAS(vertex.bsdf, BSDF_SPECULAR | BSDF_COAT | BSDF_SHEEN | BSDF_PASS_THROUGH)) return false;
    bool is_in_air = interior.ids[0] == CAMERA_MEDIUM && all(view.medium.sigma_t == 0);
    return !HAS_MEDIA || (is_in_air && !(vertex.surface.flags & INSTANCE_MEDIA));
}

// Receivers of one kind get the same light from a source: their paths have as many bounces left, and leave as much to
// light paths. It is PATCH_KINDS or more for a vertex that can be no receiver.
uint receiver_kind(uint bounces, float3 position) {
#if LIGHT_PATHS && defined(HAS_COMPOUND_LENS)
    if (has_rivals()) return PATCH_KINDS;
#elif LIGHT_PATHS
    if (has_rivals()) return bounces == 0 ? uint(int(lens_level(position))) % PATCH_KINDS : PATCH_KINDS;
#endif
    return bounces;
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

// A point of an emitter, whose normal faces the receiver.
Patch lamp_patch(float3 position, float3 normal, uint kind) {
    Patch patch = { position, false, normal, PATCH_MARGIN, false, kind, 0 };
    return patch;
}

Patch sky_patch(float3 direction, uint kind) {
    Patch patch = { direction, true, -direction, PATCH_MARGIN, false, kind, 0 };
    return patch;
}

// The kind of the receiver that a path has just left.
uint last_kind(Path path) { return receiver_kind(path.bounces - 1, path.last.position); }

void open_loan(Path path, Patch source, float3 throughput, float3 sampled) {
    store_patch(path.slot, RAY_SOURCE, source);
    reuse_records[part(path.slot, PART_THROUGHPUT)] = words(throughput, 0u);
    slot_radiance[part(path.slot, ACCOUNT_SAMPLED)] = float4(sampled, 0);
    slot_radiance[part(path.slot, ACCOUNT_BEYOND)] = 0;
}

void store_factors(Path path, float3 sampled, float3 beyond) {
    reuse_records[part(path.slot, PART_FACTORS)] =
            uint4(pack_magnitudes(float4(sampled, 0)), pack_magnitudes(float4(beyond, 0)));
}

// The path has its own share of this light already. `emitted` is weighed against the light sample, which is lent too.
void lend_emission(Path path, Patch source, float3 emitted, inout Loan loan) {
    if (loan.pdf == 0) return;
    open_loan(path, source, 0, emitted);
    store_factors(path, 1 / loan.pdf, 0);
    loan.pdf = 0;
}

void lend_sky(Path path, float3 emitted, inout Loan loan) {
    if (HAS_ENVIRONMENT && LENDS_SKY) lend_emission(path, sky_patch(path.ray.direction, last_kind(path)), emitted, loan);
}

// What an emitter reflects is then not lent.
void lend_emitter(Path path, Surface s, float3 emitted, inout Loan loan) {
    if (!LENDS_LAMPS || !(s.flags & INSTANCE_EMISSIVE)) return;
    float3 above = face_forward(s.normal, -path.ray.direction);
    lend_emission(path, lamp_patch(s.position + 2 * s.offset * above, above, last_kind(path)), emitted, loan);
}

void lend_light_sample(Path path, float3 position, uint kind, inout Step step) {
    LightSample light = step.connection.light;
    bool is_sky = light.cluster == CLUSTER_ENVIRONMENT;
    if (!(is_sky ? LENDS_SKY : LENDS_LAMPS) || light.is_delta || all(step.connection.radiance == 0)) return;
    Patch source = sky_patch(light.direction, kind);
    if (!is_sky) {
        float3 end = position + light.direction * (light.distance / (1 - SHADOW_GAP));
        source = lamp_patch(end, face_forward(light.normal, -light.direction), kind);
    }
    store_patch(path.slot, LAMP_SOURCE, source);
    float weight = light_mis_weight(light, step.connection.scatter_pdf) / light.pdf;
    reuse_records[part(path.slot, PART_LAMP)] = words(weight * light.radiance, 0u);
    slot_radiance[part(path.slot, ACCOUNT_LAMP)] = 0;
    step.connection_account = ACCOUNT_LAMP;
}

void receive(inout Path path, PathVertex<GuidedSampling> vertex, inout Loan loan) {
    Bsdf b = vertex.bsdf;
    loan.kind = receiver_kind(path.bounces, vertex.surface.position);
    // A glint may take the place of its light sample.
    if (b.chances.diffuse < LEAST_RECEIVER_CHANCE || loan.kind >= PATCH_KINDS || may_swap_light_sample(path, vertex)) return;
    Patch patch = patch_on(vertex.surface, face_forward(vertex.surface.normal, vertex.wo), b, bsdf_shading_normal(b));
    patch.is_layered = HAS(b, BSDF_COATED | BSDF_SUBSTRATE);
    patch.kind = loan.kind;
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
    patch.kind = last_kind(path);
    open_loan(path, patch, path.throughput, 0);
    path.throughput = 1;
    path.worth = LENT_WORTH;
    path.reuse = REUSE_LENT;
}

// Whether a path is leaving its receiver.
bool is_offered(Path path) { return path.reuse == REUSE_OFFERED; }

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
    else if (path.reuse == REUSE_OPEN && !path.is_blurred && path.band == NO_BAND) receive(path, vertex, loan);
}

// Once the vertex has taken its light sample and its next direction.
void end_step(inout Path path, PathVertex<GuidedSampling> vertex, Loan loan, inout Step step) {
    // A ray that may have been aimed has another density than the one that it remembers.
    if (path.reuse == REUSE_OFFERED && vertex.aims()) {
        patch_words[path.slot][RECEIVER] = 0;
        path.reuse = REUSE_CLOSED;
    }
    if (path.reuse == REUSE_OFFERED) lend_light_sample(path, vertex.surface.position, loan.kind, step);
    if (!loan.is_made) return;
    step.connection_account = ACCOUNT_SAMPLED;
    float3 sampled = loan.diffuse_part(vertex.bsdf, step.connection.light.direction, step.connection.f_cos), beyond = 0;
    if (step.goes_on && path.last.pdf > 0) beyond = loan.diffuse_part(vertex.bsdf, path.ray.direction, vertex.own.f_cos);
    store_factors(path, sampled / loan.pdf, beyond / loan.pdf);
}
