// What a camera path keeps of the light that it finds, once light paths and glints have had their shares.
#pragma once
#include "lib/vertex.hlsl"
#include "passes/path/path.hlsl"
#if LIGHT_PATHS
#include "passes/path/light/glints.hlsl"

// Of a light sample that it takes at `position`.
float share_of_connection(Path path, Connection connection, float3 position) {
    if (!path.junction.is_final || path.junction.catchment == 0 || all(connection.radiance == 0)) return 1;
    return 1 - light_path_weight(path.junction.catchment, contrast(connection.light, position, connection.scatter_pdf));
}

// The last vertex, as it took its light sample. For a glint it took that from all sides.
LastVertex<GuidedSampling> last_sampler(Path path) {
    LastVertex<GuidedSampling> last = path.last;
    if (!path.is_blurred) last.horizon = 0;
    return last;
}

bool may_glint(Path path) { return !path.is_blurred && path.glint.chance > 0; }

float share_of_arrival(Path path, LightSample light) {
    if (!path.is_blurred) return 1 - glint_weight(path.glint, path.sample, light.pdf);
    return 1 - light_path_weight(path.junction.catchment, contrast(light, path.last.position, path.last.pdf));
}

// Of an emitter that its ray has hit.
float share_of_emitter(Path path, Surface emitter) {
    if (!path.junction.is_behind() && !may_glint(path)) return 1;
    return share_of_arrival(path, emitter_as_sample(last_sampler(path), emitter, path.ray.direction));
}

// Of the environment, once it has left the scene.
float share_of_environment(Path path) {
    if (!HAS_ENVIRONMENT || (!path.junction.is_behind() && !may_glint(path))) return 1;
    return share_of_arrival(path, environment_as_sample(last_sampler(path), path.ray.direction));
}
#else
float share_of_connection(Path path, Connection connection, float3 position) { return 1; }
float share_of_emitter(Path path, Surface emitter) { return 1; }
float share_of_environment(Path path) { return 1; }
#endif
