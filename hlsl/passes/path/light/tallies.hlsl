// Where each count lies in the pilot's buffer: how often each bin's light paths have reached the image, then each
// cluster's, and then how much of the image they gave.
#pragma once
#include "gpu/LightClusters.hlsl"
#include "gpu/LightPathConstants.hlsl"

// The tally of a light path that has reached one pixel with its full weight.
static const float FULL_HIT = 64;

uint cluster_hits_tally(uint cluster) { return LIGHT_CLUSTERS * AIM_BINS + cluster; }
uint image_share_tally() { return cluster_hits_tally(LIGHT_CLUSTERS); }
