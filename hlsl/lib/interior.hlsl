// Which medium a ray is in, as it enters and leaves volumes that nest and overlap.
//
// A volume's surface says only what is inside it, so the ray remembers what it has entered, and the last one entered
// holds. A pbrt surface names the media on both of its sides, and replaces the current one.
#pragma once
#include "lib/surface.hlsl"
#include "lib/view.hlsl"

// A medium's name: twice a slot of `extras`, plus one for the outside.
typedef uint MediumId;
// The medium that the camera was given, which fills the space outside all volumes.
static const MediumId CAMERA_MEDIUM = NONE;
// Each place takes a register all through a path, and a lone volume can only overlap itself.
static const uint NESTING = HAS_SEVERAL_VOLUMES ? MAX_NESTING : HAS_VOLUMES ? MAX_NESTING / 2 : 1;

// The `ids` of the camera's `Interior`.
StructuredBuffer<MediumId> camera_volumes;

GpuMedium medium_of(MediumId id) {
    if (id == CAMERA_MEDIUM) return view.medium;
    if (id & 1) return extras[id / 2].outside;
    return extras[id / 2].inside;
}

// Media are compared by value, since one body is often made of several meshes.
bool is_same_medium(MediumId first, MediumId second) {
    GpuMedium a = medium_of(first), b = medium_of(second);
    return a.index == b.index && a.field == b.field && all(a.sigma_t == b.sigma_t) && all(a.sigma_s == b.sigma_s);
}

struct Interior {
    // The last one entered comes first, and CAMERA_MEDIUM fills the rest. Index it by constants only.
    MediumId ids[NESTING];

    GpuMedium medium() { return medium_of(ids[0]); }

    // The place of the volume that a ray leaves by a surface with this medium, or NESTING if it was never entered.
    uint place_of(MediumId id) {
        // A loop over a copy that shifts, so that the comparison is compiled once.
        MediumId rest[NESTING] = ids;
        [loop] for (uint place = 0; place < NESTING && rest[0] != CAMERA_MEDIUM; place++) {
            if (rest[0] == id || is_same_medium(rest[0], id)) return place;
            [unroll] for (uint i = 0; i + 1 < NESTING; i++) rest[i] = rest[i + 1];
        }
        return NESTING;
    }

    void enter(MediumId id) {
        [unroll] for (uint i = NESTING - 1; i > 0; i--) ids[i] = ids[i - 1];
        ids[0] = id;
    }

    void leave(MediumId id) {
        uint place = place_of(id);
        [unroll] for (uint i = 0; i + 1 < NESTING; i++) ids[i] = i < place ? ids[i] : ids[i + 1];
        if (place < NESTING) ids[NESTING - 1] = CAMERA_MEDIUM;
    }

    // Follows a ray that has met `s` from the side of `wo`, and either crosses it or turns back.
    void scatter(Surface s, float3 wo, bool crosses) {
        if (!HAS_MEDIA || !(s.flags & INSTANCE_MEDIA)) return;
        bool ends_in_front = (dot(wo, s.normal) > 0) != crosses;
        if (!HAS_VOLUMES || !(s.flags & INSTANCE_VOLUME)) ids[0] = 2 * s.extras + ends_in_front;
        else if (crosses && ends_in_front) leave(2 * s.extras);
        else if (crosses) enter(2 * s.extras);
    }

    // Tells a volume's surface what lies in front of it, before its material is looked at.
    void meet(inout Surface s, float3 wo) {
        if (!HAS_VOLUMES || !(s.flags & INSTANCE_VOLUME)) return;
        MediumId own = 2 * s.extras, outer = ids[0];
        uint place = dot(wo, s.normal) > 0 ? NESTING : place_of(own);
        if (place == 0) outer = ids[min(1, NESTING - 1)];
        // A volume that ends inside one that was entered later changes nothing there.
        else if (place < NESTING) outer = own;
        s.outer_index = medium_of(outer).index;
        s.is_seam = outer != CAMERA_MEDIUM && is_same_medium(outer, own)
                && extras[outer / 2].tint == extras[s.extras].tint;
    }
};

// The two innermost media, which is what real-time passes keep of an interior between them.
uint2 innermost(Interior interior) { return uint2(interior.ids[0], interior.ids[min(1, NESTING - 1)]); }

Interior interior_in(uint2 innermost) {
    Interior interior;
    [unroll] for (uint i = 0; i < NESTING; i++) interior.ids[i] = i < 2 ? innermost[min(i, 1)] : CAMERA_MEDIUM;
    return interior;
}

Interior camera_interior() {
    Interior interior = interior_in(CAMERA_MEDIUM);
#if HAS_VOLUMES
    [unroll] for (uint i = 0; i < NESTING; i++) interior.ids[i] = camera_volumes[i];
#endif
    return interior;
}
