// A binary tree over the area, point and spot lights, descended by estimated irradiance (Conty and Kulla 2018).
#pragma once
#include "gpu/GpuLight.hlsl"
#include "gpu/LightNode.hlsl"
#include "lib/light/sample.hlsl"

StructuredBuffer<LightNode> light_nodes;
// In the order of the tree's leaves. A light's place in that order is its rank.
StructuredBuffer<GpuLight> lights;
// For each slot of `extras`, where its instance's primitives start in `light_ranks`.
StructuredBuffer<uint> first_light_ranks;
StructuredBuffer<uint> light_ranks;
// The nodes at which the tree is cut into clusters.
StructuredBuffer<uint> cluster_roots;

// The mean of max(x, 0) for x uniform in `center` plus or minus `spread`.
float mean_positive_part(float center, float spread) {
    return center >= spread ? center : center > -spread ? square(center + spread) / (4 * spread) : 0;
}

// Roughly the irradiance from a node's lights. It is zero only if none of them can light the receiver.
float node_importance(LightNode node, float3 position, float3 normal, bool punctual) {
    float3 to_receiver = position - node.center;
    if (HAS_PUNCTUAL_LIGHTS && any(abs(to_receiver) > node.half_extent + node.reach)) return 0;
    float along = dot(to_receiver, node.axis);
    float distance_squared = length_squared(to_receiver);
    // The receiver's greatest height above the plane of any of the lights.
    float height = sqrt(distance_squared);
    if (along < height * node.cos_spread) {
        float across_squared = distance_squared - square(along);
        height = along * node.cos_spread + safe_sqrt(across_squared * (1 - square(node.cos_spread)));
    }
    float spread_squared = max(distance_squared + length_squared(node.half_extent) / 3, 1e-30);
    float inverse_distance = rsqrt(spread_squared);
    float cos_light = saturate((height + node.slack) * inverse_distance);
    float cos_receiver = 1;
    if (any(normal != 0)) {
        cos_receiver = mean_positive_part(-dot(normal, to_receiver), dot(abs(normal), node.half_extent))
                * inverse_distance;
    }
    return (punctual ? node.intensity : node.area_intensity) * cos_light * cos_receiver / spread_squared;
}

// The probability of a node's first child, or a negative number if neither child gives light.
float first_child_probability(uint first_child, float3 position, float3 normal, bool punctual) {
    float first = node_importance(light_nodes[first_child], position, normal, punctual);
    float second = node_importance(light_nodes[first_child + 1], position, normal, punctual);
    return first + second > 0 ? (second > 0 ? first / (first + second) : 1) : -1;
}

// Descends from `node`. Gives a light's rank and its probability, which is 0 if the descent found no light.
uint choose_light(uint node, float3 position, float3 normal, bool punctual, inout float u, out float probability) {
    probability = punctual || light_nodes[node].area_intensity > 0;
    for (uint child; (child = light_nodes[node].first_child) != NONE && probability > 0;) {
        float first = first_child_probability(child, position, normal, punctual);
        bool take_first = choose(u, first);
        probability *= first < 0 ? 0 : take_first ? first : 1 - first;
        node = take_first ? child : child + 1;
    }
    return light_nodes[node].first_rank;
}

// The probability that `choose_light` gives this rank.
float light_probability(uint node, float3 position, float3 normal, bool punctual, uint rank) {
    float probability = 1;
    for (uint child; (child = light_nodes[node].first_child) != NONE && probability > 0;) {
        float first = first_child_probability(child, position, normal, punctual);
        bool take_first = rank < light_nodes[child + 1].first_rank;
        probability *= first < 0 ? 0 : take_first ? first : 1 - first;
        node = take_first ? child : child + 1;
    }
    return probability;
}
