// Says which pixel a thread's `printf` calls belong to, where that is not the thread's own place in the dispatch.
// In a shader with no `printf`, these compile to nothing.
#pragma once

// From here on, the thread prints if `pixel` is the picked one.
void print_for_pixel(uint2 pixel) {
#if HAS_PRINTF
    lucerna_is_muted = false;
    lucerna_has_pixel = true;
    lucerna_pixel = pixel;
#endif
}

// From here on, the thread prints nothing.
void print_for_no_pixel() {
#if HAS_PRINTF
    lucerna_is_muted = true;
#endif
}
