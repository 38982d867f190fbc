// Constants and small geometric helpers.
#pragma once

static const float PI = 3.14159265358979;
static const float TWO_PI = 2 * PI;
static const float INV_PI = 1 / PI;
// Stands for infinity where arithmetic must stay finite.
static const float FAR_AWAY = 1e30;
// The gap between 1 and the next float.
static const float EPSILON = 1.1920929e-7;
static const float ONE_MINUS_EPSILON = 0.99999994;

template <typename T> T square(T x) { return x * x; }
float length_squared(float3 v) { return dot(v, v); }
float safe_sqrt(float x) { return sqrt(max(x, 0)); }
float max_component(float3 v) { return max(v.x, max(v.y, v.z)); }
float min_component(float3 v) { return min(v.x, min(v.y, v.z)); }
float average(float3 v) { return (v.x + v.y + v.z) / 3; }
float luminance(float3 rgb) { return dot(rgb, float3(0.2126, 0.7152, 0.0722)); }
float sign_not_zero(float x) { return x >= 0 ? 1 : -1; }

// Tests the bits, so that no compiler can assume the answer.
bool is_finite(float3 v) { return all((asuint(v) & 0x7f800000) != 0x7f800000); }

// `v`, or its opposite, on the same side as `reference`.
float3 face_forward(float3 v, float3 reference) { return dot(v, reference) < 0 ? -v : v; }

// Normalises a vector of any magnitude that floats can hold. A zero vector gives `fallback`.
float3 normalize_or(float3 v, float3 fallback) {
    float largest = max_component(abs(v));
    return largest > 1e-36 ? normalize(v / largest) : fallback;
}

// The angle of `p` from +x towards +y, in [0, 2 pi].
float azimuth(float2 p) {
    float phi = all(p == 0) ? 0 : atan2(p.y, p.x);
    return phi < 0 ? phi + TWO_PI : phi;
}

float2 unit_circle(float phi) { return float2(cos(phi), sin(phi)); }

// The weights of a triangle's second and third corners where a line meets its plane, kept within the triangle.
// The edges, and a point of the line, are given from the first corner.
float2 triangle_weights(float3 edge1, float3 edge2, float3 on_line, float3 direction) {
    float3 moment = cross(on_line, direction);
    float area = dot(cross(edge1, edge2), direction);
    float2 weights = area == 0 ? 0 : saturate(float2(-dot(edge2, moment), dot(edge1, moment)) / area);
    return weights / max(1, weights.x + weights.y);
}

// The cell of a grid with cells 2^level wide. An odd offset keeps walls at round coordinates off the borders.
int3 grid_cell(float3 position, float level) { return int3(floor(position * exp2(-level) + 0.37)); }

// A right-handed orthonormal basis.
struct Frame {
    float3 x, y, z;

    float3 to_local(float3 v) { return float3(dot(v, x), dot(v, y), dot(v, z)); }
    float3 to_world(float3 v) { return v.x * x + v.y * y + v.z * z; }
};

// Some basis whose z is this unit vector (Duff et al. 2017).
Frame frame_around(float3 z) {
    float side = sign_not_zero(z.z);
    float a = -1 / (side + z.z);
    float b = z.x * z.y * a;
    Frame frame = { float3(1 + side * z.x * z.x * a, side * b, -side * z.x), float3(b, side + z.y * z.y * a, -z.y), z };
    return frame;
}
