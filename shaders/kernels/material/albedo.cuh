// How much light a lobe scatters, from the table that `materials/albedo.rs` computes. Dividing by it restores
// the light that bounces between facets (Turquin 2019), and what a layer leaves goes to the one below.
#pragma once
#include "material/microfacet.cuh"

DEVICE Vec2 mix(Vec2 a, Vec2 b, float t) { return {mix(a.x, b.x, t), mix(a.y, b.y, t)}; }

// The cell of a grid with `nodes` nodes from 0 to 1 that a coordinate is in.
struct GridPlace {
    u32 cell;
    float fraction;
};

DEVICE GridPlace place_in_grid(float coordinate, u32 nodes) {
    const float scaled = clamp_to_unit(coordinate) * float(nodes - 1);
    const u32 cell = minimum(u32(scaled), nodes - 2);
    return {cell, scaled - float(cell)};
}

// x is the share of light that a white lobe scatters. For reflection, y weighs that by each facet's `schlick_weight`.
DEVICE Vec2 tabled_albedo(const MaterialTable& table, u32 slice, float cos_view, float roughness) {
    // Most columns crowd into the grazing angles where facets mask each other.
    const float alpha = maximum(square(roughness), MIN_ALPHA);
    const float spread = 0.5f * cos_view * (1.0f + (1.0f + alpha) / (cos_view + alpha));
    const GridPlace x = place_in_grid(sqrtf(spread), ALBEDO_COLUMNS);
    const GridPlace y = place_in_grid(roughness, ALBEDO_ROWS);
    const u32 low = (slice * ALBEDO_ROWS + y.cell) * ALBEDO_COLUMNS + x.cell, high = low + ALBEDO_COLUMNS;
    const Vec2 entry = mix(mix(table.albedos[low], table.albedos[low + 1], x.fraction),
                           mix(table.albedos[high], table.albedos[high + 1], x.fraction), y.fraction);
    return {entry.x, clamp(entry.y + entry.x * schlick_weight(cos_view), 0.0f, entry.x)};
}

DEVICE Vec2 reflection_albedo(const MaterialTable& table, float cos_view, float roughness) {
    if (roughness < MIN_ROUGHNESS) return {1.0f, schlick_weight(cos_view)};
    return tabled_albedo(table, REFLECTION_SLICE, cos_view, roughness);
}

DEVICE Vec2 anisotropic_albedo(const MaterialTable& table, u32 first_slice, Vec3 view, Ggx facets) {
    // The table goes by the arguments of `anisotropic_ggx`.
    const float roughness = sqrtf(sqrtf(0.5f * (square(facets.alpha_x) + square(facets.alpha_y))));
    const float anisotropy = (1.0f - facets.alpha_y / facets.alpha_x) / MAX_ANISOTROPY;
    const float cos_azimuth = fabsf(view.x) * inverse_sqrt(maximum(square(view.x) + square(view.y), 1e-20f));
    const GridPlace x = place_in_grid(cos_azimuth, ANISOTROPY_STEPS), y = place_in_grid(anisotropy, ANISOTROPY_STEPS);
    Vec2 sum = {0.0f, 0.0f};
    for (u32 corner = 0; corner < 4; corner++) {
        const u32 right = corner & 1, up = corner >> 1;
        const u32 slice = first_slice + (y.cell + up) * ANISOTROPY_STEPS + x.cell + right;
        const float weight = (right ? x.fraction : 1.0f - x.fraction) * (up ? y.fraction : 1.0f - y.fraction);
        sum = sum + tabled_albedo(table, slice, view.z, roughness) * weight;
    }
    return sum;
}

// Of rough glass with any index.
DEVICE float laddered_albedo(const MaterialTable& table, u32 first_slice, float eta, float cos_view, float roughness) {
    const float contrast = maximum(maximum(eta, 1.0f / eta) - 1.0f, LEAST_IOR_CONTRAST);
    const GridPlace rung = place_in_grid(log2f(contrast / LEAST_IOR_CONTRAST) * (RUNGS_TO_DOUBLE / float(LADDER_RUNGS - 1)), LADDER_RUNGS);
    const u32 slice = first_slice + 2 * rung.cell + (eta < 1.0f);
    return mix(tabled_albedo(table, slice, cos_view, roughness).x, tabled_albedo(table, slice + 2, cos_view, roughness).x, rung.fraction);
}

// That of the one facet that reflects as all of a lobe's do together. For Schlick's curve this is exact.
DEVICE float usual_cosine(Vec2 tabled) { return maximum(1.0f - exp2f(0.2f * log2f(maximum(tabled.y / tabled.x, 1e-20f))), 1e-4f); }

// Schlick's Fresnel curve, scaled up for the light that bounces between facets.
struct Reflectance {
    Vec3 facing, grazing;

    DEVICE Vec3 at(float cosine) const { return mix(facing, grazing, schlick_weight(cosine)); }
    DEVICE Vec3 albedo(Vec2 tabled) const { return facing * (tabled.x - tabled.y) + grazing * tabled.y; }
};

// Schlick's curve would give a rim to a surface with an index of 1. Below water's 2%, the rim fades.
DEVICE float grazing_reflectance(Vec3 facing) { return minimum(largest(facing) * (1.0f / 0.02f), 1.0f); }

DEVICE Vec3 gain_by_bounces(Vec3 facing, Vec2 tabled) { return multiply_add(facing, 1.0f / tabled.x - 1.0f, splat(1.0f)); }

DEVICE Reflectance compensated_reflectance(Vec3 facing, float grazing, float weight, Vec2 tabled) {
    const Vec3 gain = gain_by_bounces(facing, tabled) * weight;
    return {facing * gain, gain * grazing};
}
