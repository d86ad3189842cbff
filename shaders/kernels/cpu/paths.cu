// The CPU's scheduler: each core follows one path at a time to its end.
#include "abi/wavefront.h"
#include "base/kernel.cuh"
#include "film.cuh"
#include "programs/closest_hit.cuh"

template <Tracing T, Wanted W> DEVICE_NOINLINE Hit trace_as(const Job& job, const Ray& ray) {
    u32 steps = 0;
    return trace_ray<T, W>(job, ray, steps);
}

// A predicted branch costs a CPU nothing, so cut-outs need no variant of their own.
template <Wanted W> DEVICE Hit trace(const Job& job, const Ray& ray, u32& rays) {
    rays++;
    const bool has_instances = job.geometry.mesh_from_world.len > 0;
    return has_instances ? trace_as<Tracing::Instances, W>(job, ray) : trace_as<Tracing::Cutouts, W>(job, ray);
}

template <Shading S> DEVICE_NOINLINE Vec3 follow_path(const Job& job, const PixelSample& pixel, u32& rays) {
    Path path = ray_gen(job, pixel, SampleSet(job, pixel.id, 0));
    Vec3 radiance = {};
    for (u32 bounce = 0;; bounce++) {
        const Hit hit = trace<Wanted::Closest>(job, path.ray(), rays);
        const Shaded shaded = shade_path<S>(job, path, hit, bounce, pixel.id, [&] { return radiance; });
        radiance += shaded.emitted;
        if (shaded.has_shadow_ray && trace<Wanted::Any>(job, shaded.shadow_ray, rays).leaf == NO_HIT) {
            radiance += shaded.radiance_if_lit;
        }
        if (!shaded.continues) return radiance;
        path = shaded.path;
    }
}

template <Shading S> DEVICE void render_pixels(const PixelLoopParams& params, u32 thread_index) {
    const Job& job = params.job;
    const Batch& batch = job.batch;
    const u32 begin = thread_index * PIXELS_PER_THREAD, end = minimum(begin + PIXELS_PER_THREAD, batch.pixel_count);
    u32 rays = 0;
    for (u32 pixel = batch.first_pixel + begin; pixel < batch.first_pixel + end; pixel++) {
        const auto sample = [&](u32 i) { return follow_path<S>(job, pixel_sample(job, pixel, batch.first_sample + i), rays); };
        if (params.radiance.len > 0) {
            params.radiance[0] = with_w(sample(0), 0.0f);
        } else {
            add_samples(job.film, pixel, 1 << batch.sample_shift, sample);
        }
    }
    __atomic_fetch_add(&job.rays[0], rays, __ATOMIC_RELAXED);
}

KERNEL(render_paths, PixelLoopParams) {
    switch (Shading(params.job.shading)) {
    case Shading::Lambert: return render_pixels<Shading::Lambert>(params, thread_index);
    case Shading::Simple: return render_pixels<Shading::Simple>(params, thread_index);
    case Shading::Full: return render_pixels<Shading::Full>(params, thread_index);
    }
}
