// Runs `explore` over a round's paths. Walks differ a hundredfold in length, so a lane takes its next path as soon as it has
// ended one, and each turn of the loop is one step for all lanes.
#include "cuda/queues.cuh"
#include "programs/explore.cuh"
#include "traversal/traversal.cuh"

DEVICE Hit trace_short(const TraceParams& params, const Ray& ray) {
    u32 steps = 0;
    return trace_ray<Wanted::Closest>(params.wavefront.job, params.trees, ray, steps, nullptr);
}

BLOCK_KERNEL(walk, TraceParams, 4) {
    const WavefrontParams& queues = params.wavefront;
    const Job& job = queues.job;
    QueueCounters& counters = counters_of(queues, 0);
    const u32 length = split(counters.lengths).first;
    Walk walk;
    Path path;
    Hit hit;
    u32 index = 0, slot = 0;
    bool is_walking = false, is_drained = false;
    while (__any_sync(WHOLE_WARP, is_walking || !is_drained)) {
        const u32 idle = __ballot_sync(WHOLE_WARP, !is_walking && !is_drained);
        u32 first = 0;
        if (lane() == 0 && idle) first = atomicAdd(&counters.next_walk, __popc(idle));
        first = __shfl_sync(WHOLE_WARP, first, 0);
        if (!is_walking && !is_drained) {
            index = first + lanes_before(idle), is_drained = index >= length;
            const Vec4 origin = is_drained ? Vec4{0.0f, 0.0f, 0.0f, 0.0f} : read_entry(queues.paths.origin_and_slot, index);
            if (flags_in(origin) & PATH_IS_IN_MEDIUM) {
                slot = slot_in(origin), path = read_path(job, queues.paths, index, origin, false), hit = read_hit(queues, index);
                is_walking = is_walked(job, slot, path);
                if (is_walking) walk.start(job, {slot, pixel_sample_of_slot(job, slot).id, nullptr}, path);
            }
        }
        __syncwarp();
        if (is_walking && !walk.advance(job, slot, path, hit)) {
            write_path(queues.paths, index, path, slot, false);
            queues.hits[index] = hit, is_walking = false;
        }
        __syncwarp();
        if (is_walking) hit = trace_short(params, {path.origin, path.direction, walk.distance});
    }
}

BLOCK_KERNEL(probe_edges, TraceParams, 4) {
    const WavefrontParams& queues = params.wavefront;
    const u32 length = split(counters_of(queues, 0).lengths).first;
    for (u32 index = thread_index; index < length; index += gridDim.x * BLOCK_THREADS) {
        const Vec4 origin = read_entry(queues.paths.origin_and_slot, index);
        const Path path = read_path(queues.job, queues.paths, index, origin, queues.round == 0);
        round_edges(queues.job, slot_in(origin), path, read_hit(queues, index), [&](const Ray& ray) { return trace_short(params, ray); });
    }
}
