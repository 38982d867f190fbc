// A wave: some visits to blocks, whose paths are traced together a bounce at a time. Each path has a slot for its
// radiance, and the paths that are still alive are packed into queues, so that no thread idles for one that has ended.
//
// A sweep visits every block. If it stands for several samples, it has as many visits for each block on average, and
// noisy blocks get more of them than others.
#pragma once
#include "gpu/LightPathConstants.hlsl"
#include "gpu/QueueConstants.hlsl"
#include "gpu/Wave.hlsl"
#include "lib/print.hlsl"
#include "lib/view.hlsl"
#include "passes/path/blocks.hlsl"
#include "passes/path/threads.hlsl"

ConstantBuffer<Wave> wave;
// For a sweep of several samples: the block of each visit, and the first visit of each block and of one more.
StructuredBuffer<uint> visit_blocks;
StructuredBuffer<uint> first_visits;
// For each stage, the lengths of its queues and how much of them has been taken.
RWStructuredBuffer<uint> counters;
// Each path's radiance, and the mean of the part that came from photons.
RWStructuredBuffer<float4> slot_radiance;

uint counter(uint stage, uint which) { return stage * STAGE_COUNTERS + which; }

// A record is a few 16-byte parts, and each part has an array of its own, so that neighbouring threads touch
// neighbouring memory.
uint part(uint place, uint index) { return index * wave.capacity + place; }
uint4 words(float3 xyz, float w) { return asuint(float4(xyz, w)); }
uint4 words(float3 xyz, uint w) { return uint4(asuint(xyz), w); }

uint wave_slots() { return wave.sweep_count * wave.visit_count * block_pixels(); }

uint first_visit_of(uint block) { return wave.samples_per_sweep > 1 ? first_visits[block] : block; }

struct Visit {
    uint sweep, block;
    // It is number `index` of the `count` that its block gets in each sweep.
    uint index, count;

    // One of the samples that its sweep stands for.
    uint sample() { return sweep * wave.samples_per_sweep + index % wave.samples_per_sweep; }
};

Visit slot_visit(uint slot) {
    uint in_wave = slot / block_pixels(), in_sweep = wave.first_visit + in_wave % wave.visit_count;
    Visit visit;
    visit.sweep = wave.first_sweep + in_wave / wave.visit_count;
    visit.block = wave.samples_per_sweep > 1 ? visit_blocks[in_sweep] : in_sweep;
    visit.index = in_sweep - first_visit_of(visit.block);
    visit.count = first_visit_of(visit.block + 1) - first_visit_of(visit.block);
    return visit;
}

uint2 slot_pixel(uint slot) { return block_pixel(slot_visit(slot).block, slot % block_pixels()); }

// The slot of a place in a visit. The sweep is counted within the wave, and the visit within the sweep.
uint slot_at(uint sweep, uint visit, uint place) {
    return (sweep * wave.visit_count + visit - wave.first_visit) * block_pixels() + place;
}

bool is_pilot() { return wave.first_sweep >= FIRST_PILOT_SAMPLE; }

// From here on, the thread prints if its slot is a sample of the picked pixel.
void print_for_slot(uint slot) {
    if (is_pilot()) print_for_no_pixel();
    else print_for_pixel(slot_pixel(slot % wave.capacity));
}

// Gives each thread that calls it the next number of a counter, with one atomic operation for all of them.
uint take_ticket(uint place) {
#if TRACER_PIPELINE
    // Not every device has wave operations in ray-tracing shaders.
    uint ticket;
    InterlockedAdd(counters[place], 1, ticket);
    return ticket;
#else
    uint count = WaveActiveCountBits(true), rank = WavePrefixCountBits(true), first = 0;
    if (rank == 0) InterlockedAdd(counters[place], count, first);
    return WaveReadLaneFirst(first) + rank;
#endif
}
