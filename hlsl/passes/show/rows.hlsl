// Copies a run of words out of any buffer, so that only those are read back.

StructuredBuffer<uint> source;
// The first word, and how many there are.
StructuredBuffer<uint2> window;
RWStructuredBuffer<uint> words;

[numthreads(64, 1, 1)]
void main(uint thread : SV_DispatchThreadID) {
    for (uint index = thread; index < window[0].y; index += MOST_THREADS) words[index] = source[window[0].x + index];
}
