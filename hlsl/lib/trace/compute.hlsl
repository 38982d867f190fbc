// The `compute` tracer: one loop over 8-wide trees. It starts at TRACE_ROOTS trees in world space, whose leaves are
// triangles, procedural shapes and instances of further trees. TRACE_STACK is sized to the deepest, so never overflows.
// TRACE_BREAKS_TIES makes hits the same in any tree, for scenes whose trees may be replaced at any time.
#pragma once
#include "gpu/BvhLeaf.hlsl"
#include "gpu/LeafFlags.hlsl"
#include "lib/trace/candidate.hlsl"
#include "lib/trace/counts.hlsl"
#include "lib/trace/triangle.hlsl"
#include "lib/trace/wide_node.hlsl"

StructuredBuffer<BvhNode> bvh_nodes;
StructuredBuffer<BvhLeaf> bvh_leaves;

// Siblings that are still to be visited: the first one's index, and a mask. For nodes, the mask's high byte says
// which are left, and its low byte which slots hold nodes. For leaves, only its low 24 bits are used.
typedef uint2 Group;

static Group traversal_stack[TRACE_STACK];

// A thread with more leaves than this goes on with them in the next step, so that the rest of its wave need not wait.
static const uint LEAVES_PER_STEP = 2;

// Boxes are tested a little past the nearest hit so far. Rounding may put a triangle that is as near just before its box.
static const float BEYOND_HIT = TRACE_BREAKS_TIES ? 1.0002 : 1;

// The first `count` nodes from `first`, as if they were the children of one node.
Group root_group(uint first, uint count, uint octant) {
    uint mask = 0xff;
    [unroll] for (uint slot = 0; slot < count; slot++) mask |= 1u << (FIRST_CHILD_BIT + (slot ^ octant));
    return Group(first, mask);
}

// Takes the nearest node out of a group.
uint take_node(inout Group nodes, uint octant) {
    uint bit = firstbithigh(nodes.y);
    nodes.y ^= 1u << bit;
    uint slot = (bit - FIRST_CHILD_BIT) ^ octant;
    return nodes.x + countbits(nodes.y & ((1u << slot) - 1));
}

// A ray in the space of the tree that it is in.
struct LocalRay {
    BoxRay box;
    RayPlane plane;
    float3 direction;
    // The instance that it is inside, or NONE, and that instance's flags.
    uint instance, flags;
};

LocalRay local_ray(float3 origin, float3 direction, uint instance, uint flags) {
    LocalRay ray = { box_ray(origin, direction), ray_plane(direction), direction, instance, flags };
    return ray;
}

// Of two triangles at exactly the same distance, the one that comes first in the scene is hit.
bool wins_tie(Hit candidate, Hit hit) {
    if (candidate.instance == hit.instance) return candidate.primitive < hit.primitive;
    return candidate.instance < hit.instance && hit.instance != NONE;
}

// Replaces `hit` if the leaf's triangle is nearer and counts.
void test_triangle(BvhLeaf leaf, LocalRay local, Ray ray, bool shadow, inout Hit hit) {
    float3 a = leaf.a - local.box.origin, b = leaf.b - local.box.origin, c = leaf.c - local.box.origin;
    Hit candidate = { min(leaf.instance, local.instance), leaf.primitive, float2(0, 0), 0 };
    if (!intersect_triangle(local.plane, local.direction, a, b, c, candidate.t, candidate.barycentrics)) return;
    bool is_nearer = candidate.t < hit.t || (TRACE_BREAKS_TIES && candidate.t == hit.t && wins_tie(candidate, hit));
    if (!(candidate.t > 0 && is_nearer)) return;
    uint flags = leaf.flags | local.flags;
    if (HAS_CULLING && !shadow && ray.cull_back && (flags & INSTANCE_CULL_BACK)) {
        bool clockwise = dot(cross(leaf.b - leaf.a, leaf.c - leaf.a), local.direction) > 0;
        if (clockwise != bool(flags & LEAF_MIRRORED)) return;
    }
    if (HAS_CUTOUTS && (flags & INSTANCE_CUTOUT)) {
        MeshInfo mesh = meshes[instances[candidate.instance].mesh];
        if (!passes_alpha_test(candidate, mesh, ray.origin, ray.direction, shadow)) return;
    }
    hit = candidate;
}

void test_procedural(uint index, Ray ray, bool shadow, inout Hit hit) {
    Instance instance = instances[index];
    float3 origin = point_to_object(instance, ray.origin), direction = vector_to_object(instance, ray.direction);
    intersect_procedural(index, meshes[instance.mesh], origin, direction, shadow, hit);
}

// One ray's way through the trees, taken a step at a time.
struct Traversal {
    Ray ray;
    bool shadow;
    Hit hit;
    LocalRay local;
    Group nodes, leaves;
    // The entries on the stack, and how many of them were there when it entered an instance.
    uint depth, instance_depth;

    void enter_instance(BvhLeaf leaf) {
        if (nodes.y > PRIMITIVE_BITS) traversal_stack[depth++] = nodes;
        if (leaves.y != 0) traversal_stack[depth++] = leaves;
        instance_depth = depth;
        Instance instance = instances[leaf.instance];
        local = local_ray(point_to_object(instance, ray.origin), vector_to_object(instance, ray.direction),
                leaf.instance, leaf.flags);
        nodes = root_group(leaf.primitive, 1, local.box.octant);
        leaves.y = 0;
    }

    void visit_node() {
        count_traced(COUNTED_NODES);
        BvhNode node = bvh_nodes[take_node(nodes, local.box.octant)];
        if (nodes.y > PRIMITIVE_BITS) traversal_stack[depth++] = nodes;
        uint hits = intersect_children(node, local.box, hit.t * BEYOND_HIT);
        nodes = Group(node.first_child, (hits & ~PRIMITIVE_BITS) | node.exponents_and_inner >> 24);
        leaves = Group(node.first_leaf, hits & PRIMITIVE_BITS);
    }

    void visit_leaf() {
        count_traced(COUNTED_LEAVES);
        BvhLeaf leaf = bvh_leaves[leaves.x + firstbitlow(leaves.y)];
        leaves.y &= leaves.y - 1;
        if (HAS_INTERFACES && shadow && (leaf.flags & INSTANCE_INTERFACE)) return;
        if (TRACE_ROOTS > 1 && (leaf.flags & LEAF_INSTANCE)) enter_instance(leaf);
        else if (HAS_PROCEDURALS && (leaf.flags & LEAF_PROCEDURAL)) test_procedural(leaf.instance, ray, shadow, hit);
        else test_triangle(leaf, local, ray, shadow, hit);
    }

    void pop() {
        if (TRACE_ROOTS > 1 && depth == instance_depth) {
            local = local_ray(ray.origin, ray.direction, NONE, 0);
            instance_depth = 0;
        }
        nodes = traversal_stack[--depth];
        if (TRACE_ROOTS > 1 && nodes.y <= PRIMITIVE_BITS) {
            leaves = nodes;
            nodes.y = 0;
        }
    }

    // False when `hit` is final.
    bool step() {
        if (leaves.y == 0) visit_node();
        [loop] for (uint i = 0; i < LEAVES_PER_STEP && leaves.y != 0; i++) visit_leaf();
        bool has_work = leaves.y != 0 || nodes.y > PRIMITIVE_BITS;
        bool goes_on = (has_work || depth > 0) && !(shadow && hit.instance != NONE);
        if (goes_on && !has_work) pop();
        return goes_on;
    }
};

// A thread has one stack, so it can have only one traversal under way.
Traversal begin_traversal(Ray ray, bool shadow) {
    count_ray(shadow);
    LocalRay local = local_ray(ray.origin, ray.direction, NONE, 0);
    Traversal traversal = {
        ray, shadow, no_hit(ray), local, root_group(0, TRACE_ROOTS, local.box.octant), Group(0, 0), 0, 0
    };
    return traversal;
}

Hit traverse(Ray ray, bool shadow) {
    Traversal traversal = begin_traversal(ray, shadow);
    while (traversal.step()) {}
    return traversal.hit;
}

Hit trace_closest(Ray ray) { return traverse(ray, false); }

bool trace_shadow(Ray ray) { return traverse(ray, true).instance != NONE; }
