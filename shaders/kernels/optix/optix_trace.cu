// One round's rays, a thread for each: first the paths, and then the shadow rays.
#include "optix/rays.cuh"
#include "programs/inject.cuh"

// As `accelerator/optix.rs` lists their programs.
constexpr u32 PATH_RAY = 0, SHADOW_RAY = 1;

OPTIX_PROGRAM(raygen, optix_trace) {
    const WavefrontParams& params = queues();
    const Job& job = params.job;
    const auto [paths, shadow_rays] = split(counters_of(params, 0).lengths);
    const u32 index = launch_index();
    if (index == 0) {
        job.rays[0] += u64(paths) + shadow_rays;
        if (job.injection & INJECT_IN_OPTIX && params.round == 0) inject_fault(job, job.injection & ~INJECT_IN_OPTIX);
    }
    if (index >= paths + shadow_rays) return;
    show_progress(index);
    if (index < paths) {
        Payload unused = {};
        const u32 filter = optix_launch.params.filters_paths ? 0 : RAY_SKIPS_ANY_HIT;
        return trace_checked(read_ray<false>(params, index).ray, PATH_RAY, filter, unused);
    }
    const u32 place = index - paths;
    const QueuedRay queued = read_ray<true>(params, place);
    Payload payload = {{queued.passes}};
    if (!escapes(queued.ray, SHADOW_RAY, payload)) return;
    if (CrossingMark{payload.words[0]}.is_set()) defer_glazed_ray(params, place);
    else deliver_light(params, place);
}

OPTIX_PROGRAM(closesthit, keep_hit) { queues().hits[launch_index()] = current_hit(); }

OPTIX_PROGRAM(miss, keep_miss) { queues().hits[launch_index()] = no_hit(); }

OPTIX_PROGRAM(anyhit, filter_path) {
    if (!stops_at_current_hit<CrossingMark>(nullptr)) ignore_hit();
}

OPTIX_PROGRAM(anyhit, mark_panes) {
    CrossingMark crossings = {payload_word<0>()};
    if (stops_at_current_hit(&crossings)) return;
    set_payload_word<0>(crossings.passes);
    ignore_hit();
}

// A path goes on as if it had missed, and a shadow ray brings no light.
OPTIX_PROGRAM(exception, log) {
    const WavefrontParams& params = queues();
    const u32 index = launch_index(), paths = split(params.counters.elements[params.round % COUNTER_SETS].lengths).first;
    if (index >= paths) return blame_caught_exception_on(params.shadow_rays.origin_and_slot.elements[index - paths]);
    blame_caught_exception_on(params.paths.origin_and_slot.elements[index]);
    params.hits.elements[index] = no_hit();
}
