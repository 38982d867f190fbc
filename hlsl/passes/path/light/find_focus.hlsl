// Finds roughly what the camera looks at, from the geometric mean of the lengths of a few of its rays.
#include "gpu/LightPathFocus.hlsl"
#include "lib/print.hlsl"
#include "lib/trace.hlsl"
#include "lib/view.hlsl"

RWStructuredBuffer<LightPathFocus> light_focus;

// The rays form a grid with this many on a side.
static const uint PROBES_ACROSS = 5;

TRACE_KERNEL(uint thread) {
    if (thread > 0) return;
    print_for_no_pixel();
    float log_sum = 0, found = 0;
    [loop] for (uint i = 0; i < square(PROBES_ACROSS); i++) {
        float2 pixel = (uint2(i % PROBES_ACROSS, i / PROBES_ACROSS) + 0.5) / PROBES_ACROSS * view.size;
        Hit hit = trace_closest(camera_ray(pixel));
        if (hit.instance == NONE) continue;
        log_sum += log2(hit.t + view.near);
        found++;
    }
    LightPathFocus focus = (LightPathFocus)0;
    focus.distance = found > 0 ? exp2(log_sum / found) : view.scene_size;
    Ray middle = camera_ray(0.5 * view.size);
    focus.center = view_is_spherical() ? view.position : middle.origin + focus.distance * middle.direction;
    focus.radius = pixel_width_at(focus.distance) * max(view.size.x, view.size.y) / 2;
    light_focus[0] = focus;
}
