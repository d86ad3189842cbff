// Persistent warps that walk the BVH and fetch new rays as lanes fall idle (Aila and Laine 2009).
#pragma once
#include "cuda/rays.cuh"
#include "traversal/traversal.cuh"

// Fetching costs the whole warp, so it waits until no more than this many lanes are busy.
constexpr u32 REFILL_AT_BUSY_LANES = 24;
// After a node, one round of triangle tests runs. More follow only while this many lanes need them.
constexpr u32 LANES_WORTH_A_LEAF_ROUND = 8;

template <bool HasInstances, bool Filters, Wanted W>
DEVICE void trace_queue(const TraceParams& all, TraversalStack<HasInstances>& stack, u32 length, u32& cursor) {
    using Walk = Traversal<HasInstances, Filters, W>;
    constexpr bool IS_SHADOW = W == Wanted::Any;
    const WavefrontParams& params = all.wavefront;
    const Trees& trees = all.trees;
    constexpr u32 NO_RAY = 0xffffffff;
    // A warp claims a run of rays with one atomic: long for few atomics, but short enough to share a short queue.
    // The last few rays of a batch each get a warp, where no other ray's steps hold them up.
    const u32 warps = gridDim.x * (BLOCK_THREADS / 32);
    const u32 run_length = length < 32 * warps ? length / warps + 1 : clamp(length / (warps * 256), 1u, 4u) * 32;
    u32 next = 0, end = 0, ray = NO_RAY;
    bool is_drained = length == 0;
    Walk traversal;
    CrossingMark crossings = {0};
    for (;;) {
        const bool is_idle = !traversal.has_work();
        const u32 idle = __ballot_sync(WHOLE_WARP, is_idle);
        if (!is_drained && next == end) {
            if (lane() == 0) next = atomicAdd(&cursor, run_length);
            next = minimum(__shfl_sync(WHOLE_WARP, next, 0), length);
            end = minimum(next + run_length, length);
            is_drained = next == end;
        }
        if (is_idle) {
            const u32 offered = next + lanes_before(idle);
            // The new ray's loads go first, so that both wait for memory together.
            QueuedRay fetched;
            if (!VALIDATE && offered < end) fetched = read_ray<IS_SHADOW>(params, offered);
            if (ray != NO_RAY && !traversal.has_hit()) {
                if (!IS_SHADOW) params.hits[ray] = no_hit();
                else if (!(Filters && crossings.is_set())) deliver_light(params, ray);
                else defer_glazed_ray(params, ray);
            }
            ray = offered < end ? offered : NO_RAY;
            if (ray != NO_RAY) {
                if constexpr (VALIDATE) fetched = read_ray<IS_SHADOW>(params, ray);
                crossings.start(fetched.passes);
                traversal.start(trees, stack, fetched.ray);
            }
        }
        next = minimum(next + __popc(idle), end);
        if (is_drained && idle == WHOLE_WARP) return;

        const u32 refill_at = is_drained ? 0 : REFILL_AT_BUSY_LANES;
        do {
            if (traversal.nodes.pending() && !traversal.leaves.pending()) traversal.visit_node(trees, stack);
            do {
                __syncwarp();
                if (traversal.leaves.pending())
                    traversal.visit_leaf(params.job, trees, stack, IS_SHADOW ? nullptr : &params.hits[ray], &crossings);
            } while (__popc(__ballot_sync(WHOLE_WARP, traversal.leaves.pending())) >= LANES_WORTH_A_LEAF_ROUND);
            traversal.resume(trees, stack);
        } while (__popc(__ballot_sync(WHOLE_WARP, traversal.has_work())) > refill_at);
    }
}

// The paths of this round and the shadow rays of the last share a kernel, so the card drains once for both.
template <bool HasInstances, bool Filters> DEVICE void trace_queues(const TraceParams& params, u32 thread_index) {
    QueueCounters& counters = counters_of(params.wavefront, 0);
    const Pair lengths = split(counters.lengths);
    if (thread_index == 0) params.wavefront.job.rays[0] += u64(lengths.first) + lengths.second;
    TraversalStack<HasInstances> stack;
    trace_queue<HasInstances, Filters, Wanted::Closest>(params, stack, lengths.first, counters.next_path);
    trace_queue<HasInstances, Filters, Wanted::Any>(params, stack, lengths.second, counters.next_shadow_ray);
}
