// One level of the depth pyramid: each texel takes the farthest of TILE by TILE texels of the source.
#include "lib/image.hlsl"

Texture2D<float> source;
RWTexture2D<float> target;

[numthreads(8, 8, 1)]
void main(uint2 texel : SV_DispatchThreadID) {
    uint2 source_size = size_of(source), target_size = size_of(target);
    if (any(texel >= target_size)) return;
    float farthest = 1;
    [unroll] for (uint i = 0; i < TILE * TILE; i++) {
        farthest = min(farthest, source[min(texel * TILE + uint2(i % TILE, i / TILE), source_size - 1)]);
    }
    target[texel] = farthest;
}
