// The children of a node that a ray has still to visit, and a stack of such groups.
#pragma once
#include "abi/bvh.h"
#include "base/exception.cuh"

struct alignas(8) Group {
    u32 first;
    // The low half marks the members to visit. The high half marks all that are stored from `first` on.
    u32 bits;

    DEVICE u32 pending() const { return bits & 0xffff; }

    // Returns the index of the member with this bit, which is then no longer pending.
    DEVICE u32 take(u32 bit) {
        bits ^= bit;
        return first + count_bits(bits >> 16 & (bit - 1));
    }
};

DEVICE Group group_of_one(u32 index) { return {index, 0x10001}; }

template <u32 Capacity> struct GroupStack {
#ifdef __CUDACC__
    // Most rays need only these, which are in shared memory.
    static constexpr u32 FAST_ENTRIES = 10;

    DEVICE static Group& fast_entry(u32 level) {
        __shared__ Group entries[FAST_ENTRIES][BLOCK_THREADS];
        return entries[level][threadIdx.x];
    }
#else
    static constexpr u32 FAST_ENTRIES = 0;
#endif

    Group entries[Capacity - FAST_ENTRIES];

    // The height lives outside, where the array's indexing cannot force it into memory.
    DEVICE void push(u32& height, Group group) {
        if (VALIDATE && height == Capacity) return raise_exception(EXCEPTION_STACK_OVERFLOW, height);
#ifdef __CUDACC__
        if (height < FAST_ENTRIES) {
            fast_entry(height++) = group;
            return;
        }
#endif
        entries[height++ - FAST_ENTRIES] = group;
    }

    DEVICE Group pop(u32& height) {
        height--;
#ifdef __CUDACC__
        if (height < FAST_ENTRIES) return fast_entry(height);
#endif
        return entries[height - FAST_ENTRIES];
    }
};
