// Traces diffuse rays, or with SPECULAR rays of the specular lobes. A ray finds emitted light by itself, and with CACHE
// names the cell that holds the rest. `collect.hlsl` reads that cell once this frame has trained it.
//
// With WALK_SCATTERS, a sharp reflection is lit where it lands, and only then goes on to the cache.
#include "gpu/Gathering.hlsl"
#include "passes/lighting/lib/cache.hlsl"
#include "passes/lighting/lib/clusters.hlsl"
#include "lib/layer/reflectance.hlsl"
#include "lib/print.hlsl"
#include "passes/lighting/lib/gathered.hlsl"
#include "passes/lighting/lib/rays.hlsl"
#include "passes/lighting/lib/walk.hlsl"

ConstantBuffer<Gathering> constants;
RWStructuredBuffer<PackedRay> rays;

// A reflection that gives less than this share of a surface's albedo is too faint to show the cache's blur.
static const float NOTICEABLE_SHARE = 0.3;
// Rays shorter than a cell is wide use cells up to this many times finer, which keeps corners dark.
static const float MAX_REFINEMENT = 2;
// Such a cell decides much of a few pixels' light, so its noise would show. It is trained this many times as often.
static const float NEAR_TRAINING = 6;
// A ray that is shorter than this share of a cell has hit within a crevice.
static const float CREVICE_SHARE = 0.1;
// No light sample stands for a mirrored ray. It counts as this many times denser, which gives it all of a broad light
// and still no firefly from a small one.
static const float FOLDED_DENSITY = 8;

// How fast the ray's cone widens, which is infinite if nothing sharp can be seen along it.
float start_walk(ShadingPoint p, Noise noise, inout Walk walk) {
    float2 u = noise.next2();
    float3 normal = p.appearance.normal, direction;
#if SPECULAR
    AppearanceLobes lobes = appearance_lobes(p.appearance, p.wo);
    float chance = p.reflection_chance(lobes);
    if (!p.transmits() || choose(u.x, chance)) {
        SpecularSample reflection = appearance_sample_specular(lobes, u);
        direction = reflection.wi;
        walk.last.pdf = chance * reflection.pdf;
        walk.throughput = reflection.weight / (p.transmits() ? chance : 1);
    } else {
        float3 facet = lobes.frame.to_world(sample_ggx(lobes.wo, lobes.widths, u));
        walk.throughput = lobes.transmitted / (1 - chance);
        // A thin wall sends the reflected lobe out of its back.
        if (p.eta == 1) direction = reflect(reflect(-p.wo, facet), normal);
        else direction = pass_glass(p.wo, facet, p.eta, walk.throughput);
    }
    float3 albedo = p.specular_albedo(lobes);
    walk.throughput /= albedo;
    walk.ray = p.ray(direction);
    return average(albedo) > NOTICEABLE_SHARE * average(albedo + lobes.diffuse) ? lobes.alpha : FAR_AWAY;
#else
    if (choose(u.x, p.appearance.translucency)) normal = -normal;
    direction = frame_around(normal).to_world(sample_cosine_hemisphere(u));
    walk.last.pdf = p.diffuse_shape(direction);
    walk.throughput = 1;
    walk.ray = p.ray(direction);
    return FAR_AWAY;
#endif
}

// The cell that stands for a hit.
uint cell_for(ShadingPoint p, Walk walk, Hit hit, Surface s, inout Random random) {
    float width = cell_width_at(max(distance(s.position, view.position), p.path_length / 2));
    bool is_near = hit.t < width;
    bool is_in_crevice = hit.t < CREVICE_SHARE * width;
    width = clamp(hit.t, width / MAX_REFINEMENT, width);
    float3 position = s.position;
    if (SPECULAR || is_near) {
        // Dithering turns the cells' borders into a blur.
        position += frame_around(s.normal).to_world(float3(1.4 * width * (random.next2() - 0.5), 0));
    }
    float u = random.next() / (is_near ? NEAR_TRAINING : 1);
    return use_cell(cell_point(s, position, -walk.ray.direction, width, is_in_crevice), hit, walk.interior, u);
}

KERNEL(uint2 thread) {
    uint2 place = uint2(thread.x, thread.y / ray_grid.rays), pixel = tracing_pixel(place);
    if (any(pixel >= view.size)) return;
    print_for_pixel(view.first_pixel + pixel);
    ShadingPoint p = load_point(pixel);
    if (SPECULAR ? !p.has_specular() || shares_rays(p) : !p.has_diffuse()) return;

    uint stream = SPECULAR ? STREAM_SPECULAR : STREAM_DIFFUSE;
    Random random = random_at(thread, stream);
    Walk walk = (Walk)0;
    walk.last.position = p.position;
    walk.last.horizon = p.receiver_normal();
    walk.last.sampling.skips_punctual = !(HAS_PUNCTUAL_LIGHTS || HAS_DIRECTIONAL_LIGHTS) || is_clustered(p.offset);
    uint ray = thread.y % ray_grid.rays;
    float spread = start_walk(p, ray_noise(pixel, stream, ray_number(ray)), walk);
    if (EXACT_MATERIALS) {
        DiffuseSpecular factors = reflectance_at(p).correction(walk.ray.direction);
        walk.throughput *= SPECULAR ? factors.specular : factors.diffuse;
    }
    walk.interior = p.interior(walk.ray.direction);

    GatheredRay result = { (float3)0, NONE, (float3)0, 1, walk.ray.direction };
    float cone_width = pixel_width_at(p.path_length);
    bool may_fold = p.footing != 0;
    uint bounce = 0;
    [loop] while (any(walk.throughput > 0)) {
        Hit hit;
        Surface s;
        if (!advance(walk, random, hit, s)) break;
        // A tilted shading normal sends some rays into their own surface. It mirrors them, unless it is pbrt's.
        if (bounce + walk.scatterings == 0 && abs(dot(s.normal, s.position - p.position)) < 2 * p.clearance(s.normal)) {
            if (!may_fold) break;
            may_fold = false;
            walk.ray = ray_from(s, reflect(walk.ray.direction, s.normal));
            walk.last.pdf *= FOLDED_DENSITY;
            continue;
        }
        if (bounce == 0) result.distance_share = hit.t / (hit.t + p.path_length);
#if WALK_SCATTERS
        cone_width += (min(spread, 1) + view.cone_spread) * hit.t;
#if CACHE
        bool is_lit_here = spread < 1 && cone_width < constants.lit_share * cell_width_at(p.path_length + hit.t);
#else
        bool is_lit_here = bounce == 0 || spread < SHARP_ROUGHNESS;
#endif
        if (is_lit_here && bounce < constants.max_bounces) {
            set_footprint(s, walk.ray.direction, cone_width);
            float alpha;
            if (!scatter(walk, s, min(spread, SHARP_ROUGHNESS), random, alpha)) break;
            spread += alpha;
            bounce++;
            continue;
        }
#endif
#if CACHE
        result.cell = cell_for(p, walk, hit, s, random);
#endif
        break;
    }
    bool is_usable = is_finite(walk.radiance + walk.throughput);
    result.radiance = is_usable ? walk.radiance : 0;
    result.throughput = is_usable ? walk.throughput : 0;
    rays[ray_index(place, ray)] = pack_ray(result, random.next());
}
