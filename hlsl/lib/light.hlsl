// Sampling all the scene's lights, at a cost that grows with the logarithm of their number.
//
// Each function takes the receiver's position and normal. Lights below that normal's horizon are not sampled, so
// pass a zero normal for a receiver that light can reach from any side.
#pragma once
#include "lib/light/area.hlsl"
#include "lib/light/environment.hlsl"
#include "lib/light/punctual.hlsl"
#include "lib/light/sample.hlsl"
#include "lib/light/tree.hlsl"

// Estimates ignore shadows, so each group that can give any light gets at least about this share of the samples.
static const float MIN_GROUP_SHARE = 0.1;

// The probabilities of sampling the tree, the environment and the directional lights.
float3 group_probabilities(float3 position, float3 normal, bool punctual) {
    if (HAS_LIGHT_TREE + HAS_ENVIRONMENT + HAS_DIRECTIONAL_LIGHTS <= 1) {
        return float3(HAS_LIGHT_TREE, HAS_ENVIRONMENT, HAS_DIRECTIONAL_LIGHTS && punctual);
    }
    float3 irradiance = float3(0, light_set.environment_irradiance, 0);
    if (HAS_LIGHT_TREE) irradiance.x = node_importance(light_nodes[0], position, normal, punctual);
    if (HAS_DIRECTIONAL_LIGHTS && punctual) irradiance.z = total_directional_importance(normal);
    float total = dot(irradiance, 1);
    if (!(total > 0)) return 0;
    float3 shares = select(irradiance > 0, max(irradiance / total, MIN_GROUP_SHARE), 0);
    return shares / dot(shares, 1);
}

LightSample sample_one_light(GpuLight light, float3 position, float2 u) {
    if (HAS_PUNCTUAL_LIGHTS && light.kind == LIGHT_PUNCTUAL) {
        return punctual_light_at(punctual_lights[light.primitive], position);
    }
    return sample_area_light(light, position, u);
}

// Some of the lights, and the probability with which they were chosen: the environment, the directional lights, the
// whole tree, or one of the subtrees that it is cut into.
struct LightChoice {
    uint cluster;
    float probability;
};

LightChoice choose_group(float3 position, float3 normal, bool punctual, inout float u) {
    float3 groups = group_probabilities(position, normal, punctual);
    LightChoice choice = { CLUSTER_DIRECTIONAL, groups.z };
    if (HAS_LIGHT_TREE && choose(u, groups.x)) {
        choice.cluster = CLUSTER_WHOLE_TREE;
        choice.probability = groups.x;
    } else if (HAS_ENVIRONMENT && groups.y > 0 && choose(u, groups.z > 0 ? groups.y / (groups.y + groups.z) : 1)) {
        choice.cluster = CLUSTER_ENVIRONMENT;
        choice.probability = groups.y;
    }
    return choice;
}

uint cluster_root(uint cluster) { return cluster == CLUSTER_WHOLE_TREE ? 0 : cluster_roots[cluster]; }

// As `sample_light`, within a choice that the caller has made.
LightSample sample_cluster(LightChoice choice, float3 position, float3 normal, float u_fine, float2 u,
        bool punctual = true) {
    LightSample result = no_light();
    if (HAS_DIRECTIONAL_LIGHTS && choice.cluster == CLUSTER_DIRECTIONAL) {
        result = sample_directional_lights(normal, u.x);
        result.cluster = CLUSTER_DIRECTIONAL;
    } else if (HAS_ENVIRONMENT && choice.cluster == CLUSTER_ENVIRONMENT) {
        result = sample_environment(normal, u_fine, u, position);
        result.cluster = CLUSTER_ENVIRONMENT;
    } else if (HAS_LIGHT_TREE && choice.probability > 0) {
        float within;
        GpuLight light = lights[choose_light(cluster_root(choice.cluster), position, normal, punctual, u.x, within)];
        choice.probability *= within;
        if (choice.probability > 0) {
            result = sample_one_light(light, position, float2(refill(u.x, u_fine, choice.probability), u.y));
        }
        result.cluster = light.cluster;
    }
    result.pdf *= choice.probability;
    return result;
}

// Picks a light with `u.x`, and a point of it with `u.y` and what is left of `u.x`, so stratified numbers cover all
// the lights evenly. `u_fine` replaces the digits that the choice used up. With `punctual` false, point, spot and
// directional lights are left out.
LightSample sample_light(float3 position, float3 normal, float u_fine, float2 u, bool punctual = true) {
    LightChoice choice = choose_group(position, normal, punctual, u.x);
    return sample_cluster(choice, position, normal, u_fine, u, punctual);
}

// The rank of the light that a point of an emissive surface belongs to, or NONE if it is never sampled.
uint light_rank(Surface emitter) {
    return HAS_AREA_LIGHTS ? light_ranks[first_light_ranks[emitter.extras] + emitter.primitive] : NONE;
}

// The density with which `sample_cluster` picks this point of the light with this rank, which the choice holds.
float cluster_pdf(LightChoice choice, float3 position, float3 normal, Surface emitter, uint rank,
        bool punctual = true) {
    float within = light_probability(cluster_root(choice.cluster), position, normal, punctual, rank);
    float probability = choice.probability * within;
    return probability > 0 ? probability * area_light_pdf(lights[rank], position, emitter) : 0;
}

// The density with which `sample_light` picks this point of an emissive surface.
float light_pdf(float3 position, float3 normal, Surface emitter, bool punctual = true) {
    uint rank = light_rank(emitter);
    if (rank == NONE) return 0;
    LightChoice tree = { CLUSTER_WHOLE_TREE, group_probabilities(position, normal, punctual).x };
    return cluster_pdf(tree, position, normal, emitter, rank, punctual);
}

// The density with which `sample_light` picks this direction of the environment.
float environment_light_pdf(float3 position, float3 normal, float3 direction, bool punctual = true) {
    if (!HAS_ENVIRONMENT) return 0;
    return group_probabilities(position, normal, punctual).y * environment_pdf(normal, direction, position);
}
