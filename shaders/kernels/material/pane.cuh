// Glass as light sees it where it goes straight through: a pane shifts a ray by less than its thickness, and turns it
// not at all. Shadow rays and scattered paths share this, so that they agree on what passes.
#pragma once
#include "material/material.cuh"

struct Straight {
    Vec3 transmittance;
    // The share of the light that the other lobes get, or that the glass reflects.
    float stopped;
    // For `make_bsdf`.
    float glass_reflectance;
};

// `is_flat` is set for a pane. Without it, any glass is taken for one, as the ground's shadow does.
template <Shading S>
DEVICE Straight straight_through(const MaterialTable& table, u32 number, const MaterialAt<S>& material,
                                 const SurfacePoint& point, bool is_flat, bool takes_any_glass) {
    if (material.has(MATERIAL_IS_OUTLINE)) return {splat(1.0f), 0.0f, 0.0f};
    if (material.inputs.roughness > CLEAR_ROUGHNESS && !takes_any_glass) return {{}, 1.0f, GLASS_REFRACTS};
    const bool is_thin = material.has(MATERIAL_IS_THIN_WALLED);
    const Vec3 normal = is_flat && !is_thin ? point.geometric_normal : point.shading_normal;
    const float cosine = maximum(fabsf(dot(point.to_viewer, normal)), MIN_COSINE), ior = material.layers.ior;
    // A solid's first face stands for both.
    float reflectance = is_thin || point.is_front ? pane_reflectance(cosine, ior) : 0.0f;
    Vec3 tint = glass_tint(material);
    if constexpr (S == Shading::Rich) {
        const DetailInputs& detail = material.detail;
        if (detail.film > 0.0f && (is_thin || point.is_front)) {
            const ThinFilm film = {detail.film_ior, detail.film_ior * detail.film_nanometers};
            const float once = average(film_reflectance(film, {splat(ior), splat(0.0f)}, cosine));
            reflectance = mix(reflectance, 2.0f * once / (1.0f + once), detail.film);
        }
        if (material.has(MATERIAL_HAS_DETAIL)) tint *= coat_filter(material, cosine) * (1.0f - detail.inside.subsurface_share);
    }

    Bsdf<S> layers = bare_bsdf<S>(material.inputs, point);
    LobeAlbedos albedos = {};
    const float passed =
        add_top_layers(table, material, point, layers, albedos) * material.glass_share() * (1.0f - reflectance);
    Vec3 transmittance = tint * passed;
    if (!point.is_front && material.has(MATERIAL_ABSORBS)) {
        // The true ray is bent towards the normal, which shortens its way.
        const float shortening = is_flat ? cosine / maximum(refracted_cosine(cosine, ior), cosine) : 1.0f;
        transmittance *= transmittance_in(table, number, point.distance * shortening);
    }
    return {transmittance, 1.0f - passed, reflectance};
}
