// Evaluates and samples a `Bsdf`. Directions are in world space and point away from the surface, and `wo` must be the
// one that the `Bsdf` was made for. Radiance is transported, so refraction scales it by 1 / eta^2.
#pragma once
#include "lib/bsdf/albedo.hlsl"
#include "lib/bsdf/fourier.hlsl"
#include "lib/sampling.hlsl"

// Keeps divisions by the viewer's cosine finite.
static const float MIN_COSINE = 1e-6;

// A material's own BSDF, in the shading frame. `lib/material/own_bsdf.hlsl` defines these.
#ifdef BSDF_TYPES
BsdfValue evaluate_own_bsdf(Bsdf b, float3 wo, float3 wi);
BsdfSample sample_own_bsdf(Bsdf b, float3 wo, float3 u);
float3 own_bsdf_albedo(Bsdf b, float3 wo);
#endif

float3 local_viewer(Bsdf b, float3 wo) {
    float3 local = b.frame.to_local(wo);
    return float3(local.xy, max(local.z, MIN_COSINE));
}

// A tilted shading normal sends some directions to the wrong side of the `side_normal`. pbrt loses their light. Other
// materials mirror them back, as a second bounce off the surface would, and so lose none.
bool folds(Bsdf b) { return HAS(b, BSDF_GLTF) && !HAS(b, BSDF_FOURIER); }

float3 fold(float3 wi, float3 side_normal, bool transmits) {
    return transmits == (dot(wi, side_normal) > 0) ? reflect(wi, side_normal) : wi;
}

// `reflects` is whether `wi` is on the viewer's side of the `side_normal`.
BsdfValue evaluate_lobes(Bsdf b, float3 wo, float3 wi, bool reflects) {
    // Where the two normals disagree, pbrt-v3's diffuse lobes still scatter. Nothing else does.
    bool agrees = reflects == (wi.z > 0);
    if (HAS(b, BSDF_FOURIER)) return evaluate_fourier(b, wo, wi);
#ifdef BSDF_TYPES
    if (is_own_bsdf(b)) {
        BsdfValue own = evaluate_own_bsdf(b, wo, wi);
        return bsdf_value(agrees ? own.f_cos : 0, agrees || !folds(b) ? own.pdf : 0);
    }
#endif
    BsdfValue sum = bsdf_value(0, 0);
    if (HAS(b, BSDF_SPECULAR) && !is_mirror(b.alpha)) add_lobe(sum, evaluate_specular(b, wo, wi), b.chances.specular);
    if (HAS(b, BSDF_SHEEN) && wi.z > 0) add_lobe(sum, evaluate_sheen(b, wo, wi), b.chances.sheen);
    float lambert = abs(wi.z) * INV_PI;
    sum.pdf += lambert * (wi.z > 0 ? b.chances.diffuse : b.chances.diffuse_transmission);
    if (!agrees) sum = bsdf_value(0, folds(b) ? 0 : sum.pdf);

    if (HAS(b, BSDF_COAT) && !is_mirror(b.coat_alpha) && reflects) {
        add_lobe(sum, evaluate_coat(b, wo, wi), b.chances.coat);
    }
    if (agrees || HAS(b, BSDF_PBRT_V3)) {
        if (reflects) sum.f_cos += b.diffuse * (lambert * diffuse_shape(b, wo, wi));
        else if (HAS(b, BSDF_DIFFUSE_TRANSMISSION)) sum.f_cos += b.diffuse_transmission * lambert;
    }
    return sum;
}

// Whether a lobe on this side of the surface reaches as far as `wi`, which is in the shading frame.
bool lobes_reach(Bsdf b, float3 wi, bool reflects) {
    return reflects == (wi.z > 0) || (HAS(b, BSDF_COAT_NORMAL) && reflects && dot(wi, b.coat_normal) > 0);
}

// The lobes that are not deltas. The density includes the choice of lobe.
BsdfValue bsdf_evaluate(Bsdf b, float3 wo, float3 wi) {
    bool reflects = dot(wi, b.side_normal) > 0;
    float3 local = b.frame.to_local(wi), mirrored = b.frame.to_local(reflect(wi, b.side_normal));
    BsdfValue value = bsdf_value(0, 0);
    if (SCENE_HAS(BSDF_GLTF)) {
        // A loop, so that the lobes' code is compiled once.
        uint directions = folds(b) && lobes_reach(b, mirrored, reflects) ? 2 : 1;
        [loop] for (uint i = 0; i < directions; i++) {
            add_lobe(value, evaluate_lobes(b, local_viewer(b, wo), i == 0 ? local : mirrored, reflects), 1);
        }
    } else {
        value = evaluate_lobes(b, local_viewer(b, wo), local, reflects);
    }
    if (HAS(b, BSDF_TINTED)) value.f_cos *= b.tint;
    if (!is_finite(value.f_cos + value.pdf)) value = bsdf_value(0, 0);
    return value;
}

// Whether `u` falls in a lobe's share of the unit interval. If not, that share is taken off it.
bool takes(inout float u, float chance) {
    if (u < chance) return true;
    u -= chance;
    return false;
}

// Picks a lobe and a direction from it. Only a delta sample has its weight yet.
BsdfSample sample_lobes(Bsdf b, float3 wo, float u_lobe, float2 u) {
    if (HAS(b, BSDF_FOURIER)) return sample_fourier(b, wo, u_lobe, u);
#ifdef BSDF_TYPES
    if (is_own_bsdf(b)) return sample_own_bsdf(b, wo, float3(u, u_lobe));
#endif
    if (HAS(b, BSDF_PASS_THROUGH) && takes(u_lobe, b.chances.pass_through)) {
        BsdfSample sample = delta_sample(-wo, b.pass_through, b.chances.pass_through);
        sample.transmits = true;
        return sample;
    }
    bool is_coat = HAS(b, BSDF_COAT) && takes(u_lobe, b.chances.coat);
    if (SCENE_HAS(BSDF_SPECULAR) && (is_coat || takes(u_lobe, b.chances.specular))) {
        float chance = is_coat ? b.chances.coat : b.chances.specular;
        BsdfSample sample = sample_glossy(b, wo, is_coat, min(u_lobe / chance, ONE_MINUS_EPSILON), u);
        sample.weight /= chance;
        sample.pdf *= chance;
        return sample;
    }
    if (HAS(b, BSDF_SHEEN) && takes(u_lobe, b.chances.sheen)) return rough_sample(sample_cone(u, 1), 1);
    BsdfSample sample = rough_sample(sample_cosine_hemisphere(u), 1);
    sample.transmits = HAS(b, BSDF_DIFFUSE_TRANSMISSION) && u_lobe < b.chances.diffuse_transmission;
    if (sample.transmits) sample.wi.z = -sample.wi.z;
    return sample;
}

// The first half of `bsdf_sample`. A caller that mixes in another way to pick directions can put a `rough_sample` in
// its place, and so have all threads run `bsdf_weigh` together.
BsdfSample bsdf_pick(Bsdf b, float3 wo, float u_lobe, float2 u) {
    BsdfSample sample = sample_lobes(b, local_viewer(b, wo), u_lobe, u);
    sample.wi = b.frame.to_world(sample.wi);
    if (folds(b)) sample.wi = fold(sample.wi, b.side_normal, sample.transmits);
    return sample;
}

// The second half, which gives a picked direction its weight and density.
BsdfSample bsdf_weigh(Bsdf b, float3 wo, BsdfSample sample) {
    if (sample.is_delta) {
        if (HAS(b, BSDF_TINTED)) sample.weight *= b.tint;
    } else if (sample.pdf > 0) {
        BsdfValue value = bsdf_evaluate(b, wo, sample.wi);
        sample.weight = value.f_cos / value.pdf;
        sample.pdf = value.pdf;
    }
    if (!(sample.pdf > 0) || !is_finite(sample.weight) || all(sample.weight == 0)) {
        sample.weight = 0;
        sample.pdf = 0;
    }
    return sample;
}

BsdfSample bsdf_sample(Bsdf b, float3 wo, float u_lobe, float2 u) {
    return bsdf_weigh(b, wo, bsdf_pick(b, wo, u_lobe, u));
}

// Whether `bsdf_evaluate` can be other than zero, so that sampling a light is of any use.
bool bsdf_has_smooth_lobes(Bsdf b) {
    LobeChances c = b.chances;
    float glossy = (is_mirror(b.alpha) ? 0 : c.specular) + (is_mirror(b.coat_alpha) ? 0 : c.coat);
    return c.diffuse + c.diffuse_transmission + c.sheen + glossy > 0;
}

// Whether `bsdf_evaluate` can be other than zero behind `bsdf_normal`.
bool bsdf_transmits(Bsdf b) {
    return HAS(b, BSDF_DIFFUSE_TRANSMISSION) || (HAS(b, BSDF_REFRACTS | BSDF_THIN) && !is_mirror(b.alpha));
}

// The normal, on the viewer's side, that bounds reflection: the geometric one, the shading normal in pbrt-v4's
// materials, or in glTF's the interpolated one where the surface bulges.
float3 bsdf_normal(Bsdf b) { return b.side_normal; }

// The normal above which light can arrive, or zero if it can from any side. `sample_light` takes it.
float3 bsdf_horizon(Bsdf b) { return bsdf_transmits(b) ? 0 : bsdf_normal(b); }

// The normal after relief, on the viewer's side.
float3 bsdf_shading_normal(Bsdf b) { return b.frame.z; }

// Whether the specular lobe transmits, and along the line of sight if the surface is smooth.
bool transmits_unbent(Bsdf b) { return HAS(b, BSDF_THIN) || (HAS(b, BSDF_REFRACTS) && b.eta == 1); }

// The share of the light that goes straight through the surface.
float3 bsdf_straight_share(Bsdf b, float3 wo) {
    float3 share = HAS(b, BSDF_PASS_THROUGH) ? b.pass_through : 0;
    if (transmits_unbent(b) && is_mirror(b.alpha)) share += facet_at(b, local_viewer(b, wo).z).transmitted;
    return HAS(b, BSDF_TINTED) ? share * b.tint : share;
}

// Whether a sample is of that light.
bool is_straight(BsdfSample sample) { return sample.is_delta && sample.transmits && sample.eta == 1; }

// A cheap estimate of all the light that is scattered.
float3 bsdf_albedo(Bsdf b, float3 wo) {
    float3 albedo = estimate_albedos(b, local_viewer(b, wo)).total();
#ifdef BSDF_TYPES
    if (is_own_bsdf(b)) albedo = own_bsdf_albedo(b, local_viewer(b, wo));
#endif
    return HAS(b, BSDF_TINTED) ? albedo * b.tint : albedo;
}

// The share of samples that go to broad lobes.
float bsdf_diffuse_share(Bsdf b) {
    if (HAS(b, BSDF_FOURIER)) return b.alpha.x;
    return b.chances.diffuse + b.chances.diffuse_transmission + b.chances.sheen;
}
