// Writes the compressed nodes, and the triangles in the order of the leaves. `docs/bvh.md` has the format.
#pragma once
#include "builder/collapse.cuh"

// In cells: what traversal needs, and a surplus that absorbs the rounding errors of quantising.
constexpr float MARGIN = 1.0f / 64.0f + 1.0f / 1024.0f;

// The smallest float from `value` up whose lowest `count` bits are `bits`.
DEVICE float round_up_to_low_bits(float value, u32 bits, u32 count) {
    return float_from_bits(bits_of(value) + ((bits - bits_of(value)) & ((1u << count) - 1)));
}

DEVICE void set_grid(BvhNode& node, Bounds bounds, u32 inner_mask, u32 leaf_mask) {
    const Vec3 rounding = absolute(bounds.low) * (1.0f / (1 << 23));
    node.origin = bounds.low - multiply_add(bounds.high - bounds.low, 2.0f * MARGIN / 255.0f, rounding);
    const Vec3 cell = (bounds.high - node.origin) / (255.0f - 2.0f * MARGIN);
    node.cell = {round_up_to_low_bits(cell.x, inner_mask, 8), round_up_to_low_bits(cell.y, leaf_mask, 16), cell.z};
}

// Returns the slot's width in cells.
DEVICE float set_planes(BvhPlanes& planes, u32 slot, float low_in_cells, float high_in_cells) {
    planes.low[slot] = u8(clamp(low_in_cells - MARGIN, 0.0f, 255.0f));
    planes.high[slot] = u8(clamp(high_in_cells + (MARGIN + 1.0f), 0.0f, 255.0f));
    return float(planes.high[slot] - planes.low[slot]);
}

// Integer sums do not depend on the order of the threads.
DEVICE void add_cost(BuildStatus& status, float cost) {
    const u32 whole = u32(cost), fraction = u32((cost - float(whole)) * 4294967296.0f);
    const u32 carry = atomic_add(status.cost_fraction, fraction) + fraction < fraction;
    if (whole + carry > 0) atomic_add(status.cost_whole, whole + carry);
}

KERNEL(compress_nodes, BuildParams) {
    const BuildOutline outline = params.outlines.load(thread_index);
    const Members members = members_of(params, outline.subtree, outline.arrangement & SPLIT_EVENLY);
    u32 inner_mask = 0, leaf_mask = 0;
    for (u32 slot = 0; slot < WIDTH; slot++) {
        const u32 member = member_in_slot(outline.arrangement, slot);
        if (members.is_inner(member)) {
            inner_mask |= 1u << slot;
        } else if (member < members.count) {
            leaf_mask |= (members.heights[member] == 0 ? 1u : 0x101u) << slot;
        }
    }
    for (u32 bit = 0, leaf = outline.first_leaf; bit < 2 * WIDTH; bit++) {
        if (!(leaf_mask >> bit & 1)) continue;
        u32 subtree = members.subtrees[member_in_slot(outline.arrangement, bit % WIDTH)];
        if (!is_triangle(params, subtree)) {
            subtree = bit < WIDTH ? node_of(params, subtree).left : node_of(params, subtree).right;
        }
        params.leaves[leaf++] = params.triangles.load(subtree);
    }

    BvhNode node;
    node.first_child = outline.first_child;
    node.first_leaf = outline.first_leaf;
    set_grid(node, bounds_of(params, outline.subtree), inner_mask, leaf_mask);
    // Areas are measured in the root's longest side, so that they stay in range at any scale.
    const Bounds root = bounds_of(params, params.outlines[0].subtree);
    const float root_size = largest(root.high - root.low);
    float cost = 0.0f;
    UNROLL for (u32 slot = 0; slot < WIDTH; slot++) {
        node.x.low[slot] = node.y.low[slot] = node.z.low[slot] = 255;
        node.x.high[slot] = node.y.high[slot] = node.z.high[slot] = 0;
        const u32 member = member_in_slot(outline.arrangement, slot);
        if (member >= members.count) continue;
        const Bounds bounds = bounds_of(params, members.subtrees[member]);
        const Vec3 low = (bounds.low - node.origin) / node.cell, high = (bounds.high - node.origin) / node.cell;
        const Vec3 cells = {set_planes(node.x, slot, low.x, high.x), set_planes(node.y, slot, low.y, high.y),
                            set_planes(node.z, slot, low.z, high.z)};
        const float tests = members.is_inner(member) ? 1.0f : TRIANGLE_COST * float(1 + members.heights[member]);
        cost += tests * half_area(cells * node.cell / root_size);
    }
    params.nodes[thread_index] = node;
    add_cost(params.status[0], cost / half_area((root.high - root.low) / root_size));
}
