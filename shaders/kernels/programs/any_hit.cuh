// The any-hit program: does a ray stop at a triangle that has cut-outs?
#pragma once
#include "abi/job.h"
#include "base/packing.cuh"
#include "material/material.cuh"
#include "traversal/ray.cuh"

template <class Corner> DEVICE auto blend(Vec3 barycentrics, Corner corner) {
    return corner(0) * barycentrics.x + corner(1) * barycentrics.y + corner(2) * barycentrics.z;
}

DEVICE Vec2 uv_at(const Geometry& geometry, u32 triangle_id, Vec3 barycentrics) {
    if (geometry.corners.len == 0) return {};
    const auto corner = [&](u32 i) { return geometry.vertices[geometry.corners[3 * u64(triangle_id) + i]].uv; };
    return blend(barycentrics, corner);
}

DEVICE bool any_hit(const Job& job, const Triangle& triangle, u32 instance, Vec3 barycentrics,
                    const PreparedRay& ray) {
    const Vec2 uv = uv_at(job.geometry, triangle.id, barycentrics);
    const float opacity = opacity_at(job.materials, triangle.material & ~TRIANGLE_HAS_CUTOUT, uv);
    // The chance comes from the ray and the triangle alone, so the order of traversal cannot change it.
    const auto fold = [](Vec3 v) { return bits_of(v.x) + 0x9e3779b9u * bits_of(v.y) + 0x85ebca6bu * bits_of(v.z); };
    const u32 of_ray = hash(fold(ray.origin) + instance) + fold(ray.inverse_direction);
    return unit_float(hash(hash(of_ray) + triangle.id)) < opacity;
}
