// The tracing interface. A pass that includes this file runs on all three tracers.
//
//   Hit trace_closest(Ray ray);   the nearest hit, or one whose instance is NONE
//   bool trace_shadow(Ray ray);   whether anything blocks the ray; `Interface` surfaces do not
//   TRACE_KERNEL(uint2 pixel) { ... }   the entry point; threads may lie past the dispatch's edge
//
// A kernel may instead take a `uint` or a `uint3`, for a dispatch in one or three dimensions.
#pragma once
#include "lib/ray.hlsl"
#include "lib/surface.hlsl"
#include "lib/trace/entry.hlsl"

#if TRACER_PIPELINE
#include "lib/trace/pipeline.hlsl"
#elif TRACER_QUERY
#include "lib/trace/query.hlsl"
#else
#include "lib/trace/compute.hlsl"
#endif

#define TRACE_KERNEL(parameter) void trace_kernel(parameter); TRACE_ENTRY(parameter) void trace_kernel(parameter)
