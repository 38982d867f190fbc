// Dispersion with one path for a pixel. Pixels look through such glass in red, green and blue by turns, and
// `join_colors.hlsl` gives each the two channels that it lacks.
#pragma once
#include "gpu/SpectrumBands.hlsl"

// Any 3x3 pixels hold each channel three times, centred on the middle one. The pattern stands still, so history holds.
uint mosaic_channel(uint2 pixel) { return (pixel.x + pixel.y) % 3; }

// The band in the middle of that channel's third of the spectrum, which runs from violet to red.
uint mosaic_band(uint2 pixel) { return 1 + BAND_COUNT * (5 - 2 * mosaic_channel(pixel)) / 6; }
