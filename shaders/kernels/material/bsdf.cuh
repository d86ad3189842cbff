// Evaluates and samples the lobes that `layering.cuh` has weighed.
//
// An opaque surface scatters over the smooth normal's hemisphere, so some directions dip under the triangle.
// `surface.cuh` decides what becomes of those. A surface that transmits keeps to the triangle's sides.
#pragma once
#include "material/albedo.cuh"
#include "material/rich_lobes.cuh"

struct Glass {
    // Zero where there is no glass.
    float chance;
    float weight;
    // The index beyond the surface over the viewer's.
    float eta;
    bool is_thin;
    Vec3 tint;

    DEVICE float reflectance(float cosine) const {
        return is_thin ? pane_reflectance(cosine, eta) : dielectric_reflectance(cosine, eta);
    }
};

struct Coat {
    float chance;
    float weight;
    float alpha;
    Vec3 normal;

    DEVICE float reflectance(float cosine) const { return weight * mix(FACING, 1.0f, schlick_weight(cosine)); }
    // Of an index of 1.5.
    static constexpr float FACING = 0.04f;
};

struct Sheen {
    Vec3 weight;
    // Zero where there is no sheen.
    float inverse_alpha;
};

// The weights of the lobes for one view, as their albedos.
struct LobeAlbedos {
    Vec3 diffuse, specular, glass;
    float coat;
};

// The chances are those of sampling each lobe. They add up to 1, or to 0 on a black surface.
template <Shading S> struct Bsdf {
    Vec3 to_viewer;
    // Reflected light stays above the plane with this normal, and transmitted light below it.
    Vec3 horizon;
    Vec3 diffuse_normal, diffuse;
    // Sheen is sampled along with the diffuse lobe.
    float diffuse_chance;
    // Opaque reflection and glass share these facets.
    Frame frame;
    Ggx facets;
    Reflectance specular;
    float specular_chance;
    Vec3 total_albedo;
    // Only the builds with layers read these.
    Glass glass;
    Coat coat;
    Sheen sheen;
    RichLobes<S> rich;

    DEVICE bool has_glass() const { return S >= Shading::Full && glass.chance > 0.0f; }
    DEVICE bool transmits() const {
        if constexpr (S == Shading::Rich) return has_glass() || rich.translucent_chance > 0.0f;
        else return has_glass();
    }
    // Of the lobes that have no facets.
    DEVICE float chance_of_matte() const {
        if constexpr (S == Shading::Rich) return diffuse_chance + rich.translucent_chance + rich.fuzz.chance;
        else return diffuse_chance;
    }
    DEVICE bool has_rough_facets() const { return !facets.is_smooth() && (specular_chance > 0.0f || has_glass()); }
    DEVICE bool has_rough_coat() const { return S >= Shading::Full && coat.chance > 0.0f && coat.alpha > 0.0f; }
    DEVICE bool has_rough_lobe() const { return chance_of_matte() > 0.0f || has_rough_facets() || has_rough_coat(); }
    DEVICE float chance_of_diffuse() const { return diffuse_chance; }
    DEVICE Vec3 normal_of_diffuse() const { return diffuse_normal; }
    DEVICE Vec3 albedo() const { return total_albedo; }
};

template <> struct Bsdf<Shading::Lambert> {
    Vec3 normal, color;

    DEVICE bool transmits() const { return false; }
    DEVICE bool has_rough_lobe() const { return largest(color) > 0.0f; }
    DEVICE float chance_of_diffuse() const { return 1.0f; }
    DEVICE Vec3 normal_of_diffuse() const { return normal; }
    DEVICE Vec3 albedo() const { return color; }
};

constexpr float MIN_COSINE = 1e-6f;
// Safe to divide by.
constexpr float MIN_PDF = 1e-20f;

DEVICE Vec3 view_in_frame(const Frame& frame, Vec3 to_viewer) {
    const Vec3 view = frame.to_local(to_viewer);
    return {view.x, view.y, maximum(view.z, MIN_COSINE)};
}

DEVICE Vec3 mirror_in_plane(Vec3 v) { return {v.x, v.y, -v.z}; }

template <Shading S> DEVICE Vec3 opaque_reflectance(const Bsdf<S>& bsdf, float cosine) {
    if constexpr (S == Shading::Rich) return maximum(bsdf.specular.at(cosine) + bsdf.rich.fresnel.at(clamp(cosine, MIN_COSINE, 1.0f)), splat(0.0f));
    else return bsdf.specular.at(cosine);
}

// What a facet of glass does with light, before the lobe's weight.
struct GlassSplit {
    Vec3 reflected, passed;
    float chance_to_reflect;
};

template <Shading S> DEVICE GlassSplit split_by_glass(const Bsdf<S>& bsdf, float cosine) {
    const Glass& glass = bsdf.glass;
    const float plain = glass.reflectance(cosine);
    if constexpr (S == Shading::Rich) {
        Vec3 share = splat(plain);
        if (bsdf.rich.film_on_glass > 0.0f) {
            const Vec3 once = film_reflectance(bsdf.rich.glass_film, {splat(glass.eta), splat(0.0f)}, cosine);
            const bool is_total = !glass.is_thin && plain == 1.0f;
            share = mix(share, glass.is_thin ? 2.0f * once / (splat(1.0f) + once) : once, is_total ? 0.0f : bsdf.rich.film_on_glass);
        }
        return {share - share * bsdf.rich.glass_dimming, glass.tint * (splat(1.0f) - share), minimum(average(share), 1.0f)};
    }
    return {splat(plain), glass.tint * (1.0f - plain), plain};
}

template <Shading S> DEVICE Frame coat_frame(const Bsdf<S>& bsdf) {
    if constexpr (S == Shading::Rich) {
        if (bsdf.rich.coat_eta > 0.0f) return {bsdf.rich.coat_tangent, cross(bsdf.coat.normal, bsdf.rich.coat_tangent), bsdf.coat.normal};
    }
    return frame_around(bsdf.coat.normal);
}

template <Shading S> DEVICE Ggx coat_facets(const Bsdf<S>& bsdf) {
    if constexpr (S == Shading::Rich) {
        if (bsdf.rich.coat_eta > 0.0f) return bsdf.rich.coat_facets;
    }
    return {bsdf.coat.alpha, bsdf.coat.alpha};
}

template <Shading S> DEVICE float coat_reflectance(const Bsdf<S>& bsdf, float cosine) {
    if constexpr (S == Shading::Rich) {
        if (bsdf.rich.coat_eta > 0.0f) return bsdf.coat.weight * dielectric_reflectance(maximum(cosine, MIN_COSINE), bsdf.rich.coat_eta);
    }
    return bsdf.coat.reflectance(cosine);
}

template <Shading S> DEVICE Vec3 diffuse_shape(const Bsdf<S>& bsdf, Vec3 to_light, float cos_light) {
    if constexpr (S == Shading::Rich) {
        if (bsdf.rich.diffuse.roughness > 0.0f)
            return bsdf.rich.diffuse.shape(maximum(dot(bsdf.to_viewer, bsdf.diffuse_normal), MIN_COSINE), cos_light, dot(bsdf.to_viewer, to_light));
    }
    return splat(1.0f);
}

template <Shading S> DEVICE BsdfValue evaluate_diffuse(const Bsdf<S>& bsdf, Vec3 to_light, float cos_to_horizon) {
    const float cosine = dot(to_light, bsdf.diffuse_normal);
    if (cosine <= 0.0f) return {};
    Vec3 color = bsdf.diffuse * diffuse_shape(bsdf, to_light, cosine);
    if constexpr (S >= Shading::Full) {
        if (bsdf.sheen.inverse_alpha > 0.0f) {
            const float cos_view = maximum(dot(bsdf.to_viewer, bsdf.diffuse_normal), MIN_COSINE);
            const float cos_half =
                dot(normalize_or(bsdf.to_viewer + to_light, bsdf.diffuse_normal), bsdf.diffuse_normal);
            color += bsdf.sheen.weight * (PI * sheen_brdf(bsdf.sheen.inverse_alpha, cos_view, cosine, cos_half));
        }
    }
    const float fade = terminator_fade(cos_to_horizon, cosine, dot(bsdf.horizon, bsdf.diffuse_normal));
    return {color * (cosine * INVERSE_PI * fade), bsdf.diffuse_chance * cosine * INVERSE_PI};
}

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces". Radiance is not scaled by the
// squared ratio of indices, which cancels on the way out again.
template <Shading S> DEVICE BsdfValue evaluate_facets(const Bsdf<S>& bsdf, Vec3 to_light, bool is_transmitted) {
    const Vec3 view = view_in_frame(bsdf.frame, bsdf.to_viewer);
    Vec3 light = bsdf.frame.to_local(to_light);
    if ((is_transmitted ? -light.z : light.z) < MIN_COSINE) return {};
    const bool is_refracted = is_transmitted && !bsdf.glass.is_thin;
    // A thin wall's transmission is its reflection, seen in a mirror.
    if (!is_refracted) light.z = fabsf(light.z);
    const Vec3 half = multiply_add(light, is_refracted ? bsdf.glass.eta : 1.0f, view);
    const float inverse_length = inverse_sqrt(length_squared(half));
    const Vec3 facet = half * copysignf(inverse_length, half.z);
    const float cosine = dot(view, facet);
    float density = bsdf.facets.visible_density(view, facet);
    if (is_refracted) {
        const float cos_beyond = -dot(light, facet);
        if (cosine <= 0.0f || cos_beyond <= 0.0f) return {};
        density *= cosine * cos_beyond * square(bsdf.glass.eta * inverse_length);
    } else {
        density *= 0.25f;
    }

    Vec3 color = opaque_reflectance(bsdf, cosine);
    float chance = bsdf.specular_chance;
    if (bsdf.has_glass()) {
        const GlassSplit split = split_by_glass(bsdf, maximum(cosine, MIN_COSINE));
        const float reflected = split.chance_to_reflect;
        color = is_transmitted ? split.passed * bsdf.glass.weight : multiply_add(split.reflected, bsdf.glass.weight, color);
        chance = is_transmitted ? bsdf.glass.chance * (1.0f - reflected) : chance + bsdf.glass.chance * reflected;
    }
    return {color * (density * bsdf.facets.unshadowed(view, light)), chance * density};
}

template <Shading S> DEVICE BsdfValue evaluate_coat(const Bsdf<S>& bsdf, Vec3 to_light) {
    const Frame frame = coat_frame(bsdf);
    const Vec3 view = view_in_frame(frame, bsdf.to_viewer), light = frame.to_local(to_light);
    if (light.z < MIN_COSINE) return {};
    const Ggx facets = coat_facets(bsdf);
    const Vec3 facet = normalize(view + light);
    const float density = 0.25f * facets.visible_density(view, facet);
    return {splat(coat_reflectance(bsdf, dot(view, facet)) * density * facets.unshadowed(view, light)),
            bsdf.coat.chance * density};
}

// Fuzz above the surface, and below it the mirror image of a diffuse lobe.
DEVICE BsdfValue evaluate_rich_lobes(const Bsdf<Shading::Rich>& bsdf, Vec3 to_light, bool is_below) {
    const RichLobes<Shading::Rich>& rich = bsdf.rich;
    if (!is_below) {
        const float density = rich.fuzz.chance > 0.0f ? rich.fuzz.density(to_light) : 0.0f;
        return {rich.fuzz.color * density, rich.fuzz.chance * density};
    }
    const float cosine = -dot(to_light, bsdf.diffuse_normal);
    if (cosine <= 0.0f) return {};
    const Vec3 shape = diffuse_shape(bsdf, multiply_add(bsdf.diffuse_normal, 2.0f * cosine, to_light), cosine);
    return {rich.translucency * shape * (cosine * INVERSE_PI), rich.translucent_chance * cosine * INVERSE_PI};
}

DEVICE void operator+=(BsdfValue& sum, BsdfValue lobe) { sum = {sum.value + lobe.value, sum.pdf + lobe.pdf}; }

template <Shading S> DEVICE BsdfValue evaluate_bsdf(const Bsdf<S>& bsdf, Vec3 to_light) {
    if constexpr (S == Shading::Lambert) {
        const float pdf = maximum(dot(to_light, bsdf.normal), 0.0f) * INVERSE_PI;
        return {bsdf.color * pdf, pdf};
    } else {
        const float cos_to_horizon = dot(to_light, bsdf.horizon);
        const bool is_below = cos_to_horizon <= 0.0f;
        if (is_below && !bsdf.transmits()) return {};
        BsdfValue sum = {};
        if (bsdf.has_rough_facets() && (!is_below || bsdf.has_glass())) sum = evaluate_facets(bsdf, to_light, S >= Shading::Full && is_below);
        if constexpr (S == Shading::Rich) sum += evaluate_rich_lobes(bsdf, to_light, is_below);
        if (is_below) return sum;
        sum += evaluate_diffuse(bsdf, to_light, cos_to_horizon);
        if (bsdf.has_rough_coat()) sum += evaluate_coat(bsdf, to_light);
        return sum;
    }
}

// A kernel calls it in several places, and it is too large to inline in each.
DEVICE_FORMULA BsdfValue evaluate_bsdf(const Bsdf<Shading::Rich>& bsdf, Vec3 to_light) { return evaluate_bsdf<Shading::Rich>(bsdf, to_light); }

// The first three have no facets.
enum class Lobe { Diffuse, Fuzz, Translucent, Specular, Coat, Glass };

// Leaves `u` uniform again if it picks glass.
template <Shading S> DEVICE Lobe pick_lobe(const Bsdf<S>& bsdf, float& u) {
    if constexpr (S >= Shading::Full) {
        if (u < bsdf.glass.chance) {
            u = minimum(u / bsdf.glass.chance, LARGEST_BELOW_ONE);
            return Lobe::Glass;
        }
        u -= bsdf.glass.chance;
        if (u < bsdf.coat.chance) return Lobe::Coat;
        u -= bsdf.coat.chance;
    }
    if constexpr (S == Shading::Rich) {
        if (u < bsdf.rich.fuzz.chance) return Lobe::Fuzz;
        u -= bsdf.rich.fuzz.chance;
        if (u < bsdf.rich.translucent_chance) return Lobe::Translucent;
        u -= bsdf.rich.translucent_chance;
    }
    return u < bsdf.specular_chance ? Lobe::Specular : Lobe::Diffuse;
}

// For a perfectly smooth lobe the sample is complete. Otherwise it holds only a direction, or zero if that
// came out on the wrong side.
template <Shading S> DEVICE BsdfSample scatter_off_facet(const Bsdf<S>& bsdf, Lobe lobe, Vec2 u, float u_glass) {
    const bool is_coat = S >= Shading::Full && lobe == Lobe::Coat;
    const Frame frame = is_coat ? coat_frame(bsdf) : bsdf.frame;
    const Ggx facets = is_coat ? coat_facets(bsdf) : bsdf.facets;
    const Vec3 view = view_in_frame(frame, bsdf.to_viewer);
    const Vec3 facet = facets.is_smooth() ? Vec3{0.0f, 0.0f, 1.0f} : facets.sample_visible(view, u);
    const float cosine = maximum(dot(view, facet), MIN_COSINE);

    Vec3 light = reflect(view, facet);
    Vec3 color = is_coat ? splat(coat_reflectance(bsdf, cosine)) : opaque_reflectance(bsdf, cosine);
    float chance = is_coat ? bsdf.coat.chance : bsdf.specular_chance;
    float side = 1.0f;
    if (S >= Shading::Full && lobe == Lobe::Glass) {
        const Glass& glass = bsdf.glass;
        const GlassSplit split = split_by_glass(bsdf, cosine);
        float share = split.chance_to_reflect;
        color = split.reflected;
        if (u_glass >= share) {
            const float along_facet = cosine / glass.eta - refracted_cosine(cosine, glass.eta);
            light = glass.is_thin ? mirror_in_plane(light) : facet * along_facet - view / glass.eta;
            color = split.passed;
            share = 1.0f - share;
            side = -1.0f;
        }
        color *= glass.weight;
        chance = glass.chance * share;
    }

    const Vec3 direction = frame.to_world(light);
    const float height = side * dot(direction, bsdf.horizon);
    if (!facets.is_smooth()) return {side * light.z > 0.0f && height > 0.0f ? direction : splat(0.0f), {}, 0.0f, false};
    // Under a tilted normal, light can leave on the wrong side. Folding it back leaves no black specks.
    const Vec3 folded = multiply_add(bsdf.horizon, -2.0f * side * minimum(height, 0.0f), direction);
    return {folded, chance > MIN_PDF ? color / chance : splat(0.0f), chance, true};
}

// As `scatter_off_facet`, for any lobe.
template <Shading S> DEVICE BsdfSample sample_direction(const Bsdf<S>& bsdf, Vec2 u, float u_lobe) {
    if constexpr (S == Shading::Lambert) {
        return {frame_around(bsdf.normal).to_world(sample_cosine(u)), {}, 0.0f, false};
    } else {
        const Lobe lobe = pick_lobe(bsdf, u_lobe);
        if (lobe >= Lobe::Specular) return scatter_off_facet(bsdf, lobe, u, u_lobe);
        const float side = lobe == Lobe::Translucent ? -1.0f : 1.0f;
        Vec3 direction = frame_around(bsdf.diffuse_normal).to_world(sample_cosine(u)) * side;
        if constexpr (S == Shading::Rich) {
            if (lobe == Lobe::Fuzz) direction = bsdf.rich.fuzz.sample(u);
        }
        return {side * dot(direction, bsdf.horizon) > 0.0f ? direction : splat(0.0f), {}, 0.0f, false};
    }
}

DEVICE_FORMULA BsdfSample sample_direction(const Bsdf<Shading::Rich>& bsdf, Vec2 u, float u_lobe) { return sample_direction<Shading::Rich>(bsdf, u, u_lobe); }

// The three numbers are uniform in [0, 1).
template <Shading S> DEVICE BsdfSample sample_bsdf(const Bsdf<S>& bsdf, Vec2 u, float u_lobe) {
    if constexpr (S == Shading::Lambert) {
        const Vec3 light = sample_cosine(u);
        return {frame_around(bsdf.normal).to_world(light), bsdf.color, light.z * INVERSE_PI, false};
    } else {
        BsdfSample sample = sample_direction(bsdf, u, u_lobe);
        if (sample.is_delta || length_squared(sample.direction) == 0.0f) return sample;
        const BsdfValue all_lobes = evaluate_bsdf(bsdf, sample.direction);
        if (all_lobes.pdf > MIN_PDF) sample = {sample.direction, all_lobes.value / all_lobes.pdf, all_lobes.pdf, false};
        return sample;
    }
}
