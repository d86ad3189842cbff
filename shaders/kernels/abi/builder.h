// Generated from shaders/src/abi/builder.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"
#include "abi/bvh.h"
#include "abi/geometry.h"

constexpr static const u32 SORTED_RUN = 64;

constexpr static const u32 BUILD_RUN = 512;

constexpr static const u32 BUILD_SHRINKAGE = 4;

struct alignas(16) MortonKey {
    u64 code;
    u32 triangle;
    u32 padding;
};

struct alignas(16) BuildCluster {
    Vec3 low;
    u32 subtree;
    Vec3 high;
    u32 spare_node;
};

struct alignas(16) BuildNode {
    Vec3 low;
    u32 left;
    Vec3 high;
    u32 right;
    u32 plan;
    float costs[7];
};

struct alignas(16) BuildOutline {
    u32 subtree;
    u32 first_child;
    u32 first_leaf;
    u32 arrangement;
};

struct BuildStatus {
    u32 center_limits[6];
    u32 level_sizes[MAX_BVH_DEPTH];
    u32 leaf_count;
    u32 cost_whole;
    u32 cost_fraction;
};

struct BuildParams {
    Buffer<Triangle> triangles;
    Buffer<BuildStatus> status;
    Buffer<MortonKey> keys;
    Buffer<MortonKey> next_keys;
    Buffer<BuildCluster> clusters;
    Buffer<BuildCluster> next_clusters;
    Buffer<BuildNode> binary_nodes;
    Buffer<BuildOutline> outlines;
    Buffer<BvhNode> nodes;
    Buffer<Triangle> leaves;
    u32 step;
    u32 padding;
};

static_assert(sizeof(MortonKey) == 16 && alignof(MortonKey) == 16);
static_assert(sizeof(BuildCluster) == 32 && alignof(BuildCluster) == 16);
static_assert(sizeof(BuildNode) == 64 && alignof(BuildNode) == 16);
static_assert(sizeof(BuildOutline) == 16 && alignof(BuildOutline) == 16);
static_assert(sizeof(BuildStatus) == 132 && alignof(BuildStatus) == 4);
static_assert(sizeof(BuildParams) == 168 && alignof(BuildParams) == 8);
