// Fits the light tree to its lights. A thread starts at each leaf, and the second to reach a node fits that node and goes
// on, so that none ever waits (Karras 2012).
#include "engine/batch.hlsl"
#include "gpu/GpuLight.hlsl"
#include "gpu/LightKinds.hlsl"
#include "gpu/LightMargins.hlsl"
#include "gpu/LightNode.hlsl"
#include "gpu/LightRefit.hlsl"
#include "lib/packed_vertex.hlsl"
#include "lib/scene.hlsl"

ConstantBuffer<LightRefit> refit;
StructuredBuffer<uint> parents;
RWStructuredBuffer<uint> arrivals;
globallycoherent RWStructuredBuffer<LightNode> nodes;
RWStructuredBuffer<GpuLight> lights;

// Reads an emissive triangle's corners and its front from the scene.
void move_triangle(inout GpuLight light) {
    Instance instance = instances[light.instance];
    MeshInfo mesh = meshes[instance.mesh];
    uint3 corners = mesh.first_vertex + triangle_corners(mesh, light.primitive);
    Vertex p = vertices[corners.x], q = vertices[corners.y], r = vertices[corners.z];
    light.a = point_to_world(instance, p.position);
    light.b = point_to_world(instance, q.position);
    light.c = point_to_world(instance, r.position);
    float3 shading_normal = mesh.flags & MESH_NORMALS ? vertex_normal(p) + vertex_normal(q) + vertex_normal(r) : 0;
    bool opposes_winding = dot(shading_normal, cross(q.position - p.position, r.position - p.position)) < 0;
    uint flipped = opposes_winding != (handedness(instance) < 0) ? INSTANCE_REVERSED : 0;
    light.flags = (light.flags & ~INSTANCE_REVERSED) | ((instance.flags & INSTANCE_REVERSED) ^ flipped);
}

void fit_triangle(inout GpuLight light, inout LightNode node) {
    float3 low = min(light.a, min(light.b, light.c)), high = max(light.a, max(light.b, light.c));
    float3 crossed = cross(light.b - light.a, light.c - light.a), normal = normalize_or(crossed, 0);
    light.offset = LIGHT_RELATIVE_ERROR * (dot(abs(normal), max(abs(low), abs(high))) + max_component(high - low));
    node.center = (low + high) / 2;
    node.half_extent = (high - low) / 2;
    node.axis = light.flags & INSTANCE_REVERSED ? -normal : normal;
    bool shines_all_round = light.flags & INSTANCE_EMITS_BACK;
    node.cos_spread = shines_all_round ? -1 : 1 - LIGHT_CONE_MARGIN;
    node.slack = shines_all_round ? length(node.half_extent) : dot(node.axis, node.center - light.a);
    node.area_intensity = node.intensity = light.brightness * dot(crossed, normal) / 2;
    if (!is_finite(crossed) || !is_finite(node.intensity)) {
        node.center = node.half_extent = node.axis = 0;
        node.slack = node.area_intensity = node.intensity = 0;
    }
}

// The cosine of the sum of two angles, or of their difference if `sine` is negative.
float cos_sum(float cosine, float sine, float other_cosine) {
    return cosine * other_cosine - sine * safe_sqrt(1 - square(other_cosine));
}

// The cosine of the greatest angle from a unit vector to a normal of the node.
float cos_to_farthest(LightNode node, float3 direction) {
    float cosine = dot(direction, node.axis);
    return cosine <= -node.cos_spread ? -1 : cos_sum(cosine, length(cross(direction, node.axis)), node.cos_spread);
}

// The greatest height of a point above the plane of any of the node's lights.
float greatest_height(LightNode node, float3 position) {
    float3 offset = position - node.center;
    float along = dot(offset, node.axis), distance = length(offset);
    bool is_in_cone = along >= distance * node.cos_spread;
    return node.slack + (is_in_cone ? distance : cos_sum(along, -length(cross(offset, node.axis)), node.cos_spread));
}

void fit_parent(inout LightNode node, LightNode first, LightNode second) {
    node.intensity = first.intensity + second.intensity;
    node.area_intensity = first.area_intensity + second.area_intensity;
    // A child that gives no light has no place.
    if (first.intensity == 0) first = second;
    if (second.intensity == 0) second = first;
    float3 low = min(first.center - first.half_extent, second.center - second.half_extent);
    float3 high = max(first.center + first.half_extent, second.center + second.half_extent);
    node.center = (low + high) / 2;
    node.half_extent = (high - low) / 2;
    node.axis = normalize_or(first.intensity * first.axis + second.intensity * second.axis, float3(0, 0, 1));
    float cos_spread = min(cos_to_farthest(first, node.axis), cos_to_farthest(second, node.axis));
    node.cos_spread = max(cos_spread - LIGHT_CONE_MARGIN, -1);
    node.slack = max(greatest_height(first, node.center), greatest_height(second, node.center));
    node.reach = max(first.reach, second.reach);
}

[numthreads(BATCH_GROUP_SIZE, 1, 1)]
void main(uint2 thread : SV_DispatchThreadID) {
    uint index = thread_index(thread);
    if (index >= refit.node_count || nodes[index].first_child != NONE) return;
    LightNode node = nodes[index];
    GpuLight light = lights[node.first_rank];
    if (light.kind == LIGHT_TRIANGLE) {
        move_triangle(light);
        fit_triangle(light, node);
        lights[node.first_rank] = light;
        nodes[index] = node;
    }
    for (index = parents[index]; index != NONE; index = parents[index]) {
        uint earlier;
        DeviceMemoryBarrier();
        InterlockedAdd(arrivals[index], 1, earlier);
        if (earlier == 0) return;
        DeviceMemoryBarrier();
        node = nodes[index];
        fit_parent(node, nodes[node.first_child], nodes[node.first_child + 1]);
        nodes[index] = node;
    }
}
