// Generated from shaders/src/abi/wavefront.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"
#include "abi/geometry.h"
#include "abi/job.h"

constexpr static const u32 SLOT_BITS = 24;

constexpr static const u32 COUNTER_SETS = 4;

constexpr static const u32 WAVE_PATHS = 256;

struct PathQueue {
    Buffer<Vec4> origin_and_slot;
    Buffer<Vec4> direction_and_pdf;
    Buffer<Vec4> throughput_and_depth;
    Buffer<Vec4> passages;
};

struct ShadowQueue {
    Buffer<Vec4> origin_and_slot;
    Buffer<Vec4> direction_and_distance;
    Buffer<Vec4> radiance_and_slot;
};

struct alignas(16) QueueCounters {
    u64 lengths;
    u32 next_path;
    u32 next_shadow_ray;
    u64 deferred_lengths;
    u32 glazed_rays;
    u32 next_walk;
};

struct WavefrontParams {
    Job job;
    PathQueue paths;
    PathQueue next_paths;
    ShadowQueue shadow_rays;
    Buffer<Hit> hits;
    Buffer<u32> layered_paths;
    Buffer<u32> backdrop_paths;
    Buffer<QueueCounters> counters;
    u32 round;
    u32 padding;
};

static_assert(sizeof(PathQueue) == 64 && alignof(PathQueue) == 8);
static_assert(sizeof(ShadowQueue) == 48 && alignof(ShadowQueue) == 8);
static_assert(sizeof(QueueCounters) == 32 && alignof(QueueCounters) == 16);
static_assert(sizeof(WavefrontParams) == sizeof(Job) + 248 && alignof(WavefrontParams) == 8);
