// Writes the changed elements of a packed buffer. One group takes each block of 64 elements.
#include "gpu/ChangedBlock.hlsl"
#include "gpu/Scatter.hlsl"
#include "gpu/ScatterConstants.hlsl"

ConstantBuffer<Scatter> scatter;
StructuredBuffer<ChangedBlock> blocks;
ByteAddressBuffer source;
RWByteAddressBuffer target;

// The place in the block of each changed element, in order.
groupshared uint places[SCATTER_BLOCK_SIZE];

uint count_bits(uint2 mask) { return countbits(mask.x) + countbits(mask.y); }

[numthreads(SCATTER_BLOCK_SIZE, 1, 1)]
void main(uint2 group : SV_GroupID, uint thread : SV_GroupIndex) {
    uint index = group.y * SCATTER_ROW_LENGTH + group.x;
    if (index >= scatter.block_count) return;
    ChangedBlock block = blocks[index];
    uint bit = 1u << thread % 32;
    uint2 before = block.mask & (thread < 32 ? uint2(bit - 1, 0) : uint2(~0u, bit - 1));
    if (block.mask[thread / 32] & bit) places[count_bits(before)] = thread;
    GroupMemoryBarrierWithGroupSync();

    // Neighbouring threads copy neighbouring words.
    uint words = scatter.words_per_element;
    for (uint word = thread; word < count_bits(block.mask) * words; word += SCATTER_BLOCK_SIZE) {
        uint to = (block.first + places[word / words]) * words + word % words;
        uint from = scatter.source_is_packed ? block.packed_start * words + word : to;
        target.Store(4 * to, source.Load(4 * from));
    }
}
