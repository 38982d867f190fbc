// For passes that also run with ray tracing off. With TRACING at 0, every ray escapes.
#pragma once
#include "lib/view.hlsl"

#if TRACING
#include "lib/trace.hlsl"
#define KERNEL(parameter) TRACE_KERNEL(parameter)
#else
Hit trace_closest(Ray ray) { return no_hit(ray); }
bool trace_shadow(Ray ray) { return false; }
#define KERNEL(parameter) [numthreads(8, 8, 1)] void main(parameter : SV_DispatchThreadID)
#endif
#include "lib/passage.hlsl"
