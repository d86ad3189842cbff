// Tangents, normal and bump maps, and what keeps tilted normals from showing.
#pragma once
#include "material/texture.cuh"

DEVICE Vec3 normalize_or(Vec3 v, Vec3 fallback) {
    const float squared = length_squared(v);
    return squared > 1e-36f && squared < 1e36f ? v * inverse_sqrt(squared) : fallback;
}

DEVICE Vec3 flatten(Vec3 v, Vec3 normal) { return multiply_add(normal, -dot(v, normal), v); }
DEVICE Vec3 reflect(Vec3 v, Vec3 normal) { return multiply_add(normal, 2.0f * dot(v, normal), -v); }
DEVICE float determinant(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }

// A unit vector across `normal`, as near to `wanted` as can be.
DEVICE Vec3 tangent_near(Vec3 wanted, Vec3 normal) {
    const Vec3 flat = flatten(normalize_or(wanted, splat(0.0f)), normal);
    return length_squared(flat) > 1e-4f ? normalize(flat) : frame_around(normal).x;
}

// Towards growing u and v, across the shading normal. They are the same from both sides of the surface.
struct Tangents {
    Vec3 along_u, along_v;
};

DEVICE Tangents tangents_at(const SurfacePoint& point) {
    const Vec3 outward = point.is_front ? point.shading_normal : -point.shading_normal;
    Vec3 along_u = point.tangent;
    float sign = point.tangent_sign;
    if (length_squared(along_u) == 0.0f) {
        const float uv_area = determinant(point.uv_edge1, point.uv_edge2);
        const float winding = copysignf(1.0f, uv_area);
        along_u = (point.edge1 * point.uv_edge2.y - point.edge2 * point.uv_edge1.y) * winding;
        sign = winding * copysignf(1.0f, dot(cross(point.edge1, point.edge2), outward));
        // With no uvs, brushed metal looks turned on a lathe about the y axis.
        if (uv_area == 0.0f) along_u = {outward.z, 0.0f, -outward.x};
    }
    along_u = tangent_near(along_u, outward);
    return {along_u, cross(outward, along_u) * sign};
}

// About `normal`, with x turned so far from the tangent.
DEVICE Frame grain_frame(const SurfacePoint& point, Vec3 normal, float turns) {
    const Tangents tangents = tangents_at(point);
    float sine, cosine;
    sin_cos_of_turns(turns, sine, cosine);
    const Vec3 x = tangent_near(tangents.along_u * cosine + tangents.along_v * sine, normal);
    return {x, cross(normal, x), normal};
}

DEVICE Vec3 apply_normal_map(const MaterialTable& table, u32 texture, float strength, float green_sign, const SurfacePoint& point) {
    const Vec3 mapped = textured(table, splat(2.0f), texture, point.uvs()) - splat(1.0f);
    const Tangents tangents = tangents_at(point);
    const Vec3 tilt = (tangents.along_u * mapped.x + tangents.along_v * (mapped.y * green_sign)) * (point.is_front ? strength : -strength);
    return normalize_or(multiply_add(point.shading_normal, maximum(mapped.z, 0.01f), tilt), point.shading_normal);
}

// By the height's surface gradient (Mikkelsen 2010, "Bump Mapping Unparametrized Surfaces on the GPU").
DEVICE Vec3 apply_bump_map(const MaterialTable& table, const MaterialMaps& maps, const SurfacePoint& point,
                           Vec3 normal) {
    const TexturePlace place = find_in_texture(table, maps.bump, point.uvs());
    const Vec2 texel = table.textures[place.record].texel_size;
    const auto rise = [&](Vec2 step) {
        return sample_scalar(table, place.sampler, place.at + step * 0.5f) -
               sample_scalar(table, place.sampler, place.at - step * 0.5f);
    };
    const Vec2 slope = {rise({texel.x, 0.0f}) / texel.x, rise({0.0f, texel.y}) / texel.y};

    const TextureRecord record = table.textures.load(maps.bump);
    const Vec2 step1 = step_in_texture(record, point.uv_edge1), step2 = step_in_texture(record, point.uv_edge2);
    const float area = dot(cross(point.edge1, point.edge2), point.geometric_normal);
    // Dividing by the root of both areas, and not by the triangle's, scales the height with the texture.
    const float both_areas = fabsf(area * determinant(step1, step2));
    if (!(both_areas > 1e-36f)) return normal;
    const float scale = maps.bump_height * copysignf(inverse_sqrt(both_areas), point.is_front ? -area : area);
    const Vec3 gradient =
        cross(point.edge2 * dot(slope, step1) - point.edge1 * dot(slope, step2), point.geometric_normal);
    return normalize_or(multiply_add(flatten(gradient, normal), scale, normal), normal);
}

// Bends a normal just enough that the mirror direction leaves the triangle. Else silhouettes would be black.
// After Keller et al. 2017, "The Iray Light Transport Simulation and Rendering System".
DEVICE Vec3 bend_for_reflection(Vec3 normal, Vec3 geometric_normal, Vec3 to_viewer) {
    const Vec3 mirrored = reflect(to_viewer, normal);
    const float shortfall = minimum(0.9f * dot(to_viewer, geometric_normal), 0.05f) - dot(mirrored, geometric_normal);
    if (shortfall <= 0.0f && dot(to_viewer, normal) > 0.0f) return normal;
    const Vec3 raised = normalize(multiply_add(geometric_normal, maximum(shortfall, 0.0f), mirrored));
    return normalize_or(to_viewer + raised, geometric_normal);
}

// Fades diffuse light out as it nears the smooth surface's horizon, where a mapped normal would still catch it
// and leave a step (Chiang, Li and Burley 2019, "Taming the Shadow Terminator").
DEVICE float terminator_fade(float cos_to_smooth, float cos_to_mapped, float cos_between_normals) {
    const float g = clamp_to_unit(cos_to_smooth / maximum(cos_to_mapped * cos_between_normals, 1e-12f));
    return g * (1.0f + g * (1.0f - g));
}
