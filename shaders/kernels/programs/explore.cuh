// What a camera's path needs more rays for, between its own ray and its shading: a walk through a body, or a search for the
// edges near its hit. Each accelerator runs it with a `trace(Ray)` of its own, which returns the closest hit.
#pragma once
#include "media/walk.cuh"

// Short rays run along the surface, above and below it. A face that one meets at a sharp angle tilts the normal, by half the
// angle at their edge, and by nothing from the material's radius on.
template <class Trace> DEVICE Vec3 tilt_by_edges(const Job& job, const Path& path, const Hit& hit, float radius, Trace trace) {
    constexpr float HEIGHT = 0.25f, REACH = 2.2f, COS_OF_SHARP = 0.85f;
    const Surface surface = surface_at<Shading::Lambert>(job, path.ray(), hit);
    const Footing& footing = surface.footing;
    const Frame frame = frame_around(footing.normal);
    Vec3 tilt = splat(0.0f), found[3] = {};
    u32 count = 0;
    KEEP_LOOP for (u32 probe = 0; probe < 8 && count < 3; probe++) {
        const float side = probe < 4 ? -1.0f : 1.0f;
        const Ray ray = {multiply_add(footing.normal, side * (HEIGHT * radius + footing.error), footing.position),
                         frame.to_world(on_sphere(0.0f, 0.25f * float(probe) + 0.07f)), REACH * radius};
        const Hit other = trace(ray);
        if (other.primitive == NO_HIT || other.instance != hit.instance) continue;
        const Surface face = surface_at<Shading::Lambert>(job, ray, other);
        const Vec3 flat = face.footing.normal * side, smooth = face.point.shading_normal * side;
        const float cosine = dot(flat, footing.normal);
        const bool is_known = maximum(maximum(dot(flat, found[0]), dot(flat, found[1])), dot(flat, found[2])) > COS_OF_SHARP;
        if (is_known || fabsf(cosine) > COS_OF_SHARP || dot(smooth, surface.point.shading_normal) > COS_OF_SHARP) continue;
        const float to_edge = fabsf(dot(face.footing.position - footing.position, flat)) * inverse_sqrt(1.0f - square(cosine));
        tilt = multiply_add(smooth, maximum(1.0f - to_edge / radius, 0.0f), tilt);
        found[count++] = flat;
    }
    return tilt;
}

template <class Trace> DEVICE void round_edges(const Job& job, u32 slot, const Path& path, const Hit& hit, Trace trace) {
    if (hit.primitive == NO_HIT) return;
    const u32 material = part_at(job.geometry, hit).material & MATERIAL_BITS;
    if (!(job.materials.finishes[material].flags & MATERIAL_ROUNDS_EDGES)) return;
    // Light that has been diffused shows no edge.
    const float radius = job.materials.details[material].edge_radius / job.scene_units;
    job.samples.journeys[slot].edge_tilt = path.has(PATH_HAS_DIFFUSED) ? splat(0.0f) : tilt_by_edges(job, path, hit, radius, trace);
}

// Returns whether the path and its hit have changed.
template <class Trace> DEVICE bool explore(const Job& job, const Owner& owner, Path& path, Hit& hit, Trace trace) {
    const bool walks = is_walked(job, owner.slot, path);
    if (walks) {
        Walk walk;
        walk.start(job, owner, path);
        while (walk.advance(job, owner.slot, path, hit)) hit = trace(Ray{path.origin, path.direction, walk.distance});
    }
    round_edges(job, owner.slot, path, hit, trace);
    return walks;
}
