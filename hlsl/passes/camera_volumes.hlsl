// Finds the volumes that the camera is inside: those that a ray from it leaves without having entered them.
#include "lib/medium.hlsl"
#include "lib/trace.hlsl"

RWStructuredBuffer<MediumId> found;

// An open mesh or two surfaces that touch can mislead one ray, so the one of these that finds the fewest is believed.
static const uint PROBES = 3;
static const float3 DIRECTIONS[PROBES] = { { 0.36, 0.8, 0.48 }, { -0.8, -0.48, 0.36 }, { 0.48, -0.36, -0.8 } };

// Lists them from the inside out, and returns how many there are.
uint probe(float3 direction, out MediumId around[NESTING]) {
    Interior entered = interior_in(CAMERA_MEDIUM);
    around = entered.ids;
    Ray ray = make_ray(view.position, direction);
    uint count = 0;
    [loop] for (uint crossing = 0; crossing < MAX_CROSSINGS && count < NESTING; crossing++) {
        Hit hit = trace_closest(ray);
        if (hit.instance == NONE) break;
        Surface s = surface_at(hit);
        ray = ray_from(s, direction);
        if (!(s.flags & INSTANCE_VOLUME)) continue;
        if (dot(direction, s.normal) > 0 && entered.place_of(2 * s.extras) == NESTING) around[count++] = 2 * s.extras;
        entered.scatter(s, -direction, true);
    }
    return count;
}

TRACE_KERNEL(uint2 thread) {
    if (any(thread > 0)) return;
    uint fewest = NESTING + 1;
    [loop] for (uint index = 0; index < PROBES && fewest > 0; index++) {
        MediumId around[NESTING];
        uint count = probe(DIRECTIONS[index], around);
        if (count >= fewest) continue;
        fewest = count;
        for (uint i = 0; i < NESTING; i++) found[i] = around[i];
    }
}
