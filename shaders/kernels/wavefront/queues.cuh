// The GPU's queues. They are far larger than the caches and read once, so they pass through without
// displacing the BVH.
#pragma once
#include "abi/wavefront.h"
#include "base/kernel.cuh"
#include "programs/ray_gen.cuh"

constexpr u32 WHOLE_WARP = 0xffffffff;

DEVICE u32 lane() { return threadIdx.x % 32; }
DEVICE u32 lanes_before(u32 mask) { return __popc(mask & ((1u << lane()) - 1)); }

DEVICE Vec4 read_entry(const Buffer<Vec4>& queue, Index index) {
    const float4 entry = __ldcs(reinterpret_cast<const float4*>(&queue[index]));
    return {entry.x, entry.y, entry.z, entry.w};
}

DEVICE void write_entry(const Buffer<Vec4>& queue, Index index, Vec3 v, float w) {
    __stcs(reinterpret_cast<float4*>(&queue[index]), make_float4(v.x, v.y, v.z, w));
}

struct QueueIndices {
    u32 path, shadow_ray;
};

DEVICE QueueIndices split(u64 lengths) { return {u32(lengths), u32(lengths >> 32)}; }

// Reserves entries in both queues with one atomic for the warp, all of whose lanes must call it.
DEVICE QueueIndices reserve(QueueCounters& counters, bool wants_path, bool wants_shadow_ray) {
    const u32 paths = __ballot_sync(WHOLE_WARP, wants_path), shadow_rays = __ballot_sync(WHOLE_WARP, wants_shadow_ray);
    u64 lengths = 0;
    if (lane() == 0 && (paths | shadow_rays))
        lengths = atomicAdd(&counters.lengths, u64(__popc(shadow_rays)) << 32 | __popc(paths));
    const QueueIndices first = split(__shfl_sync(WHOLE_WARP, lengths, 0));
    return {first.path + lanes_before(paths), first.shadow_ray + lanes_before(shadow_rays)};
}

// A slot has one writer in any kernel, so the order of its sums is fixed. The atomic only saves waiting for a load.
DEVICE void gather(const WavefrontParams& params, u32 slot, Vec3 radiance) {
    Vec4& total = params.radiance[slot];
    atomicAdd(&total.x, radiance.x);
    atomicAdd(&total.y, radiance.y);
    atomicAdd(&total.z, radiance.z);
}
