// Bakes what a rough dielectric coat lets through, and what it sends back down. One group takes each row.
//
// An entry's x is the transmitted share by the cosine outside, and its y the mean secant of that light inside. Its z
// is the share of diffuse light from the base that returns there, by `sqrt(1 - exp(-thickness))`.
#include "engine/tables/baking.hlsl"
#include "gpu/CoatBake.hlsl"

StructuredBuffer<CoatBake> rows;

static const uint TRANSMISSION_SAMPLES = 1024;
static const uint RETURN_SAMPLES = 8192;

float2 transmission(float eta, float2 alpha, float cosine) {
    float share = 0, cosines = 0;
    [loop] for (uint index = 0; index < TRANSMISSION_SAMPLES; index++) {
        FacetExit inside = enter_dielectric(cosine, alpha, eta, even_point(index));
        share += inside.weight;
        cosines += inside.weight * inside.direction.z;
    }
    return float2(share / TRANSMISSION_SAMPLES, cosines > 0 ? share / cosines : 1);
}

// `clear` is the share of the light that one thickness lets through.
float returned(float eta, float2 alpha, float clear) {
    float sum = 0;
    [loop] for (uint index = 0; index < RETURN_SAMPLES && clear > 0; index++) {
        float3 u = even_point(index);
        float3 up = sample_lambertian(u.xy);
        FacetExit down = sample_dielectric(up, alpha, 1 / eta, float2(u.z, kronecker(EVEN_STEP_W, index))).reflected;
        float thicknesses = 1 / up.z + 1 / down.direction.z;
        sum += down.weight * pow(clear, thicknesses);
    }
    return sum / RETURN_SAMPLES;
}

[numthreads(COAT_COLUMNS, 1, 1)]
void main(uint2 cell : SV_DispatchThreadID) {
    CoatBake bake = rows[cell.y];
    float2 alpha = bake.rows > 1 ? row_alpha(bake.row, bake.rows) : bake.alpha;
    float clear = 1 - square(float(cell.x) / (COAT_COLUMNS - 1));
    float2 through = transmission(bake.eta, alpha, column_cosine(cell.x, COAT_COLUMNS));
    uint entry = bake.first + bake.row * COAT_COLUMNS + cell.x;
    material_tables[entry] = float4(through, returned(bake.eta, alpha, clear), 0);
}
