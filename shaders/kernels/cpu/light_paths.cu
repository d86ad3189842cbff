// Takes a wave of light paths from their starts to their photons.
#include "cpu/trace.cuh"
#include "photons/light_path.cuh"

template <Shading S> DEVICE_NOINLINE void carry(const Job& job, Wave& wave, u32 round) {
    const Queue<PathEntry>& paths = wave.paths(round);
    wave.paths(round + 1).count = wave.shadow_rays.count = 0;
    for (u32 i = 0; i < paths.count; i++) {
        const auto& [path, slot] = paths.entries[i];
        const Shaded shaded = carry_light<S>(job, slot, round == 0, path, wave.hits[i]);
        *wave.shadow_rays.push_if(shaded.has_shadow_ray) = {shaded.shadow, slot};
        *wave.paths(round + 1).push_if(shaded.continues) = {shaded.path, slot};
    }
}

// A thread has the next WAVE_PATHS paths of the batch.
KERNEL(carry_photons, PixelLoopParams) {
    Job job = params.job;
    Wave wave;
    job.samples.radiance = {wave.radiance, WAVE_PATHS};
    wave.lend_to(job.samples);
    job.batch.first_pixel += thread_index * WAVE_PATHS;
    wave.paths(0).count = minimum(job.batch.pixel_count - thread_index * WAVE_PATHS, WAVE_PATHS);
    for (u32 slot = 0; slot < wave.paths(0).count; slot++) {
        wave.paths(0).entries[slot] = {{}, slot};
        wave.hits[slot] = no_hit(), wave.film_pixels[slot] = NO_PIXEL, wave.ids[slot] = {};
    }
    u32 rays = 0;
    for (u32 round = 0; round < MOST_SEGMENTS && wave.paths(round).count > 0; round++) {
        if (round > 0) rays += trace<Wanted::Closest>(job, params.trees, wave, wave.paths(round));
        (job.surroundings.is_rich ? carry<Shading::Rich> : carry<Shading::Full>)(job, wave, round);
        rays += trace_shadow_rays(job, params.trees, wave);
    }
    __atomic_fetch_add(&job.rays[0], rays, __ATOMIC_RELAXED);
}
