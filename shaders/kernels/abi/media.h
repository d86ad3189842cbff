// Generated from shaders/src/abi/media.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"

constexpr static const u32 NEST_PLACES = 4;

constexpr static const u32 NO_BODY = 4294967295;

constexpr static const u32 ENTERED_FROM_BEHIND = 2147483648;

constexpr static const u32 BODY_IS_APART = 1;

constexpr static const u32 BODY_HOLDS_LIGHT = 2;

constexpr static const u32 BODY_IS_SHEET = 4;

struct Body {
    float thickness;
    float ior;
    u32 material;
    u32 mesh;
    u32 flags;
};

struct alignas(16) Nest {
    u32 bodies[4];
};

struct alignas(16) Medium {
    Vec3 extinction;
    float anisotropy;
    Vec3 scattering;
    float ior;
    u32 is_subsurface;
    u32 holds_light;
    u32 padding[2];
};

struct alignas(16) Journey {
    u32 is_dispersed;
    u32 steps;
    u32 draws;
    Vec3 edge_tilt;
    u32 padding[2];
    Medium media[4];
};

struct Surroundings {
    u32 eye_bodies[4];
    u32 eye_material;
    Vec3 haze_center;
    float haze_radius;
    float haze_density;
    float haze_anisotropy;
    u16 is_rich;
    u16 is_exact;
};

static_assert(sizeof(Body) == 20 && alignof(Body) == 4);
static_assert(sizeof(Nest) == 16 && alignof(Nest) == 16);
static_assert(sizeof(Medium) == 48 && alignof(Medium) == 16);
static_assert(sizeof(Journey) == 224 && alignof(Journey) == 16);
static_assert(sizeof(Surroundings) == 48 && alignof(Surroundings) == 4);
