// Generated from shaders/src/abi/geometry.rs by `cargo xtask abi`.
#pragma once
#include "base/buffer.cuh"
#include "abi/bvh.h"

struct alignas(16) Vertex {
    u32 normal;
    u32 tangent;
    Vec2 uv;
};

struct Transform {
    Vec4 rows[3];
};

struct InstanceLeaf {
    u32 instance;
    u32 root_node;
};

struct Geometry {
    Buffer<BvhNode> nodes;
    Buffer<Triangle> triangles;
    Buffer<InstanceLeaf> instance_leaves;
    Buffer<Transform> mesh_from_world;
    Buffer<Transform> world_from_mesh;
    Buffer<u32> corners;
    Buffer<Vertex> vertices;
    Buffer<u32> colors;
};

static_assert(sizeof(Vertex) == 16 && alignof(Vertex) == 16);
static_assert(sizeof(Transform) == 48 && alignof(Transform) == 16);
static_assert(sizeof(InstanceLeaf) == 8 && alignof(InstanceLeaf) == 4);
static_assert(sizeof(Geometry) == 128 && alignof(Geometry) == 8);
