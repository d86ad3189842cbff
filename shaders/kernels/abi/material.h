// Generated from shaders/src/abi/material.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"

constexpr static const u32 NO_TEXTURE = 4294967295;

constexpr static const u32 NO_CALLABLE = 4294967295;

constexpr static const u32 MATERIAL_USES_VERTEX_COLORS = 1;

constexpr static const u32 MATERIAL_HAS_MAPS = 2;

constexpr static const u32 MATERIAL_HAS_LAYERS = 4;

constexpr static const u32 MATERIAL_IS_THIN_WALLED = 8;

constexpr static const u32 MATERIAL_ABSORBS = 16;

constexpr static const u32 MATERIAL_ANISOTROPY_ONLY_ROUGHENS = 32;

constexpr static const u32 MATERIAL_IS_OUTLINE = 64;

constexpr static const u32 MATERIAL_FOCUSES = 128;

constexpr static const u32 MATERIAL_HAS_INSIDE = 256;

constexpr static const u32 MATERIAL_HAS_DETAIL = 512;

constexpr static const u32 MATERIAL_IS_OPEN_PBR = 1024;

constexpr static const u32 MATERIAL_IS_PLACED = 2048;

constexpr static const u32 MATERIAL_HAS_SUBSURFACE = 4096;

constexpr static const u32 MATERIAL_ROUNDS_EDGES = 8192;

constexpr static const float CLEAR_ROUGHNESS = 0.1;

constexpr static const float FOCUSING_ROUGHNESS = 0.35;

constexpr static const float MIN_ROUGHNESS = 0.02;

constexpr static const float MIN_SHEEN_ROUGHNESS = 0.27;

constexpr static const float MAX_ANISOTROPY = 0.9;

constexpr static const u32 ALBEDO_COLUMNS = 32;

constexpr static const u32 ALBEDO_ROWS = 16;

constexpr static const u32 REFLECTION_SLICE = 0;

constexpr static const u32 ANISOTROPY_STEPS = 6;

constexpr static const u32 LADDER_RUNGS = 17;

constexpr static const float RUNGS_TO_DOUBLE = 2.0;

constexpr static const float LEAST_IOR_CONTRAST = 0.01;

constexpr static const u32 MAPPING_UV = 0;

constexpr static const u32 MAPPING_AUTO = 1;

constexpr static const u32 MAPPING_BOX = 2;

constexpr static const u32 MAPPING_PLANAR = 3;

constexpr static const u32 MAPPING_CYLINDER = 4;

constexpr static const u32 PATTERN_NONE = 0;

constexpr static const u32 PATTERN_WOOD = 1;

constexpr static const u32 PATTERN_VEINS = 2;

constexpr static const u32 PATTERN_CLOUDS = 3;

constexpr static const u32 PATTERN_GRAINS = 4;

constexpr static const u32 PATTERN_CHIPS = 5;

constexpr static const u32 PATTERN_LEATHER = 6;

constexpr static const u32 PATTERN_HAMMERED = 7;

constexpr static const u32 PATTERN_FLAKES = 8;

constexpr static const u32 PATTERN_BRUSHED = 9;

constexpr static const u32 PATTERN_WEAVE = 10;

constexpr static const u32 PATTERN_TWILL = 11;

constexpr static const u32 PATTERN_RIBS = 12;

constexpr static const u32 PATTERN_KNURL = 13;

constexpr static const u32 PATTERN_BRICKS = 14;

constexpr static const u32 PATTERN_CARBON = 15;

constexpr static const u32 UDIM_TILES_IN_ROW = 10;

constexpr static const u32 TEXELS_U8 = 0;

constexpr static const u32 TEXELS_SRGB8 = 1;

constexpr static const u32 TEXELS_U16 = 2;

constexpr static const u32 TEXELS_F32 = 3;

constexpr static const u32 WRAP_REPEAT = 0;

constexpr static const u32 WRAP_CLAMP = 1;

constexpr static const u32 WRAP_MIRROR = 2;

struct alignas(16) TexturedColor {
    Vec3 color;
    u32 texture;
};

struct alignas(16) MaterialFinish {
    Vec3 facing_reflectance;
    u32 specular_color_texture;
    float specular;
    float metallic;
    float roughness;
    u32 flags;
};

struct alignas(16) MaterialMaps {
    u32 specular;
    u32 metallic;
    u32 roughness;
    u32 normal;
    u32 bump;
    float normal_strength;
    float bump_height;
    float green_sign;
};

struct alignas(16) MaterialLayers {
    float transmission;
    u32 transmission_texture;
    float ior;
    u32 glass_slice;
    float coat;
    u32 coat_texture;
    float coat_roughness;
    u32 coat_roughness_texture;
    Vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    float anisotropy_turns;
    u32 first_anisotropic_slice;
    u32 sheen_slice;
    Vec3 absorption;
    u32 callable;
    u32 sheen_color_texture;
    u32 sheen_roughness_texture;
    u32 anisotropy_texture;
    u32 coat_normal_texture;
    float coat_normal_strength;
    u32 first_ladder_slice;
    u32 padding[2];
};

struct TexturedNumber {
    float value;
    u32 texture;
};

struct alignas(16) MaterialDetail {
    TexturedColor specular_color;
    TexturedColor transmission_color;
    TexturedColor transmission_scatter;
    TexturedColor subsurface_color;
    TexturedColor subsurface_radius_scale;
    TexturedColor coat_color;
    TexturedNumber base_weight;
    TexturedNumber diffuse_roughness;
    TexturedNumber ior;
    TexturedNumber anisotropy;
    TexturedNumber transmission_depth;
    TexturedNumber transmission_anisotropy;
    TexturedNumber dispersion;
    TexturedNumber abbe_number;
    TexturedNumber subsurface;
    TexturedNumber subsurface_radius;
    TexturedNumber subsurface_anisotropy;
    TexturedNumber fuzz;
    TexturedNumber coat_anisotropy;
    TexturedNumber coat_ior;
    TexturedNumber coat_darkening;
    TexturedNumber film;
    TexturedNumber film_thickness;
    TexturedNumber film_ior;
    Vec3 pattern_color;
    u32 pattern;
    float pattern_size;
    float pattern_roughness;
    float pattern_bump;
    float edge_radius;
    float coat_turns;
    u32 coat_tangent_texture;
    u32 first_decal;
    u32 decal_count;
};

struct alignas(16) MaterialMapping {
    u32 kind;
    u32 axis;
    float size;
    u32 padding;
};

struct alignas(16) DecalRecord {
    TexturedColor color;
    Vec3 position;
    float radius;
    Vec3 facing;
    float depth;
    Vec3 up;
    float specular;
    Vec2 size;
    TexturedNumber opacity;
    float metallic;
    float roughness;
    u32 padding[2];
};

struct alignas(16) MaterialCutout {
    float opacity;
    u32 texture;
    float cutoff;
    u32 uses_vertex_alpha;
};

struct alignas(16) TextureRecord {
    Vec2 u_axis;
    Vec2 v_axis;
    Vec2 origin;
    u64 sampler;
    Vec2 texel_size;
    u32 udim_rows;
    u16 uses_second_uvs;
    u16 reductions;
};

struct SoftwareSampler {
    Buffer<u8> texels;
    u32 width;
    u32 height;
    u32 format;
    u32 wrap_u;
    u32 wrap_v;
    u32 nearest;
};

struct MaterialTable {
    Buffer<TexturedColor> base_colors;
    Buffer<TexturedColor> emissions;
    Buffer<MaterialFinish> finishes;
    Buffer<MaterialMaps> maps;
    Buffer<MaterialLayers> layers;
    Buffer<MaterialCutout> cutouts;
    Buffer<MaterialDetail> details;
    Buffer<MaterialMapping> mappings;
    Buffer<DecalRecord> decals;
    Buffer<TextureRecord> textures;
    Buffer<Vec2> albedos;
    Buffer<SoftwareSampler> samplers;
    Buffer<float> linear_from_srgb;
};

static_assert(sizeof(TexturedColor) == 16 && alignof(TexturedColor) == 16);
static_assert(sizeof(MaterialFinish) == 32 && alignof(MaterialFinish) == 16);
static_assert(sizeof(MaterialMaps) == 32 && alignof(MaterialMaps) == 16);
static_assert(sizeof(MaterialLayers) == 112 && alignof(MaterialLayers) == 16);
static_assert(sizeof(TexturedNumber) == 8 && alignof(TexturedNumber) == 4);
static_assert(sizeof(MaterialDetail) == 288 && alignof(MaterialDetail) == 16);
static_assert(sizeof(MaterialMapping) == 16 && alignof(MaterialMapping) == 16);
static_assert(sizeof(DecalRecord) == 96 && alignof(DecalRecord) == 16);
static_assert(sizeof(MaterialCutout) == 16 && alignof(MaterialCutout) == 16);
static_assert(sizeof(TextureRecord) == 48 && alignof(TextureRecord) == 16);
static_assert(sizeof(SoftwareSampler) == 40 && alignof(SoftwareSampler) == 8);
static_assert(sizeof(MaterialTable) == 208 && alignof(MaterialTable) == 8);
