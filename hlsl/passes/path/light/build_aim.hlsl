// From the pilot's tallies to the number of light paths and their aim. A group takes a cluster, and a thread a row of its
// bins. With no tallies, paths leave as the lights would send them.
#include "gpu/AimChoice.hlsl"
#include "gpu/LightPathConstants.hlsl"
#include "gpu/LightPathVerdict.hlsl"
#include "lib/light.hlsl"
#include "passes/path/light/tallies.hlsl"

ConstantBuffer<AimChoice> choice;
StructuredBuffer<uint> pilot_tallies;
RWStructuredBuffer<LightPathVerdict> light_verdict;
RWStructuredBuffer<float> aim_clusters;
RWStructuredBuffer<float> aim_shares;
RWStructuredBuffer<float> aim_bins;

// The greatest share of the choices that follows what was learnt.
static const float MOST_AIMED = 0.8;
// The hits at which the clusters' tallies are trusted by half.
static const float HALF_TRUST_HITS = 32;
// Where light paths dominate this share of the pilot's samples, all of them are traced. Below the other they do not pay.
static const float AMPLE_IMAGE_SHARE = 0.03;
static const float LEAST_IMAGE_SHARE = 0.0001;

groupshared float row_totals[AIM_SIDE];
groupshared uint row_bins_hit[AIM_SIDE];

float cluster_hits(uint cluster) { return pilot_tallies[cluster_hits_tally(cluster)] / FULL_HIT; }

// Before anything is learnt: a like share for the tree and for each kind of distant light, and by intensity in the tree.
float unaimed_weight(uint cluster) {
    if (!(light_set.clusters >> cluster & 1)) return 0;
    if (cluster >= CLUSTER_ENVIRONMENT) return 1;
    return light_nodes[cluster_root(cluster)].intensity / light_nodes[0].intensity;
}

void build_clusters() {
    float all_hits = 0, all_unaimed = 0;
    for (uint cluster = 0; cluster < LIGHT_CLUSTERS; cluster++) {
        all_hits += cluster_hits(cluster);
        all_unaimed += unaimed_weight(cluster);
    }
    float trust = MOST_AIMED * all_hits / (all_hits + HALF_TRUST_HITS), total = 0;
    for (uint next = 0; next < LIGHT_CLUSTERS; next++) {
        total += lerp(unaimed_weight(next) / all_unaimed, all_hits > 0 ? cluster_hits(next) / all_hits : 0, trust);
        aim_clusters[next] = light_set.clusters >> next > 1 ? min(total, 1) : 1;
    }
}

// Noise from light paths grows with their share of the image and falls with their number, and time grows with it. The
// best number therefore follows the root of that share.
float paying_share() {
    float image_share = pilot_tallies[image_share_tally()] / (FULL_HIT * max(choice.pilot_samples, 1));
    return image_share < LEAST_IMAGE_SHARE ? 0 : min(sqrt(image_share / AMPLE_IMAGE_SHARE), 1);
}

// A bin's tally with some of its neighbours', since the pilot may have missed the rim of what matters.
float blurred_tally(uint cluster, int2 bin) {
    const float OWN_WEIGHT = 8;
    float sum = 0;
    [unroll] for (int i = 0; i < 9; i++) {
        int2 step = int2(i % 3, i / 3) - 1, near = clamp(bin + step, 0, int(AIM_SIDE) - 1);
        sum += (all(step == 0) ? OWN_WEIGHT : 1) * pilot_tallies[cluster * AIM_BINS + near.y * AIM_SIDE + near.x];
    }
    return sum;
}

[numthreads(AIM_SIDE, 1, 1)]
void main(uint cluster : SV_GroupID, uint row : SV_GroupThreadID) {
    if (cluster == 0 && row == 0) {
        build_clusters();
        LightPathVerdict verdict = (LightPathVerdict)0;
        verdict.share = light_set.clusters != 0 ? max(paying_share(), choice.least_share) : 0;
        verdict.pays = verdict.share > 0 && (choice.is_presumed || paying_share() > 0);
        light_verdict[0] = verdict;
    }
    uint first = cluster * AIM_BINS + row * AIM_SIDE, bins_hit = 0;
    float sum = 0;
    for (uint column = 0; column < AIM_SIDE; column++) {
        sum += blurred_tally(cluster, int2(column, row));
        aim_bins[first + column] = sum;
        bins_hit += pilot_tallies[first + column] > 0;
    }
    row_totals[row] = sum;
    row_bins_hit[row] = bins_hit;
    GroupMemoryBarrierWithGroupSync();

    float before = 0, total = 0, all_bins_hit = 0;
    for (uint other = 0; other < AIM_SIDE; other++) {
        if (other == row) before = total;
        total += row_totals[other];
        all_bins_hit += row_bins_hit[other];
    }
    for (uint i = first; i < first + AIM_SIDE; i++) {
        aim_bins[i] = before + aim_bins[i] < total ? (before + aim_bins[i]) / total : 1;
    }
    // If most bins that were hit were hit only once, many others would have been by a longer pilot.
    if (row == 0) aim_shares[cluster] = total > 0 ? MOST_AIMED * saturate(1 - all_bins_hit / cluster_hits(cluster)) : 0;
}
