// KERNEL(name, Params) { ... } defines a kernel whose body runs once for each `thread_index`, with `params`.
#pragma once
#include "base/exception.cuh"

#define KERNEL_BODY(name, Params) DEVICE void name##_thread(const Params& params, u32 thread_index)

#ifdef __CUDACC__

#define KERNEL(name, Params)                                                                \
    KERNEL_BODY(name, Params);                                                              \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)                             \
        name(const __grid_constant__ Params params, const LaunchContext context) {          \
        enter_kernel(context);                                                              \
        const u32 thread_index = blockIdx.x * BLOCK_THREADS + threadIdx.x;                  \
        if (thread_index < context.thread_count) name##_thread(params, thread_index);       \
    }                                                                                       \
    KERNEL_BODY(name, Params)

// For kernels whose threads cooperate: whole blocks run, and `resident_blocks` of them fit a multiprocessor.
// Turing's holds 1,024 threads.
#define BLOCK_KERNEL(name, Params, resident_blocks)                                         \
    static_assert(resident_blocks * BLOCK_THREADS <= 1024);                                 \
    KERNEL_BODY(name, Params);                                                              \
    extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, resident_blocks)            \
        name(const __grid_constant__ Params params, const LaunchContext context) {          \
        enter_kernel(context);                                                              \
        name##_thread(params, blockIdx.x * BLOCK_THREADS + threadIdx.x);                    \
    }                                                                                       \
    KERNEL_BODY(name, Params)

// For kernels whose body runs once for each `team` of TEAM_THREADS threads. All of them run it alike, and share out
// its loops with `for_block`, which ends when all have.
#define TEAM_KERNEL(name, Params)                                                           \
    DEVICE void name##_team(const Params& params, u32 team);                                \
    extern "C" __global__ void __launch_bounds__(TEAM_THREADS, 1024 / TEAM_THREADS)         \
        name(const __grid_constant__ Params params, const LaunchContext context) {          \
        enter_kernel(context);                                                              \
        name##_team(params, blockIdx.x);                                                    \
    }                                                                                       \
    DEVICE void name##_team(const Params& params, u32 team)
#define TEAM_SHARED __shared__

template <class Body> DEVICE void for_block(u32 count, Body body) {
    for (u32 i = threadIdx.x; i < count; i += TEAM_THREADS) body(i);
    __syncthreads();
}

#else

using NativeKernel = void (*)(const void* params, const LaunchContext* context, u32 begin, u32 end, u32* pulse);

thread_local u32* pulse_of_launch;

// Tells the watchdog that the kernel is slow, and has not hung. Call it only where there is an end to the calls.
// The cores share the word, so it is written only after the watchdog has cleared it.
DEVICE void beat_pulse() {
    if (!__atomic_load_n(pulse_of_launch, __ATOMIC_RELAXED)) __atomic_store_n(pulse_of_launch, 1, __ATOMIC_RELAXED);
}

// The module's kernels, in a list that their definitions join as the program starts.
struct KernelEntry {
    static inline const KernelEntry* first = nullptr;
    const char* name;
    NativeKernel run;
    const KernelEntry* next;

    KernelEntry(const char* kernel_name, NativeKernel kernel) : name(kernel_name), run(kernel), next(first) {
        first = this;
    }

    static NativeKernel find(const char* wanted) {
        for (const KernelEntry* entry = first; entry; entry = entry->next) {
            if (strcmp(entry->name, wanted) == 0) return entry->run;
        }
        return nullptr;
    }
};

#define KERNEL(name, Params)                                                                            \
    KERNEL_BODY(name, Params);                                                                          \
    void name(const void* params, const LaunchContext* context, u32 begin, u32 end, u32* pulse) {       \
        enter_kernel(*context);                                                                         \
        pulse_of_launch = pulse;                                                                        \
        for (u32 i = begin; i < end; i++) {                                                             \
            name##_thread(*static_cast<const Params*>(params), i);                                      \
            beat_pulse();                                                                               \
        }                                                                                               \
    }                                                                                                   \
    const KernelEntry name##_entry(#name, name);                                                        \
    KERNEL_BODY(name, Params)

// A team's first thread does all its work.
#define TEAM_KERNEL(name, Params)                                                                       \
    DEVICE void name##_team(const Params& params, u32 team);                                            \
    KERNEL(name, Params) {                                                                              \
        if (thread_index % TEAM_THREADS == 0) name##_team(params, thread_index / TEAM_THREADS);         \
    }                                                                                                   \
    DEVICE void name##_team(const Params& params, u32 team)
#define TEAM_SHARED

template <class Body> DEVICE void for_block(u32 count, Body body) {
    for (u32 i = 0; i < count; i++) body(i);
}

#endif
