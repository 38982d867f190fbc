// The tracing interface. A pass that includes this file runs on all three tracers.
//
//   Hit trace_closest(Ray ray);   the nearest hit, or one whose instance is NONE
//   bool trace_shadow(Ray ray);   whether anything blocks the ray; `Interface` surfaces do not
//   TRACE_KERNEL(uint2 pixel) { ... }   the entry point; threads may lie past the dispatch's edge
#pragma once
#include "lib/ray.hlsl"
#include "lib/surface.hlsl"

#if TRACER_PIPELINE
#include "lib/trace/pipeline.hlsl"
#define TRACE_ENTRY [shader("raygeneration")] void main() { trace_kernel(DispatchRaysIndex().xy); }
#else
#if TRACER_QUERY
#include "lib/trace/query.hlsl"
#else
#include "lib/trace/compute.hlsl"
#endif
#define TRACE_ENTRY [numthreads(8, 8, 1)] void main(uint2 thread : SV_DispatchThreadID) { trace_kernel(thread); }
#endif

#define TRACE_KERNEL(parameter) void trace_kernel(parameter); TRACE_ENTRY void trace_kernel(parameter)
