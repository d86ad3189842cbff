// The library's patterns. Each is a function of a place, in units of the pattern's size and with y along its axis.
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"
#include "material/noise.cuh"

struct Swatch {
    // How much of the pattern's own colour and roughness there is.
    float mark;
    // Multiplies the colour.
    float shade;
    float height;
    // Of the grain, for a surface that is brushed.
    float turns;
};

// A plank from the side of a trunk: rings with dark late wood, and pores along them.
DEVICE Swatch wood(Vec3 p) {
    const float sway = fractal_noise(p * Vec3{0.09f, 0.016f, 0.09f}, 3, 0.4f);
    const float fibres = fractal_noise(p * Vec3{3.0f, 0.07f, 3.0f}, 3, 0.7f);
    const float radius = length({p.x + 5.0f + 0.05f * p.y, 0.0f, p.z + 14.0f + 0.07f * p.y}) + 3.0f * sway + 0.16f * fibres;
    const float years = radius + 1.3f * value_noise({0.6f * radius, 0.5f, 0.5f}), season = fraction_of(years);
    const float late = square(smooth_step(0.1f, 0.88f, season)) * smooth_step(1.0f, 0.88f, season);
    const float pores = smooth_step(0.68f, 0.85f, value_noise(askew(p * Vec3{11.0f, 0.45f, 11.0f})));
    const float strength = 0.45f + 0.45f * lattice_value(u32(i32(years)), 0, 0);
    const float bands = value_noise({0.17f * radius, 0.02f * p.y, 3.5f}) - 0.5f;
    return {clamp_to_unit(0.1f + late * strength + 0.35f * pores + 0.3f * fibres + 0.35f * bands), 1.0f, -0.006f * pores - 0.004f * late, 0.0f};
}

DEVICE Swatch veins(Vec3 p) {
    const float drift = dot(p, Vec3{0.55f, 0.7f, 0.35f}) + 1.1f * fractal_noise(p * 0.8f, 6, 0.52f);
    const float fading = smooth_step(-0.35f, 0.3f, fractal_noise(p * 1.1f + splat(31.0f), 2));
    const float off_vein = fabsf(fraction_of(drift) - 0.5f), off_hair = fabsf(fractal_noise(p * 1.7f + splat(11.0f), 5));
    const float vein = (expf(-35.0f * off_vein) + 0.3f * expf(-7.0f * off_vein)) * (0.3f + 0.7f * fading);
    return {clamp_to_unit(vein + 0.4f * expf(-55.0f * off_hair) * (1.0f - fading)), 1.0f, 0.0f, 0.0f};
}

// Blotches, with a fine tooth and a few pits.
DEVICE Swatch clouds(Vec3 p) {
    const float tooth = fractal_noise(p * 22.0f, 3, 0.6f);
    const float pit = smooth_step(0.84f, 0.92f, value_noise(askew(p * 13.0f)));
    return {clamp_to_unit(smooth_step(-0.45f, 0.55f, fractal_noise(p, 5, 0.62f)) + pit), 1.0f + 0.15f * tooth - 0.3f * pit, 0.004f * tooth - 0.008f * pit, 0.0f};
}

DEVICE Vec3 jostled(Vec3 p, float by) {
    const Vec3 fine = askew(p * 1.9f);
    return multiply_add(Vec3{value_noise(fine), value_noise(fine + splat(17.0f)), value_noise(fine + splat(43.0f))}, by, p);
}

// Crystals or granules that fill the space.
DEVICE Swatch grains(Vec3 p) {
    const Cell cell = cell_at(jostled(p, 0.8f));
    const float pick = cell.random(0) + 0.5f * fractal_noise(p * 0.35f, 2);
    return {smooth_step(0.55f, 0.8f, pick), 0.62f + 0.5f * cell.random(1), 0.06f * smooth_step(0.0f, 0.2f, cell.margin) * cell.random(2), 0.0f};
}

// Chips of two sizes in a binder.
DEVICE Swatch chips(Vec3 p) {
    const Cell large = cell_at(jostled(p, 0.15f)), small = cell_at(p * 3.7f);
    const bool is_large = large.margin > 0.1f + 0.45f * large.random(0), is_small = small.margin > 0.2f + 0.8f * small.random(0);
    const Cell chip = is_large ? large : small;
    if (!is_large && !is_small) return {0.0f, 1.0f, 0.0f, 0.0f};
    return {0.45f + 0.55f * smooth_step(0.1f, 0.4f, chip.random(1)), chip.random(2) < 0.3f ? 0.12f : 0.7f + 0.4f * chip.random(3), 0.0f, 0.0f};
}

DEVICE Swatch leather(Vec3 p) {
    const Cell cell = cell_at(jostled(p, 0.35f));
    const float pebble = 1.0f - expf(-6.0f * cell.margin), wear = fractal_noise(p * 0.06f, 3);
    return {clamp_to_unit(0.8f * square(1.0f - pebble) + 0.5f * wear + 0.1f), 1.0f, 0.06f * pebble + 0.5f * wear, 0.0f};
}

DEVICE Swatch hammered(Vec3 p) {
    const float dent = square(cell_at(p).distance);
    return {smooth_step(0.3f, 0.9f, dent), 1.0f, 0.12f * dent, 0.0f};
}

// Each is flat, and tilted its own way.
DEVICE Swatch flakes(Vec3 p, Vec3 center) {
    const Cell cell = cell_at(center);
    const Vec3 slope = Vec3{cell.random(0), cell.random(1), cell.random(2)} - splat(0.5f);
    return {float(cell.random(3) < 0.3f), 1.0f, 0.4f * dot(slope, p - center), 0.0f};
}

// The scratches run across the axis, and so the highlights along it.
DEVICE Swatch brushed(Vec2 at) {
    const float scratches = fractal_noise({0.012f * at.x, at.y, 0.0f}, 4, 0.8f);
    return {clamp_to_unit(0.4f + 0.8f * scratches), 1.0f, 0.012f * scratches, 0.25f};
}

// The warp has the material's colour and runs along v; it passes over `over` threads of the weft in `period`.
DEVICE Swatch cloth(Vec2 at, i32 over, i32 period, float unevenness) {
    const float wander = 0.6f * unevenness;
    at = at + Vec2{value_noise({0.3f * at.x, 0.12f * at.y, 0.5f}), value_noise({0.12f * at.x, 0.3f * at.y, 9.5f})} * wander;
    const i32 column = i32(floorf(at.x)), row = i32(floorf(at.y)), phase = ((row - column) % period + period) % period;
    const bool is_warp = phase < over;
    const float across = 2.0f * fraction_of(is_warp ? at.x : at.y) - 1.0f;
    const float run = is_warp ? (float(phase) + fraction_of(at.y)) / float(over) : (float(phase - over) + 1.0f - fraction_of(at.x)) / float(period - over);
    const float crown = (1.0f - square(across)) * (1.0f - 0.7f * square(square(2.0f * run - 1.0f)));
    const Vec3 along_thread = is_warp ? Vec3{float(column), 0.07f * at.y, 1.0f} : Vec3{float(row), 0.07f * at.x, 5.0f};
    const float slub = 2.0f * value_noise(along_thread) - 1.0f;
    return {float(!is_warp), mix(1.0f, (0.55f + 0.6f * crown) * (1.0f + 0.35f * slub), maximum(unevenness, 0.3f)), 0.16f * unevenness * crown + 0.05f * crown, is_warp ? 0.0f : 0.25f};
}

DEVICE Swatch ribs(Vec2 at) {
    const float across = 2.0f * fraction_of(at.x) - 1.0f, crown = 1.0f - square(across) * fabsf(across);
    return {square(1.0f - crown), 0.85f + 0.3f * value_noise({5.0f * at.x, 3.0f * at.y, 0.5f}), 0.2f * crown, 0.0f};
}

DEVICE Swatch knurl(Vec2 at) {
    const float groove = maximum(fabsf(fraction_of(at.x + 0.6f * at.y) - 0.5f), fabsf(fraction_of(at.x - 0.6f * at.y) - 0.5f));
    return {smooth_step(0.42f, 0.5f, groove), 1.0f, -0.45f * maximum(groove, 0.12f), 0.0f};
}

// A course is one unit high. The mark is the joint.
DEVICE Swatch bricks(Vec2 at, Vec3 p) {
    constexpr float LENGTH = 2.8f;
    const float course = floorf(at.y), along = at.x / LENGTH + 0.5f * course, tooth = fractal_noise(p * 6.0f, 4, 0.7f);
    const float inset = minimum((0.5f - fabsf(fraction_of(along) - 0.5f)) * LENGTH, 0.5f - fabsf(at.y - course - 0.5f)) + 0.015f * tooth;
    const float joint = smooth_step(0.07f, 0.055f, inset), firing = lattice_value(u32(i32(floorf(along))), u32(i32(course)), 1);
    return {joint, mix(0.65f + 0.55f * firing, 1.0f, joint) + 0.2f * tooth, 0.04f * smooth_step(0.04f, 0.11f, inset) + 0.008f * tooth, 0.0f};
}

// Flat patterns go by `at`. `center` is the point whose slope is being measured around it.
DEVICE_FORMULA Swatch swatch_of(u32 pattern, Vec3 p, Vec2 at, Vec3 center) {
    switch (pattern) {
        case PATTERN_WOOD: return wood(p);
        case PATTERN_VEINS: return veins(p);
        case PATTERN_CLOUDS: return clouds(p);
        case PATTERN_GRAINS: return grains(p);
        case PATTERN_CHIPS: return chips(p);
        case PATTERN_LEATHER: return leather(p);
        case PATTERN_HAMMERED: return hammered(p);
        case PATTERN_FLAKES: return flakes(p, center);
        case PATTERN_BRUSHED: return brushed(at);
        case PATTERN_WEAVE: return cloth(at, 1, 2, 1.0f);
        case PATTERN_TWILL: return cloth(at, 3, 4, 0.8f);
        case PATTERN_RIBS: return ribs(at);
        case PATTERN_KNURL: return knurl(at);
        case PATTERN_CARBON: return cloth(at, 2, 4, 0.0f);
        default: return bricks(at, p);
    }
}
