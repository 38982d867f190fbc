// A path between two vertices, and what a vertex gives.
#pragma once
#include "gpu/PathSettings.hlsl"
#include "lib/arrival.hlsl"
#include "lib/random.hlsl"
#include "passes/apart.hlsl"
#include "passes/path/guide.hlsl"

ConstantBuffer<PathSettings> settings;

// Light paths make the shaders half as large again.
#if LIGHT_PATHS
#define PHASE APART
#else
#define PHASE
#endif

// The pixel filter already averages textures over a pixel, so each sample filters them over only this share of it.
static const float TEXTURE_SHARPNESS = 0.5;

// Whether a point is on a curve. That turns to face each ray, so no other path would find the same surface there.
bool is_on_curve(Surface s) { return HAS_STRANDS && (meshes[instances[s.instance].mesh].flags & MESH_STRANDS); }

// The vertex at which light paths would join a path, as far as it has gone. See `light/weights.hlsl`.
struct Junction {
    // 0 while there is none.
    float catchment;
    // Whether no later vertex can take its place, and whether the path has not bounced since.
    uint is_final, is_last;

    // Whether the light that the path's ray finds is more than the junction's direct light.
    bool is_behind() { return catchment > 0 && !is_last; }
};

// The cone of a path's pixel at its last bounce, while all have been perfect. See `light/glints.hlsl`.
struct Glint {
    float width, angle;
    // The probability of that bounce, or 0 if its vertex takes no light samples for glints.
    float chance;
};

// Its flags are integers, since a `bool` that lives so long takes two scalar registers on AMD's GPUs.
struct Path {
    Ray ray;
    Sobol random;
    float3 throughput;
    // Undoes, for the roulette, what refraction and the guide have done to the throughput.
    float worth;
    LastVertex<GuidedSampling> last;
    // The ray cone that filters textures.
    float cone_width, cone_spread;
    Interior interior;
    // How often it has scattered, and how often it has gone straight through a surface.
    uint bounces, crossings;
    // Whether any bounce has been other than a perfect reflection or refraction.
    uint is_blurred;
    // The band of the spectrum that glass has narrowed it to, or 0.
    uint band;
    // Where its radiance goes.
    uint slot;
    // The sample whose light paths it meets.
    uint sample;
    // One of the `REUSE_` states of `reuse/lend.hlsl`.
    uint reuse;
    Junction junction;
    Glint glint;
};

// What all paths start with.
Path path_at_camera() {
    Path path = (Path)0;
    path.worth = 1;
    path.cone_width = TEXTURE_SHARPNESS * pixel_width_at(view.near);
    path.cone_spread = TEXTURE_SHARPNESS * view.cone_spread;
    path.interior = camera_interior();
    return path;
}

struct Step {
    // The light that the path found at the vertex.
    float3 emitted;
    // The mean of the part of that which came from photons.
    float merged;
    // Its radiance includes the path's throughput.
    Connection connection;
    // Whether its shadow ray has been traced already, which is slower than queueing it.
    bool is_traced;
    // The `ACCOUNT_`s that `emitted` and the connection go to. See `reuse/records.hlsl`.
    uint account, connection_account;
    bool goes_on;
    // The guide's cell, or NONE if the path did not scatter, and whether the guide could have chosen its direction.
    uint cell;
    bool guidable;
};
