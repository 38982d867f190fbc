// Keeps the parts of a large shader from sharing registers.
#pragma once
#include "lib/view.hlsl"

// Runs a statement in a branch that is always taken, though no compiler can know that. So the descriptors that it loads and
// the comparisons that it makes are not kept for later code, which AMD's GPUs would have too few scalar registers for.
#define APART [branch] if (int(view.size.x) > -__LINE__)
