// A wave: some samples of a band of rows, traced together a bounce at a time. Each path has a slot for its radiance,
// and the paths that are still alive are packed into queues, so that no thread idles for one that has ended.
#pragma once
#include "gpu/LightPathConstants.hlsl"
#include "gpu/Wave.hlsl"
#include "gpu/WaveConstants.hlsl"
#include "lib/print.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<Wave> wave;
// For each stage, the lengths of its queues and how much of them has been taken.
RWStructuredBuffer<uint> counters;
// Each path's radiance, and the mean of the part that came from photons.
RWStructuredBuffer<float4> slot_radiance;

uint counter(uint stage, uint which) { return stage * STAGE_COUNTERS + which; }

// Slots run down short columns, so that neighbouring threads cover a compact tile.
uint slots_per_sample() { return view.size.x * wave.rows; }

uint2 slot_pixel(uint slot) {
    uint column = slot % slots_per_sample() / TILE_ROWS;
    return uint2(column % view.size.x, wave.first_row + column / view.size.x * TILE_ROWS + slot % TILE_ROWS);
}

// From here on, the thread prints if its slot is a sample of the picked pixel.
void print_for_slot(uint slot) {
    if (wave.first_sample < FIRST_PILOT_SAMPLE) print_for_pixel(slot_pixel(slot));
    else print_for_no_pixel();
}

uint thread_index(uint2 thread) { return thread.y * DISPATCH_WIDTH + thread.x; }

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
