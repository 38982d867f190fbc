// Divides the pixels of a large block into teams that share their light. A team's pixels lie far apart, so that the noise
// they have in common shows as no patch. They stay together for the whole render, which keeps their samples stratified.
#pragma once
#include "gpu/ReuseConstants.hlsl"
#include "lib/packing.hlsl"
#include "passes/path/wave.hlsl"

uint team_size() { return 1u << wave.team_bits; }

// Decides the teams of a slot's block.
uint team_key(uint slot) { return hash(uint2(slot_visit(slot).block, view.seed)); }

// The bit of a place in the block that this bit of a member's number flips. It also flips some lower ones.
uint leading_bit(uint bit) { return LARGE_BLOCK_PIXELS / 2 >> bit; }

// A path is member 0 of its own team. Any other member has the same number for it as it has for them.
uint team_member(uint slot, uint key, uint member) {
    [unroll] for (uint bit = 0; bit < MOST_TEAM_BITS; bit++) {
        if (member >> bit & 1) slot ^= leading_bit(bit) | (bytes_of(key)[bit] & (leading_bit(bit) - 1));
    }
    return slot;
}

// The number that a path has for the member of its team with the lowest slot. It differs for each of the team.
uint team_leader(uint slot, uint key) {
    uint member = 0;
    for (uint bit = 0; bit < wave.team_bits; bit++) {
        if (team_member(slot, key, member) & leading_bit(bit)) member |= 1u << bit;
    }
    return member;
}
