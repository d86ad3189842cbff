// The binary tree, and its plan for becoming 8-wide (Ylitie, Karras and Laine 2017, section 3).
#pragma once
#include "abi/builder.h"
#include "base/kernel.cuh"

constexpr u32 WIDTH = 8;
// A wide node can always take in this many binary levels.
constexpr u32 LEVELS_PER_WIDE_NODE = 3;
constexpr u32 MAX_HEIGHT = LEVELS_PER_WIDE_NODE * MAX_BVH_DEPTH;
constexpr u32 PLAN_HEIGHT_SHIFT = 24;
// In node tests.
constexpr float TRIANGLE_COST = 0.5f;

struct Bounds {
    Vec3 low, high;
};

template <class A, class B> DEVICE Bounds enclosing(const A& a, const B& b) {
    return {minimum(a.low, b.low), maximum(a.high, b.high)};
}

DEVICE float half_area(Vec3 extent) { return dot(extent, {extent.y, extent.z, extent.x}); }

DEVICE Vec3 center_of(Bounds bounds) { return (bounds.low + bounds.high) * 0.5f; }

// Half as much again as traversal needs, which absorbs the rounding of the padding itself.
DEVICE Bounds padded_bounds(const Triangle& triangle) {
    const Vec3 low = minimum(minimum(triangle.a, triangle.b), triangle.c);
    const Vec3 high = maximum(maximum(triangle.a, triangle.b), triangle.c);
    const float magnitude = largest(maximum(high, -low)) + largest(high - low);
    const Vec3 padding = splat(multiply_add(magnitude, 1.5f / (1 << 20), 1e-30f));
    return {low - padding, high + padding};
}

DEVICE bool is_triangle(const BuildParams& params, u32 subtree) { return subtree < params.triangles.len; }

DEVICE const BuildNode& node_of(const BuildParams& params, u32 subtree) {
    return params.binary_nodes[subtree - params.triangles.len];
}

DEVICE Bounds bounds_of(const BuildParams& params, u32 subtree) {
    if (is_triangle(params, subtree)) return padded_bounds(params.triangles.load(subtree));
    const BuildNode& node = node_of(params, subtree);
    return {node.low, node.high};
}

DEVICE u32 plan_of(const BuildParams& params, u32 subtree) {
    return is_triangle(params, subtree) ? 0 : node_of(params, subtree).plan;
}

DEVICE u32 height_in(u32 plan) { return plan >> PLAN_HEIGHT_SHIFT; }

// How many of `slots` go to the left child; none if the node does best to stay whole.
DEVICE u32 left_slots_in(u32 plan, u32 slots) { return plan >> 3 * (slots - 1) & 7; }

DEVICE void load_costs(const BuildParams& params, const BuildCluster& cluster, float (&costs)[WIDTH - 1]) {
    const float triangle_cost = half_area(cluster.high - cluster.low) * TRIANGLE_COST;
    UNROLL for (u32 i = 0; i < WIDTH - 1; i++) {
        costs[i] = is_triangle(params, cluster.subtree) ? triangle_cost : node_of(params, cluster.subtree).costs[i];
    }
}

// The parent of two clusters, with the cheapest way to share each number of slots between them.
DEVICE BuildNode join(const BuildParams& params, const BuildCluster& left, const BuildCluster& right) {
    float left_costs[WIDTH - 1], right_costs[WIDTH - 1];
    load_costs(params, left, left_costs);
    load_costs(params, right, right_costs);
    const u32 height = 1 + maximum(height_in(plan_of(params, left.subtree)), height_in(plan_of(params, right.subtree)));
    const Bounds bounds = enclosing(left, right);
    const float area = half_area(bounds.high - bounds.low);

    BuildNode node = {bounds.low, left.subtree, bounds.high, right.subtree, height << PLAN_HEIGHT_SHIFT, {}};
    UNROLL for (u32 slots = WIDTH; slots > 1; slots--) {
        float cost = left_costs[0] + right_costs[slots - 2];
        u32 left_slots = 1;
        UNROLL for (u32 tried = 2; tried < WIDTH; tried++) {
            if (tried < slots && left_costs[tried - 1] + right_costs[slots - tried - 1] < cost) {
                cost = left_costs[tried - 1] + right_costs[slots - tried - 1];
                left_slots = tried;
            }
        }
        if (slots == WIDTH) {
            // Two triangles are always cheaper in one slot than under a node of their own.
            node.costs[0] = height == 1 ? 2.0f * TRIANGLE_COST * area : area + cost;
        } else {
            if (!(cost < node.costs[0])) left_slots = 0;
            node.costs[slots - 1] = minimum(cost, node.costs[0]);
        }
        node.plan |= left_slots << 3 * (slots - 1);
    }
    return node;
}
