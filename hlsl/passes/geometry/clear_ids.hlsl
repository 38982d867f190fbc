// Empties a visibility image. Not every GPU has a fast clear for 64-bit integer targets, and compute is never slow.
#include "lib/image.hlsl"

RWTexture2D<uint2> ids;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    if (all(pixel < size_of(ids))) ids[pixel] = 0;
}
