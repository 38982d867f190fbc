// Copies one slice of an image, with the chosen channel first. A target of one channel then holds only that.
#include "lib/image.hlsl"

#if IS_VOLUME
Texture3D<TEXEL> source;
#else
Texture2D<TEXEL> source;
#endif
StructuredBuffer<uint2> slice_and_channel;
RWTexture2D<TEXEL> flat;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (any(pixel >= size_of(flat))) return;
#if IS_VOLUME
    TEXEL texel = source[uint3(pixel, slice_and_channel[0].x)];
#else
    TEXEL texel = source[pixel];
#endif
    flat[pixel] = TEXEL(texel[slice_and_channel[0].y], texel.gba);
}
