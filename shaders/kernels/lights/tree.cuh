// Picks an emitter by what it may give to a point (Conty Estevez and Kulla 2018, with spheres as bounds).
#pragma once
#include "abi/lights.h"
#include "base/packing.cuh"

struct Receiver {
    Vec3 position;
    // Light from behind it does not count. Zero when light from all sides does.
    Vec3 normal;
};

// The cosine of what is left of an angle after taking another from it, stopping at zero.
DEVICE float cos_of_excess(float cosine, float cos_less, float sin_less) {
    const float sine = safe_sqrt(multiply_add(-cosine, cosine, 1.0f));
    return cosine >= cos_less ? 1.0f : multiply_add(cosine, cos_less, sine * sin_less);
}

DEVICE float importance(const LightNode& node, const Receiver& receiver) {
    const Vec3 offset = receiver.position - node.center;
    const float distance_squared = maximum(length_squared(offset), 1e-20f);
    const float inverse_distance = inverse_sqrt(distance_squared);
    // The angle that the bounding sphere subtends, which is everything from inside.
    const float ratio = node.radius_squared * square(inverse_distance);
    const float cos_bound = ratio < 1.0f ? safe_sqrt(1.0f - ratio) : -1.0f;
    const float sin_bound = ratio < 1.0f ? sqrtf(ratio) : 0.0f;

    float cos_axis = dot(node.axis, offset) * inverse_distance;
    cos_axis = bits_of(node.sin_spread) >> 31 ? fabsf(cos_axis) : cos_axis;
    const float cos_nearest_normal = cos_of_excess(cos_axis, node.cos_spread, fabsf(node.sin_spread));
    const float at_light = cos_of_excess(cos_nearest_normal, cos_bound, sin_bound);
    const bool is_one_sided = length_squared(receiver.normal) > 0.0f;
    const float cos_normal = is_one_sided ? -dot(receiver.normal, offset) * inverse_distance : 1.0f;
    const float at_receiver = cos_of_excess(cos_normal, cos_bound, sin_bound);
    return node.intensity * maximum(at_light, 0.0f) * maximum(at_receiver, 0.0f) /
           maximum(distance_squared, 0.25f * node.radius_squared);
}

// A walk down the tree.
struct TreeChoice {
    // The first of the two nodes to choose from next, or 0 at the end.
    u32 children;
    u32 emitter;
    float chance;
};

DEVICE TreeChoice start_at_root(const Lights& lights) { return {lights.tree[0].first_child, 0, 1.0f}; }

// `goes_right(chance of the left child, first emitter on the right)` steers.
template <class Steer> DEVICE TreeChoice step_down(TreeChoice choice, const LightNode& left, const LightNode& right,
                                                   const Receiver& receiver, Steer goes_right) {
    const float on_left = importance(left, receiver), total = on_left + importance(right, receiver);
    if (!(total > 0.0f)) return {};
    const float left_chance = minimum(on_left / total, 1.0f);
    const bool is_right = goes_right(left_chance, right.first_emitter);
    return {is_right ? right.first_child : left.first_child, is_right ? right.first_emitter : left.first_emitter,
            choice.chance * (is_right ? 1.0f - left_chance : left_chance)};
}

template <class Steer> DEVICE TreeChoice descend(const Lights& lights, const Receiver& receiver, Steer goes_right) {
    TreeChoice choice = start_at_root(lights);
    while (choice.children != 0) {
        const LightNode left = lights.tree.load(choice.children), right = lights.tree.load(choice.children + 1);
        choice = step_down(choice, left, right, receiver, goes_right);
    }
    return choice;
}

// Leaves `u` uniform again, and still stratified.
struct SteerAtRandom {
    float& u;

    DEVICE bool operator()(float left_chance, u32) const {
        const bool is_right = u >= left_chance;
        u = minimum((is_right ? u - left_chance : u) / (is_right ? 1.0f - left_chance : left_chance),
                    LARGEST_BELOW_ONE);
        return is_right;
    }
};

// Each choice used up some bits of `u`; these replace them.
DEVICE float refreshed(float u, const TreeChoice& choice, u32 fresh_bits) {
    u += unit_float(fresh_bits) * minimum(0x1p-24f / choice.chance, 1.0f);
    return minimum(u - floorf(u), LARGEST_BELOW_ONE);
}

DEVICE float chance_of_emitter(const Lights& lights, const Receiver& receiver, u32 emitter) {
    return descend(lights, receiver, [emitter](float, u32 first_on_right) { return emitter >= first_on_right; }).chance;
}
