// Texture look-ups. A pixel's samples do most of the filtering, and mipmaps only what is far finer than that.
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"
#include "material/types.cuh"

// `at` has (0, 0) at the image's lower left corner, while images are stored from the top row.
#ifdef __CUDACC__
DEVICE float sample_scalar(const MaterialTable&, u64 sampler, Vec2 at) {
    return tex2D<float>(sampler, at.x, 1.0f - at.y);
}
DEVICE Vec3 sample_color(const MaterialTable&, u64 sampler, Vec2 at) {
    const float4 texel = tex2D<float4>(sampler, at.x, 1.0f - at.y);
    return {texel.x, texel.y, texel.z};
}
#else
#include "material/software_sampler.cuh"
DEVICE float sample_scalar(const MaterialTable& table, u64 sampler, Vec2 at) {
    return sample_in_software<float>(table, sampler, at.x, 1.0f - at.y);
}
DEVICE Vec3 sample_color(const MaterialTable& table, u64 sampler, Vec2 at) {
    return sample_in_software<Vec3>(table, sampler, at.x, 1.0f - at.y);
}
#endif

DEVICE Vec2 step_in_texture(const TextureRecord& record, Vec2 uv_step) {
    return record.u_axis * uv_step.x + record.v_axis * uv_step.y;
}

struct TexturePlace {
    u64 sampler;
    Vec2 at;
    // The index of the image's record: the texture's own, or its UDIM tile's.
    u32 record;
};

template <bool MayBeReduced = false> DEVICE TexturePlace find_in_texture(const MaterialTable& table, u32 texture, Uvs uvs) {
    const TextureRecord record = table.textures.load(texture);
    const Vec2 at = step_in_texture(record, record.uses_second_uvs ? uvs.second : uvs.first) + record.origin;
    if (MayBeReduced && record.reductions > 0) {
        const Vec2 across = {record.u_axis.x, record.v_axis.x}, down = {record.u_axis.y, record.v_axis.y};
        const float texels = uvs.area * minimum(dot(across, across) / square(record.texel_size.x), dot(down, down) / square(record.texel_size.y));
        // A reduction has a sixteenth of the texels.
        const u32 level = minimum(((bits_of(maximum(texels, 1.0f)) >> 23) - 127) / 4, u32(record.reductions));
        if (level > 0) return {table.textures[texture + level].sampler, at, texture + level};
    }
    if (record.udim_rows == 0) return {record.sampler, at, texture};
    const Vec2 tile = {clamp(floorf(at.x), 0.0f, float(UDIM_TILES_IN_ROW - 1)),
                       clamp(floorf(at.y), 0.0f, float(record.udim_rows - 1))};
    const u32 tile_record = texture + 1 + u32(tile.x) + UDIM_TILES_IN_ROW * u32(tile.y);
    return {table.textures[tile_record].sampler, at - tile, tile_record};
}

DEVICE float textured(const MaterialTable& table, float factor, u32 texture, Uvs uvs) {
    if (texture == NO_TEXTURE) return factor;
    const TexturePlace place = find_in_texture(table, texture, uvs);
    return factor * sample_scalar(table, place.sampler, place.at);
}

template <bool MayBeReduced = false> DEVICE Vec3 textured(const MaterialTable& table, Vec3 factor, u32 texture, Uvs uvs) {
    if (texture == NO_TEXTURE) return factor;
    const TexturePlace place = find_in_texture<MayBeReduced>(table, texture, uvs);
    return factor * sample_color(table, place.sampler, place.at);
}

DEVICE float textured(const MaterialTable& table, TexturedNumber number, Uvs uvs) { return textured(table, number.value, number.texture, uvs); }
DEVICE Vec3 textured(const MaterialTable& table, TexturedColor color, Uvs uvs) { return textured(table, color.color, color.texture, uvs); }

// For `SurfacePoint::uv_area`, from a width on the surface. Where the uvs are stretched, their slowest direction counts.
DEVICE float uv_area_of(const SurfacePoint& point, float width) {
    const Vec2 a = point.uv_edge1, b = point.uv_edge2;
    const float fastest = maximum(dot(a, a) / length_squared(point.edge1), dot(b, b) / length_squared(point.edge2));
    const float area = square(width * (a.x * b.y - a.y * b.x)) / (fastest * length_squared(cross(point.edge1, point.edge2)));
    return is_finite(area) ? area : 0.0f;
}
