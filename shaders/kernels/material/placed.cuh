// What lies on an object by its place there, and not by its UVs: projected textures, a pattern and labels.
#pragma once
#include "material/chart.cuh"
#include "material/material.cuh"
#include "material/patterns.cuh"

// A hit, in its object's own space.
struct Spot {
    OwnSpace space;
    Vec3 position;
    // Outwards. It wavers from sample to sample, which blends the sides of a box.
    Vec3 wavering_normal;
};

DEVICE Spot spot_of(const Rest& rest, u32 axis, Vec3 position_in_world, const SurfacePoint& point) {
    constexpr float BLEND = 0.08f;
    const OwnSpace space(rest, axis);
    const u32 bits = hash(bits_of(position_in_world.x) + hash(bits_of(position_in_world.y) + hash(bits_of(position_in_world.z))));
    const Vec3 waver = Vec3{float(bits & 1023), float(bits >> 10 & 1023), float(bits >> 22)} / 1024.0f - splat(0.5f);
    const Vec3 outwards = space.normal(point.shading_normal) * (point.is_front ? 1.0f : -1.0f);
    return {space, space.point(position_in_world), multiply_add(waver, BLEND, outwards)};
}

DEVICE void take_uvs_from(const Chart& chart, const OwnSpace& space, float scene_units, SurfacePoint& point) {
    point.uv = point.second_uv = chart.at;
    point.uv_edge1 = chart.step(space.step(point.edge1 / scene_units));
    point.uv_edge2 = chart.step(space.step(point.edge2 / scene_units));
    point.tangent = splat(0.0f);
}

// It also turns the point's tangents to the pattern's.
DEVICE void add_pattern(const MaterialDetail& stored, u32 mapping, const Spot& spot, float scene_units, SurfacePoint& point, RichMaterial& material) {
    const Chart chart = chart_at(mapping, stored.pattern_size, spot.space, spot.position, spot.wavering_normal);
    const Vec3 center = spot.position / stored.pattern_size;
    const Swatch swatch = swatch_of(stored.pattern, center, chart.at, center);
    MaterialInputs& inputs = material.inputs;
    const auto marked = [&](Vec3 color) { return clamp_color(mix(color, stored.pattern_color, swatch.mark) * swatch.shade); };
    inputs.base_color = marked(inputs.base_color);
    material.detail.inside.subsurface_color = marked(material.detail.inside.subsurface_color);
    inputs.roughness = clamp_to_unit(inputs.roughness + stored.pattern_roughness * swatch.mark);
    inputs.anisotropy_turns += swatch.turns;
    take_uvs_from(chart, spot.space, scene_units, point);
    if (stored.pattern_bump == 0.0f) return;

    // Far from the middle, a shorter step would be lost to rounding.
    const float reach = maximum(0.004f, 1e-5f * largest(absolute(center)));
    const auto slope_along = [&](Vec3 tangent) {
        const Vec3 step = normalize_or(spot.space.step(tangent), tangent) * reach;
        const float rise = swatch_of(stored.pattern, center + step, chart.at + chart.step(step * stored.pattern_size), center).height - swatch.height;
        return tangent * clamp(rise / reach * stored.pattern_bump, -2.0f, 2.0f);
    };
    const Frame around = frame_around(point.shading_normal);
    const Vec3 slope = slope_along(around.x) + slope_along(around.y);
    const bool is_underside = !point.is_front && material.has(MATERIAL_HAS_INSIDE);
    inputs.normal = normalize_or(is_underside ? inputs.normal + slope : inputs.normal - slope, inputs.normal);
}

// False if the label does not reach this point of the space of `Rest`.
DEVICE bool find_in_decal(const DecalRecord& decal, Vec3 position, Vec3 normal, Vec2& uv) {
    const Frame frame = {cross(decal.up, decal.facing), decal.up, decal.facing};
    Vec3 p = frame.to_local(position - decal.position), outwards = {0.0f, 0.0f, 1.0f};
    if (decal.radius > 0.0f) {
        const Vec3 spoke = {p.x, 0.0f, p.z + decal.radius};
        outwards = normalize_or(spoke, outwards);
        p = {2.0f * PI * decal.radius * angle_in_turns(spoke.x, spoke.z), p.y, length(spoke) - decal.radius};
    }
    uv = {p.x / decal.size.x + 0.5f, p.y / decal.size.y + 0.5f};
    return maximum(fabsf(uv.x - 0.5f), fabsf(uv.y - 0.5f)) <= 0.5f && fabsf(p.z) <= decal.depth && dot(frame.to_local(normal), outwards) > 0.05f;
}

// A label is opaque, and has a finish of its own.
DEVICE void add_decals(const MaterialTable& table, const MaterialDetail& stored, const Rest& rest, Vec3 position_in_world,
                        const SurfacePoint& point, RichMaterial& material) {
    const OwnSpace space(rest, 1);
    const Vec3 position = space.point(position_in_world) + xyz(rest.center);
    // On a solid it shows from within too. On a sheet it is on one side only.
    const Vec3 normal = space.normal(point.geometric_normal) * (point.is_front || !material.has(MATERIAL_HAS_INSIDE) ? 1.0f : -1.0f);
    const bool is_see_through = material.has(MATERIAL_IS_THIN_WALLED);
    MaterialInputs& inputs = material.inputs;
    DetailInputs& detail = material.detail;
    KEEP_LOOP for (u32 number = stored.first_decal; number < stored.first_decal + stored.decal_count; number++) {
        const DecalRecord decal = table.decals.load(number);
        Vec2 uv;
        if (!find_in_decal(decal, position, normal, uv) && !(is_see_through && find_in_decal(decal, position, -normal, uv))) continue;
        const Uvs uvs = {uv, uv, 0.0f};
        const float cover = clamp_to_unit(read_rare_map(table, decal.opacity, uvs)), left = 1.0f - cover;
        if (cover == 0.0f) continue;
        // What glass shows of its own colour is its tint, which the label does not change.
        const float opaque = cover / maximum(cover + left * (1.0f - inputs.transmission), 1e-6f);
        inputs.base_color = mix(inputs.base_color, clamp_color(read_rare_map(table, decal.color, uvs)), material.has(MATERIAL_IS_OPEN_PBR) ? opaque : cover);
        inputs.metallic = mix(inputs.metallic, decal.metallic, cover);
        inputs.roughness = mix(inputs.roughness, decal.roughness, cover);
        inputs.specular = mix(inputs.specular, decal.specular, cover);
        inputs.facing_reflectance = mix(inputs.facing_reflectance, splat(Coat::FACING), cover);
        inputs.normal = normalize_or(mix(inputs.normal, point.shading_normal, cover), inputs.normal);
        inputs.transmission *= left, inputs.anisotropy *= left, inputs.coat *= left, inputs.sheen_color *= left;
        detail.specular_weight = mix(detail.specular_weight, maximum(decal.specular, decal.metallic), cover);
        detail.specular_color = mix(detail.specular_color, splat(1.0f), cover);
        detail.ior = mix(detail.ior, 1.5f, cover);
        detail.subsurface *= left, detail.fuzz *= left, detail.film *= left, detail.diffuse_roughness *= left;
    }
}
