// The start of a light path: a light, a point of it and a direction. Include a tracer before this file.
#pragma once
#include "passes/path/light/lens.hlsl"
#include "passes/path/light/weights.hlsl"

struct Source {
    uint cluster;
    // For a light in the tree: its rank, and the point if it has a surface.
    uint rank;
    Hit place;
    Ray ray;
    // For a distant light, its radiance or irradiance.
    float3 radiance;
    // Turns what the light gives along the ray into the path's power. It is 0 if there is no path.
    float weight;

    bool is_punctual() { return HAS_PUNCTUAL_LIGHTS && !is_distant(cluster) && lights[rank].kind == LIGHT_PUNCTUAL; }

    // The light sample with which the path's first vertex would have found it.
    LightSample seen_from(LastVertex<GuidedSampling> first) {
        LightChoice choice = first.sampling.choice_of(cluster, first.position, first.horizon);
        LightSample light = no_light();
        if (HAS_ENVIRONMENT && cluster == CLUSTER_ENVIRONMENT) {
            light = environment_as_sample(first, -ray.direction);
        } else if (HAS_DIRECTIONAL_LIGHTS && cluster == CLUSTER_DIRECTIONAL) {
            DirectionalLight sun = { -ray.direction, 0, radiance, 0 };
            light = directional_light_at(sun);
            light.pdf = choice.probability * directional_importance(sun, first.horizon);
            if (light.pdf > 0) light.pdf /= total_directional_importance(first.horizon);
        } else if (is_punctual()) {
            light = punctual_light_at(punctual_lights[lights[rank].primitive], first.position);
            light.pdf = choice.probability
                    * light_probability(cluster_root(choice.cluster), first.position, first.horizon, true, rank);
        } else if (HAS_AREA_LIGHTS) {
            light = emitter_as_sample(first, surface_at(place), -ray.direction);
        }
        light.cluster = cluster;
        return light;
    }

    // The path's power. A punctual light's depends on how far it goes, so it is known only at the first vertex.
    float3 power(LightSample seen, float3 first_position) {
        return weight * seen.radiance * (is_punctual() ? length_squared(first_position - ray.origin) : 1);
    }
};

// Descends from a node by the lights' intensities alone. Gives a light's rank.
uint choose_by_intensity(uint node, inout float u, inout float probability) {
    for (uint child; (child = light_nodes[node].first_child) != NONE;) {
        float first = light_nodes[child].intensity / (light_nodes[child].intensity + light_nodes[child + 1].intensity);
        bool take_first = choose(u, first);
        probability *= take_first ? first : 1 - first;
        node = take_first ? child : child + 1;
    }
    return light_nodes[node].first_rank;
}

// `uv` is the point of the cluster's square, and `u` picks the direction.
void leave_distant_light(inout Source source, float2 uv, float u_fine, float2 u) {
    LightSample light = no_light();
    if (HAS_ENVIRONMENT && source.cluster == CLUSTER_ENVIRONMENT) light = sample_environment(0, u_fine, u);
    else if (HAS_DIRECTIONAL_LIGHTS) light = sample_directional_lights(0, u.x);
    SceneDisc disc = scene_disc(light.direction);
    source.ray = make_ray(disc.point_at(uv), -light.direction);
    source.radiance = light.radiance;
    float aimed = aim_density(aim_bin(source.cluster, source.ray.origin, light.direction));
    source.weight = disc.area_at(source.ray.origin) / (light.pdf * lerp(1, aimed, aim_shares[source.cluster]));
}

// The density of a direction that is either aimed or, with density `unaimed`, not.
float direction_density(Source source, float unaimed) {
    float aimed = aim_density(aim_bin(source.cluster, source.ray.origin, -source.ray.direction)) / (4 * PI);
    return lerp(unaimed, aimed, aim_shares[source.cluster]);
}

// `uv` is a point of the cluster's square if the path is aimed, and otherwise uniform.
void leave_punctual_light(inout Source source, bool is_aimed, float2 uv) {
    PunctualLight light = punctual_lights[lights[source.rank].primitive];
    float versine = light.cone_scale > 0 ? min(1 + light.cone_offset / light.cone_scale, 2) : 2;
    float3 direction = is_aimed ? equal_area_direction(uv) : frame_around(light.axis).to_world(sample_cone(uv, versine));
    source.ray = make_ray(light.position, direction);
    source.weight = spot_factor(light, direction) > 0 ? 1 / direction_density(source, 1 / (TWO_PI * versine)) : 0;
}

// The same for an emitter, on which `u` picks the point.
void leave_area_light(inout Source source, bool is_aimed, float2 uv, float2 u) {
    GpuLight light = lights[source.rank];
    source.place = uniform_point_of(light, u);
    Surface s = surface_at(source.place);
    float front_share = light.flags & INSTANCE_EMITS_BACK ? 0.5 : 1;
    float3 direction = equal_area_direction(uv);
    if (!is_aimed) {
        float3 side = choose(uv.x, front_share) ? s.normal : -s.normal;
        direction = frame_around(side).to_world(sample_cosine_hemisphere(uv));
    }
    source.ray = ray_from(s, direction);
    float cosine = dot(direction, s.normal);
    float unaimed = abs(cosine) * INV_PI * (cosine > 0 ? front_share : 1 - front_share);
    source.weight = unaimed > 0 ? light_area(light, s) * abs(cosine) / direction_density(source, unaimed) : 0;
}

Source sample_source(inout Sobol random) {
    Source source = (Source)0;
    // One pair of numbers goes through all the choices that a caustic depends on, so that they stay stratified.
    float2 uv = random.next2(), u = random.next2();
    float probability;
    source.cluster = choose_entry(aim_clusters, 0, LIGHT_CLUSTERS, uv.x, probability);
    if (!(light_set.clusters >> source.cluster & 1)) return source;
    bool is_aimed = choose(uv.x, aim_shares[source.cluster]);
    uv.x = refill(uv.x, random.next_independent(), probability);
    if (is_aimed) uv = sample_aim(source.cluster, random.next_independent(), uv);
    if (is_distant(source.cluster)) {
        leave_distant_light(source, uv, random.next_independent(), u);
    } else if (HAS_LIGHT_TREE) {
        source.rank = choose_by_intensity(cluster_root(source.cluster), u.x, probability);
        u.x = refill(u.x, random.next_independent(), probability);
        if (source.is_punctual()) leave_punctual_light(source, is_aimed, uv);
        else if (HAS_AREA_LIGHTS) leave_area_light(source, is_aimed, uv, u);
    }
    source.weight /= probability;
    if (!is_finite(source.weight)) source.weight = 0;
    return source;
}

// What the source's ray starts in. Distant light comes from beyond all volumes.
Interior source_interior(Source source) {
    if (is_distant(source.cluster) && all(view.medium.sigma_t == 0)) return interior_in(CAMERA_MEDIUM);
    return interior_at(source.ray.origin);
}
