// Generated from shaders/src/abi/launch.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"

constexpr static const u32 BLOCK_THREADS = 128;

constexpr static const u32 TEAM_THREADS = 512;

constexpr static const u32 NO_PIXEL = 4294967295;

constexpr static const u32 MAX_EXCEPTIONS = 16;

constexpr static const u32 EXCEPTION_BAD_INDEX = 0;

constexpr static const u32 EXCEPTION_MISALIGNED = 1;

constexpr static const u32 EXCEPTION_STACK_OVERFLOW = 2;

constexpr static const u32 EXCEPTION_INVALID_RAY = 3;

constexpr static const u32 EXCEPTION_INVALID_RADIANCE = 4;

struct ExceptionRecord {
    u64 buffer_address;
    u64 index;
    u64 len;
    u32 kind;
    u32 launch_serial;
    u32 film_pixel;
    u32 sample;
    u32 line;
    u8 file[52];
};

struct alignas(16) ExceptionLog {
    u32 spare[127];
    u32 count;
    ExceptionRecord records[MAX_EXCEPTIONS];
};

struct LaunchContext {
    Buffer<ExceptionLog> log;
    Buffer<u8> bad_pixels;
    u32 thread_count;
    u32 serial;
};

static_assert(sizeof(ExceptionRecord) == 96 && alignof(ExceptionRecord) == 8);
static_assert(sizeof(ExceptionLog) == 2048 && alignof(ExceptionLog) == 16);
static_assert(sizeof(LaunchContext) == 40 && alignof(LaunchContext) == 8);
