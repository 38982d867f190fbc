// Divides each pixel's sum by the number of its samples.
#include "gpu/SampleRun.hlsl"
#include "lib/image.hlsl"

ConstantBuffer<SampleRun> batch;
Texture2D<float4> pixel_totals;
RWTexture2D<float4> mean;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(mean))) return;
    mean[pixel] = float4(pixel_totals[pixel].rgb / max(batch.before + batch.count, 1), 1);
}
