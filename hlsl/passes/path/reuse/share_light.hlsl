// Divides each source's light within its team, and completes each path's radiance. A group takes a visit.
#include "passes/path/reuse/records.hlsl"

groupshared Patch receivers[LARGE_BLOCK_PIXELS];
// For the group's sources of one role: a bit for each member of the team that sees it, the `Link::transfer` to each of
// those, and the light that they get for a unit of that.
groupshared uint viewers[LARGE_BLOCK_PIXELS];
groupshared float transfers[1u << MOST_TEAM_BITS][LARGE_BLOCK_PIXELS];
groupshared float3 offers[LARGE_BLOCK_PIXELS];

// Notes the transfers from a path's source. Returns the sum of the densities with which its team would find that.
float link_team(uint place, uint key, Patch source) {
    float density = 0;
    for (uint member = 0; member < team_size(); member++) {
        Link link = link_between(receivers[team_member(place, key, member)], source);
        transfers[member][place] = link.transfer;
        if (viewers[place] >> member & 1) density += link.density;
    }
    return density;
}

// What a team's sources give to the receiver of one of its paths.
float3 team_light(uint place, uint key) {
    float3 sum = 0;
    for (uint member = 0; member < team_size(); member++) {
        uint other = team_member(place, key, member);
        if (viewers[other] >> member & 1) sum += offers[other] * transfers[member][other];
    }
    return sum;
}

// What a path's receiver gains or loses, for a unit of albedo, when its team shares the sources of one role. `lent` is
// the radiance of its own over the density with which it found that. Each thread of the group must call it.
float3 exchange(uint slot, uint key, uint role, uint word, float3 lent) {
    uint place = slot % LARGE_BLOCK_PIXELS;
    float3 given_up = 0;
    GroupMemoryBarrierWithGroupSync();
    viewers[place] = 0;
    if (word != 0) {
        Patch source = load_patch(slot, role);
        Link link = link_between(receivers[place], source);
        float3 alone = lent * INV_PI / link.solid_angle;
        if (link.density > 0 && is_finite(alone + link.density)) {
            viewers[place] = ~word >> PATCH_UPPER_SHIFT;
            offers[place] = alone * (link.density / link_team(place, key, source));
            given_up = alone * link.transfer;
        }
    }
    GroupMemoryBarrierWithGroupSync();
    return team_light(place, key) - given_up;
}

float3 record(uint slot, uint index) { return asfloat(reuse_records[part(slot, index)].xyz); }
float3 account(uint slot, uint index) { return slot_radiance[part(slot, index)].rgb; }

[numthreads(LARGE_BLOCK_PIXELS, 1, 1)]
void main(uint slot : SV_DispatchThreadID, uint place : SV_GroupThreadID) {
    uint4 own_words = 0;
    if (slot < wave_slots()) own_words = patch_words[slot];
    receivers[place] = (Patch)0;
    if (own_words[RECEIVER] != 0) receivers[place] = load_patch(slot, RECEIVER);

    float3 own_light = 0, by_ray = 0, by_lamp = 0;
    if (own_words[RAY_SOURCE] != 0) {
        float3 sampled = account(slot, ACCOUNT_SAMPLED), beyond = account(slot, ACCOUNT_BEYOND);
        uint4 factors = reuse_records[part(slot, PART_FACTORS)];
        own_light = record(slot, PART_THROUGHPUT) * (sampled + beyond);
        by_ray = sampled * unpack_magnitudes(factors.xy).rgb + beyond * unpack_magnitudes(factors.zw).rgb;
    }
    if (own_words[LAMP_SOURCE] != 0) {
        own_light += account(slot, ACCOUNT_LAMP);
        by_lamp = record(slot, PART_LAMP);
    }
    uint key = team_key(slot);
    float3 gain = exchange(slot, key, RAY_SOURCE, own_words[RAY_SOURCE], by_ray);
    gain += exchange(slot, key, LAMP_SOURCE, own_words[LAMP_SOURCE], by_lamp);
    if (own_words[RECEIVER] != 0) slot_radiance[slot].rgb += own_light + record(slot, PART_ALBEDO) * gain;
}
