// What shaders ask of any image.
#pragma once

// The width and height of a `Texture2D` or an `RWTexture2D`.
template <typename Image> uint2 size_of(Image image) {
    uint2 size;
    image.GetDimensions(size.x, size.y);
    return size;
}
