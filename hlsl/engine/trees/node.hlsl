// Reads and writes the child slots of a wide node, as `lib/trace/wide_node.hlsl` tests them.
#pragma once
#include "gpu/BvhNode.hlsl"
#include "gpu/TreeConstants.hlsl"
#include "lib/trace/wide_node.hlsl"

// A slot's byte holds its first bit in a ray's hit mask, and above that the bits to set there.
static const uint SLOT_BITS_SHIFT = 5;

uint slot_byte(BvhNode node, uint slot) { return node.children[slot / 4] >> 8 * (slot % 4) & 0xff; }
uint inner_slots(BvhNode node) { return node.exponents_and_inner >> 24; }
bool holds_node(BvhNode node, uint slot) { return inner_slots(node) >> slot & 1; }

// Of a slot that holds a node.
uint child_in(BvhNode node, uint slot) { return node.first_child + countbits(inner_slots(node) & ((1u << slot) - 1)); }

// Of a slot that does not.
uint first_leaf_in(BvhNode node, uint slot) { return node.first_leaf + slot_byte(node, slot) % (1u << SLOT_BITS_SHIFT); }
uint leaf_count_in(BvhNode node, uint slot) { return countbits(slot_byte(node, slot) >> SLOT_BITS_SHIFT); }

// Puts a byte in one of eight places that are zero.
uint2 with_byte(uint2 bytes, uint slot, uint value) {
    uint word = value << 8 * (slot % 4);
    return bytes | (slot < 4 ? uint2(word, 0) : uint2(0, word));
}

void put_node(inout BvhNode node, uint slot) {
    node.exponents_and_inner |= 1u << (24 + slot);
    node.children = with_byte(node.children, slot, 1u << SLOT_BITS_SHIFT | (FIRST_CHILD_BIT + slot));
}

// `first` counts from the node's first leaf.
void put_leaves(inout BvhNode node, uint slot, uint first, uint count) {
    node.children = with_byte(node.children, slot, ((1u << count) - 1) << SLOT_BITS_SHIFT | first);
}
