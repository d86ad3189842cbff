// From a hit to the point on the surface, with its attributes and a safe place for new rays to start.
#pragma once
#include "attributes.cuh"
#include "base/packing.cuh"
#include "traversal/ray.cuh"

// Where new rays start from.
struct Footing {
    Vec3 position;
    // The triangle's, on the viewer's side.
    Vec3 normal;
    // How far rounding may have moved the position, or a later test of this triangle, along the normal.
    float error;
    // How far the curved surface that the vertex normals stand for lies above the triangle, on the viewer's side.
    // Negative in a hollow, and 0 where the surface is flat, whatever its normals.
    float bulge;
};

struct Surface {
    // In the file's units, as materials expect them.
    SurfacePoint point;
    Footing footing;
    u32 material, light;
    // `TRIANGLE_*`.
    u32 flags;
    // The part is as the triangle has it.
    u32 object, part;
};

DEVICE Vec3 transform_normal(const Transform& inverse, Vec3 n) {
    return Frame{xyz(inverse.rows[0]), xyz(inverse.rows[1]), xyz(inverse.rows[2])}.to_world(n);
}

DEVICE Vec3 unpack_color(u32 packed) {
    const Vec3 root = Vec3{float(packed & 1023), float(packed >> 10 & 1023), float(packed >> 20)} / 1023.0f;
    return root * root;
}

// The mean distance to the corners' tangent planes, along `normal` (Hanika 2021, "Hacking the Shadow Terminator").
DEVICE float bulge_at(const Triangle& triangle, Vec3 normal, const Vec3 (&corner_normals)[3], Vec3 weights) {
    const Vec3 edge1 = triangle.b - triangle.a, edge2 = triangle.c - triangle.a;
    const Vec3 from_a = multiply_add(edge1, weights.y, edge2 * weights.z);
    const Vec3 from_corner[3] = {from_a, from_a - edge1, from_a - edge2};
    const auto cosine = [&](u32 i) { return dot(corner_normals[i], normal); };
    const float bulge = blend(weights, [&](u32 i) { return -dot(from_corner[i], corner_normals[i]) * cosine(i); });
    // Normals some 40 degrees off belong to a smoothed box, whose faces are flat: a bulge would reach through walls.
    return bulge * clamp_to_unit(10.0f * (smallest(absolute({cosine(0), cosine(1), cosine(2)})) - 0.72f));
}

// Leaves the normal and the tangent in the mesh's space, and not normalised. Returns the bulge along `normal`.
template <Shading S> DEVICE float interpolate_attributes(const Geometry& geometry, const Triangle& triangle,
                                                         u32 id, Vec3 normal, Vec3 weights, SurfacePoint& point) {
    u32 corners[3];
    Vertex vertices[3];
    UNROLL for (u32 i = 0; i < 3; i++) {
        corners[i] = corner_of(geometry, id, i);
        vertices[i] = geometry.vertices.load(corners[i]);
    }
    float bulge = 0.0f;
    if (vertices[0].normal && vertices[1].normal && vertices[2].normal) {
        Vec3 normals[3];
        UNROLL for (u32 i = 0; i < 3; i++) normals[i] = unpack_direction(vertices[i].normal);
        point.shading_normal = blend(weights, [&](u32 i) { return normals[i]; });
        const bool curves = vertices[0].normal != vertices[1].normal || vertices[0].normal != vertices[2].normal;
        bulge = curves ? bulge_at(triangle, normal, normals, weights) : 0.0f;
    }
    point.uv = point.second_uv = blend(weights, [&](u32 i) { return vertices[i].uv; });
    if constexpr (S != Shading::Lambert) {
        point.uv_edge1 = vertices[1].uv - vertices[0].uv;
        point.uv_edge2 = vertices[2].uv - vertices[0].uv;
        if (vertices[0].tangent && vertices[1].tangent && vertices[2].tangent) {
            point.tangent = blend(weights, [&](u32 i) { return unpack_direction(vertices[i].tangent); });
            point.tangent_sign = vertices[0].tangent & 1 ? -1.0f : 1.0f;
        }
        if (geometry.second_uvs.len > 0)
            point.second_uv = blend(weights, [&](u32 i) { return geometry.second_uvs[corners[i]]; });
        if (geometry.colors.len > 0)
            point.color = blend(weights, [&](u32 i) { return unpack_color(geometry.colors[corners[i]]); });
    }
    return bulge;
}

// No poses, and no attributes at the corners.
DEVICE bool is_bare(const Geometry& geometry) { return geometry.poses.len == 0 && geometry.corners.len == 0; }

// How far along the ray a hit lies.
DEVICE float distance_to(const Geometry& geometry, const Ray& ray, const Hit& hit) {
    if (hit.primitive == NO_HIT) return NO_LIMIT;
    return length(point_on(triangle_in_world(geometry, hit.instance, hit.primitive), hit) - ray.origin);
}

// With `IsBare`, the caller has checked that, and that the part has no labels. Nothing is then read from memory.
template <Shading S, bool IsBare = false>
DEVICE Surface surface_at(const Job& job, const Ray& ray, const Hit& hit, const Triangle& triangle, const Part& part) {
    // The position rounds here and when it is moved. A later test of this triangle rounds by the triangle's size.
    constexpr float ERROR_PER_POSITION = 2.5f * 0x1p-24f, ERROR_PER_SIZE = 7.0f * 0x1p-24f;
    const Geometry& geometry = job.geometry;
    const u32 pose = IsBare ? OBJECT_IS_STILL : pose_number_of(geometry, hit.instance);
    const bool has_attributes = !IsBare && geometry.corners.len > 0;
    const Vec3 weights = weights_of(hit);

    SurfacePoint point = {};
    point.color = splat(1.0f);
    point.tangent_sign = 1.0f;
    Vec3 edge1 = triangle.b - triangle.a, edge2 = triangle.c - triangle.a;
    Vec3 position = triangle.a + multiply_add(edge1, weights.y, edge2 * weights.z);
    // Scaled so that the normal of a speck does not underflow.
    const float extent = largest(maximum(absolute(edge1), absolute(edge2)));
    Vec3 normal = normalize_or(cross(edge1 / extent, edge2 / extent), -ray.direction);
    float error = ERROR_PER_POSITION * dot(absolute(normal), absolute(position)) + ERROR_PER_SIZE * extent;
    float bulge = has_attributes ? interpolate_attributes<S>(geometry, triangle, hit.primitive, normal, weights, point) : 0.0f;

    if (pose != OBJECT_IS_STILL) {
        const auto [world_from_mesh, mesh_from_world] = geometry.poses.load(pose);
        const Vec3 shift = {world_from_mesh.rows[0].w, world_from_mesh.rows[1].w, world_from_mesh.rows[2].w};
        position = transform_point(world_from_mesh, position);
        edge1 = transform_direction(world_from_mesh, edge1);
        edge2 = transform_direction(world_from_mesh, edge2);
        normal = transform_normal(mesh_from_world, normal);
        const float stretch = inverse_sqrt(length_squared(normal));
        normal *= stretch;
        bulge *= stretch;
        // The way out of the mesh's space and the next ray's way back in both round.
        error = error * stretch + 2.0f * ERROR_PER_SIZE * largest(absolute(position) + absolute(shift));
        point.shading_normal = transform_normal(mesh_from_world, point.shading_normal) * stretch;
        point.tangent = transform_direction(world_from_mesh, point.tangent);
        if (dot(cross(edge1, edge2), normal) < 0.0f) point.tangent_sign = -point.tangent_sign;
    }

    point.to_viewer = -ray.direction;
    point.is_front = dot(normal, ray.direction) <= 0.0f;
    point.geometric_normal = point.is_front ? normal : -normal;
    const Vec3 smooth = normalize_or(point.shading_normal, normal);
    point.shading_normal = dot(smooth, point.geometric_normal) < 0.0f ? -smooth : smooth;
    point.tangent = normalize_or(point.tangent, {});
    point.position = position * job.scene_units;
    point.distance = length(position - ray.origin) * job.scene_units;
    point.edge1 = edge1 * job.scene_units;
    point.edge2 = edge2 * job.scene_units;
    const Footing footing = {position, point.geometric_normal, error, point.is_front ? bulge : -bulge};
    const Label label = IsBare ? Label{0, NO_LIGHT, 0} : label_of(geometry, part, hit.primitive);
    return {point, footing, part.material & MATERIAL_BITS, label.light, (part.material & ~MATERIAL_BITS) | label.flags,
            hit.instance, triangle.part};
}

template <Shading S> DEVICE Surface surface_at(const Job& job, const Ray& ray, const Hit& hit) {
    const Triangle triangle = job.geometry.triangles.load(hit.primitive);
    return surface_at<S>(job, ray, hit, triangle, part_of(job.geometry, hit.instance, triangle.part));
}

DEVICE Vec3 origin_before(const Footing& footing) { return multiply_add(footing.normal, footing.error, footing.position); }
DEVICE Vec3 origin_beyond(const Footing& footing) { return multiply_add(footing.normal, -footing.error, footing.position); }

// A smooth normal sends some rays under an opaque triangle. They start on the viewer's side all the same, so that no
// light leaks through, and on the curved surface if that bulges. Else each facet would shadow itself, and the edge
// of the shadow would run in steps.
DEVICE Vec3 ray_origin(const Footing& footing, Vec3 direction, bool transmits) {
    const bool dips = dot(footing.normal, direction) < 0.0f;
    const float height = transmits ? -footing.error : footing.error + maximum(footing.bulge, 0.0f);
    return multiply_add(footing.normal, dips ? height : footing.error, footing.position);
}

// On a flat surface such a ray could only meet the point that it left, which would light itself.
DEVICE bool sinks_in(const Footing& footing, Vec3 direction, bool transmits) {
    return !transmits & (footing.bulge == 0.0f) & (dot(footing.normal, direction) < 0.0f);
}

DEVICE Ray shadow_ray_from(const Footing& footing, Vec3 direction, float distance, bool transmits) {
    const Vec3 origin = ray_origin(footing, direction, transmits);
    if (transmits || footing.bulge <= 0.0f || dot(footing.normal, direction) >= 0.0f)
        return {origin, direction, distance};
    // Aimed at the same point, and stopped a little sooner for the rounding that this adds.
    const Vec3 aim = direction - footing.normal * (footing.bulge / distance);
    return {origin, normalize(aim), distance * length(aim) * 0.999f};
}
