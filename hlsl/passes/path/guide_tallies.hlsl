// Where each count lies in the guide's training buffer.
#pragma once
#include "gpu/GuideConstants.hlsl"

// For the whole image.
static const uint TALLY_LIT_PATHS = 0;
static const uint TALLY_LOG_RADIANCE = 1;

uint visits_tally(uint cell) { return GUIDE_HEADER_TALLIES + cell * GUIDE_CELL_TALLIES; }
uint bin_tally(uint cell, uint bin) { return visits_tally(cell) + 1 + bin; }
uint cluster_tally(uint cell, uint cluster) { return bin_tally(cell, GUIDE_BINS) + cluster; }
