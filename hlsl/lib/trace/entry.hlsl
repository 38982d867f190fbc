// The entry point behind `TRACE_KERNEL`, in as many dimensions as the kernel's parameter has.
#pragma once
#include "lib/trace/counts.hlsl"

#if TRACER_PIPELINE
#define TRACE_MAIN(Index, axes, x, y, z) \
    [shader("raygeneration")] void main() { trace_kernel(DispatchRaysIndex().axes); store_trace_counts(); }
#else
#define TRACE_MAIN(Index, axes, x, y, z) \
    [numthreads(x, y, z)] void main(Index thread : SV_DispatchThreadID) { trace_kernel(thread); store_trace_counts(); }
#endif

// The parameter's type is pasted onto `TRACE_FOR_`. If that names one of these, its entry point becomes the second item
// of the list in `TRACE_ENTRY`, and else the two-dimensional one stays there.
#define TRACE_FOR_uint ~, TRACE_MAIN(uint, x, 64, 1, 1),
#define TRACE_FOR_uint3 ~, TRACE_MAIN(uint3, xyz, 4, 4, 4),
#define TRACE_SECOND(first, second, ...) second
#define TRACE_EXPAND_AND_PICK(...) TRACE_SECOND(__VA_ARGS__)
#define TRACE_ENTRY(parameter) TRACE_EXPAND_AND_PICK(TRACE_FOR_##parameter, TRACE_MAIN(uint2, xy, 8, 8, 1), ~)
