// How many light paths each sample has, and how large a patch they are averaged over.
#pragma once
#include "gpu/LightPathConstants.hlsl"
#include "gpu/LightPathFocus.hlsl"
#include "gpu/LightPathRun.hlsl"
#include "gpu/LightPathVerdict.hlsl"
#include "lib/view.hlsl"

ConstantBuffer<LightPathRun> light_run;
StructuredBuffer<LightPathFocus> light_focus;
StructuredBuffer<LightPathVerdict> light_verdict;

// The radius of a merge falls with this power of the sample's number. Bias and noise then both go to zero (Knaus and
// Zwicker 2011, with an alpha of 0.7).
static const float RADIUS_DECAY = -0.15;
// Photons are sparser in a medium than on a surface, so its radius is this many times as large.
static const float MEDIUM_RADIUS_SCALE = 4;
// What lies beside the camera is seen only in mirrors, so it counts as this share of the subject's distance away.
static const float NEAREST_MERGE = 0.25;
// However few the pixels, a radius looks no larger than this angle.
static const float WIDEST_MERGE = 0.03;

uint light_paths_per_sample() { return uint(ceil(light_verdict[0].share * light_run.most_paths)); }
bool light_paths_pay() { return light_verdict[0].pays; }

float distance_from_camera(float3 position) { return camera_distance(position - view.position); }

// The area of a pixel's cone at a point.
float pixel_area_at(float3 position) { return square(pixel_width_at(distance_from_camera(position))); }

// For weights, the width of that cone is rounded to a power of two, so that nearby pixels have the same.
float lens_level(float3 position) { return round(log2(pixel_width_at(distance_from_camera(position)))); }
float lens_area(float3 position) { return exp2(2 * lens_level(position)); }

// What is left in this sample of the first one's radius.
float shrinkage(uint sample) { return pow(float(sample % FIRST_PILOT_SAMPLE + 1), RADIUS_DECAY); }

// How far from a camera path's vertex, at this distance from the camera, a photon of this sample counts as on it.
float merge_radius(float distance, bool in_medium, uint sample) {
    float pixels = light_run.radius_pixels * shrinkage(sample);
    if (view.cone_spread > 0) pixels = min(pixels, WIDEST_MERGE / view.cone_spread);
    if (in_medium) pixels *= MEDIUM_RADIUS_SCALE;
    return pixels * pixel_width_at(max(distance, NEAREST_MERGE * light_focus[0].distance));
}
