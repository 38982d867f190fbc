// Runs texture programs. A program is a texture graph in postfix order, so one loop serves every texture of a material.
#pragma once
#include "lib/bindless.hlsl"
#include "lib/texture/mapping.hlsl"
#include "lib/texture/noise.hlsl"

// The `TEXTURE_` bits that the scene's materials use, and those that its cut-outs and lights use.
#ifndef MATERIAL_TEXTURE_FEATURES
#define MATERIAL_TEXTURE_FEATURES 0
#endif
#ifndef LONE_TEXTURE_FEATURES
#define LONE_TEXTURE_FEATURES 0
#endif
// The most values that any program holds at once.
#ifndef TEXTURE_STACK_DEPTH
#define TEXTURE_STACK_DEPTH 1
#endif

StructuredBuffer<TextureOp> texture_ops;

// Values move on each push and pop. Every index is then a constant, and the stack stays in registers.
struct TextureStack {
    float3 values[TEXTURE_STACK_DEPTH];

    void push(float3 value) {
        [unroll] for (int i = TEXTURE_STACK_DEPTH - 1; i > 0; i--) values[i] = values[i - 1];
        values[0] = value;
    }

    float3 pop() {
        float3 top = values[0];
        [unroll] for (int i = 1; i < TEXTURE_STACK_DEPTH; i++) values[i - 1] = values[i];
        return top;
    }
};

template <uint features> float4 image_value(TextureOp op, TexturePoint p, Coordinates at) {
    Texture2D<float4> image = textures[NonUniformResourceIndex(op.image)];
    SamplerState filter = samplers[NonUniformResourceIndex(op.sampler_index)];
    if (p.is_elliptical && !OP_HAS(TEXTURE_SECOND_UV | TEXTURE_PROJECTED)) {
        float2x2 axes = mul(p.uv_axes, float2x2(op.uv_matrix));
        return image.SampleGrad(filter, at.p.xy, axes[0], axes[1]);
    }
    return image.SampleLevel(filter, at.p.xy, log2(max(at.width, 1)));
}

// The share of odd cells in a box of the footprint's width.
float checker_value(Coordinates at) {
    // A square wave is the slope of a triangle wave.
    float3 rise = abs(frac((at.p - at.width / 2) / 2) - 0.5) - abs(frac((at.p + at.width / 2) / 2) - 0.5);
    float3 wave = at.width > 1e-2 ? clamp(2 * rise / at.width, -1, 1) : select(frac(at.p / 2) < 0.5, 1.0, -1.0);
    return 0.5 - 0.5 * wave.x * wave.y * (at.is_solid ? wave.z : 1);
}

template <uint features> float3 leaf_value(TextureOp op, TexturePoint p) {
    Coordinates at = coordinates_of<features>(op, p);
    if (OP_HAS(TEXTURE_CHECKER)) return checker_value(at);
    if (OP_HAS(TEXTURE_NOISE)) return noise_value<features>(op, at.p, at.width);
    if (OP_HAS(TEXTURE_DOTS)) return is_in_dot(at.p.xy) ? 1 : 0;
    if (OP_HAS(TEXTURE_FACING)) return abs(dot(p.normal, op.rows[0].xyz));
    if (OP_HAS(TEXTURE_V)) return p.uv.y;
    float4 value = 1;
    if (OP_HAS(TEXTURE_IMAGE)) value = image_value<features>(op, p, at);
    if (OP_HAS(TEXTURE_VERTEX_COLOR)) value = p.color;
    if (OP_HAS(TEXTURE_SCALAR)) return dot(value, op.channel_weights);
    return value.rgb;
}

// Runs one operation, and returns its result. That goes on the stack, unless it is a whole texture's.
template <uint features> float3 run_texture_op(TextureOp op, TexturePoint p, inout TextureStack stack) {
    float3 value;
    if (OP_HAS(TEXTURE_PRODUCT)) {
        value = stack.pop();
        value *= stack.pop();
    } else if (OP_HAS(TEXTURE_MIX)) {
        float3 amount = stack.pop();
        float3 to = stack.pop();
        value = lerp(stack.pop(), to, amount);
    } else {
        value = leaf_value<features>(op, p);
    }
    value *= op.scale;
    if (op.slots == 0) stack.push(value);
    return value;
}

// The value of a texture that belongs to no material: an alpha or an emission.
float3 texture_value(uint index, Surface s) {
    TexturePoint p = texture_point(s);
    TextureStack stack = (TextureStack)0;
    float3 value;
    bool done;
    [loop] do {
        TextureOp op = texture_ops[index++];
        value = run_texture_op<LONE_TEXTURE_FEATURES>(op, p, stack);
        done = op.slots != 0 || !(LONE_TEXTURE_FEATURES & (TEXTURE_PRODUCT | TEXTURE_MIX));
    } while (!done);
    return value;
}
