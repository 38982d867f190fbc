// The vertices of a sample's light paths, in a hashed grid whose cells grow with their distance from the camera.
//
// A cell has a few buckets. Each keeps one of the photons that fall in it, at random, and counts them all (Hachisuka and
// Jensen 2010). So a look-up takes bounded time, and does not depend on the order in which threads ran.
#pragma once
#include "gpu/Photon.hlsl"
#include "lib/packing.hlsl"
#include "lib/random.hlsl"
#include "passes/path/light/plan.hlsl"

// KEPT_VERTICES for each light path of each sample of the run.
RWStructuredBuffer<Photon> photons;
// For each sample, `light_run.buckets` pairs of a count and the greatest ticket.
RWStructuredBuffer<uint2> photon_buckets;

// A cell is at least this many radii wide, so that a look-up meets two along each axis.
static const float RADII_PER_CELL = 2.2;

uint first_photon(uint sample) { return (sample - light_run.first_sample) * light_run.most_paths * KEPT_VERTICES; }

// The logarithm of the width of the cells at this distance from the camera.
float photon_level(float distance, bool in_medium, uint sample) {
    return ceil(log2(RADII_PER_CELL * merge_radius(distance, in_medium, sample)));
}

// A cell's coordinates, and its level.
int4 photon_cell(float3 position, bool in_medium, uint sample) {
    float level = photon_level(distance_from_camera(position), in_medium, sample);
    return int4(grid_cell(position, level), level);
}

uint first_bucket(int4 cell, uint sample) {
    uint place = hash(asuint(cell)) * BUCKETS_PER_CELL & (light_run.buckets - 1);
    return (sample - light_run.first_sample) * light_run.buckets + place;
}

// A photon's ticket is a hash of its number within its sample, which can be undone.
uint ticket_key(uint sample) { return hash(uint2(sample, view.seed)); }

void file_photon(Photon photon, uint number, uint sample) {
    uint first = first_bucket(photon_cell(photon.position, photon.flags & PHOTON_IN_MEDIUM, sample), sample);
    uint ticket = hash(number ^ ticket_key(sample)), bucket = first + ticket % BUCKETS_PER_CELL;
    InterlockedAdd(photon_buckets[bucket].x, 1);
    InterlockedMax(photon_buckets[bucket].y, ticket);
}

Photon photon_with_ticket(uint ticket, uint sample) {
    return photons[first_photon(sample) + (unhash(ticket) ^ ticket_key(sample))];
}
