// Generated from shaders/src/abi/material_probe.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"

struct BsdfQuery {
    u32 material;
    u32 is_front;
    float distance;
    Vec3 position;
    Vec3 to_viewer;
    Vec3 geometric_normal;
    Vec3 shading_normal;
    Vec2 uv;
    Vec3 color;
    Vec3 tangent;
    float tangent_sign;
    Vec3 edge1;
    Vec3 edge2;
    Vec2 uv_edge1;
    Vec2 uv_edge2;
    Vec3 to_light;
    Vec3 random;
    float wavelength;
};

struct BsdfAnswer {
    Vec3 value;
    float pdf;
    Vec3 sampled_direction;
    Vec3 sampled_weight;
    float sampled_pdf;
    u32 is_delta;
    u32 has_rough_lobe;
    u32 transmits;
    Vec3 albedo;
    Vec3 transmittance;
};

struct BsdfProbeParams {
    MaterialTable table;
    Buffer<BsdfQuery> queries;
    Buffer<BsdfAnswer> answers;
};

struct TextureProbeParams {
    MaterialTable table;
    Buffer<Vec2> uvs;
    Buffer<Vec3> colors;
    Buffer<float> numbers;
};

static_assert(sizeof(BsdfQuery) == 164 && alignof(BsdfQuery) == 4);
static_assert(sizeof(BsdfAnswer) == 80 && alignof(BsdfAnswer) == 4);
static_assert(sizeof(BsdfProbeParams) == 240 && alignof(BsdfProbeParams) == 8);
static_assert(sizeof(TextureProbeParams) == 256 && alignof(TextureProbeParams) == 8);
