// The `query` tracer: inline ray queries.
#pragma once
#include "lib/trace/hardware.hlsl"

Hit run_query(Ray ray, bool shadow) {
    count_ray(shadow);
    RayQuery<RAY_FLAG_NONE> query;
    uint flags = shadow ? RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH : closest_flags(ray);
    query.TraceRayInline(top_level, flags, 1u << (shadow ? RAY_SHADOW : RAY_RADIANCE), describe(ray));
    Hit hit = no_hit(ray);
    while (query.Proceed()) {
#if HAS_CUTOUTS || HAS_PROCEDURALS
        uint instance = query.CandidateInstanceID();
        MeshInfo mesh = meshes[instances[instance].mesh];
#endif
#if HAS_CUTOUTS
        if (query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE) {
            Hit candidate = {
                instance, query.CandidatePrimitiveIndex(), query.CandidateTriangleBarycentrics(),
                query.CandidateTriangleRayT()
            };
            bool counts = passes_alpha_test(candidate, mesh, ray.origin, ray.direction, shadow);
            if (counts) query.CommitNonOpaqueTriangleHit();
        }
#endif
#if HAS_PROCEDURALS
        if (query.CandidateType() == CANDIDATE_PROCEDURAL_PRIMITIVE) {
            if (query.CommittedStatus() != COMMITTED_NOTHING) hit.t = query.CommittedRayT();
            if (intersect_procedural(instance, mesh, query.CandidateObjectRayOrigin(),
                    query.CandidateObjectRayDirection(), shadow, hit)) {
                query.CommitProceduralPrimitiveHit(hit.t);
            }
        }
#endif
    }
    if (query.CommittedStatus() != COMMITTED_TRIANGLE_HIT) return hit;
    Hit committed = {
        query.CommittedInstanceID(), query.CommittedPrimitiveIndex(), query.CommittedTriangleBarycentrics(),
        query.CommittedRayT()
    };
    return committed;
}

Hit trace_closest(Ray ray) { return run_query(ray, false); }

bool trace_shadow(Ray ray) { return run_query(ray, true).instance != NONE; }
