// A stage's queue of paths, with the hits of their rays.
#pragma once
#include "passes/path/walk.hlsl"
#include "passes/path/wave.hlsl"

StructuredBuffer<PathState> states;
StructuredBuffer<QueuedRay> rays;
StructuredBuffer<QueuedHit> hits;

uint queued_paths() { return counters[counter(wave.stage, COUNT_PATHS)]; }

Path queued_path(uint place) {
    Path path;
    path.state = states[place];
    path.ray = unqueued(rays[place]);
    return path;
}

Hit queued_hit(uint place) {
    Hit hit = { hits[place].instance, hits[place].primitive, hits[place].barycentrics, hits[place].t };
    return hit;
}
