// Adds candidates to their draws. With occlusion culling there are two phases (Haar and Aaltonen 2015): `early` takes
// those that the last frame saw, and `late` those of the rest that the early depth does not hide.
#include "gpu/CullingConstants.hlsl"
#include "screen_box.hlsl"

StructuredBuffer<uint2> candidates;
StructuredBuffer<uint> counters;
RWStructuredBuffer<uint> draws;
RWStructuredBuffer<uint> drawn_instances;
// One bit for each instance. Any contents give the same image.
RWStructuredBuffer<uint> seen;
// The farthest depth within each texel.
Texture2D<float> depth_pyramid;

struct Candidate {
    uint instance, batch;

    uint seen_bit() { return 1u << instance % 32; }
    bool was_seen() { return seen[instance / 32] & seen_bit(); }

    // Transparent instances hide nothing, so they wait for the late phase.
    bool is_early() { return batch % CLASS_COUNT != CLASS_TRANSPARENT && was_seen(); }

    void draw() {
        uint command = counters[COUNTER_BATCHES + batch] * DRAW_WORDS, place;
        InterlockedAdd(draws[command + DRAW_INSTANCE_COUNT], 1, place);
        drawn_instances[draws[command + DRAW_FIRST_INSTANCE] + place] = instance;
    }
};

bool find_candidate(uint2 thread, out Candidate candidate) {
    uint index = thread.y * CULLING_ROW_LENGTH + thread.x;
    candidate = (Candidate)0;
    if (index >= counters[COUNTER_CANDIDATES]) return false;
    candidate.instance = candidates[index].x;
    candidate.batch = candidates[index].y;
    return true;
}

bool is_hidden(ScreenBox box) {
    // The finest level at which the box spans at most five texels each way.
    uint span = max(box.last.x - box.first.x, box.last.y - box.first.y);
    uint level = min(firstbithigh(span / (2 * PYRAMID_TILE) | 1), PYRAMID_LEVELS - 1);
    int2 first = box.first / int(PYRAMID_TILE << level), last = box.last / int(PYRAMID_TILE << level);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            if (!(box.nearest < depth_pyramid.Load(int3(x, y, level)))) return false;
        }
    }
    return true;
}

[numthreads(CULLING_GROUP_SIZE, 1, 1)]
void every(uint2 thread : SV_DispatchThreadID) {
    Candidate candidate;
    if (find_candidate(thread, candidate)) candidate.draw();
}

[numthreads(CULLING_GROUP_SIZE, 1, 1)]
void early(uint2 thread : SV_DispatchThreadID) {
    Candidate candidate;
    if (find_candidate(thread, candidate) && candidate.is_early()) candidate.draw();
}

[numthreads(CULLING_GROUP_SIZE, 1, 1)]
void late(uint2 thread : SV_DispatchThreadID) {
    Candidate candidate;
    if (!find_candidate(thread, candidate)) return;
    bool is_seen = !is_hidden(screen_box(clip_box(instances[candidate.instance])));
    if (is_seen && !candidate.is_early()) candidate.draw();
    if (is_seen != candidate.was_seen()) InterlockedXor(seen[candidate.instance / 32], candidate.seen_bit());
}
