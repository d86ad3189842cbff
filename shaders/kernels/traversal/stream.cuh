// Many rays' walks through the BVH on one CPU core, with AVX2.
//
// A single walk mostly waits: for the next node, and after each branch that was guessed wrong. So here every ray
// takes one step in turn. The steps are independent and free of branches, which lets the core overlap them.
#pragma once
#include "base/kernel.cuh"
#include "traversal/traversal.cuh"

// For each octant of directions and each set of slots, the bit of the slot that a ray meets first.
struct SlotOrder {
    u8 first[8][256] = {};

    constexpr SlotOrder() {
        for (u32 octant = 0; octant < 8; octant++) {
            for (u32 slots = 1; slots < 256; slots++) {
                u32 rank = 0;
                while (!(slots >> (rank ^ octant) & 1)) rank++;
                first[octant][slots] = 1 << (rank ^ octant);
            }
        }
    }
};
constexpr SlotOrder SLOT_ORDER;

// Eight points, one in each lane.
struct Points {
    __m256 x, y, z;

    template <class Point> DEVICE explicit Points(Point point_of) {
        __m256 rows[4];
        UNROLL for (u32 i = 0; i < 4; i++) rows[i] = _mm256_set_m128(point_of(i + 4), point_of(i));
        transpose_halves(rows);
        x = rows[0], y = rows[1], z = rows[2];
    }
};

// As the scalar function of this name.
DEVICE __m256 edge_function(const Points& a, const Points& b) {
    const __m256 product = a.y * b.x;
    return _mm256_fmsub_ps(a.x, b.y, product) - _mm256_fmsub_ps(a.y, b.x, product);
}

// It may lie in two lines of the cache.
DEVICE void prefetch(const Triangle& triangle) { __builtin_prefetch(&triangle.a), __builtin_prefetch(&triangle.c); }

// With instances a ray has two walks: one through the top tree, which waits while the other is in a mesh's tree.
template <Wanted W, bool HasInstances, u32 Capacity> class RayStream {
public:
    // Shadow rays have `crossings`, one each.
    template <class Entry> DEVICE void trace(const Job& job, const Trees& trees, const Entry* rays, Hit* hits,
                                             Crossings* crossings, u32 count) {
        const bool has_still_tree = !HasInstances || trees.still.triangles.len > 0;
        for (u32 i = 0; i < count; i++) {
            hits[i] = no_hit();
            if (has_still_tree) walks[i].start(rays[i].ray(), trees.still), in_meshes.add_if(true, i);
            if constexpr (HasInstances) {
                if (has_still_tree) tops[i].start_like(walks[i], {trees.top_nodes, {}});
                else tops[i].start(rays[i].ray(), {trees.top_nodes, {}}), in_top.add_if(true, i);
                visits[i] = {{}, STILL, true};
            }
        }
        while (in_meshes.count > 0 || (HasInstances && in_top.count + entering.count > 0)) {
            if constexpr (HasInstances) step_through_top(trees), enter_instances(trees, rays);
            const u32 tests = list_tests(trees, step_through_meshes(trees));
            for (u32 i = 0; i < tests; i += 8) test_triangles(job, trees, i, minimum(tests - i, 8u), hits, crossings);
            if constexpr (HasInstances) leave_instances();
            beat_pulse();
        }
    }

private:
    static constexpr u32 MOST_TESTS = 16 * Capacity + 8;
    static constexpr u32 INSTANCE_CAPACITY = HasInstances ? Capacity : 1;
    // In the place of an object's number.
    static constexpr u32 STILL = 0xffffffff;

    struct alignas(64) Walk {
        __m128 origin, inverse_direction;
        u32 next_node, height;
        float distance;
        u8 octant, near_offsets[3];
        const BvhNode* nodes;
        const Triangle* triangles;
        // Woop's shear. `axes` puts the direction's largest component last.
        __m128i axes;
        __m128 turned_origin, shear;
        // Entry 0 stays empty, and marks the end.
        Group stack[MAX_BVH_DEPTH + 2];

        DEVICE void start(const Ray& ray, const Tree& tree) {
            alignas(16) static constexpr i32 AXES[4][4] = {{0, 1, 2, 2}, {1, 2, 0, 0}, {2, 0, 1, 1}, {1, 2, 0, 0}};
            const __m128 sign = _mm_set1_ps(-0.0f);
            const __m128 d = _mm_setr_ps(ray.direction.x, ray.direction.y, ray.direction.z, ray.direction.z);
            const __m128 size = _mm_andnot_ps(sign, d);
            const __m128 most = _mm_max_ps(size, _mm_max_ps(_mm_permute_ps(size, 0x09), _mm_permute_ps(size, 0x52)));
            origin = _mm_setr_ps(ray.origin.x, ray.origin.y, ray.origin.z, 0.0f);
            inverse_direction = 1.0f / _mm_or_ps(_mm_max_ps(size, most * 1e-12f), _mm_and_ps(sign, d));
            axes = *reinterpret_cast<const __m128i*>(AXES[_mm_movemask_ps(_mm_cmpeq_ps(size, most)) & 3]);
            turned_origin = _mm_permutevar_ps(origin, axes);
            const __m128 scale = _mm_permute_ps(_mm_permutevar_ps(inverse_direction, axes), 0xaa);
            shear = _mm_blend_ps(-_mm_permutevar_ps(d, axes) * scale, scale, 0xc);
            octant = _mm_movemask_ps(d) & 7;
            UNROLL for (u32 axis = 0; axis < 3; axis++) near_offsets[axis] = (octant >> axis & 1) * 8;
            distance = ray.distance;
            start_at_root(tree);
        }

        // Leaves out the shear.
        DEVICE void start_like(const Walk& other, const Tree& tree) {
            memcpy(this, &other, __builtin_offsetof(Walk, nodes));
            start_at_root(tree);
        }

        DEVICE void start_at_root(const Tree& tree) {
            if constexpr (HasInstances) nodes = tree.nodes.elements, triangles = tree.triangles.elements;
            next_node = height = 0;
            stack[0] = {};
        }

        // As `intersect_children`, but in plain distances.
        DEVICE u32 intersect(const BvhNode& node) const {
            const auto both_halves = [](const void* p) { return _mm256_broadcast_ps(static_cast<const __m128*>(p)); };
            const __m256 inverse = both_halves(&inverse_direction);
            const __m256 starts = (both_halves(&node.origin) - both_halves(&origin)) * inverse;
            // The word after the cell is an integer, which would make a slow, subnormal product.
            const __m256 steps = _mm256_blend_ps(both_halves(&node.cell), inverse, 0x88) * inverse;
            __m256 entry = _mm256_setzero_ps(), exit = _mm256_set1_ps(distance);
            const auto clip = [&](const BvhPlanes& planes, u32 axis) {
                const u8* bytes = reinterpret_cast<const u8*>(&planes);
                const __m256 start = _mm256_permutevar_ps(starts, _mm256_set1_epi32(axis));
                const __m256 step = _mm256_permutevar_ps(steps, _mm256_set1_epi32(axis));
                Floats near, far;
                load_planes(bytes + near_offsets[axis], near);
                load_planes(bytes + (near_offsets[axis] ^ 8), far);
                entry = _mm256_max_ps(_mm256_fmadd_ps(near, step, start), entry);
                exit = _mm256_min_ps(_mm256_fmadd_ps(far, step, start), exit);
            };
            clip(node.x, 0), clip(node.y, 1), clip(node.z, 2);
            return _mm256_movemask_ps(_mm256_cmp_ps(entry, exit * (1.0f + 4.0f * DISTANCE_SLACK), _CMP_LT_OQ));
        }
    };

    struct Leaves {
        Group group;
        u32 ray;
    };

    struct Test {
        const Triangle* triangle;
        u32 ray;
    };

    struct Rays {
        u32 count = 0;
        u32 numbers[Capacity + 1];

        DEVICE void add_if(bool is_member, u32 ray) {
            numbers[count] = ray;
            count += is_member;
        }
    };

    // Where a ray is in the top tree.
    struct Visit {
        Group instances;
        u32 object;
        bool has_more_nodes;
    };

    Walk walks[Capacity], tops[INSTANCE_CAPACITY];
    Visit visits[INSTANCE_CAPACITY];
    Rays in_meshes, in_top, entering, leaving;
    Leaves leaves[Capacity + 1];
    Test tests[MOST_TESTS];

    // One node for each of these rays. `stays(ray, leaves that it met, whether it has more nodes)` keeps it among them.
    template <class Stays> DEVICE static void visit_nodes(const Trees& trees, Walk* walks, Rays& rays, Stays stays) {
        const BvhNode* still_nodes = trees.still.nodes.elements;
        const auto nodes_of = [&](const Walk& walk) { return HasInstances ? walk.nodes : still_nodes; };
        const u32 count = rays.count;
        u32 kept = 0;
        // Two short loops let the core overlap more rays than one long one.
        u32 all_hits[Capacity];
        for (u32 i = 0; i < count; i++) {
            const Walk& walk = walks[rays.numbers[i]];
            all_hits[i] = walk.intersect(nodes_of(walk)[walk.next_node]);
        }
        for (u32 i = 0; i < count; i++) {
            const u32 ray = rays.numbers[i];
            Walk& walk = walks[ray];
            const BvhNode* nodes = nodes_of(walk);
            const BvhNode& node = nodes[walk.next_node];
            const u32 hits = all_hits[i];
            const u32 inner = bits_of(node.cell.x) & 0xff, entries = bits_of(node.cell.y);
            const Group met = {node.first_leaf, entries << 16 | (hits * 0x101 & entries)};

            walk.stack[walk.height + 1] = {node.first_child, inner << 16 | (hits & inner)};
            const u32 height = walk.height + ((hits & inner) != 0);
            Group& top = walk.stack[height];
            const u32 next = walk.next_node = top.take(SLOT_ORDER.first[walk.octant][top.bits & 0xff]);
            walk.height = height - (top.pending() == 0);
            __builtin_prefetch(&nodes[next].origin);
            __builtin_prefetch(&nodes[next].z);
            rays.numbers[kept] = ray;
            kept += stays(ray, met, height != 0);
        }
        rays.count = kept;
    }

    DEVICE void step_through_top(const Trees& trees) {
        u32 count = entering.count;
        visit_nodes(trees, tops, in_top, [&](u32 ray, Group met, bool has_more) __attribute__((always_inline)) {
            visits[ray].instances = met, visits[ray].has_more_nodes = has_more;
            entering.numbers[count] = ray;
            count += met.pending() != 0;
            return has_more & (met.pending() == 0);
        });
        entering.count = count;
    }

    template <class Entry> DEVICE void enter_instances(const Trees& trees, const Entry* rays) {
        for (u32 i = 0; i < entering.count; i++) {
            const u32 ray = entering.numbers[i];
            Group& instances = visits[ray].instances;
            const TreeInstance& entry = trees.instances[instances.take(instances.bits & -instances.bits)];
            const Ray in_world = rays[ray].ray();
            walks[ray].start({transform_point(entry.mesh_from_world, in_world.origin),
                              transform_direction(entry.mesh_from_world, in_world.direction), tops[ray].distance}, entry.tree);
            visits[ray].object = entry.object;
            in_meshes.add_if(true, ray);
        }
        entering.count = 0;
    }

    // Returns how many rays met leaves.
    DEVICE u32 step_through_meshes(const Trees& trees) {
        u32 with_leaves = 0, done = 0;
        visit_nodes(trees, walks, in_meshes, [&](u32 ray, Group met, bool has_more) __attribute__((always_inline)) {
            leaves[with_leaves] = {met, ray};
            with_leaves += met.pending() != 0;
            if constexpr (HasInstances) leaving.numbers[done] = ray, done += !has_more;
            return has_more;
        });
        leaving.count = done;
        return with_leaves;
    }

    DEVICE void leave_instances() {
        for (u32 i = 0; i < leaving.count; i++) {
            const u32 ray = leaving.numbers[i];
            const bool goes_on = (tops[ray].distance = walks[ray].distance) >= 0.0f;
            const bool has_instances = visits[ray].instances.pending() != 0;
            entering.add_if(goes_on & has_instances, ray);
            in_top.add_if(goes_on & !has_instances & visits[ray].has_more_nodes, ray);
        }
    }

    // Takes one triangle from each group of leaves in turn, and returns how many there are.
    DEVICE u32 list_tests(const Trees& trees, u32 groups) {
        const Triangle* still_triangles = trees.still.triangles.elements;
        u32 count = 0;
        while (groups > 0) {
            u32 kept = 0;
            for (u32 i = 0; i < groups; i++) {
                Leaves entry = leaves[i];
                const Triangle* triangle = (HasInstances ? walks[entry.ray].triangles : still_triangles) +
                                           entry.group.take(entry.group.bits & -entry.group.bits);
                prefetch(*triangle);
                tests[count++] = {triangle, entry.ray};
                leaves[kept] = entry;
                kept += entry.group.pending() != 0;
            }
            groups = kept;
        }
        // The spare lanes of the last eight need something to read.
        if (count > 0) UNROLL for (u32 i = 0; i < 7; i++) tests[count + i] = tests[0];
        return count;
    }

    // As `TriangleTest`, for up to eight pairs of a ray and a triangle.
    DEVICE void test_triangles(const Job& job, const Trees& trees, u32 first, u32 count, Hit* hits, Crossings* crossings) {
        const Test* test = tests + first;
        const Points shear([&](u32 i) { return walks[test[i].ray].shear; });
        const auto sheared = [&](Vec3 Triangle::*corner) __attribute__((always_inline)) {
            Points points([&](u32 i) {
                const Walk& walk = walks[test[i].ray];
                return _mm_permutevar_ps(_mm_loadu_ps(&(test[i].triangle->*corner).x), walk.axes) -
                       walk.turned_origin;
            });
            points.x = _mm256_fmadd_ps(points.z, shear.x, points.x);
            points.y = _mm256_fmadd_ps(points.z, shear.y, points.y);
            return points;
        };
        const Points a = sheared(&Triangle::a), b = sheared(&Triangle::b), c = sheared(&Triangle::c);
        const __m256 u = edge_function(b, c), v = edge_function(c, a), w = edge_function(a, b);
        const __m256 inverse_sum = 1.0f / (u + v + w);
        const __m256 t = _mm256_fmadd_ps(u, a.z, _mm256_fmadd_ps(v, b.z, w * c.z)) * shear.z * inverse_sum;
        const auto is_inside =
            (_mm256_min_ps(_mm256_min_ps(u, v), w) >= 0.0f) | (_mm256_max_ps(_mm256_max_ps(u, v), w) <= 0.0f);
        for (u32 lanes = _mm256_movemask_ps(__m256(is_inside & (t > 0.0f))) & ((1 << count) - 1); lanes;
             lanes &= lanes - 1) {
            const u32 i = __builtin_ctz(lanes), ray = test[i].ray;
            const Triangle& triangle = *test[i].triangle;
            Walk& walk = walks[ray];
            if (!(t[i] <= walk.distance)) continue;
            const bool is_still = !HasInstances || visits[ray].object == STILL;
            const Hit hit = {is_still ? triangle.object : visits[ray].object, triangle.id, v[i] * inverse_sum[i],
                             w[i] * inverse_sum[i]};
            if (W == Wanted::Closest && t[i] == walk.distance && !wins_tie(hit, hits[ray])) continue;
            if (trees.has_filter &&
                !any_hit(job, hit, triangle.part, t[i], is_still, W == Wanted::Any ? crossings + ray : nullptr))
                continue;
            hits[ray] = hit;
            // A shadow ray that reaches nowhere ends at its next node.
            walk.distance = W == Wanted::Closest ? t[i] : -1.0f;
            if (W == Wanted::Any) walk.height = 0;
            else prefetch(job.geometry.triangles.elements[hit.primitive]);
        }
    }
};
