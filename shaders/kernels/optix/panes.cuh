// As `cuda/trace_panes.cuh`. It has modules of its own, so that only scenes with panes wait for it to be compiled.
#pragma once
#include "optix/rays.cuh"

template <Shading S> DEVICE void trace_glazed_ray() {
    const WavefrontParams& params = queues();
    if (launch_index() >= counters_of(params, 0).glazed_rays) return;
    show_progress(launch_index());
    const u32 index = params.layered_paths[launch_index()];
    const QueuedRay queued = read_ray<true>(params, index);
    Crossings crossings;
    crossings.start(queued.passes);
    const u64 address = reinterpret_cast<u64>(&crossings);
    Payload payload = {{u32(address), u32(address >> 32)}};
    if (escapes(queued.ray, 0, payload)) deliver_light(params, index, transmittance_along<S>(params.job, queued.ray, crossings));
}

OPTIX_PROGRAM(anyhit, list_panes) {
    if (!stops_at_current_hit(reinterpret_cast<Crossings*>(joined(payload_word<0>(), payload_word<1>())))) ignore_hit();
}

OPTIX_PROGRAM(exception, log) {
    const WavefrontParams& params = queues();
    blame_caught_exception_on(params.shadow_rays.origin_and_slot.elements[params.layered_paths.elements[launch_index()]]);
}
