// From premultiplied radiance to that of what covers each pixel, so that the tone curve treats an edge as the inside.
#include "lib/image.hlsl"

Texture2D<float4> source;
Texture2D<float> alpha;
RWTexture2D<float4> target;

// Less than this rounds to nothing in a byte.
static const float LEAST_ALPHA = 0.5 / 255;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(target))) return;
    float covered = alpha[pixel * size_of(alpha) / size_of(target)];
    target[pixel] = float4(covered >= LEAST_ALPHA ? source[pixel].rgb / covered : 0, 1);
}
