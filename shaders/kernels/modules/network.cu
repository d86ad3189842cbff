// Prepares a window of the film for a neural denoiser, and takes from its answer what the samples do not contradict.
#include "abi/denoise.h"
#include "base/kernel.cuh"
#include "picture/layers.cuh"

// Networks compute in half floats.
constexpr float BRIGHTEST = 6e4f;
// With fewer, samples that agree prove nothing.
constexpr float FEWEST_FOR_VARIANCE = 4.0f;
// At this count the film's variance is taken at its word. Fewer samples miss rare light, and so understate it; more are
// spread so evenly that they overstate it.
constexpr float SAMPLES_AT_PAR = 1024.0f;
constexpr i32 POOL_REACH = 3;

// A share that so many samples have measured, each with a yes or a no.
DEVICE float variance_of_share(float share, float count) { return clamp_to_unit(share) * clamp_to_unit(1.0f - share) / count; }

DEVICE Vec4 alpha_signal(const Film& film, u32 pixel, float alpha) {
    const float count = sample_count(film, pixel);
    const bool is_unsure = count < FEWEST_FOR_VARIANCE && film.matte[pixel].light > 0.0f && alpha > 0.0f;
    return with_w(splat(alpha), is_unsure ? 1.0f : variance_of_share(alpha, count));
}

DEVICE Vec4 light_signal(const NetworkParams& params, u32 pixel, Vec3 light, Vec3 backdrop, bool sees_surface) {
    const Film& film = params.film;
    const float count = sample_count(film, pixel);
    const bool sees_ground = film.matte.len > 0 && film.matte[pixel].light > 0.0f;
    // The film's variance counts the backdrop, even one that is left out.
    float variance = sees_surface || !params.is_transparent ? variance_at(film, pixel) : 0.0f;
    if (sees_ground) {
        const float brightness = params.is_transparent ? 1.0f : average(backdrop);
        variance += square(brightness) * variance_of_share(average(shadow_at(film, pixel)), count);
    }
    const bool is_unsure = count < FEWEST_FOR_VARIANCE && (sees_surface || (sees_ground && !params.is_transparent));
    const Vec3 scaled = is_finite(light) ? minimum(maximum(light * params.gain, {}), splat(BRIGHTEST)) : splat(0.0f);
    return with_w(scaled, is_unsure ? square(BRIGHTEST) : minimum(variance * square(params.gain), square(BRIGHTEST)));
}

KERNEL(denoise_gather, NetworkParams) {
    const Film& film = params.film;
    const auto& [left, top, right, bottom] = params.window;
    const u32 pixel = (top + thread_index / (right - left)) * film.width + left + thread_index % (right - left);
    blame(pixel, 0);
    const Guide guide = guide_at(film, pixel);
    const Vec4 picture = picture_at(film, pixel, params.is_transparent);
    const Frame view = {params.axes[0], params.axes[1], params.axes[2]};
    params.normal[thread_index] = with_w(minimum(maximum(view.to_local(guide.normal), splat(-1.0f)), splat(1.0f)), 0.0f);
    if (params.is_alpha) {
        params.color[thread_index] = alpha_signal(film, pixel, picture.w);
        params.albedo[thread_index] = with_w(splat(1.0f), 0.0f);
        return;
    }
    const bool shows_backdrop = film.matte.len > 0 && !params.is_transparent;
    const Vec3 backdrop = shows_backdrop ? film.matte[pixel].background / sample_count(film, pixel) : splat(0.0f);
    params.color[thread_index] = light_signal(params, pixel, xyz(picture), backdrop, largest(guide.albedo) > 0.0f);
    // What glows has no albedo to show its detail, so its light stands in.
    const Vec3 glow = minimum((guide.emitted + backdrop) * params.gain, splat(BRIGHTEST));
    params.albedo[thread_index] = with_w(minimum(guide.albedo + glow / (glow + splat(1.0f)), splat(1.0f)), 0.0f);
}

// Where the answer is further from the samples than their noise explains, the rest is the network's own error, and that
// share of the samples comes back (James and Stein 1961). So the picture converges, and what has no noise is untouched.
KERNEL(denoise_blend, NetworkParams) {
    const Film& film = params.film;
    const u32 core_width = params.core[2] - params.core[0];
    const u32 x = params.core[0] + thread_index % core_width, y = params.core[1] + thread_index / core_width;
    const u32 pixel = y * film.width + x;
    blame(pixel, 0);
    const i32 width = params.window[2] - params.window[0], height = params.window[3] - params.window[1];
    const i32 column = x - params.window[0], row = y - params.window[1];
    float noise = 0.0f, distance = 0.0f;
    for (i32 tap_row = maximum(row - POOL_REACH, 0); tap_row <= minimum(row + POOL_REACH, height - 1); tap_row++) {
        for (i32 tap_column = maximum(column - POOL_REACH, 0); tap_column <= minimum(column + POOL_REACH, width - 1); tap_column++) {
            const Vec4 noisy = params.color.load(tap_row * width + tap_column);
            const Vec3 answer = xyz(params.answer.load(tap_row * width + tap_column));
            const float weight = 1.0f / (square(average(answer)) + 0.01f);
            noise += weight * noisy.w;
            distance += weight * length_squared(answer - xyz(noisy)) * (1.0f / 3.0f);
        }
    }
    noise *= SAMPLES_AT_PAR / sample_count(film, pixel);
    const float trust = noise > 0.0f && is_finite(distance) ? minimum(noise / maximum(distance, 1e-30f), 1.0f) : 0.0f;
    const Vec4 noisy = picture_at(film, pixel, params.is_transparent);
    const Vec3 answer = maximum(xyz(params.answer.load(row * width + column)), {});
    Vec4& clean = params.clean[pixel];
    if (params.is_alpha) {
        clean.w = trust > 0.0f ? mix(noisy.w, clamp_to_unit(average(answer)), trust) : noisy.w;
        return;
    }
    const bool stays = trust == 0.0f || largest(xyz(noisy)) * params.gain > BRIGHTEST;
    clean = stays ? noisy : with_w(mix(xyz(noisy), answer / params.gain, trust), noisy.w);
}
