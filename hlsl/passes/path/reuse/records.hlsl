// Path reuse (Bekaert, Sbert and Halton 2002): the light that one path finds also lights the pixels of a few others.
//
// A path's first matte vertex is its receiver. That has two sources: what its ray hits, and its light sample. What a
// source emits or scatters diffusely is the same for every viewer, so one ray tells whether it lights another path's
// receiver too. The paths of a visit form teams, and the balance heuristic divides each source's light among the members
// that could have found it. A path gives up the diffuse part of its own light for its parts of the team's. Both have the
// same mean, so no bias comes in.
#pragma once
#include "gpu/ReuseConstants.hlsl"
#include "lib/packing.hlsl"
#include "passes/path/reuse/teams.hlsl"

// REUSE_PARTS arrays, by slot.
RWStructuredBuffer<uint4> reuse_records;
// For each slot, a word for each role. It is 0 if the path has no such patch.
RWStructuredBuffer<uint4> patch_words;
// The sources that have light to lend: the slot with the role in its highest bits, and the `team_key`.
RWStructuredBuffer<uint2> lenders;
static const uint LENDER_ROLE_SHIFT = 30;

// The roles of a path's patches.
static const uint RECEIVER = 0;
static const uint RAY_SOURCE = 1;
static const uint LAMP_SOURCE = 2;

// The parts of `slot_radiance`. The light that comes by way of a diffuse source is kept apart, for a throughput of 1
// there: that of its own light sample, and all that lies beyond. So is that of the receiver's light sample.
static const uint ACCOUNT_OWN = 0;
static const uint ACCOUNT_SAMPLED = 1;
static const uint ACCOUNT_BEYOND = 2;
static const uint ACCOUNT_LAMP = 3;

// The parts of `reuse_records`. First comes each role's position and normal.
static const uint PART_PATCHES = 0;
// The receiver's diffuse albedo, times the path's throughput there.
static const uint PART_ALBEDO = 3;
// The path's true throughput at its ray's source.
static const uint PART_THROUGHPUT = 4;
// For that source's two accounts, what turns their light into the radiance to lend over the density of the ray.
static const uint PART_FACTORS = 5;
// The light sample's weighted radiance over its density, if nothing is in the way.
static const uint PART_LAMP = 6;

// A patch's word holds its `least_cosine` in the lowest byte, and then two flags and its kind. The upper half holds a
// receiver's chance, or a bit for each member of the team that does not see the source.
static const uint PATCH_LAYERED = 1 << 8;
static const uint PATCH_DISTANT = 1 << 9;
static const uint PATCH_KIND_SHIFT = 10;
static const uint PATCH_KINDS = 64;
static const uint PATCH_UPPER_SHIFT = 16;

// A receiver or a source.
struct Patch {
    // Clear of the surface, on the side that counts. For the environment, the direction to it.
    float3 position;
    bool is_distant;
    // The shading normal of a receiver, and the geometric one of a source.
    float3 normal;
    // Within this cone, all of the surface's normals agree on the side. It is 0 if there is no patch.
    float least_cosine;
    // Whether a layer takes light from the diffuse lobe at grazing angles.
    bool is_layered;
    // A receiver takes only from sources of its kind. See `receiver_kind`.
    uint kind;
    // For a receiver, how likely its diffuse lobe is to be sampled.
    float chance;

    // Roughly what the layer lets through. It errs low, so that a path gives up no more light than it has.
    float falloff(float cosine) { return is_layered ? 1 - square(1 - cosine) * (1 - cosine) : 1; }

    // Of unit length for the environment.
    float3 offset_from(float3 origin) { return is_distant ? position : position - origin; }
};

void store_patch(uint slot, uint role, Patch patch) {
    reuse_records[part(slot, PART_PATCHES + role)] = words(patch.position, pack_direction(patch.normal));
    patch_words[slot][role] = pack_bytes(float4(patch.least_cosine, 0, patch.chance, 0))
            | (patch.is_layered ? PATCH_LAYERED : 0) | (patch.is_distant ? PATCH_DISTANT : 0)
            | patch.kind << PATCH_KIND_SHIFT;
}

Patch unpack_patch(uint4 place, uint word) {
    Patch patch = {
        asfloat(place.xyz), bool(word & PATCH_DISTANT), unpack_direction(place.w), unpack_bytes(word).x,
        bool(word & PATCH_LAYERED), (word >> PATCH_KIND_SHIFT) % PATCH_KINDS, unpack_bytes(word).z
    };
    return patch;
}

Patch load_patch(uint slot, uint role) {
    return unpack_patch(reuse_records[part(slot, PART_PATCHES + role)], patch_words[slot][role]);
}

// How a receiver sees a source, if nothing is in the way. All are 0 if it may not take its light.
struct Link {
    // The solid angle that a unit of the source's area covers.
    float solid_angle;
    // Roughly how likely the receiver's own path is to find the source, and how much light passes.
    float density, transfer;
};

Link link_between(Patch receiver, Patch source) {
    Link link = (Link)0;
    float3 offset = source.offset_from(receiver.position);
    float nearness = rsqrt(length_squared(offset));
    float arriving = dot(offset, receiver.normal) * nearness, leaving = -dot(offset, source.normal) * nearness;
    bool are_alike = receiver.least_cosine > 0 && source.least_cosine > 0 && receiver.kind == source.kind;
    if (are_alike && arriving > receiver.least_cosine && leaving > source.least_cosine) {
        link.solid_angle = leaving * square(nearness);
        link.density = arriving * link.solid_angle * receiver.chance;
        link.transfer = arriving * link.solid_angle * receiver.falloff(arriving) * source.falloff(leaving);
    }
    return link;
}
