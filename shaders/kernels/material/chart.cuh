// Lays a flat picture on an object that has no UVs, where the object was when it was loaded.
#pragma once
#include "base/buffer.cuh"
#include "abi/geometry.h"
#include "abi/material.h"
#include "material/normals.cuh"

// With y along one of the file's axes.
DEVICE Frame frame_along(u32 axis) {
    if (axis == 0) return {{0.0f, -1.0f, 0.0f}, {1.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
    if (axis == 1) return {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
    return {{1.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 1.0f}, {0.0f, -1.0f, 0.0f}};
}

// An object's own space: the file's units, from the middle of its box, with y along a material's axis.
struct OwnSpace {
    Frame from_world;
    Vec3 shift, size;

    DEVICE OwnSpace(const Rest& rest, u32 axis) {
        const Frame axes = frame_along(axis);
        const auto& [x, y, z] = rest.rest_from_world.rows;
        const Frame rows = {xyz(x), xyz(y), xyz(z)};
        from_world = {rows.to_world(axes.x), rows.to_world(axes.y), rows.to_world(axes.z)};
        shift = axes.to_local(Vec3{x.w, y.w, z.w} - xyz(rest.center));
        size = absolute(axes.to_local(xyz(rest.size)));
    }

    DEVICE Vec3 step(Vec3 in_world) const { return from_world.to_local(in_world); }
    DEVICE Vec3 point(Vec3 in_world) const { return step(in_world) + shift; }
    DEVICE Vec3 normal(Vec3 in_world) const {
        const Frame around = frame_around(in_world);
        return normalize_or(cross(normalize_or(step(around.x), around.x), normalize_or(step(around.y), around.y)), in_world);
    }
};

// A place in the picture, in repeats, and its gradients in the object's own space.
struct Chart {
    Vec2 at;
    Vec3 along_u, along_v;

    DEVICE Vec2 step(Vec3 offset) const { return {dot(along_u, offset), dot(along_v, offset)}; }
};

// `size` is that of one repeat, or 0 for the object's.
DEVICE Chart chart_at(u32 kind, float size, const OwnSpace& space, Vec3 p, Vec3 normal) {
    const float width = maximum(space.size.x, space.size.z);
    const float scale = 1.0f / maximum(size > 0.0f ? size : kind == MAPPING_PLANAR ? width : kind == MAPPING_CYLINDER ? space.size.y : largest(space.size), 1e-20f);
    const Vec3 lean = absolute(normal);
    Vec3 along_u = {1.0f, 0.0f, 0.0f}, along_v = {0.0f, 1.0f, 0.0f};
    if (kind == MAPPING_CYLINDER && lean.y < 0.85f) {
        // A whole number of repeats leaves no seam.
        const float repeats = maximum(rintf(PI * width * scale), 1.0f);
        const Vec3 around = Vec3{p.z, 0.0f, -p.x} * (0.5f * INVERSE_PI * repeats / maximum(square(p.x) + square(p.z), 1e-30f));
        return {{angle_in_turns(p.x, p.z) * repeats + 0.5f, p.y * scale + 0.5f}, around, along_v * scale};
    }
    if (kind == MAPPING_PLANAR) along_v = {0.0f, 0.0f, -1.0f};
    else if (lean.y >= maximum(lean.x, lean.z)) along_v = {0.0f, 0.0f, -copysignf(1.0f, normal.y)};
    else if (lean.x > lean.z) along_u = {0.0f, 0.0f, -copysignf(1.0f, normal.x)};
    else along_u.x = copysignf(1.0f, normal.z);
    return {{dot(p, along_u) * scale + 0.5f, dot(p, along_v) * scale + 0.5f}, along_u * scale, along_v * scale};
}

DEVICE bool is_projected(const MaterialMapping& mapping, Vec2 uv_edge1, Vec2 uv_edge2) {
    return mapping.kind > MAPPING_AUTO || (mapping.kind == MAPPING_AUTO && dot(uv_edge1, uv_edge1) + dot(uv_edge2, uv_edge2) == 0.0f);
}
