// Where light paths are sent: which cluster of lights they leave, and through which bin of that cluster's square. For a
// light in the scene the square stands for directions, and for a distant one for places on a disc that faces it.
#pragma once
#include "lib/light.hlsl"
#include "passes/path/guide.hlsl"
#include "passes/path/light/plan.hlsl"

// The running sums of the clusters' probabilities.
StructuredBuffer<float> aim_clusters;
// For each cluster, the share of its paths that follow its bins. The others leave as the light itself would send them.
StructuredBuffer<float> aim_shares;
// For each cluster, the running sums of its bins' probabilities.
StructuredBuffer<float> aim_bins;

bool is_distant(uint cluster) { return cluster >= CLUSTER_ENVIRONMENT; }

// A disc that hides the whole scene from a distant light. Its square is laid out by angle and by the logarithm of the
// radius, so that most paths go near what the camera looks at, however far the ground reaches.
struct SceneDisc {
    float3 center;
    Frame frame;
    float radius;
    // Within about this radius the density is even.
    float core;

    float log_range() { return log(1 + square(radius / core)); }

    float3 point_at(float2 uv) {
        float2 across = core * safe_sqrt(exp(uv.y * log_range()) - 1) * unit_circle(TWO_PI * uv.x);
        return center + frame.to_world(float3(across, radius));
    }

    // Where the light that reaches `position` has crossed it, in units of the core.
    float2 crossing(float3 position) { return frame.to_local(position - center).xy / core; }

    float2 uv_of(float3 position) {
        float2 across = crossing(position);
        return float2(azimuth(across) / TWO_PI, log(1 + dot(across, across)) / log_range());
    }

    // The area that the whole square would cover at this point's scale.
    float area_at(float3 position) {
        float2 across = crossing(position);
        return PI * log_range() * square(core) * (1 + dot(across, across));
    }
};

SceneDisc scene_disc(float3 to_light) {
    LightPathFocus focus = light_focus[0];
    float radius = distance(focus.center, light_run.scene_center) + view.scene_size;
    SceneDisc disc = { focus.center, frame_around(to_light), radius, min(focus.radius, radius) };
    return disc;
}

// The bin of the light that reaches `position` from `to_light`, counted over all clusters.
uint aim_bin(uint cluster, float3 position, float3 to_light) {
    float2 uv = is_distant(cluster) ? scene_disc(to_light).uv_of(position) : equal_area_uv(-to_light);
    uint2 bin = min(uint2(uv * AIM_SIDE), AIM_SIDE - 1);
    return cluster * AIM_BINS + bin.y * AIM_SIDE + bin.x;
}

// The density on the unit square with which `sample_aim` picks a point of this bin.
float aim_density(uint bin) { return AIM_BINS * entry_probability(aim_bins, bin - bin % AIM_BINS, bin % AIM_BINS); }

float2 sample_aim(uint cluster, float u_fine, float2 u) {
    float probability;
    uint bin = choose_entry(aim_bins, cluster * AIM_BINS, AIM_BINS, u.x, probability);
    return (uint2(bin % AIM_SIDE, bin / AIM_SIDE) + float2(refill(u.x, u_fine, probability), u.y)) / AIM_SIDE;
}

// Roughly one over the power of a light path that takes this light sample's way to `position`.
float inverse_path_power(LightSample light, float3 position) {
    uint cluster = light.cluster;
    float chosen = entry_probability(aim_clusters, 0, cluster), share = aim_shares[cluster];
    float aimed = share > 0 ? aim_density(aim_bin(cluster, position, light.direction)) : 0;
    if (is_distant(cluster)) {
        // A quarter of the light that crosses a point falls on a surface there, on average.
        float irradiance = 4 * light_set.environment_irradiance;
        if (cluster == CLUSTER_DIRECTIONAL) irradiance = total_directional_importance(0);
        return chosen * lerp(1, aimed, share) / (irradiance * scene_disc(light.direction).area_at(position));
    }
    float unaimed = light.is_delta ? 1 / (4 * PI) : 1 / PI;
    return chosen * lerp(unaimed, aimed / (4 * PI), share) / light_nodes[cluster_root(cluster)].intensity;
}
