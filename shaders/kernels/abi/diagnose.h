// Generated from shaders/src/abi/diagnose.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"

struct MemoryTestParams {
    Buffer<u32> words;
    Buffer<u32> wrong_words;
    u32 pattern;
    u32 padding;
};

static_assert(sizeof(MemoryTestParams) == 40 && alignof(MemoryTestParams) == 8);
