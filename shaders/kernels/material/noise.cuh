// Solid noise, for patterns and callable programs. Its features are about one unit apart.
#pragma once
#include "base/packing.cuh"

DEVICE u32 lattice_bits(u32 x, u32 y, u32 z) {
    u32 bits = x * 0x9e3779b1u + y * 0x85ebca77u + z * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (bits ^ bits >> 12) * 0x297a2d39u;
}

DEVICE float lattice_value(u32 x, u32 y, u32 z) { return unit_float(lattice_bits(x, y, z)); }

DEVICE Vec3 rounded_down(Vec3 p) { return {floorf(p.x), floorf(p.y), floorf(p.z)}; }
DEVICE float fraction_of(float x) { return x - floorf(x); }

DEVICE float smooth_step(float from, float to, float x) {
    const float t = clamp_to_unit((x - from) / (to - from));
    return t * t * (3.0f - 2.0f * t);
}

// Smooth, from 0 to 1.
DEVICE_FORMULA float value_noise(Vec3 p) {
    const Vec3 corner = rounded_down(p), inside = p - corner;
    const Vec3 t = inside * inside * (splat(3.0f) - inside * 2.0f);
    const u32 x = u32(i32(corner.x)), y = u32(i32(corner.y)), z = u32(i32(corner.z));
    const auto edge = [&](u32 at_y, u32 at_z) {
        return mix(lattice_value(x, at_y, at_z), lattice_value(x + 1, at_y, at_z), t.x);
    };
    return mix(mix(edge(y, z), edge(y + 1, z), t.y), mix(edge(y, z + 1), edge(y + 1, z + 1), t.y), t.z);
}

// Turned off the axes, so that a flat face does not show the lattice.
DEVICE Vec3 askew(Vec3 p) { return Frame{{0.36f, 0.48f, -0.8f}, {-0.8f, 0.6f, 0.0f}, {0.48f, 0.64f, 0.6f}}.to_local(p) + splat(7.3f); }

// Mostly between -0.5 and 0.5. Each octave is twice as fine as the last, and has `falloff` of its strength.
DEVICE float fractal_noise(Vec3 p, u32 octaves, float falloff = 0.5f) {
    float sum = 0.0f, strength = 1.0f;
    KEEP_LOOP for (u32 octave = 0; octave < octaves; octave++, strength *= falloff) {
        p = askew(p);
        sum += strength * (value_noise(p) - 0.5f);
        p *= 2.03f;
    }
    return sum;
}

// Of scattered points (Worley 1996).
struct Cell {
    // To the nearest, and about twice the distance to the border of its cell.
    float distance, margin;
    u32 bits;

    DEVICE float random(u32 which) const { return unit_float(hash(bits + which)); }
};

DEVICE_FORMULA Cell cell_at(Vec3 p) {
    p = askew(p);
    const Vec3 corner = rounded_down(p);
    float nearest = 9.0f, second = 9.0f;
    u32 winner = 0;
    KEEP_LOOP for (i32 neighbour = 0; neighbour < 27; neighbour++) {
        const Vec3 cube = corner + Vec3{float(neighbour % 3 - 1), float(neighbour / 3 % 3 - 1), float(neighbour / 9 - 1)};
        const u32 bits = hash(lattice_bits(u32(i32(cube.x)), u32(i32(cube.y)), u32(i32(cube.z))));
        const float distance = length_squared(cube - p + Vec3{float(bits & 1023), float(bits >> 10 & 1023), float(bits >> 22)} / 1024.0f);
        second = minimum(second, maximum(distance, nearest));
        if (distance < nearest) nearest = distance, winner = bits;
    }
    return {sqrtf(nearest), sqrtf(second) - sqrtf(nearest), winner};
}
