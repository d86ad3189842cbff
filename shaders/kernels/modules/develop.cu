// Kernels that read the film: making a picture of it, and the test of which pixels are clean.
#include "base/kernel.cuh"
#include "film/samples.cuh"
#include "picture/layers.cuh"
#include "picture/tone_curves.cuh"

DEVICE bool is_on_outline(const Film& film, u32 pixel, u32 object) {
    constexpr u32 WIDTH = 2;
    if (object == 0 || film.guides.len == 0 || film.guides[pixel].object != object) return false;
    const u32 x = pixel % film.width, y = pixel / film.width;
    const auto is_other = [&](bool is_inside, u32 at) { return is_inside && film.guides[at].object != object; };
    return is_other(x >= WIDTH, pixel - WIDTH) || is_other(x + WIDTH < film.width, pixel + WIDTH) ||
           is_other(y >= WIDTH, pixel - WIDTH * film.width) ||
           is_other(y + WIDTH < film.height, pixel + WIDTH * film.width);
}

DEVICE Vec3 for_screen(const DevelopParams& params, u32 x, u32 y, u32 pixel, Vec4 color) {
    constexpr Vec3 MAGENTA = {1.0f, 0.0f, 1.0f}, ORANGE = {1.0f, 0.67f, 0.25f};
    const Film& film = params.film;
    if (params.bad_pixels.len > 0 && params.bad_pixels[pixel]) return MAGENTA;
    if (is_on_outline(film, pixel, params.outlined_object)) return ORANGE;
    if (!params.is_transparent) return xyz(color);
    const float square_grey = (x / 12 + y / 12) % 2 ? 0.72f : 0.8f;
    return mix(splat(square_grey), xyz(color), color.w);
}

KERNEL(develop, DevelopParams) {
    blame(thread_index, 0);
    Vec4 color = params.clean.len > 0 ? params.clean.load(thread_index)
                                      : picture_at(params.film, thread_index, params.is_transparent);
    color.w = clamp_to_unit(color.w);
    const Film& film = params.film;
    const u32 x = thread_index % params.width, y = thread_index / params.width;
    const u32 pixel = y * film.height / params.height * film.width + x * film.width / params.width;
    Vec3 behind = {};
    if (film.plate.len > 0) behind = film.plate[pixel] * (1.0f - color.w), color.w = 1.0f;
    if (params.form == FORM_LINEAR) color = with_w(xyz(color) + behind, color.w);
    if (params.form == FORM_SCREEN || params.form == FORM_ENCODED) {
        const Vec3 straight = color.w < 1.0f ? xyz(color) / maximum(color.w, 1e-6f) : xyz(color);
        const Frame balance = {params.balance[0], params.balance[1], params.balance[2]};
        color = with_w(for_display(balance.to_local(minimum(straight, splat(1e18f))), params.curve, behind), color.w);
    }
    if (params.form == FORM_SCREEN) color = with_w(for_screen(params, x, y, pixel, color), 1.0f);
    if (params.floats.len > 0) {
        params.floats[thread_index] = color;
        return;
    }
    const auto byte = [](float value) { return u32(value * 255.0f + 0.5f); };
    params.bytes[thread_index] = byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | byte(color.w) << 24;
}

// The variance of a pixel's mean, relative to its square. The host tests a card's paged film, so both must round alike.
DEVICE float relative_variance(const Film& film, u32 pixel, float dark_radiance) {
    const FilmPixel total = film.radiance.load(pixel);
    if (total.samples < 2) return 1e30f;
    const float count = float(total.samples), mean = rounded_quotient(average(total.sum), count);
    const float mean_squared = rounded_product(mean, mean);
    const float spread = rounded_quotient(film.noise[pixel].sum_of_squares, count) - mean_squared;
    return rounded_quotient(rounded_quotient(spread, count - 1.0f), mean_squared + rounded_product(dark_radiance, dark_radiance));
}

// A pixel stops only with its neighbours, since its own samples may all have missed a rare light.
KERNEL(retire_clean_pixels, RetireParams) {
    const Film& film = params.film;
    blame(thread_index, 0);
    if (is_retired(film, thread_index)) return;
    const u32 x = thread_index % film.width, y = thread_index / film.width;
    bool is_clean = params.threshold > 0.0f;
    for (u32 row = maximum(y, 1u) - 1; row < minimum(y + 2, film.height); row++) {
        for (u32 column = maximum(x, 1u) - 1; column < minimum(x + 2, film.width); column++) {
            is_clean &= relative_variance(film, row * film.width + column, params.dark_radiance) < square(params.threshold);
        }
    }
    const auto& [left, top, right, bottom] = params.region;
    const bool is_in_region = x >= left && y >= top && x < right && y < bottom;
    if (is_clean || !is_in_region) {
        film.noise[thread_index].retired = 1;
    } else {
        atomic_add(params.active_pixels[0], 1u);
    }
}
