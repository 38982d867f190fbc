// The mean luminance of each cell of a coarse grid over the image. Averaging before the logarithm is taken keeps a
// noisy image from reading darker than the converged one.
#include "lib/image.hlsl"
#include "lib/math.hlsl"

Texture2D<float4> radiance;
RWTexture2D<float> cells;

static const uint TAPS_ACROSS = 4;

[numthreads(8, 8, 1)]
void main(uint2 cell : SV_DispatchThreadID) {
    uint2 grid = size_of(cells), size = size_of(radiance);
    if (any(cell >= grid)) return;

    float sum = 0;
    for (uint y = 0; y < TAPS_ACROSS; y++) {
        for (uint x = 0; x < TAPS_ACROSS; x++) {
            float2 uv = (cell + (float2(x, y) + 0.5) / TAPS_ACROSS) / grid;
            sum += luminance(radiance[uint2(uv * size)].rgb);
        }
    }
    cells[cell] = sum / (TAPS_ACROSS * TAPS_ACROSS);
}
