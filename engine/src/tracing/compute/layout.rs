//! The structs of the trees, and of the passes in `hlsl/engine/trees` that make them.

use glam::{UVec2, UVec4, Vec3};
use lucerna_framegraph::{gpu_constants, gpu_struct};

gpu_struct! {
    /// Eight children with boxes on a grid of bytes, laid out as `obvhs` builds them.
    pub struct BvhNode {
        /// The grid's low corner.
        origin: Vec3,
        /// The exponent of the grid's step on each axis, a byte each, then a bit for each child that is a node.
        exponents_and_inner: u32,
        first_child: u32,
        first_leaf: u32,
        /// A byte for each child.
        children: UVec2,
        /// The children's low planes in the first eight bytes, then their high planes.
        x: UVec4,
        y: UVec4,
        z: UVec4,
    }

    /// A triangle's corners, or points that span the box of a procedural shape or an instance.
    pub struct BvhLeaf {
        a: Vec3,
        /// `NONE` in a mesh's own tree.
        instance: u32,
        b: Vec3,
        /// The triangle's index in its mesh, or the root of an instance's tree.
        primitive: u32,
        c: Vec3,
        /// `LEAF_` bits, and those of the instance's bits that tracing needs.
        flags: u32,
    }

    /// What refits need to know of a node, and rays do not.
    pub struct NodeLink {
        /// Its exact box, once it has been fitted.
        low: Vec3,
        parent: u32,
        high: Vec3,
        /// How many of its children the refit under way has yet to bring.
        awaited: u32,
    }

    /// One instance's items in the merged tree.
    pub struct MergedPart {
        pub first: u32,
        /// `NONE` once it has left.
        pub instance: u32,
        pub _pad: [u32; 2],
    }

    /// One tree's share of a pass.
    pub struct TreeJob {
        /// Its first thread, and how many it has.
        pub first: u32,
        pub count: u32,
        /// A `TREE_OF_` constant, and for a mesh's tree the mesh.
        pub kind: u32,
        pub mesh: u32,
        pub root: u32,
        pub first_node: u32,
        pub first_leaf: u32,
        /// `JOB_` bits.
        pub flags: u32,
        /// For a build: what takes its items into the unit cube.
        pub grid_origin: Vec3,
        pub grid_scale: f32,
        /// For a tree from the CPU: its start among the uploaded items.
        pub first_planted: u32,
        pub _pad: [u32; 3],
    }

    /// The settings of a pass over jobs.
    pub struct TreeBatch {
        pub job_count: u32,
        pub thread_count: u32,
        /// How many merged parts there are.
        pub part_count: u32,
        /// The length of the sorted runs, or the level that is being widened.
        pub round: u32,
        /// How many slots the last level has under each child of this level's nodes.
        pub slots_below: u32,
        pub _pad: [u32; 3],
    }
}

gpu_constants! { LeafFlags {
    /// The leaf is an instance of a tree.
    const LEAF_INSTANCE: u32 = 1 << 31;
    /// The leaf is a procedural shape.
    const LEAF_PROCEDURAL: u32 = 1 << 30;
    /// The triangle's corners went through a mirroring transform.
    const LEAF_MIRRORED: u32 = 1 << 29;
    /// The leaf has no box. To a ray it is a triangle with no area.
    const LEAF_EMPTY: u32 = 1 << 28;
} }

gpu_constants! { TreeConstants {
    /// The tree of one mesh, in object space.
    pub const TREE_OF_MESH: u32 = 0;
    /// The merged tree.
    pub const TREE_OF_MERGED: u32 = 1;
    /// The tree of instances.
    pub const TREE_OF_INSTANCES: u32 = 2;

    /// The nodes above the job's leaves are fitted.
    pub const JOB_FITS_NODES: u32 = 1;
    /// The job's leaves are only those of the instances in `moved_slots`.
    pub const JOB_MOVED_SLOTS: u32 = 2;

    /// How many children a node can have.
    pub const NODE_SLOTS: u32 = 8;
    /// The most leaves behind one box test that the node format can hold.
    pub const TRIANGLES_IN_SLOT: u32 = 3;
    /// An instance costs enough to earn a box of its own.
    pub const INSTANCES_IN_SLOT: u32 = 1;
    /// How many sorted runs each round of the sort joins.
    pub const SORT_WAYS: u32 = 4;
} }
