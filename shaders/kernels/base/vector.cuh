// Small vectors, laid out as glam's.
#pragma once
#include "base/target.cuh"

constexpr float PI = 3.14159265f;
constexpr float INVERSE_PI = 0.318309886f;
constexpr float LARGEST_BELOW_ONE = 0.99999994f;

DEVICE u32 minimum(u32 a, u32 b) { return a < b ? a : b; }
DEVICE u32 maximum(u32 a, u32 b) { return a > b ? a : b; }
DEVICE i32 minimum(i32 a, i32 b) { return a < b ? a : b; }
DEVICE i32 maximum(i32 a, i32 b) { return a > b ? a : b; }
template <class T> DEVICE T clamp(T x, T low, T high) { return minimum(maximum(x, low), high); }
DEVICE float clamp_to_unit(float x) { return clamp(x, 0.0f, 1.0f); }
DEVICE float square(float x) { return x * x; }
DEVICE float safe_sqrt(float x) { return sqrtf(maximum(x, 0.0f)); }
DEVICE float mix(float a, float b, float t) { return multiply_add(b - a, t, a); }
DEVICE bool is_finite(float x) { return (bits_of(x) & 0x7f800000u) != 0x7f800000u; }

// The angle of (x, y) in turns, for y >= 0. The polynomial is Abramowitz and Stegun's 4.4.49.
DEVICE float half_turn_angle(float y, float x) {
    const float ratio = minimum(y, fabsf(x)) / maximum(maximum(y, fabsf(x)), 1e-30f), r2 = ratio * ratio;
    const float terms[] = {-0.0161657367f, 0.0429096138f, -0.0752896400f, 0.1065626393f,
                           -0.1420889944f, 0.1999355085f, -0.3333314528f, 1.0f};
    float sum = 0.0028662257f;
    UNROLL for (float term : terms) sum = multiply_add(sum, r2, term);
    float turns = sum * ratio * (0.5f * INVERSE_PI);
    turns = y > fabsf(x) ? 0.25f - turns : turns;
    return x < 0.0f ? 0.5f - turns : turns;
}

// The angle of (x, y) in turns, from -1/2 to 1/2.
DEVICE float angle_in_turns(float y, float x) { return copysignf(half_turn_angle(fabsf(y), x), y); }

struct Vec2 {
    float x, y;
};
DEVICE Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
DEVICE Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
DEVICE Vec2 operator*(Vec2 a, float s) { return {a.x * s, a.y * s}; }
DEVICE float dot(Vec2 a, Vec2 b) { return multiply_add(a.x, b.x, a.y * b.y); }

struct Vec3 {
    float x, y, z;
};
DEVICE Vec3 splat(float x) { return {x, x, x}; }
DEVICE Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
DEVICE Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DEVICE Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE Vec3 operator*(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
DEVICE Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
DEVICE Vec3 operator*(float s, Vec3 a) { return a * s; }
DEVICE Vec3 operator/(Vec3 a, float s) { return a * (1.0f / s); }
DEVICE Vec3 operator/(Vec3 a, Vec3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
DEVICE Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
DEVICE Vec3& operator*=(Vec3& a, Vec3 b) { return a = a * b; }
DEVICE Vec3& operator*=(Vec3& a, float s) { return a = a * s; }
DEVICE Vec3 multiply_add(Vec3 a, float s, Vec3 c) {
    return {multiply_add(a.x, s, c.x), multiply_add(a.y, s, c.y), multiply_add(a.z, s, c.z)};
}
DEVICE float dot(Vec3 a, Vec3 b) {
    return multiply_add(a.x, b.x, multiply_add(a.y, b.y, rounded_product(a.z, b.z)));
}
DEVICE Vec3 cross(Vec3 a, Vec3 b) {
    return {multiply_add(a.y, b.z, -a.z * b.y), multiply_add(a.z, b.x, -a.x * b.z),
            multiply_add(a.x, b.y, -a.y * b.x)};
}
DEVICE float length_squared(Vec3 a) { return dot(a, a); }
DEVICE float length(Vec3 a) { return sqrtf(dot(a, a)); }
DEVICE Vec3 normalize(Vec3 a) { return a * inverse_sqrt(dot(a, a)); }
DEVICE Vec3 absolute(Vec3 a) { return {fabsf(a.x), fabsf(a.y), fabsf(a.z)}; }
DEVICE Vec3 minimum(Vec3 a, Vec3 b) { return {minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)}; }
DEVICE Vec3 maximum(Vec3 a, Vec3 b) { return {maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)}; }
DEVICE float smallest(Vec3 a) { return minimum(minimum(a.x, a.y), a.z); }
DEVICE float largest(Vec3 a) { return maximum(maximum(a.x, a.y), a.z); }
DEVICE float average(Vec3 a) { return (a.x + a.y + a.z) * (1.0f / 3.0f); }
DEVICE Vec3 mix(Vec3 a, Vec3 b, float t) { return multiply_add(b - a, t, a); }
DEVICE Vec3 square_root(Vec3 a) { return {safe_sqrt(a.x), safe_sqrt(a.y), safe_sqrt(a.z)}; }
DEVICE Vec3 exponential(Vec3 a) { return {expf(a.x), expf(a.y), expf(a.z)}; }
DEVICE Vec3 logarithm(Vec3 a) { return {logf(a.x), logf(a.y), logf(a.z)}; }
DEVICE Vec3 clamp_color(Vec3 color) { return minimum(maximum(color, splat(0.0f)), splat(1.0f)); }
DEVICE bool is_finite(Vec3 a) { return is_finite(a.x) && is_finite(a.y) && is_finite(a.z); }

struct alignas(16) Vec4 {
    float x, y, z, w;
};
DEVICE Vec3 xyz(Vec4 a) { return {a.x, a.y, a.z}; }
DEVICE Vec4 with_w(Vec3 a, float w) { return {a.x, a.y, a.z, w}; }

// A right-handed orthonormal basis.
struct Frame {
    Vec3 x, y, z;

    DEVICE Vec3 to_local(Vec3 v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
    DEVICE Vec3 to_world(Vec3 v) const { return multiply_add(x, v.x, multiply_add(y, v.y, z * v.z)); }
};

// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
DEVICE Frame frame_around(Vec3 z) {
    const float sign = copysignf(1.0f, z.z);
    const float a = -1.0f / (sign + z.z);
    const float b = z.x * z.y * a;
    return {{1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}
