// Sorts the triangles along a Morton curve, and makes each a cluster.
#pragma once
#include "builder/subtree.cuh"

constexpr u32 MORTON_BITS_PER_AXIS = 21;

DEVICE u32 sortable_from_float(float x) { return bits_of(x) >> 31 ? ~bits_of(x) : bits_of(x) | 0x80000000u; }
DEVICE float float_from_sortable(u32 bits) { return float_from_bits(bits >> 31 ? bits & 0x7fffffffu : ~bits); }

DEVICE void raise_limits(u32* limits, Vec3 point) {
    atomic_max(limits[0], sortable_from_float(point.x));
    atomic_max(limits[1], sortable_from_float(point.y));
    atomic_max(limits[2], sortable_from_float(point.z));
}

DEVICE Vec3 point_from_limits(const u32* limits) {
    return {float_from_sortable(limits[0]), float_from_sortable(limits[1]), float_from_sortable(limits[2])};
}

// Each of `step` threads takes many triangles, which keeps the atomics few.
KERNEL(measure_centers, BuildParams) {
    const Vec3 first = center_of(bounds_of(params, thread_index));
    Bounds centers = {first, first};
    for (u32 triangle = thread_index + params.step; triangle < params.triangles.len; triangle += params.step) {
        const Vec3 center = center_of(bounds_of(params, triangle));
        centers = enclosing(centers, Bounds{center, center});
    }
    raise_limits(params.status[0].center_limits, centers.high);
    raise_limits(params.status[0].center_limits + 3, -centers.low);
}

// The bits of a coordinate between 0 and 1, with two zeros after each.
DEVICE u64 spread_bits(float coordinate) {
    u64 bits = u32(clamp(coordinate, 0.0f, LARGEST_BELOW_ONE) * (1 << MORTON_BITS_PER_AXIS));
    bits = (bits | bits << 32) & 0x001f00000000ffffull;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffull;
    bits = (bits | bits << 8) & 0x100f00f00f00f00full;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3ull;
    return (bits | bits << 2) & 0x1249249249249249ull;
}

KERNEL(make_keys, BuildParams) {
    const u32* limits = params.status[0].center_limits;
    const Vec3 low = -point_from_limits(limits + 3);
    // One scale for all axes keeps the curve's cells cubes.
    const Vec3 place = (center_of(bounds_of(params, thread_index)) - low) / largest(point_from_limits(limits) - low);
    const u64 code = spread_bits(place.x) << 2 | spread_bits(place.y) << 1 | spread_bits(place.z);
    params.keys[thread_index] = {code, thread_index, 0};
}

// The first pass of a stable merge sort: each key counts those of its short run that come before it.
KERNEL(rank_keys, BuildParams) {
    const u32 run = thread_index & ~(SORTED_RUN - 1), end = minimum(run + SORTED_RUN, u32(params.keys.len));
    const MortonKey key = params.keys.load(thread_index);
    u32 place = run;
    for (u32 other = run; other < end; other++) place += params.keys[other].code < key.code + (other < thread_index);
    params.next_keys[place] = key;
}

// A later pass, which merges four runs: each key finds its rank in the other three by binary searches that wait for memory
// together. Unlike a radix sort it needs no cooperation between threads, and neighbouring threads read the same few keys.
KERNEL(merge_keys, BuildParams) {
    const u32 count = u32(params.keys.len), run_length = 1u << params.step;
    const u32 own = thread_index >> params.step & 3, first = (thread_index >> params.step & ~3u) << params.step;
    const MortonKey key = params.keys.load(thread_index);
    u32 ranks[3] = {0, 0, 0};
    const auto counts = [&](u32 i, u32 rank) {
        const u32 run = (own + 1 + i) & 3;
        const u64 last = first + u64(run) * run_length + rank - 1;
        return rank <= run_length && last < count && params.keys[last].code < key.code + (run < own);
    };
    for (u32 stride = run_length; stride > 0; stride >>= 1) {
        UNROLL for (u32 i = 0; i < 3; i++) ranks[i] += counts(i, ranks[i] + stride) ? stride : 0;
    }
    params.next_keys[first + (thread_index & (run_length - 1)) + ranks[0] + ranks[1] + ranks[2]] = key;
}

KERNEL(make_clusters, BuildParams) {
    const u32 triangle = params.keys[thread_index].triangle;
    const Bounds bounds = bounds_of(params, triangle);
    params.clusters[thread_index] = {bounds.low, triangle, bounds.high, thread_index};
}
