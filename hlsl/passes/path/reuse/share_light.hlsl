// Divides each source's light within its team, and completes each path's radiance. A group takes a visit.
#include "passes/path/reuse/records.hlsl"

groupshared uint4 places[2][LARGE_BLOCK_PIXELS];
groupshared uint2 words_of[LARGE_BLOCK_PIXELS];
// For each source, the light that a receiver gets for a unit of transfer and of albedo.
groupshared float3 offers[LARGE_BLOCK_PIXELS];

Patch patch_at(uint place, uint role) { return unpack_patch(places[role][place], words_of[place][role]); }

// Whether a path has a source, and this member of its team sees that.
bool is_seen(uint place, uint member) {
    return words_of[place][SOURCE] != 0 && !(words_of[place][SOURCE] >> (PATCH_UPPER_SHIFT + member) & 1);
}

// The sum of the densities with which a team would find the source of one of its paths.
float team_density(uint place, uint key) {
    Patch source = patch_at(place, SOURCE);
    float sum = 0;
    for (uint member = 0; member < team_size(); member++) {
        if (is_seen(place, member)) sum += link_between(patch_at(team_member(place, key, member), RECEIVER), source).density;
    }
    return sum;
}

// What a team's sources give to the receiver of one of its paths, for a unit of albedo.
float3 team_light(uint place, uint key) {
    Patch receiver = patch_at(place, RECEIVER);
    float3 sum = 0;
    for (uint member = 0; member < team_size(); member++) {
        uint other = team_member(place, key, member);
        if (is_seen(other, member)) sum += offers[other] * link_between(receiver, patch_at(other, SOURCE)).transfer;
    }
    return sum;
}

[numthreads(LARGE_BLOCK_PIXELS, 1, 1)]
void main(uint slot : SV_DispatchThreadID, uint place : SV_GroupThreadID) {
    uint2 own_words = 0;
    if (slot < wave_slots()) own_words = patch_words[slot];
    words_of[place] = own_words;
    [unroll] for (uint role = RECEIVER; role <= SOURCE; role++) {
        places[role][place] = 0;
        if (own_words[role] != 0) places[role][place] = reuse_records[part(slot, PART_PATCHES + role)];
    }
    GroupMemoryBarrierWithGroupSync();

    uint key = team_key(slot);
    float3 own_light = 0, given_up = 0, offer = 0;
    if (own_words[SOURCE] != 0) {
        float3 sampled = slot_radiance[part(slot, ACCOUNT_SAMPLED)].rgb, beyond = slot_radiance[part(slot, ACCOUNT_BEYOND)].rgb;
        own_light = asfloat(reuse_records[part(slot, PART_THROUGHPUT)].xyz) * (sampled + beyond);
        uint4 factors = reuse_records[part(slot, PART_FACTORS)];
        float3 diffuse = sampled * unpack_magnitudes(factors.xy).rgb + beyond * unpack_magnitudes(factors.zw).rgb;
        Link link = link_between(patch_at(place, RECEIVER), patch_at(place, SOURCE));
        float3 alone = diffuse * INV_PI / link.solid_angle;
        if (link.density > 0 && is_finite(alone + link.density)) {
            given_up = alone * link.transfer;
            offer = alone * (link.density / team_density(place, key));
        }
    }
    offers[place] = offer;
    GroupMemoryBarrierWithGroupSync();

    if (own_words[RECEIVER] == 0) return;
    float3 albedo = asfloat(reuse_records[part(slot, PART_ALBEDO)].xyz);
    slot_radiance[slot].rgb += own_light + albedo * (team_light(place, key) - given_up);
}
