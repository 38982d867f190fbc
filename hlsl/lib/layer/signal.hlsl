// A signal is one frame's noisy estimate of light, with the albedo divided out. Its alpha is one of these markers, or
// says how far the light came from: that distance's share of the whole path from the camera.
#pragma once

// The pixel took no sample in this frame.
static const float SKIPPED = -1;
// The pixel has no surface, or none with this kind of reflection.
static const float ABSENT = -2;
// The sample has no noise, so a filter could only blur it.
static const float EXACT = 2;

// The square of a radiance may not fit a float. So spreads are stored as roots, and are squared only after division by
// the largest value nearby, which is taken to be at least this.
static const float FAINTEST = 1e-36;
