// Swaps red and blue.
Texture2D<float4> source;
RWTexture2D<float4> target;

[numthreads(8, 8, 1)]
void main(uint2 p : SV_DispatchThreadID) { target[p] = source[p].bgra; }
