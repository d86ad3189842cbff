// Generated from shaders/src/abi/guides.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"
#include "abi/job.h"

struct ObjectRun {
    u32 first_triangle;
    u32 object;
};

struct PickRecord {
    Vec3 position;
    u32 object;
    u32 material;
};

struct GuideParams {
    Job job;
    Buffer<ObjectRun> object_runs;
    Buffer<u32> instance_objects;
    Buffer<PickRecord> picked;
    Vec3 ground_normal;
    float ground_height;
    float pick_x;
    float pick_y;
    u32 sample_count;
    u32 padding;
};

static_assert(sizeof(ObjectRun) == 8 && alignof(ObjectRun) == 4);
static_assert(sizeof(PickRecord) == 20 && alignof(PickRecord) == 4);
static_assert(sizeof(GuideParams) == 776 && alignof(GuideParams) == 8);
