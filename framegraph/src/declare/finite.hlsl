// Looks for NaN and infinity in what one pass has written. Only the first check of a frame that finds any is recorded.
#include "gpu/FiniteCheck.hlsl"
#include "gpu/FiniteVerdict.hlsl"

ConstantBuffer<FiniteCheck> check;
RWStructuredBuffer<FiniteVerdict> verdict;

Texture2DArray<float4> layers;
Texture3D<float4> volume;
ByteAddressBuffer elements;
// Where each float lies in an element, in bytes.
StructuredBuffer<uint> float_offsets;

// Compilers may assume that arithmetic meets no NaN, so the test is on the bits.
static const uint EXPONENT_BITS = 0x7f800000;

void test(uint4 bits, uint index) {
    if (all((bits & EXPONENT_BITS) != EXPONENT_BITS)) return;
    uint earlier;
    InterlockedCompareExchange(verdict[0].check, 0, check.number, earlier);
    if (earlier != 0 && earlier != check.number) return;
    InterlockedAdd(verdict[0].count, 1);
    InterlockedMax(verdict[0].not_first, ~index);
}

uint index_of(uint3 texel) { return (texel.z * check.size.y + texel.y) * check.size.x + texel.x; }

[numthreads(8, 8, 1)]
void check_layers(uint3 texel : SV_DispatchThreadID) {
    if (all(texel < check.size)) test(asuint(layers[texel]), index_of(texel));
}

[numthreads(8, 8, 1)]
void check_volume(uint3 texel : SV_DispatchThreadID) {
    if (all(texel < check.size)) test(asuint(volume[texel]), index_of(texel));
}

// `size` is the floats in an element, the elements, and the bytes from one to the next.
[numthreads(64, 1, 1)]
void check_buffer(uint thread : SV_DispatchThreadID) {
    for (uint element = thread; element < check.size.y; element += check.threads) {
        for (uint field = 0; field < check.size.x; field++) {
            test(elements.Load(element * check.size.z + float_offsets[field]), index_of(uint3(field, element, 0)));
        }
    }
}
