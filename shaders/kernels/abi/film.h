// Generated from shaders/src/abi/film.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"

constexpr static const u32 CURVE_NEUTRAL = 0;

constexpr static const u32 CURVE_SRGB = 1;

struct alignas(16) FilmPixel {
    Vec3 sum;
    u32 samples;
};

struct alignas(8) NoisePixel {
    float sum_of_squares;
    u32 retired;
};

struct Film {
    Buffer<FilmPixel> radiance;
    Buffer<NoisePixel> noise;
    u32 x;
    u32 y;
    u32 width;
    u32 height;
};

struct RetireParams {
    Film film;
    Buffer<u32> active_pixels;
    float threshold;
    u32 padding;
};

struct ToneMapParams {
    Buffer<FilmPixel> radiance;
    Buffer<u8> bad_pixels;
    Buffer<u32> frame;
    float gain;
    u32 curve;
};

static_assert(sizeof(FilmPixel) == 16 && alignof(FilmPixel) == 16);
static_assert(sizeof(NoisePixel) == 8 && alignof(NoisePixel) == 8);
static_assert(sizeof(Film) == 48 && alignof(Film) == 8);
static_assert(sizeof(RetireParams) == 72 && alignof(RetireParams) == 8);
static_assert(sizeof(ToneMapParams) == 56 && alignof(ToneMapParams) == 8);
