// A measured BRDF (Dupuy and Jakob 2018, "An adaptive parameterization for efficient material acquisition and
// rendering"). Its colours are stored by the random numbers that would sample each visible normal.
#pragma once
#include "gpu/MeasuredMaterial.hlsl"
#include "lib/bsdf.hlsl"

// The fractional index at which a list of angles reaches `angle`.
float place_in_list(TableSpan list, float angle) {
    uint below = 0;
    [loop] while (below + 2 < list.size.x && material_tables[list.first + below + 1].x <= angle) below++;
    if (list.size.x == 1) return 0;
    float low = material_tables[list.first + below].x, high = material_tables[list.first + below + 1].x;
    return below + saturate((angle - low) / (high - low));
}

// A function on the unit square, blended from those of the four measured viewers around one.
struct BlendedSquare {
    TableSpan span;
    uint4 squares;
    float4 weights;

    // One point of its grid.
    float4 entry(uint2 place) {
        uint4 at = span.first + (squares * span.size.y + place.y) * span.size.x + place.x;
        return weights.x * material_tables[at.x] + weights.y * material_tables[at.y]
                + weights.z * material_tables[at.z] + weights.w * material_tables[at.w];
    }

    // A column, at a share of the way from a row to the next.
    float4 between_rows(uint2 place, float share) { return lerp(entry(place), entry(place + uint2(0, 1)), share); }

    // The cell that holds a point, and where in that it lies.
    uint2 cell_of(float2 p, out float2 within) {
        uint2 cell = min(uint2(saturate(p) * (span.size - 1)), span.size - 2);
        within = saturate(p) * (span.size - 1) - cell;
        return cell;
    }

    // Its value at a point.
    float4 at(float2 p) {
        float2 within;
        uint2 cell = cell_of(p, within);
        return lerp(between_rows(cell, within.y), between_rows(cell + uint2(1, 0), within.y), within.x);
    }
};

// One that is the same for all viewers.
BlendedSquare lone_square(TableSpan span) {
    BlendedSquare lone = { span, uint4(0, 0, 0, 0), float4(1, 0, 0, 0) };
    return lone;
}

// The one for a viewer.
BlendedSquare square_for(MeasuredMaterial material, TableSpan span, float3 wo) {
    float2 place = float2(place_in_list(material.elevations, acos(min(wo.z, 1))),
            place_in_list(material.azimuths, azimuth(-wo.xy) - PI));
    uint2 counts = uint2(material.elevations.size.x, material.azimuths.size.x);
    uint2 low = uint2(place), high = min(low + 1, counts - 1);
    float2 share = place - low;
    BlendedSquare blended = {
        span, uint4(low.x, high.x, low.x, high.x) + counts.x * uint4(low.yy, high.yy),
        float2(1 - share.x, share.x).xyxy * float2(1 - share.y, share.y).xxyy
    };
    return blended;
}

// The azimuth that those of normals count from.
float reference_azimuth(MeasuredMaterial material, float3 wo) {
    return material.azimuths.size.x <= 2 ? azimuth(-wo.xy) - PI : 0;
}

// A direction's point of the unit square.
float2 direction_on_square(float3 w, float reference) {
    return float2(sqrt(atan2(length(w.xy), w.z) * 2 / PI), frac((azimuth(-w.xy) - reference) / TWO_PI));
}

// The integral of a line from `ends.x` to `ends.y`, up to a share of the way.
float ramp_integral(float2 ends, float share) { return share * lerp(ends.x, ends.y, share / 2); }

// The share at which that integral is `area`.
float ramp_share(float2 ends, float area) {
    return saturate(2 * area / max(ends.x + safe_sqrt(square(ends.x) + 2 * area * (ends.y - ends.x)), 1e-30));
}

// The random numbers from which `material_sample` gets a point.
float2 numbers_for(BlendedSquare visible, float2 p) {
    float2 within;
    uint2 cell = visible.cell_of(p, within), row_end = uint2(visible.span.size.x - 1, cell.y);
    float4 left = visible.between_rows(cell, within.y), right = visible.between_rows(cell + uint2(1, 0), within.y);
    float4 lower = visible.entry(row_end), upper = visible.entry(row_end + uint2(0, 1));
    float along = left.y + ramp_integral(float2(left.x, right.x), within.x);
    return float2(along / max(lerp(lower.y, upper.y, within.y), 1e-30),
            lower.z + ramp_integral(float2(lower.y, upper.y), within.y));
}

// The colour, times the microfacet model that it was divided by.
float3 material_evaluate(MeasuredMaterial material, float3 wo, float3 wi) {
    float2 facet = direction_on_square(normalize(wo + wi), reference_azimuth(material, wo));
    float2 u = numbers_for(square_for(material, material.visible_normals, wo), facet);
    float area = lone_square(material.projected_areas).at(direction_on_square(wo, 0)).x;
    return square_for(material, material.colors, wo).at(u).rgb * lone_square(material.normals).at(facet).x
            / (4 * area * wi.z);
}

// The density of `material_sample`.
float material_density(MeasuredMaterial material, float3 wo, float3 wi) {
    float3 h = normalize(wo + wi);
    float2 facet = direction_on_square(h, reference_azimuth(material, wo)), cells = material.visible_normals.size - 1;
    float on_square = square_for(material, material.visible_normals, wo).at(facet).x * cells.x * cells.y;
    return on_square / (4 * dot(wo, h) * max(TWO_PI * PI * facet.x * length(h.xy), 1e-6));
}

// The mirror image of `wo` in a visible normal: first its row, and then its column.
float3 material_sample(MeasuredMaterial material, float3 wo, float3 u) {
    BlendedSquare visible = square_for(material, material.visible_normals, wo);
    uint2 last = visible.span.size - 1, cell = 0;
    uint step;
    [loop] for (step = 1u << firstbithigh(last.y); step > 0; step /= 2) {
        if (cell.y + step < last.y && visible.entry(uint2(0, cell.y + step)).z <= u.y) cell.y += step;
    }
    float4 lower = visible.entry(uint2(last.x, cell.y)), upper = visible.entry(uint2(last.x, cell.y + 1));
    float down = ramp_share(float2(lower.y, upper.y), u.y - lower.z), along = u.x * lerp(lower.y, upper.y, down);
    [loop] for (step = 1u << firstbithigh(last.x); step > 0; step /= 2) {
        if (cell.x + step < last.x && visible.between_rows(cell + uint2(step, 0), down).y <= along) cell.x += step;
    }
    float4 left = visible.between_rows(cell, down), right = visible.between_rows(cell + uint2(1, 0), down);
    float2 facet = (cell + float2(ramp_share(float2(left.x, right.x), along - left.y), down)) / last;
    float2 tilt = unit_circle(PI / 2 * square(facet.x));
    return reflect(-wo, float3(tilt.y * unit_circle(TWO_PI * facet.y - PI + reference_azimuth(material, wo)), tilt.x));
}
