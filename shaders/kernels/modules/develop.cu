// Kernels that read the film: tone mapping, and the test of which pixels are clean.
#include "base/kernel.cuh"
#include "film.cuh"

// Khronos PBR Neutral, from its specification.
DEVICE Vec3 neutral_curve(Vec3 color) {
    constexpr float FRESNEL = 0.04f, START = 0.8f - FRESNEL, DESATURATION = 0.15f;
    const float least = smallest(color);
    color = color - splat(least < 2.0f * FRESNEL ? least - least * least / (4.0f * FRESNEL) : FRESNEL);
    const float peak = largest(color);
    if (peak <= START) return color;
    const float new_peak = 1.0f - square(1.0f - START) / (peak + 1.0f - 2.0f * START);
    return mix(splat(new_peak), color * (new_peak / peak), 1.0f / (DESATURATION * (peak - new_peak) + 1.0f));
}

DEVICE u32 srgb_byte(float linear) {
    linear = clamp_to_unit(linear);
    const float encoded = linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1.0f / 2.4f) - 0.055f;
    return u32(encoded * 255.0f + 0.5f);
}

KERNEL(tone_map, ToneMapParams) {
    constexpr u32 MAGENTA = 0xffff00ff;
    blame(thread_index, 0);
    const FilmPixel pixel = params.radiance.load(thread_index);
    Vec3 color = minimum(pixel.sum * (params.gain / float(maximum(pixel.samples, 1u))), splat(1e30f));
    if (params.curve == CURVE_NEUTRAL) color = neutral_curve(color);
    const bool is_bad = params.bad_pixels.len > 0 && params.bad_pixels[thread_index];
    params.frame[thread_index] =
        is_bad ? MAGENTA : srgb_byte(color.x) | srgb_byte(color.y) << 8 | srgb_byte(color.z) << 16 | 0xffu << 24;
}

// The variance of a pixel's mean, relative to its square. Below a tenth, a pixel counts as that bright.
DEVICE float relative_variance(const Film& film, u32 pixel) {
    const FilmPixel total = film.radiance.load(pixel);
    if (total.samples < 2) return 1e30f;
    const float count = float(total.samples), mean = average(total.sum) / count;
    const float variance = (film.noise[pixel].sum_of_squares / count - mean * mean) / (count - 1.0f);
    return variance / (mean * mean + 0.01f);
}

// A pixel stops only with its neighbours, since its own samples may all have missed a rare light.
KERNEL(retire_clean_pixels, RetireParams) {
    const Film& film = params.film;
    blame(thread_index, 0);
    if (is_retired(film, thread_index)) return;
    const u32 x = thread_index % film.width, y = thread_index / film.width;
    bool is_clean = true;
    for (u32 row = maximum(y, 1u) - 1; row < minimum(y + 2, film.height); row++) {
        for (u32 column = maximum(x, 1u) - 1; column < minimum(x + 2, film.width); column++) {
            is_clean &= relative_variance(film, row * film.width + column) < square(params.threshold);
        }
    }
    if (is_clean) {
        film.noise[thread_index].retired = 1;
    } else {
        atomic_add(params.active_pixels[0], 1);
    }
}
