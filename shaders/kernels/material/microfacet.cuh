// The parts that lobes are made of. Directions are unit length, in a frame whose z is the normal.
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"

constexpr float MIN_ALPHA = MIN_ROUGHNESS * MIN_ROUGHNESS;

DEVICE Vec3 on_sphere(float z, float turns) {
    float sine, cosine;
    sin_cos_of_turns(turns, sine, cosine);
    const float radius = safe_sqrt(1.0f - z * z);
    return {radius * cosine, radius * sine, z};
}

DEVICE Vec3 sample_cosine(Vec2 u) { return on_sphere(sqrtf(1.0f - u.x), u.y); }

DEVICE float schlick_weight(float cosine) {
    const float x = clamp_to_unit(1.0f - cosine);
    return square(square(x)) * x;
}

// `eta` is the index beyond the surface over the index before it. Zero under total reflection.
DEVICE float refracted_cosine(float cosine, float eta) {
    return safe_sqrt(1.0f - (1.0f - cosine * cosine) / (eta * eta));
}

DEVICE float dielectric_reflectance(float cosine, float eta) {
    const float beyond = refracted_cosine(cosine, eta);
    if (beyond == 0.0f) return 1.0f;
    return 0.5f * (square((cosine - eta * beyond) / (cosine + eta * beyond)) +
                   square((eta * cosine - beyond) / (eta * cosine + beyond)));
}

// Over a hemisphere, by the cosine. The fit is Kulla and Conty's (2017).
DEVICE float mean_reflectance(float eta) {
    const float denser = maximum(eta, 1.0f / eta), from_outside = (denser - 1.0f) / (4.08567f + 1.00071f * denser);
    return eta < 1.0f ? 1.0f - (1.0f - from_outside) * square(eta) : from_outside;
}

DEVICE float facing_reflectance_of(float eta) { return square(1.0f - 2.0f / (eta + 1.0f)); }

// The index that reflects this much head on.
DEVICE float index_reflecting(float reflectance) {
    const float amplitude = minimum(sqrtf(reflectance), 0.99f);
    return (1.0f + amplitude) / (1.0f - amplitude);
}

// OpenPBR's `specular_weight` scales what is reflected head on.
DEVICE float weighted_index(float eta, float weight) {
    if (weight == 1.0f) return eta;
    const float denser = index_reflecting(weight * facing_reflectance_of(eta));
    return eta < 1.0f ? 1.0f / denser : denser;
}

// Of a pane's two faces together, with the light that bounces between them.
DEVICE float pane_reflectance(float cosine, float eta) {
    const float once = dielectric_reflectance(cosine, eta);
    return 2.0f * once / (1.0f + once);
}

// GGX with Smith's height-correlated masking (Heitz 2014, "Understanding the Masking-Shadowing Function").
struct Ggx {
    // Zero for a perfect mirror.
    float alpha_x, alpha_y;

    DEVICE bool is_smooth() const { return alpha_x == 0.0f; }
    DEVICE Vec3 stretch(Vec3 v) const { return {v.x * alpha_x, v.y * alpha_y, v.z}; }

    // The density of the facets that the viewer sees, over the cosine between facet and viewer.
    DEVICE float visible_density(Vec3 view, Vec3 facet) const {
        const float spread = length_squared({facet.x / alpha_x, facet.y / alpha_y, facet.z});
        return 2.0f / (PI * alpha_x * alpha_y * square(spread) * (view.z + length(stretch(view))));
    }

    // The share of those facets that the light reaches too.
    DEVICE float unshadowed(Vec3 view, Vec3 light) const {
        const float view_reach = length(stretch(view)), cosine = fabsf(light.z);
        return cosine * (view.z + view_reach) / (cosine * view_reach + view.z * length(stretch(light)));
    }

    // Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
    DEVICE Vec3 sample_visible(Vec3 view, Vec2 u) const {
        const Vec3 stretched = normalize(stretch(view));
        const float height = (1.0f - u.x) * (1.0f + stretched.z);
        const Vec3 on_cap = on_sphere(height - stretched.z, u.y);
        return normalize(stretch({on_cap.x + stretched.x, on_cap.y + stretched.y, height}));
    }
};

DEVICE Ggx isotropic_ggx(float roughness) {
    const float alpha = roughness < MIN_ROUGHNESS ? 0.0f : square(roughness);
    return {alpha, alpha};
}

// OpenPBR's mapping, which keeps the mean square slope.
DEVICE Ggx anisotropic_ggx(float roughness, float anisotropy) {
    const float ratio = 1.0f - MAX_ANISOTROPY * anisotropy;
    const float alpha_x = square(roughness) * sqrtf(2.0f / (1.0f + square(ratio)));
    return {alpha_x, alpha_x * ratio};
}

// glTF's mapping, which leaves the roughness across the grain as it is.
DEVICE Ggx roughened_ggx(float roughness, float anisotropy) {
    const float alpha_y = maximum(square(roughness), MIN_ALPHA);
    return {mix(alpha_y, 1.0f, square(anisotropy)), alpha_y};
}

// Conty Estevez and Kulla's fibre distribution (2017) with Neubelt and Pettineo's visibility (2013), as in glTF.
DEVICE float sheen_brdf(float inverse_alpha, float cos_view, float cos_light, float cos_half) {
    const float sin_squared = maximum(1.0f - square(cos_half), 1e-12f);
    const float fibres =
        (2.0f + inverse_alpha) * exp2f(0.5f * inverse_alpha * log2f(sin_squared)) * (0.5f * INVERSE_PI);
    return fibres / (4.0f * (cos_light + cos_view - cos_light * cos_view));
}
