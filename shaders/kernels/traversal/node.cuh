// Tests a ray against the eight boxes of a node. Bit s of the result is set when it may hit slot s.
//
// Distances are in units of the ray's reach, so that clamping them to the ray is a saturation, which the GPU
// does for free. The builders leave 1/64 of a cell around every box, which covers the rounding here.
#pragma once
#include "traversal/ray.cuh"

// Covers the rounding of a distance to a node that is far from the ray's origin.
constexpr float DISTANCE_SLACK = 0x1p-20f;

#ifdef __CUDACC__

// Converting an integer to a float is slow, and picking out a byte competes with min and max for one unit. So
// each byte is moved into the mantissa of a constant, half of them by the dot-product unit.
constexpr float PLANE_BIAS = 65536.0f;

DEVICE float biased_plane(u32 planes, u32 byte) {
    u32 bits;
    asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(bits) : "r"(planes), "r"(0x80u << 8 * byte), "r"(bits_of(PLANE_BIAS)));
    return float_from_bits(bits);
}

DEVICE float half_biased_plane(u32 planes, u32 byte) {
    return float_from_bits(__byte_perm(bits_of(0.5f * PLANE_BIAS), planes, 0x3040 | byte << 4));
}

struct Slab {
    u32 near[2], far[2];
    float step, near_start, far_start;

    DEVICE Slab(const BvhPlanes& planes, float to_origin, float cell, float inverse) {
        u32 words[4];
        memcpy(words, &planes, sizeof words);
        UNROLL for (u32 i = 0; i < 2; i++) {
            near[i] = inverse < 0.0f ? words[2 + i] : words[i];
            far[i] = inverse < 0.0f ? words[i] : words[2 + i];
        }
        const float start = to_origin * inverse;
        step = cell * inverse;
        near_start = fmaf(step, -0.5f * PLANE_BIAS, start);
        far_start = fmaf(step, -PLANE_BIAS, fmaf(fabsf(start), DISTANCE_SLACK, start));
    }

    DEVICE i32 entry(u32 slot) const { return distance(half_biased_plane(near[slot / 4], slot % 4), near_start); }
    DEVICE i32 exit(u32 slot) const { return distance(biased_plane(far[slot / 4], slot % 4), far_start); }

    // The bits of a float in [0, 1] sort as it does, and newer cards take the least of three integers at once.
    DEVICE i32 distance(float plane, float start) const {
        float clamped;
        // The compiler does not fold __saturatef into the multiply-add.
        asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(clamped) : "f"(plane), "f"(step), "f"(start));
        return bits_of(clamped);
    }
};

DEVICE u32 intersect_children(const BvhNode& node, const PreparedRay& ray, float inverse_reach) {
    const Vec3 to_origin = node.origin - ray.origin, inverse = ray.inverse_direction * inverse_reach;
    const Slab x(node.x, to_origin.x, node.cell.x, inverse.x);
    const Slab y(node.y, to_origin.y, node.cell.y, inverse.y);
    const Slab z(node.z, to_origin.z, node.cell.z, inverse.z);
    u32 hits = 0;
    UNROLL for (i32 slot = 7; slot >= 0; slot--) {
        const i32 entry = max(max(x.entry(slot), y.entry(slot)), z.entry(slot));
        const i32 exit = min(min(x.exit(slot), y.exit(slot)), z.exit(slot));
        hits = __funnelshift_l(bits_of(float_from_bits(entry) - float_from_bits(exit)), hits, 1);
    }
    return hits;
}

#else

// The compiler maps these onto the vector registers that the build allows.
using Floats = float __attribute__((vector_size(32)));

DEVICE void load_planes(const u8* planes, Floats& floats) {
#ifdef __AVX2__
    floats = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(planes))));
#else
    for (u32 slot = 0; slot < 8; slot++) floats[slot] = planes[slot];
#endif
}

DEVICE void clip_to_slab(const BvhPlanes& planes, float to_origin, float cell, float inverse, Floats& entry,
                         Floats& exit) {
    const u8* bytes = reinterpret_cast<const u8*>(&planes);
    const u32 near_offset = bits_of(inverse) >> 31 << 3;
    const float start = to_origin * inverse, step = cell * inverse;
    const float far_start = multiply_add(fabsf(start), DISTANCE_SLACK, start);
    Floats near, far;
    load_planes(bytes + near_offset, near);
    load_planes(bytes + (near_offset ^ 8), far);
#ifdef __AVX2__
    entry = _mm256_max_ps(_mm256_fmadd_ps(near, _mm256_set1_ps(step), _mm256_set1_ps(start)), entry);
    exit = _mm256_min_ps(_mm256_fmadd_ps(far, _mm256_set1_ps(step), _mm256_set1_ps(far_start)), exit);
#else
    for (u32 slot = 0; slot < 8; slot++) {
        entry[slot] = maximum(near[slot] * step + start, entry[slot]);
        exit[slot] = minimum(far[slot] * step + far_start, exit[slot]);
    }
#endif
}

DEVICE u32 intersect_children(const BvhNode& node, const PreparedRay& ray, float inverse_reach) {
    const Vec3 to_origin = node.origin - ray.origin, inverse = ray.inverse_direction * inverse_reach;
    Floats entry = {}, exit = entry + 1.0f;
    clip_to_slab(node.x, to_origin.x, node.cell.x, inverse.x, entry, exit);
    clip_to_slab(node.y, to_origin.y, node.cell.y, inverse.y, entry, exit);
    clip_to_slab(node.z, to_origin.z, node.cell.z, inverse.z, entry, exit);
#ifdef __AVX2__
    return _mm256_movemask_ps(_mm256_cmp_ps(entry, exit, _CMP_LT_OQ));
#else
    u32 hits = 0;
    for (u32 slot = 0; slot < 8; slot++) hits |= u32(entry[slot] < exit[slot]) << slot;
    return hits;
#endif
}

#endif
