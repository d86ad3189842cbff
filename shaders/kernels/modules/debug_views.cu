// Shows what the camera's rays meet, in the place of light.
#include "abi/wavefront.h"
#include "base/kernel.cuh"
#include "film.cuh"
#include "programs/ray_gen.cuh"
#include "surface.cuh"

// Blue for a few steps, through green at 32, to red at 64 and more.
DEVICE Vec3 heat(u32 steps) {
    const float t = float(steps) / 32.0f;
    return {clamp_to_unit(t - 1.0f), clamp_to_unit(1.0f - fabsf(t - 1.0f)),
            clamp_to_unit(1.0f - t) * minimum(4.0f * t, 1.0f)};
}

DEVICE_NOINLINE Vec3 debug_color(const Job& job, const PixelSample& pixel) {
    const Ray ray = ray_gen(job, pixel, SampleSet(job, pixel.id, 0)).ray();
    u32 steps = 0;
    const Hit hit = job.geometry.mesh_from_world.len > 0
                        ? trace_ray<Tracing::Instances, Wanted::Closest>(job, ray, steps)
                        : trace_ray<Tracing::Cutouts, Wanted::Closest>(job, ray, steps);
    if (job.view == VIEW_TRAVERSAL_STEPS) return heat(steps);
    if (hit.leaf == NO_HIT) return {};
    const SurfacePoint point = surface_at<Shading::Lambert>(job, ray, hit, job.geometry.triangles.load(hit.leaf)).point;
    if (job.view == VIEW_UVS) return {point.uv.x - floorf(point.uv.x), point.uv.y - floorf(point.uv.y), 0.0f};
    return multiply_add(point.shading_normal, point.is_front ? 0.5f : -0.5f, splat(0.5f));
}

KERNEL(debug_view, PixelLoopParams) {
    const Job& job = params.job;
    const u32 pixel = job.batch.first_pixel + thread_index;
    add_samples(job.film, pixel, 1 << job.batch.sample_shift,
                [&](u32 i) { return debug_color(job, pixel_sample(job, pixel, job.batch.first_sample + i)); });
}
