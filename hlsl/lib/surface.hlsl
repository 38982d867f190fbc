// From a hit to the point of the surface there.
#pragma once
#include "lib/packed_vertex.hlsl"
#include "lib/ray.hlsl"
#include "lib/scene.hlsl"
#include "lib/shape.hlsl"

// A point of a surface, in world space.
struct Surface {
    float3 position;
    // The geometric normal, to the front.
    float3 normal;
    // The interpolated normal, to the front too.
    float3 shading_normal;
    // At right angles to the shading normal. The bitangent is `bitangent_sign * cross(shading_normal, tangent)`.
    float3 tangent;
    float bitangent_sign;
    float3 dpdu, dpdv;
    float2 uv, second_uv;
    float4 color;
    // The width of the ray cone on the surface, or 0 for the finest detail.
    float footprint;
    // How far along the normal a ray must start to be clear of rounding errors.
    float offset;
    // The height, along the normal, of the smooth surface that the vertex normals stand for.
    float bulge;
    // For a volume, once `meet` has seen it: the index of refraction in front of it, which is otherwise 0, and whether
    // it only joins two parts of one body.
    float outer_index;
    bool is_seam;
    uint instance, primitive, material, extras, flags;
    // The band of the spectrum in which it is seen, or 0 for all.
    uint band;
#if HAS_STRANDS
    // The flags of its mesh, until `face_ray` has used them.
    uint mesh_flags;
    // The part of `offset` that keeps rays clear of a curve.
    float berth;
#endif
};

// A bound on the rounding error of a point and of its intersection, relative to the coordinates' magnitude.
static const float TRIANGLE_ERROR = 3 * EPSILON;
// The same for a shape that states none, relative to the coordinates of its box.
static const float DEFAULT_SHAPE_ERROR = 1e-4;
// A cone that grazes a surface is treated as no longer than this many times its width.
static const float MAX_FOOTPRINT_STRETCH = 16;
// Boubekeur and Alexa's (2008) shape factor. Their Phong surface meets a sphere at a half, so this clears it.
static const float BULGE_SHARE = 0.75;
// Rays start on the smooth surface if they would leave the flat one at less than this sine.
static const float BULGE_MARGIN = 0.02;

// The largest terms that go into each world coordinate of a point with these object coordinates.
float3 world_magnitude(Instance instance, float3 object_magnitude) {
    return mul(abs(linear_part(instance)), object_magnitude) + abs(translation(instance));
}

Surface blank_surface(uint index, Instance instance, uint primitive) {
    Surface s = (Surface)0;
    s.instance = index;
    s.primitive = primitive;
    s.material = instance.material;
    s.extras = instance.extras;
    s.flags = instance.flags;
    s.color = 1;
    return s;
}

// Sets the tangent from a vector along it, and then applies the instance's reversal.
void orient(inout Surface s, float3 along, float bitangent_sign) {
    s.tangent = normalize_or(along - s.shading_normal * dot(along, s.shading_normal), frame_around(s.shading_normal).x);
    float side = s.flags & INSTANCE_REVERSED ? -1 : 1;
    s.normal *= side;
    s.shading_normal *= side;
    s.bitangent_sign = bitangent_sign * side;
}

template <typename T> T interpolate(T a, T b, T c, float2 weights) {
    return a + (weights.x * (b - a) + weights.y * (c - a));
}

float4 vertex_color(VertexDetail detail) { return square(unpack_bytes(detail.color)); }

// From a point to the plane that a vertex and its normal span, in object space.
float3 to_tangent_plane(float3 position, Vertex vertex) {
    return dot(vertex.position - position, vertex_normal(vertex)) * vertex_normal(vertex);
}

// Fills in the texture coordinates and the derivatives of position along them.
void parameterize(inout Surface s, MeshInfo mesh, uint3 corners, float2 weights, float3 edge1, float3 edge2) {
    float2 uv[3] = { float2(0, 0), float2(1, 0), float2(1, 1) };
    if (mesh.flags & MESH_UVS) {
        [unroll] for (uint i = 0; i < 3; i++) uv[i] = uvs[mesh.first_vertex + corners[i]];
    }
    s.second_uv = s.uv = interpolate(uv[0], uv[1], uv[2], weights);
    float2 step1 = uv[1] - uv[0], step2 = uv[2] - uv[0];
    float area = step1.x * step2.y - step1.y * step2.x;
    if (abs(area) > 1e-20) {
        s.dpdu = (step2.y * edge1 - step1.y * edge2) / area;
        s.dpdv = (step1.x * edge2 - step2.x * edge1) / area;
    } else {
        Frame frame = frame_around(s.normal);
        s.dpdu = frame.x;
        s.dpdv = frame.y;
    }
}

Surface triangle_surface(uint index, Instance instance, MeshInfo mesh, uint primitive, float2 weights) {
    Surface s = blank_surface(index, instance, primitive);
    uint3 corners = triangle_corners(mesh, primitive);
    Vertex a = vertices[mesh.first_vertex + corners.x];
    Vertex b = vertices[mesh.first_vertex + corners.y];
    Vertex c = vertices[mesh.first_vertex + corners.z];
    float3 edge1 = vector_to_world(instance, b.position - a.position);
    float3 edge2 = vector_to_world(instance, c.position - a.position);
    float3 local = interpolate(a.position, b.position, c.position, weights), to_smooth = 0;
    s.position = point_to_world(instance, local);
    s.normal = handedness(instance) * normalize_or(cross(edge1, edge2), float3(0, 0, 1));
    s.shading_normal = s.normal;
    if (mesh.flags & MESH_NORMALS) {
        float3 normal = interpolate(vertex_normal(a), vertex_normal(b), vertex_normal(c), weights);
        s.shading_normal = normalize_or(normal_to_world(instance, normal), s.normal);
        s.normal = face_forward(s.normal, s.shading_normal);
        to_smooth = interpolate(to_tangent_plane(local, a), to_tangent_plane(local, b), to_tangent_plane(local, c),
                weights);
    }
    float3 magnitude = world_magnitude(instance, max(abs(a.position), max(abs(b.position), abs(c.position))));
    s.offset = TRIANGLE_ERROR * (dot(abs(s.normal), magnitude) + max_component(abs(edge1) + abs(edge2)));
    parameterize(s, mesh, corners, weights, edge1, edge2);

    float3 along = s.dpdu;
    float bitangent_sign = 1;
#if HAS_VERTEX_DETAILS
    if (mesh.flags & (MESH_TANGENTS | MESH_SECOND_UVS | MESH_COLORS)) {
        VertexDetail d = vertex_details[mesh.first_detail + corners.x];
        VertexDetail e = vertex_details[mesh.first_detail + corners.y];
        VertexDetail f = vertex_details[mesh.first_detail + corners.z];
        if (mesh.flags & MESH_SECOND_UVS) s.second_uv = interpolate(d.second_uv, e.second_uv, f.second_uv, weights);
        if (mesh.flags & MESH_COLORS) s.color = interpolate(vertex_color(d), vertex_color(e), vertex_color(f), weights);
        if (mesh.flags & MESH_TANGENTS) {
            float3 tangent = interpolate(unpack_direction(d.tangent), unpack_direction(e.tangent),
                    unpack_direction(f.tangent), weights);
            along = vector_to_world(instance, tangent);
            bitangent_sign = (d.tangent & 1 ? -1 : 1) * handedness(instance);
        }
    }
#endif
    orient(s, along, bitangent_sign);
    s.bulge = BULGE_SHARE * dot(vector_to_world(instance, to_smooth), s.normal);
#if HAS_STRANDS
    s.mesh_flags = mesh.flags;
#endif
    return s;
}

// The surface at a point of a procedural mesh.
Surface procedural_surface(uint index, Instance instance, MeshInfo mesh, ShapePoint p) {
    Surface s = blank_surface(index, instance, 0);
    s.position = point_to_world(instance, p.position);
    s.shading_normal = s.normal = normalize_or(normal_to_world(instance, p.normal), float3(0, 0, 1));
    s.dpdu = vector_to_world(instance, p.dpdu);
    s.dpdv = vector_to_world(instance, p.dpdv);
    s.second_uv = s.uv = p.uv;
    if (all(p.error == 0)) p.error = DEFAULT_SHAPE_ERROR * max_component(max(-mesh.bounds_min, mesh.bounds_max));
    float3 error = mul(abs(linear_part(instance)), p.error);
    s.offset = dot(abs(s.normal), error + TRIANGLE_ERROR * abs(translation(instance)));
    orient(s, s.dpdu, 1);
    return s;
}

Surface surface_at(Hit hit, MeshInfo mesh) {
    Instance instance = instances[hit.instance];
#if HAS_PROCEDURALS
    if (is_procedural(mesh)) {
        return procedural_surface(hit.instance, instance, mesh, point_of_shape(mesh, hit_coordinates(hit)));
    }
#endif
    return triangle_surface(hit.instance, instance, mesh, hit.primitive, hit.barycentrics);
}

// The point that a ray hit.
Surface surface_at(Hit hit) { return surface_at(hit, meshes[instances[hit.instance].mesh]); }

// Takes a point on a tube to the curve that it stands for, as pbrt has that: a strip through the axis that faces the
// ray, with `v` across it. Returns the strip's width.
float flatten_tube(inout Surface s, float3 direction, bool is_round) {
    float3 outwards = s.shading_normal, along = normalize_or(s.dpdu, s.tangent);
    float width = length(cross(along, s.dpdv)) / PI;
    float3 facing = face_forward(normalize_or(direction - along * dot(direction, along), outwards), outwards);
    float3 across = cross(along, facing), to_viewer = face_forward(direction, facing);
    float depth = width / 2 * dot(outwards, facing) / max(dot(to_viewer, facing), 1 / MAX_FOOTPRINT_STRETCH);
    s.position -= depth * to_viewer;

    float from_middle = dot(outwards, across);
    // pbrt turns the normal of a round curve towards the middle, as in a groove.
    float2 turn = unit_circle(is_round ? PI / 2 * from_middle : 0);
    s.shading_normal = s.normal = turn.x * facing - turn.y * across;
    s.tangent = along;
    s.dpdv = width * cross(along, s.normal);
    s.second_uv.y = s.uv.y = (1 + from_middle) / 2;
    s.bulge = 0;
    return width;
}

// Makes a point of a curve what pbrt's ray along `direction`, or against it, finds. Any other surface stays as it is.
void face_ray(inout Surface s, float3 direction) {
#if HAS_STRANDS
    if (!(s.mesh_flags & MESH_STRANDS)) return;
    float width = length(s.dpdv) * abs(dot(direction, s.shading_normal));
    if (!(s.mesh_flags & MESH_RIBBON)) width = flatten_tube(s, direction, s.mesh_flags & MESH_ROUND);
    s.berth = (s.mesh_flags & MESH_WIDE_BERTH ? 2 : 1) * width * dot(abs(s.normal), 1);
    s.offset += s.berth;
    s.mesh_flags = 0;
#endif
}

// Moves a point of a curve to where rays start on the side of `wo`. pbrt-v4 lights an opaque curve from there.
void step_off_curve(inout Surface s, float3 wo) {
#if HAS_STRANDS
    s.position += s.berth * face_forward(s.normal, wo);
    s.offset = max(s.offset - s.berth, EPSILON * s.berth);
    s.berth = 0;
#endif
}

// Sets the footprint of a cone that arrives along `direction`: the width of a circle with the area of its ellipse.
// A curve first turns to face it.
void set_footprint(inout Surface s, float3 direction, float cone_width) {
    face_ray(s, direction);
    s.footprint = cone_width * rsqrt(max(abs(dot(direction, s.normal)), 1 / MAX_FOOTPRINT_STRETCH));
}

// A ray that leaves the surface, and cannot hit it at its start.
Ray ray_from(Surface s, float3 direction, float t_max = FAR_AWAY) {
    return make_ray(s.position + s.offset * face_forward(s.normal, direction), direction, t_max);
}

// How far the smooth surface stands out on the side that `towards` points to. It is 0 on a flat or hollow side.
float bulge_towards(Surface s, float3 towards) {
    float height = sign_not_zero(dot(towards, s.normal)) * s.bulge;
    return height > s.offset ? height : 0;
}

// From a flat triangle with this normal and bulge to where a ray starts. One that would graze or enter the triangle
// starts on the smooth surface, so that a coarse mesh does not shadow itself in steps (after Hanika 2021, "Hacking the
// shadow terminator"). All others start on the triangle, and miss nothing that stands on it.
float3 bulge_step(float3 normal, float bulge, float3 direction) {
    return dot(direction, normal) < BULGE_MARGIN ? bulge * normal : 0;
}

// Where a ray starts that leaves by the side that `towards` points to.
float3 smooth_origin(Surface s, float3 towards, float3 direction) {
    float3 normal = face_forward(s.normal, towards);
    return s.position + s.offset * normal + bulge_step(normal, bulge_towards(s, towards), direction);
}
