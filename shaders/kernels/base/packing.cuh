// Unit vectors in 32 bits (octahedral; Cigolle et al. 2014), and hashing.
#pragma once
#include "base/vector.cuh"

// Never 0, which is left to mean "none". The axes come back exactly.
DEVICE u32 pack_direction(Vec3 v) {
    v = v / (fabsf(v.x) + fabsf(v.y) + fabsf(v.z));
    const float x = v.z < 0.0f ? copysignf(1.0f - fabsf(v.y), v.x) : v.x;
    const float y = v.z < 0.0f ? copysignf(1.0f - fabsf(v.x), v.y) : v.y;
    return u32(multiply_add(x, 32766.0f, 32768.5f)) | u32(multiply_add(y, 32766.0f, 32768.5f)) << 16;
}

DEVICE Vec3 unpack_direction(u32 packed) {
    const float x = float(i32(packed & 0xffff) - 32768), y = float(i32(packed >> 16) - 32768);
    const float z = 32766.0f - fabsf(x) - fabsf(y), fold = maximum(-z, 0.0f);
    return normalize({x - copysignf(fold, x), y - copysignf(fold, y), z});
}

// Wellons' "lowbias32" constants.
DEVICE u32 hash(u32 x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

DEVICE float unit_float(u32 bits) { return float(i32(bits >> 8)) * (1.0f / 16777216.0f); }
