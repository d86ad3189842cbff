// The exception program: in validation builds, it records what went wrong and lets the kernel go on.
#pragma once
#include "abi/launch.h"

// What the running thread is working on.
struct Blame {
    u32 film_pixel;
    u32 sample;
};

#ifdef CANDELA_VALIDATE
// It goes round the checked accessors, which would call it again.
DEVICE void log_exception(const LaunchContext& context, Blame culprit, u32 kind, Index where, const void* buffer, u64 len) {
    if (culprit.film_pixel < context.bad_pixels.len) context.bad_pixels.elements[culprit.film_pixel] = 1;
    ExceptionLog& log = *context.log.elements;
    // The test before the addition keeps a flood of exceptions from wrapping the count.
    if (*static_cast<volatile u32*>(&log.count) >= MAX_EXCEPTIONS) return;
    const u32 slot = atomic_add(log.count, 1u);
    if (slot >= MAX_EXCEPTIONS) return;
    ExceptionRecord& record = log.records[slot];
    record = {reinterpret_cast<u64>(buffer), where.value, len, kind, context.serial, culprit.film_pixel,
              culprit.sample, where.line, {}};
    u32 length = 0;
    while (where.file[length]) length++;
    const u32 kept = minimum(length, u32(sizeof record.file));
    for (u32 i = 0; i < kept; i++) record.file[i] = where.file[length - kept + i];
}
#else
DEVICE void raise_exception(u32, Index) {}
DEVICE_NOINLINE void* raise_bad_access(const void*, u64, Index) { return nullptr; }
#endif

// OptiX's programs have no memory of a thread's own. They throw, and `optix/exception.cuh` works out the blame.
#ifdef CANDELA_OPTIX

DEVICE void blame(u32, u32) {}

#else

#ifdef __CUDACC__
__shared__ LaunchContext launch_context;
__shared__ Blame blame_by_thread[TEAM_THREADS];
DEVICE Blame& thread_blame() { return blame_by_thread[threadIdx.x]; }
#else
thread_local LaunchContext launch_context;
thread_local Blame blame_of_thread;
DEVICE Blame& thread_blame() { return blame_of_thread; }
#endif

DEVICE void blame(u32 film_pixel, u32 sample) {
    if constexpr (VALIDATE) thread_blame() = {film_pixel, sample};
}

// Every thread of a block calls it first.
DEVICE void enter_kernel(const LaunchContext& context) {
    if constexpr (VALIDATE) {
        blame(NO_PIXEL, 0);
#ifdef __CUDACC__
        if (threadIdx.x == 0) launch_context = context;
        __syncthreads();
#else
        launch_context = context;
#endif
    }
}

#ifdef CANDELA_VALIDATE
DEVICE_NOINLINE void raise_exception(u32 kind, Index where, const void* buffer = nullptr, u64 len = 0) {
    log_exception(launch_context, thread_blame(), kind, where, buffer, len);
}

DEVICE_NOINLINE void* raise_bad_access(const void* buffer, u64 len, Index index) {
    raise_exception(index.value >= len ? EXCEPTION_BAD_INDEX : EXCEPTION_MISALIGNED, index, buffer, len);
    auto& spare = launch_context.log.elements->spare;
    for (u32& word : spare) word = 0;
    return spare;
}
#endif

#endif
