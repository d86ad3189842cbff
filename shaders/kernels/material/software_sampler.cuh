// The CPU's stand-in for a texture unit, by the rules of the CUDA programming guide's "Texture Fetching".
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"

// The two texels around a coordinate, along one axis.
struct TexelSpan {
    u32 low, high;
    float fraction;
};

DEVICE TexelSpan texel_span(float coordinate, u32 size, u32 wrap, bool nearest) {
    if (wrap == WRAP_REPEAT) coordinate -= floorf(coordinate);
    if (wrap == WRAP_MIRROR) coordinate = fabsf(coordinate - 2.0f * rintf(0.5f * coordinate));
    // The clamp also turns NaN into zero. Half a texel is added, so that the cast rounds down.
    const float shifted = clamp_to_unit(coordinate) * float(size) + (nearest ? 1.0f : 0.5f);
    const u32 above = u32(shifted), last = size - 1;
    const bool repeats = wrap == WRAP_REPEAT;
    return {above > 0 ? minimum(above - 1, last) : repeats ? last : 0, above <= last ? above : repeats ? 0 : last,
            nearest ? 0.0f : shifted - float(above)};
}

template <u32 Format> DEVICE float read_channel(const MaterialTable& table, Buffer<u8> texels, u64 index) {
    if constexpr (Format == TEXELS_U8) {
        return float(texels[index]) * (1.0f / 255.0f);
    } else if constexpr (Format == TEXELS_SRGB8) {
        return table.linear_from_srgb[texels[index]];
    } else if constexpr (Format == TEXELS_U16) {
        return float(Buffer<u16>{reinterpret_cast<u16*>(texels.elements), texels.len / 2}[index]) * (1.0f / 65535.0f);
    } else {
        return Buffer<float>{reinterpret_cast<float*>(texels.elements), texels.len / 4}[index];
    }
}

template <class T, u32 Format> DEVICE T read_texel(const MaterialTable& table, Buffer<u8> texels, u64 texel) {
    if constexpr (sizeof(T) == sizeof(float)) {
        return read_channel<Format>(table, texels, texel);
    } else {
        return {read_channel<Format>(table, texels, 4 * texel), read_channel<Format>(table, texels, 4 * texel + 1),
                read_channel<Format>(table, texels, 4 * texel + 2)};
    }
}

template <class T, u32 Format>
DEVICE T filter_texels(const MaterialTable& table, const SoftwareSampler& sampler, TexelSpan x, TexelSpan y) {
    const auto along_row = [&](u64 row) {
        return mix(read_texel<T, Format>(table, sampler.texels, row * sampler.width + x.low),
                   read_texel<T, Format>(table, sampler.texels, row * sampler.width + x.high), x.fraction);
    };
    return mix(along_row(y.low), along_row(y.high), y.fraction);
}

// T is float or Vec3. y runs down from the top row.
template <class T> DEVICE_NOINLINE T sample_in_software(const MaterialTable& table, u64 index, float at_x, float at_y) {
    const SoftwareSampler& sampler = table.samplers[index];
    const TexelSpan x = texel_span(at_x, sampler.width, sampler.wrap_u, sampler.nearest);
    const TexelSpan y = texel_span(at_y, sampler.height, sampler.wrap_v, sampler.nearest);
    switch (sampler.format) {
        case TEXELS_U8: return filter_texels<T, TEXELS_U8>(table, sampler, x, y);
        case TEXELS_SRGB8: return filter_texels<T, TEXELS_SRGB8>(table, sampler, x, y);
        case TEXELS_U16: return filter_texels<T, TEXELS_U16>(table, sampler, x, y);
        default: return filter_texels<T, TEXELS_F32>(table, sampler, x, y);
    }
}
