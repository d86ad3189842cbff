// What the scene's tables hold for a triangle, and for a point between its corners.
#pragma once
#include "abi/job.h"
#include "material/chart.cuh"
#include "material/material.cuh"
#include "traversal/ray.cuh"

DEVICE Hit no_hit() { return {0, NO_HIT, 0.0f, 0.0f}; }
DEVICE Vec3 weights_of(const Hit& hit) { return {1.0f - hit.u - hit.v, hit.u, hit.v}; }

DEVICE u32 part_number_of(const Geometry& geometry, u32 object, u32 part) {
    return part + (geometry.part_offsets.len > 0 ? geometry.part_offsets[object] : 0);
}

DEVICE Part part_of(const Geometry& geometry, u32 object, u32 part) { return geometry.parts.load(part_number_of(geometry, object, part)); }

DEVICE Part part_at(const Geometry& geometry, const Hit& hit) {
    return part_of(geometry, hit.instance, geometry.triangles[hit.primitive].part);
}

DEVICE Label label_of(const Geometry& geometry, const Part& part, u32 id) {
    if (part.label_count == 0 || id < part.first_id) return {id, NO_LIGHT, 0};
    // Gaps can only have moved it forwards.
    u32 low = 0, high = minimum(id - part.first_id, part.label_count - 1);
    if (geometry.labels[part.first_label + high].id <= id) low = high;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (geometry.labels[part.first_label + middle].id < id) low = middle + 1;
        else high = middle;
    }
    const Label label = geometry.labels[part.first_label + low];
    return label.id == id ? label : Label{id, NO_LIGHT, 0};
}

template <class Corner> DEVICE auto blend(Vec3 barycentrics, Corner corner) {
    return corner(0) * barycentrics.x + corner(1) * barycentrics.y + corner(2) * barycentrics.z;
}

DEVICE u32 corner_of(const Geometry& geometry, u32 triangle_id, u32 i) {
    return geometry.corners[3 * u64(triangle_id) + i];
}

DEVICE u32 pose_number_of(const Geometry& geometry, u32 object) {
    return geometry.poses.len > 0 ? geometry.pose_numbers[object] : OBJECT_IS_STILL;
}

DEVICE Triangle triangle_in_world(const Geometry& geometry, u32 object, u32 id) {
    Triangle triangle = geometry.triangles.load(id);
    const u32 pose = pose_number_of(geometry, object);
    if (pose == OBJECT_IS_STILL) return triangle;
    const Transform& world_from_mesh = geometry.poses[pose].world_from_mesh;
    triangle.a = transform_point(world_from_mesh, triangle.a);
    triangle.b = transform_point(world_from_mesh, triangle.b);
    triangle.c = transform_point(world_from_mesh, triangle.c);
    return triangle;
}

DEVICE Vec3 point_on(const Triangle& triangle, const Hit& hit) {
    return triangle.a + multiply_add(triangle.b - triangle.a, hit.u, (triangle.c - triangle.a) * hit.v);
}

// For what reads a texture with no `SurfacePoint`: a cut-out, or a light's sample.
DEVICE Uvs uvs_at(const Job& job, u32 material, const Hit& hit) {
    const Geometry& geometry = job.geometry;
    const auto corner = [&](u32 i) { return geometry.corners.len > 0 ? geometry.vertices[corner_of(geometry, hit.primitive, i)].uv : Vec2{0.0f, 0.0f}; };
#ifndef NO_PROJECTIONS
    if (geometry.rests.len > 0) {
        const MaterialMapping mapping = job.materials.mappings.load(material);
        if (is_projected(mapping, corner(1) - corner(0), corner(2) - corner(0))) {
            const Triangle triangle = triangle_in_world(geometry, hit.instance, hit.primitive);
            const OwnSpace space(geometry.rests[hit.instance], mapping.axis);
            const Vec3 normal = normalize_or(cross(space.step(triangle.b - triangle.a), space.step(triangle.c - triangle.a)), splat(0.0f));
            const Vec2 uv = chart_at(mapping.kind, mapping.size, space, space.point(point_on(triangle, hit)), normal).at;
            return {uv, uv, 0.0f};
        }
    }
#endif
    const Vec2 uv = blend(weights_of(hit), corner);
    if (geometry.second_uvs.len == 0) return {uv, uv, 0.0f};
    return {uv, blend(weights_of(hit), [&](u32 i) { return geometry.second_uvs[corner_of(geometry, hit.primitive, i)]; }), 0.0f};
}

DEVICE float opacity_at(const Job& job, u32 material, const Hit& hit) {
    const Geometry& geometry = job.geometry;
    const auto corner = [&](u32 i) { return float(geometry.alphas[corner_of(geometry, hit.primitive, i)]); };
    return opacity_at(job.materials, material & MATERIAL_BITS, uvs_at(job, material & MATERIAL_BITS, hit),
                      [&] { return geometry.alphas.len > 0 ? blend(weights_of(hit), corner) / 255.0f : 1.0f; });
}
