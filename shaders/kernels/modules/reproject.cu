// Sharpens a small preview with the last picture at full size, wherever that saw the same surface.
#include "abi/denoise.h"
#include "base/kernel.cuh"
#include "picture/layers.cuh"

// Depths that differ by less than this share are of one surface.
constexpr float DEPTH_TOLERANCE = 0.02f;
// The two pictures may differ by this share before the earlier one starts to give way, as it must in a mirror.
constexpr float TOLERATED_CONTRAST = 0.2f;
// How far the pixel filter and the lookup together spread an edge.
constexpr float OUTLINE_PIXELS = 2.0f;

// A point, or with a nearness of 0 a direction, as a camera sees it.
struct Sighting {
    Vec2 place;
    float nearness;
    bool is_ahead;
};

// What `from` sees at this place and nearness, as `to` sees it.
DEVICE Sighting carried(const Pinhole& from, Vec2 place, float nearness, const Pinhole& to) {
    const Vec3 across = (from.right * (place.x - 0.5f * float(from.width)) + from.down * (place.y - 0.5f * float(from.height))) *
                        from.pixel_size;
    // The point's offset from the other eye, times its nearness.
    const Vec3 offset = from.forward + (from.eye - to.eye) * nearness + (from.is_orthographic ? across * nearness : across);
    const float depth = dot(offset, to.forward), scale = (to.is_orthographic ? nearness : depth) * to.pixel_size;
    if (to.is_orthographic && nearness == 0.0f) return {place, 0.0f, false};
    return {{dot(offset, to.right) / scale + 0.5f * float(to.width), dot(offset, to.down) / scale + 0.5f * float(to.height)},
            nearness / depth, depth > 0.0f};
}

// The four pixels around a place.
struct Taps {
    u32 pixels[4];
    float weights[4];

    DEVICE Taps(const Pinhole& view, Vec2 place) {
        const float x = clamp(place.x - 0.5f, 0.0f, float(view.width - 1)), y = clamp(place.y - 0.5f, 0.0f, float(view.height - 1));
        const u32 column = u32(x), row = u32(y);
        UNROLL for (u32 i = 0; i < 4; i++) {
            pixels[i] = minimum(row + i / 2, view.height - 1) * view.width + minimum(column + i % 2, view.width - 1);
            weights[i] = (i % 2 ? x - float(column) : 1.0f - x + float(column)) * (i / 2 ? y - float(row) : 1.0f - y + float(row));
        }
    }

    DEVICE Vec4 color_in(const Buffer<Vec4>& picture) const {
        Vec4 sum = {};
        UNROLL for (u32 i = 0; i < 4; i++) {
            const Vec4 tap = picture.load(pixels[i]);
            sum = with_w(multiply_add(xyz(tap), weights[i], xyz(sum)), multiply_add(tap.w, weights[i], sum.w));
        }
        return sum;
    }
};

DEVICE u32 nearest_pixel(const Pinhole& view, Vec2 place) {
    return u32(clamp(place.y, 0.0f, float(view.height - 1))) * view.width + u32(clamp(place.x, 0.0f, float(view.width - 1)));
}

DEVICE bool was_seen(const ReprojectParams& params, const Sighting& at) {
    const Pinhole& view = params.earlier_view;
    const bool is_inside = at.place.x >= 0.0f && at.place.y >= 0.0f && at.place.x < float(view.width) && at.place.y < float(view.height);
    return at.is_ahead && is_inside &&
           fabsf(params.earlier_nearness[nearest_pixel(view, at.place)] - at.nearness) <= DEPTH_TOLERANCE * at.nearness;
}

// An outline is antialiased into what lies behind it, and would stay there as a ghost once its object has moved aside.
DEVICE bool has_a_ghost(const ReprojectParams& params, const Sighting& at, Vec2 place) {
    float nearest = at.nearness;
    UNROLL for (i32 i = 0; i < 9; i++) {
        const Vec2 step = Vec2{float(i % 3 - 1), float(i / 3 - 1)} * OUTLINE_PIXELS;
        nearest = maximum(nearest, params.earlier_nearness[nearest_pixel(params.earlier_view, at.place + step)]);
    }
    if (nearest <= at.nearness * (1.0f + DEPTH_TOLERANCE)) return false;
    const Vec2 parallax = carried(params.earlier_view, at.place, nearest, params.target_view).place - place;
    return square(parallax.x) + square(parallax.y) > square(OUTLINE_PIXELS);
}

// The earlier picture counts if the preview is within the range of its colours, one preview pixel around.
DEVICE float agreement(const ReprojectParams& params, Vec2 place, Vec3 kept, Vec3 preview) {
    const float reach = float(params.earlier_view.height) / float(params.preview_view.height);
    Vec3 low = kept, high = kept;
    UNROLL for (u32 i = 0; i < 4; i++) {
        const Vec2 step = {i % 2 ? reach : -reach, i / 2 ? reach : -reach};
        const Vec3 tap = xyz(params.earlier.load(nearest_pixel(params.earlier_view, place + step)));
        low = minimum(low, tap), high = maximum(high, tap);
    }
    const Vec3 nearest = minimum(maximum(preview, low), high);
    const float contrast = largest(maximum(nearest - preview, preview - nearest)) / (largest(nearest + preview) + params.dark);
    return clamp_to_unit(2.0f - contrast / TOLERATED_CONTRAST);
}

KERNEL(keep_nearness, ReprojectParams) { params.earlier_nearness[thread_index] = nearness_at(params.film, thread_index); }

KERNEL(reproject, ReprojectParams) {
    const Film& film = params.film;
    const Pinhole &view = params.target_view, &small = params.preview_view;
    const Vec2 place = {float(thread_index % view.width) + 0.5f, float(thread_index / view.width) + 0.5f};
    const Vec2 from_middle = place - Vec2{float(view.width), float(view.height)} * 0.5f;
    const Taps taps(small, from_middle * (view.pixel_size / small.pixel_size) + Vec2{float(small.width), float(small.height)} * 0.5f);
    Vec4 color = taps.color_in(params.preview);

    // The pixel is on the plane through its neighbours, or at an edge on the surface of one of them.
    float guesses[5] = {};
    UNROLL for (u32 i = 0; i < 4; i++) guesses[0] += taps.weights[i] * (guesses[i + 1] = nearness_at(film, taps.pixels[i]));
    // A shadow on the ground has no depth to go by.
    const bool is_ground = guesses[0] == 0.0f && film.matte.len > 0 && film.matte[taps.pixels[0]].light > 0.0f;
    Sighting best = {};
    for (u32 i = 0; i < 5 && !is_ground; i++) {
        const Sighting at = carried(view, place, guesses[i], params.earlier_view);
        if (!was_seen(params, at) || (best.is_ahead && at.nearness <= best.nearness)) continue;
        best = at;
        if (i == 0) break;
    }
    if (best.is_ahead && !has_a_ghost(params, best, place)) {
        const Vec4 kept = Taps(params.earlier_view, best.place).color_in(params.earlier);
        const float trust = agreement(params, best.place, xyz(kept), xyz(color));
        color = with_w(mix(xyz(color), xyz(kept), trust), mix(color.w, kept.w, trust));
    }
    params.target[thread_index] = color;
}
