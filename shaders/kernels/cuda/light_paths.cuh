// Runs `carry_light` over a queue. The first round has none, and starts the batch's paths.
#pragma once
#include "cuda/queues.cuh"
#include "photons/light_path.cuh"

template <Shading S> DEVICE void carry_queue(const WavefrontParams& params, u32 thread_index) {
    const bool is_start = params.round == 0;
    const u32 length = is_start ? params.job.batch.pixel_count : split(counters_of(params, 0).lengths).first;
    if (thread_index == 0) counters_of(params, 2) = {0, 0, 0, 0, 0, 0};
    for (u32 index = thread_index; index - lane() < length; index += gridDim.x * BLOCK_THREADS) {
        Shaded shaded = {};
        u32 slot = index;
        if (index < length) {
            Path path = {};
            Hit hit = {};
            if (!is_start) {
                const Vec4 origin = read_entry(params.paths.origin_and_slot, index);
                slot = slot_in(origin), path = read_path(params.job, params.paths, index, origin, false), hit = read_hit(params, index);
            }
            shaded = carry_light<S>(params.job, slot, is_start, path, hit);
        }
        queue_rays(params, shaded, slot);
    }
}
