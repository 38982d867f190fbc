// Empties a visibility image. Not every GPU has a fast clear for 64-bit integer targets, and compute is never slow.
RWTexture2D<uint2> ids;

[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID) {
    uint2 size;
    ids.GetDimensions(size.x, size.y);
    if (all(pixel < size)) ids[pixel] = 0;
}
