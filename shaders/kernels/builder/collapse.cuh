// Follows the binary tree's plan from the root down, one level of wide nodes in each launch.
#pragma once
#include "builder/subtree.cuh"

// In `BuildOutline::arrangement`, whose slots use only three of their four bits: the plan was not followed.
constexpr u32 SPLIT_EVENLY = 8;

// The subtrees that fill a wide node's slots.
struct Members {
    u32 subtrees[WIDTH];
    u32 heights[WIDTH];
    u32 count;

    DEVICE bool is_inner(u32 member) const { return member < count && heights[member] > 1; }
};

DEVICE Members members_of(const BuildParams& params, u32 root, bool split_evenly) {
    Members members = {{root}, {}, 1};
    u32 slots[WIDTH] = {WIDTH};
    for (u32 next = 0; next < members.count;) {
        const u32 plan = plan_of(params, members.subtrees[next]);
        const u32 left_slots = split_evenly && height_in(plan) > 0 ? slots[next] / 2 : left_slots_in(plan, slots[next]);
        if (left_slots == 0) {
            members.heights[next++] = height_in(plan);
            continue;
        }
        const BuildNode& node = node_of(params, members.subtrees[next]);
        members.subtrees[next] = node.left;
        members.subtrees[members.count] = node.right;
        slots[members.count++] = slots[next] - left_slots;
        slots[next] = left_slots;
    }
    return members;
}

DEVICE u32 member_in_slot(u32 arrangement, u32 slot) { return arrangement >> 4 * slot & 7; }

DEVICE Vec3 direction_of_slot(u32 slot) { return {float(slot & 1), float(slot >> 1 & 1), float(slot >> 2)}; }

// Swaps members until each inner one lies towards its slot's corner. Leaves are tested in no order.
DEVICE u32 arrange(const BuildParams& params, const Members& members, u32 inner_count) {
    Vec3 offsets[WIDTH], middle = splat(0.0f);
    u32 held[WIDTH];
    UNROLL for (u32 slot = 0; slot < WIDTH; slot++) {
        held[slot] = slot;
        offsets[slot] = members.is_inner(slot) ? center_of(bounds_of(params, members.subtrees[slot])) : splat(0.0f);
        middle += offsets[slot] / float(maximum(inner_count, 1u));
    }
    UNROLL for (u32 slot = 0; slot < WIDTH; slot++) {
        if (members.is_inner(slot)) offsets[slot] = offsets[slot] - middle;
    }
    bool improved = inner_count > 1;
    for (u32 pass = 0; improved && pass < WIDTH; pass++) {
        improved = false;
        UNROLL for (u32 a = 0; a < WIDTH; a++) {
            UNROLL for (u32 b = 0; b < WIDTH; b++) {
                if (a < b && dot(offsets[a] - offsets[b], direction_of_slot(b) - direction_of_slot(a)) > 0.0f) {
                    const Vec3 offset = offsets[a];
                    const u32 member = held[a];
                    offsets[a] = offsets[b], held[a] = held[b];
                    offsets[b] = offset, held[b] = member;
                    improved = true;
                }
            }
        }
    }
    u32 arrangement = 0;
    UNROLL for (u32 slot = 0; slot < WIDTH; slot++) arrangement |= held[slot] << 4 * slot;
    return arrangement;
}

// One thread. The outlines may overwrite the clusters.
KERNEL(outline_root, BuildParams) {
    const u32 root = params.clusters[0].subtree;
    params.outlines[0] = {root, 0, 0, 0};
    params.status[0].level_sizes[0] = 1;
}

KERNEL(outline_level, BuildParams) {
    BuildStatus& status = params.status[0];
    const u32 level = params.step;
    if (thread_index >= status.level_sizes[level]) return;
    u32 level_start = 0;
    for (u32 above = 0; above < level; above++) level_start += status.level_sizes[above];
    BuildOutline& outline = params.outlines[level_start + thread_index];

    Members members = members_of(params, outline.subtree, false);
    bool too_high = false;
    for (u32 member = 0; member < members.count; member++) {
        too_high |= members.heights[member] > LEVELS_PER_WIDE_NODE * (MAX_BVH_DEPTH - 1 - level);
    }
    if (too_high) members = members_of(params, outline.subtree, true);

    u32 inner_count = 0, leaf_count = 0;
    for (u32 member = 0; member < members.count; member++) {
        inner_count += members.is_inner(member);
        leaf_count += members.is_inner(member) ? 0 : 1 + members.heights[member];
    }
    outline.arrangement = arrange(params, members, inner_count) | (too_high ? SPLIT_EVENLY : 0);
    outline.first_leaf = atomic_add(status.leaf_count, leaf_count);
    if (inner_count == 0) return;

    u32 child = level_start + status.level_sizes[level] + atomic_add(status.level_sizes[level + 1], inner_count);
    outline.first_child = child;
    for (u32 slot = 0; slot < WIDTH; slot++) {
        const u32 member = member_in_slot(outline.arrangement, slot);
        if (members.is_inner(member)) params.outlines[child++] = {members.subtrees[member], 0, 0, 0};
    }
}
