// Traces again the shadow rays that met only panes, to find what those take. A list of them, and their materials,
// would cost every ray of `trace` its registers.
#pragma once
#include "cuda/rays.cuh"
#include "traversal/traversal.cuh"

template <Shading S> DEVICE void trace_glazed_rays(const TraceParams& params, u32 thread_index) {
    const WavefrontParams& queues = params.wavefront;
    const u32 length = counters_of(queues, 0).glazed_rays;
    for (u32 place = thread_index; place < length; place += gridDim.x * BLOCK_THREADS) {
        const u32 index = queues.layered_paths[place];
        const QueuedRay queued = read_ray<true>(queues, index);
        Crossings crossings;
        crossings.start(queued.passes);
        u32 steps = 0;
        if (trace_ray<Wanted::Any>(queues.job, params.trees, queued.ray, steps, &crossings).primitive == NO_HIT)
            deliver_light(queues, index, transmittance_along<S>(queues.job, queued.ray, crossings));
    }
}
