// Colours and directions in few bits.
#pragma once

// A word's four bytes, lowest first.
uint4 bytes_of(uint word) { return word >> uint4(0, 8, 16, 24) & 0xff; }

// Four values in [0, 1], as one byte each.
uint pack_bytes(float4 values) {
    uint4 bytes = uint4(round(saturate(values) * 255));
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

float4 unpack_bytes(uint packed) { return float4(bytes_of(packed)) / 255; }

// Octahedral coordinates in [-1, 1]^2 (Cigolle et al. 2014).
float2 to_octahedral(float3 direction) {
    float3 p = direction / dot(abs(direction), 1);
    return p.z >= 0 ? p.xy : (1 - abs(p.yx)) * select(p.xy >= 0, 1.0, -1.0);
}

float3 from_octahedral(float2 p) {
    float z = 1 - abs(p.x) - abs(p.y);
    float fold = max(-z, 0);
    return normalize(float3(p + select(p >= 0, -fold, fold), z));
}

// A direction as two signed 16-bit octahedral coordinates.
uint pack_direction(float3 direction) {
    uint2 halves = asuint(int2(round(to_octahedral(direction) * 32767))) & 0xffff;
    return halves.x | halves.y << 16;
}

float3 unpack_direction(uint packed) { return from_octahedral(float2(int2(packed << 16, packed) >> 16) / 32767); }

// Four values that are not negative, in 16 bits each. They keep a float's whole range, and are rounded by up to 0.2%.
uint2 pack_magnitudes(float4 values) {
    const float LARGEST = 3e38;
    uint4 halves = ((asuint(clamp(values, 0, LARGEST)) & 0x7fffffff) + (1 << 14)) >> 15;
    return halves.xz | halves.yw << 16;
}

float4 unpack_magnitudes(uint2 packed) { return asfloat((packed.xxyy >> uint4(0, 16, 0, 16) & 0xffff) << 15); }

// A colour that is not negative, in 21 bits a channel. It keeps a float's whole range, and is rounded by up to 0.006%.
uint2 pack_color(float3 color) {
    const float LARGEST = 3e38;
    uint3 bits = ((asuint(clamp(color, 0, LARGEST)) & 0x7fffffff) + (1 << 9)) >> 10;
    return uint2(bits.r << 10 | bits.b >> 11, bits.g << 11 | (bits.b & 0x7ff));
}

float3 unpack_color(uint2 packed) {
    return asfloat(uint3(packed.x >> 10, packed.y >> 11, (packed.x & 0x3ff) << 11 | (packed.y & 0x7ff)) << 10);
}
