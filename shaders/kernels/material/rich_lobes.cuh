// The lobes, and the parts of lobes, that only the rich build has. Each is nothing when it is all zeros.
#pragma once
#include "material/normals.cuh"
#include "material/thin_film.cuh"

// Oren and Nayar's, with the light that bounces between facets (Portsmouth, Kutz and Hill 2024, "EON").
struct RoughDiffuse {
    float roughness;
    // The colour of that light, over the colour of the first bounce.
    Vec3 deepening;

    DEVICE float scale() const { return 1.0f / (1.0f + (0.5f - 2.0f / (3.0f * PI)) * roughness); }
    DEVICE float mean_albedo() const { return scale() * (1.0f + (2.0f / 3.0f - 28.0f / (15.0f * PI)) * roughness); }

    DEVICE float albedo(float cosine) const {
        const float x = 1.0f - cosine;
        return scale() * (1.0f + roughness * x * (0.0571085289f + x * (0.491881867f + x * (-0.332181442f + x * 0.0714429953f))));
    }

    // Over Lambert's.
    DEVICE Vec3 shape(float cos_view, float cos_light, float cos_between) const {
        const float backwards = cos_between - cos_view * cos_light;
        const float once = scale() * (1.0f + roughness * (backwards > 0.0f ? backwards / maximum(cos_view, cos_light) : backwards));
        const float again = (1.0f - albedo(cos_view)) * (1.0f - albedo(cos_light)) / maximum(1.0f - mean_albedo(), 1e-7f);
        return multiply_add(deepening, again, splat(maximum(once, 0.0f)));
    }
};

DEVICE RoughDiffuse rough_diffuse(float roughness, Vec3 color) {
    const float mean = RoughDiffuse{roughness, splat(0.0f)}.mean_albedo();
    return {roughness, color * mean / (splat(1.0f) - color * (1.0f - mean))};
}

// A sheared cosine lobe (Zeltner, Burley and Chiang 2022). The constants are MaterialX's fits to their tables.
struct Fuzz {
    float chance;
    // Its albedo.
    Vec3 color;
    // With x towards the viewer.
    Frame frame;
    float squeeze, shear;

    DEVICE float density(Vec3 to_light) const {
        const Vec3 light = frame.to_local(to_light);
        const Vec3 upright = {squeeze * light.x + shear * light.z, squeeze * light.y, light.z};
        return maximum(light.z, 0.0f) * INVERSE_PI * square(squeeze / length_squared(upright));
    }

    DEVICE Vec3 sample(Vec2 u) const {
        const Vec3 upright = sample_cosine(u);
        return frame.to_world(normalize({upright.x - shear * upright.z, upright.y, squeeze * upright.z}));
    }
};

// White, and with no chance yet.
DEVICE Fuzz fuzz_seen_from(Vec3 to_viewer, Vec3 normal, float roughness) {
    const float c = clamp(dot(to_viewer, normal), 1e-4f, 1.0f), r = maximum(roughness, 0.01f);
    const float width = r * (0.0206607f + 1.58491f * r) / (0.0379424f + r * (1.32227f + r));
    const float peak = r * (-0.193854f + r * (-1.14885f + r * (1.7932f - 0.95943f * r * r))) / (0.046391f + r);
    const float floor = r * (0.000654023f + r * (-0.0207818f + 0.119681f * r)) / (1.26264f + r * (-1.92021f + r));
    const float albedo = clamp_to_unit(expf(-0.5f * square((c - peak) / width)) / (width * sqrtf(2.0f * PI)) + floor);
    const float squeeze = (2.58126f * c + 0.813703f * r) * r / (1.0f + 0.310327f * c * c + 2.60994f * c * r);
    const float shear = safe_sqrt(1.0f - c) * (r - 1.0f) * r * r * r / (0.0000254053f + 1.71228f * c - 1.71506f * c * r + 1.34174f * r * r);
    const Vec3 x = tangent_near(to_viewer, normal);
    return {0.0f, splat(albedo), {x, cross(normal, x), normal}, squeeze, shear};
}

// What opaque facets reflect beside Schlick's curve. Each colour holds its lobe's weight.
struct RichFresnel {
    // A metal's dip towards 82 degrees (Kutz, Hasan and Edmondson 2021).
    Vec3 dip;
    Vec3 dielectric;
    float eta;
    ThinFilm film;
    // The index of what lies on the film, which turns the light before it gets there.
    float above_film;
    Vec3 film_on_dielectric, film_on_metal;
    float eta_under_film;
    Substrate metal;

    static constexpr float DIP_COSINE = 1.0f / 7.0f;
    static DEVICE float dip_shape(float cosine) { return cosine * (1.0f - cosine) * schlick_weight(cosine); }

    DEVICE Vec3 of_dielectric(float cosine) const {
        Vec3 sum = largest(dielectric) > 0.0f ? dielectric * dielectric_reflectance(cosine, eta) : splat(0.0f);
        if (largest(film_on_dielectric) > 0.0f)
            sum += film_on_dielectric * film_reflectance(film, {splat(eta_under_film), splat(0.0f)}, refracted_cosine(cosine, above_film));
        return sum;
    }

    DEVICE Vec3 at(float cosine) const {
        Vec3 sum = of_dielectric(cosine) - dip * dip_shape(cosine);
        if (largest(film_on_metal) > 0.0f) sum += film_on_metal * film_reflectance(film, metal, refracted_cosine(cosine, above_film));
        return sum;
    }
};

template <Shading S> struct RichLobes {};

template <> struct RichLobes<Shading::Rich> {
    RoughDiffuse diffuse;
    // What a thin wall passes diffusely.
    Vec3 translucency;
    float translucent_chance;
    Fuzz fuzz;
    RichFresnel fresnel;
    // The share of the glass that has the film, and what its reflection lacks of white.
    float film_on_glass;
    ThinFilm glass_film;
    Vec3 glass_dimming;
    // Unless it is 0, the coat has Fresnel's own curve, and these facets.
    float coat_eta;
    Vec3 coat_tangent;
    Ggx coat_facets;
};
