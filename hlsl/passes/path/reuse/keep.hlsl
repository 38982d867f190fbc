// Stands in for `lend.hlsl` where each path keeps its own light.
#pragma once
#include "lib/vertex.hlsl"
#include "passes/path/path.hlsl"

typedef bool Loan;

bool is_offered(Path path) { return false; }
Loan begin_step(Path path, Step step) { return false; }
void lend_sky(Path path, float3 emitted, Loan loan) {}
void lend_emitter(Path path, Surface s, float3 emitted, Loan loan) {}
void take_part(Path path, PathVertex<GuidedSampling> vertex, MaterialPoint material, Loan loan) {}
void end_step(Path path, PathVertex<GuidedSampling> vertex, Loan loan, Step step) {}
