// Traces paths of its own, and tallies what each vertex's light sample and direction gave to the image.
// The tallies are integers, so they do not depend on the order in which threads run.
#include "gpu/GuideRound.hlsl"
#include "lib/print.hlsl"
#include "passes/path/guide_tallies.hlsl"
#include "passes/path/walk.hlsl"

ConstantBuffer<GuideRound> training;
RWStructuredBuffer<uint> tallies;

// Vertices beyond these do not teach directions.
static const uint MAX_LESSONS = 6;
// Tallies count in this share of a typical path's radiance, and one path adds at most the other many.
static const float TALLY_UNIT = 1.0 / 64;
static const float MAX_TALLY = 1 << 15;
// Added to a radiance's binary logarithm, so that sums of them stay positive.
static const int LOG_BIAS = 128;

// The first round only finds the geometric mean of the paths' radiance.
void tally_brightness(float radiance) {
    if (!(radiance > 0 && radiance < FAR_AWAY)) return;
    InterlockedAdd(tallies[TALLY_LIT_PATHS], 1);
    InterlockedAdd(tallies[TALLY_LOG_RADIANCE], uint(round(log2(radiance)) + LOG_BIAS));
}

float tally_unit() {
    return TALLY_UNIT * exp2(float(tallies[TALLY_LOG_RADIANCE]) / max(tallies[TALLY_LIT_PATHS], 1) - LOG_BIAS);
}

// Rounds up or down at random, so that faint light still adds up.
void tally(uint place, float units, float u) {
    if (units + u >= 1) InterlockedAdd(tallies[place], uint(min(units + u, MAX_TALLY)));
}

TRACE_KERNEL(uint2 thread) {
    thread.y += training.first_row;
    if (thread.x >= training.threads.x || thread.y >= training.end_row) return;
    print_for_no_pixel();
    Random random = random_from(hash(uint4(thread, training.index, ~view.seed)));
    bool learns = training.index > 0;
    float unit = learns ? tally_unit() : 1;
    // Where each vertex's direction is tallied, and the path's radiance before it went that way.
    uint places[MAX_LESSONS];
    float radiance_before[MAX_LESSONS];
    uint lessons = 0;
    Path path = (Path)0;
    float radiance = 0;
    bool alive = false;
    for (uint taken = 0; taken < training.paths_per_thread; taken += !alive) {
        if (!alive) {
            uint2 pixel = uint2((thread + random.next2()) / training.threads * view.size);
            path = start_path(pixel, sobol_sample(hash(random.state), 0), training.index > 1);
            radiance = 0;
            lessons = 0;
        }
        Step step = advance(path, trace_closest(path.ray));
        float direct = average(abs(unblocked_radiance(step)));
        radiance += average(abs(step.emitted)) + direct;
        alive = step.goes_on;
        if (learns && step.cell != NONE) {
            InterlockedAdd(tallies[visits_tally(step.cell)], 1);
            tally(cluster_tally(step.cell, step.connection.light.cluster), direct / unit, random.next());
            if (alive && step.guidable && lessons < MAX_LESSONS) {
                places[lessons] = bin_tally(step.cell, direction_bin(path.ray.direction));
                radiance_before[lessons++] = radiance;
            }
        }
        if (alive) continue;
        if (!learns) tally_brightness(radiance);
        for (uint i = 0; i < lessons; i++) tally(places[i], (radiance - radiance_before[i]) / unit, random.next());
    }
}
