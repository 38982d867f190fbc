// A list can be longer than one axis of a dispatch, so passes over lists are dispatched as grids.
#pragma once
#include "gpu/GridConstants.hlsl"

// Numbers the threads of a dispatch so that those of each group are consecutive.
uint thread_index(uint2 thread) {
    uint2 group = thread / GROUP_SIDE, within = thread % GROUP_SIDE;
    return ((group.y * GROUPS_ACROSS + group.x) * GROUP_SIDE + within.y) * GROUP_SIDE + within.x;
}
