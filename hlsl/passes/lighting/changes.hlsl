// Decides how many past frames may still be trusted, from how long ago the scene and its lights last changed.
#include "gpu/Changes.hlsl"
#include "gpu/SceneVersions.hlsl"

ConstantBuffer<SceneVersions> constants;
RWStructuredBuffer<Changes> changes;

// Frames of history for pixels and for the cache: in a still scene, while objects move, and while lights change.
static const float2 WHEN_STILL = float2(64, 64);
static const float2 WHEN_OBJECTS_CHANGE = float2(12, 8);
static const float2 WHEN_LIGHTS_CHANGE = float2(5, 1);
// Another method divides the light among the signals in another way, so no history holds. It then grows as at the start.
static const float2 NO_HISTORY = 1;
// Slower than time passes, so that stale light fades with the square of the time since the change.
static const float GROWTH = 0.5;
// For this many frames after a change, history is checked against each new frame.
static const uint SETTLING_FRAMES = 24;

[numthreads(1, 1, 1)]
void main() {
    Changes state = changes[0];
    bool is_first = state.pixel_history == 0;
    bool objects_changed = !is_first && state.scene_version != constants.scene;
    // Anything may have happened in frames that another pipeline drew.
    bool lights_changed = !is_first && (state.lights_version != constants.lights || state.frame + 1 != constants.frame);
    float2 before = state.pixel_history <= NO_HISTORY.x ? WHEN_STILL : float2(state.pixel_history, state.cache_history);
    float2 limit = lights_changed ? WHEN_LIGHTS_CHANGE : objects_changed ? WHEN_OBJECTS_CHANGE : WHEN_STILL;
    float2 now = !is_first && state.method != constants.method ? NO_HISTORY : min(before + GROWTH, limit);

    state.scene_version = constants.scene;
    state.lights_version = constants.lights;
    state.method = constants.method;
    state.frame = constants.frame;
    state.pixel_history = now.x;
    state.cache_history = now.y;
    state.cache_retention = (now.y - 1) / before.y;
    state.unrest = objects_changed || lights_changed ? SETTLING_FRAMES : max(state.unrest, 1) - 1;
    changes[0] = state;
}
