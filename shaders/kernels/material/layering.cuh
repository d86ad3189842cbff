// Stacks the lobes as OpenPBR does: sheen over a coat over a blend of metal, glass and a glossy diffuse base.
// Each layer passes on what its albedo leaves, so that a white stack neither gains nor loses light.
#pragma once
#include "material/rich_layering.cuh"

template <Shading S> DEVICE Vec3 glass_tint(const MaterialAt<S>& material) {
    const bool is_thin = material.has(MATERIAL_IS_THIN_WALLED);
    // Light crosses a solid's surface twice.
    const Vec3 of_base = is_thin ? material.inputs.base_color : square_root(material.inputs.base_color);
    if constexpr (S == Shading::Rich) {
        if (material.has(MATERIAL_HAS_DETAIL)) {
            const InsideInputs& inside = material.detail.inside;
            const bool is_open_pbr = material.has(MATERIAL_IS_OPEN_PBR);
            const Vec3 own = inside.depth == 0.0f || (is_thin && is_open_pbr) ? inside.color : splat(1.0f);
            return mix(is_open_pbr ? own : own * of_base, splat(1.0f), inside.subsurface_share);
        }
    }
    return of_base;
}

// Returns the share of light that goes on to the layers below.
template <Shading S>
DEVICE float add_sheen(const MaterialTable& table, const MaterialLayers& layers, const MaterialInputs& inputs,
                       Bsdf<S>& bsdf, LobeAlbedos& albedos) {
    if (largest(inputs.sheen_color) <= 0.0f) return 1.0f;
    // Sheen needs a normal that faces the viewer, and is sampled about the diffuse one.
    bsdf.diffuse_normal = bsdf.frame.z;
    const float roughness = maximum(inputs.sheen_roughness, MIN_SHEEN_ROUGHNESS);
    const float cos_view = view_in_frame(bsdf.frame, bsdf.to_viewer).z;
    const float albedo = tabled_albedo(table, layers.sheen_slice, cos_view, roughness).x;
    // At grazing angles the fitted formula reflects more than it gets.
    bsdf.sheen = {inputs.sheen_color / maximum(albedo, 1.0f), 1.0f / square(roughness)};
    albedos.diffuse = bsdf.sheen.weight * albedo;
    return clamp_to_unit(1.0f - largest(albedos.diffuse));
}

// Takes the share of light that reaches the coat, and returns the share that passes it.
template <Shading S>
DEVICE float add_coat(const MaterialTable& table, const MaterialInputs& inputs, const SurfacePoint& point, float light,
                      Bsdf<S>& bsdf, LobeAlbedos& albedos) {
    if (inputs.coat <= 0.0f) return light;
    bsdf.coat.normal = bend_for_reflection(inputs.coat_normal, point.geometric_normal, bsdf.to_viewer);
    bsdf.coat.alpha = isotropic_ggx(inputs.coat_roughness).alpha_x;
    const float cos_view = maximum(dot(bsdf.to_viewer, bsdf.coat.normal), MIN_COSINE);
    const Vec2 tabled = reflection_albedo(table, cos_view, inputs.coat_roughness);
    const Reflectance reflectance = compensated_reflectance(splat(Coat::FACING), 1.0f, light * inputs.coat, tabled);
    bsdf.coat.weight = reflectance.grazing.x;
    albedos.coat = reflectance.albedo(tabled).x;
    return maximum(light - albedos.coat, 0.0f);
}

template <Shading S>
DEVICE void add_glass(const MaterialTable& table, const MaterialAt<S>& material, const SurfacePoint& point, float weight,
                      Bsdf<S>& bsdf, LobeAlbedos& albedos) {
    const MaterialLayers& layers = material.layers;
    const MaterialInputs& inputs = material.inputs;
    Glass& glass = bsdf.glass;
    const bool is_thin = glass.is_thin = material.has(MATERIAL_IS_THIN_WALLED);
    glass.eta = material.eta;
    glass.tint = glass_tint(material);
    const float cos_view = view_in_frame(bsdf.frame, bsdf.to_viewer).z;
    const u32 slice = is_thin ? REFLECTION_SLICE : layers.glass_slice + (glass.eta < 1.0f);
    glass.weight = weight;
    if (!bsdf.facets.is_smooth()) {
        const bool has_own_slice = is_thin || (!material.has(MATERIAL_HAS_DETAIL) && (glass.eta == layers.ior || glass.eta == 1.0f / layers.ior));
        glass.weight /= has_own_slice ? tabled_albedo(table, slice, cos_view, inputs.roughness).x
                                      : laddered_albedo(table, layers.first_ladder_slice, glass.eta, cos_view, inputs.roughness);
    }
    albedos.glass = mix(glass.tint, splat(1.0f), maximum(glass.reflectance(cos_view), 0.02f)) * weight;
    bsdf.horizon = point.geometric_normal;
}

// Turns the frame to the grain, and returns the reflection's tabled albedo.
template <Shading S>
DEVICE Vec2 add_anisotropy(const MaterialTable& table, const Material& material, const SurfacePoint& point,
                           Bsdf<S>& bsdf) {
    const MaterialLayers& layers = material.layers;
    const MaterialInputs& inputs = material.inputs;
    const bool only_roughens = material.has(MATERIAL_ANISOTROPY_ONLY_ROUGHENS);
    bsdf.frame = grain_frame(point, bsdf.frame.z, inputs.anisotropy_turns);
    bsdf.facets = only_roughens ? roughened_ggx(inputs.roughness, inputs.anisotropy)
                                : anisotropic_ggx(inputs.roughness, inputs.anisotropy);
    const Vec3 view = view_in_frame(bsdf.frame, bsdf.to_viewer);
    return anisotropic_albedo(table, layers.first_anisotropic_slice, view, bsdf.facets);
}

template <Shading S> DEVICE void set_chances(Bsdf<S>& bsdf, const LobeAlbedos& albedos) {
    bsdf.total_albedo = albedos.diffuse + albedos.specular;
    if constexpr (S >= Shading::Full) bsdf.total_albedo += albedos.glass + splat(albedos.coat);
    if constexpr (S == Shading::Rich) bsdf.total_albedo += bsdf.rich.fuzz.color + bsdf.rich.translucency;
    const float total = average(bsdf.total_albedo);
    const float scale = total > 1e-12f ? 1.0f / total : 0.0f;
    bsdf.diffuse_chance = average(albedos.diffuse) * scale;
    bsdf.specular_chance = average(albedos.specular) * scale;
    bsdf.glass.chance = average(albedos.glass) * scale;
    bsdf.coat.chance = albedos.coat * scale;
    if constexpr (S == Shading::Rich) {
        bsdf.rich.fuzz.chance = average(bsdf.rich.fuzz.color) * scale;
        bsdf.rich.translucent_chance = average(bsdf.rich.translucency) * scale;
    }
}

// With its frames, and no lobe yet.
template <Shading S> DEVICE Bsdf<S> bare_bsdf(const MaterialInputs& inputs, const SurfacePoint& point) {
    Bsdf<S> bsdf = {};
    // A view from within the triangle's plane would leave no normal to reflect about.
    const float lift = maximum(1e-4f - dot(point.to_viewer, point.geometric_normal), 0.0f);
    bsdf.to_viewer = multiply_add(point.geometric_normal, lift, point.to_viewer);
    bsdf.horizon = point.shading_normal;
    bsdf.diffuse_normal = inputs.normal;
    bsdf.frame = frame_around(bend_for_reflection(inputs.normal, point.geometric_normal, bsdf.to_viewer));
    bsdf.facets = isotropic_ggx(inputs.roughness);
    return bsdf;
}

// Returns the share of light that reaches the base.
template <Shading S>
DEVICE float add_top_layers(const MaterialTable& table, const MaterialAt<S>& material, const SurfacePoint& point,
                            Bsdf<S>& bsdf, LobeAlbedos& albedos) {
    float light = material.has(MATERIAL_IS_OPEN_PBR) ? 1.0f : add_sheen(table, material.layers, material.inputs, bsdf, albedos);
    if constexpr (S == Shading::Rich) {
        if (material.has(MATERIAL_IS_OPEN_PBR)) light = add_fuzz(material, point, bsdf);
        if (has_rich_coat(material)) return add_rich_coat(table, material, point, light, bsdf, albedos);
    }
    return add_coat(table, material.inputs, point, light, bsdf, albedos);
}

constexpr float GLASS_REFRACTS = -1.0f;

// Where light goes straight through the glass, `glass_reflectance` is all that is left of that lobe.
template <Shading S> DEVICE Bsdf<S> stack_lobes(const MaterialTable& table, const MaterialAt<S>& material,
                                                const SurfacePoint& point, float glass_reflectance) {
    const MaterialInputs& inputs = material.inputs;
    Bsdf<S> bsdf = bare_bsdf<S>(inputs, point);
    LobeAlbedos albedos = {};
    float light = 1.0f, opaque = 1.0f - inputs.metallic, off_glass = 0.0f;
    Vec2 tabled = {1.0f, 0.0f};
    if (inputs.specular > 0.0f || inputs.metallic > 0.0f) {
        tabled = reflection_albedo(table, view_in_frame(bsdf.frame, bsdf.to_viewer).z, inputs.roughness);
    }
    if constexpr (S >= Shading::Full) {
        if (material.has(MATERIAL_HAS_LAYERS)) {
            light = add_top_layers(table, material, point, bsdf, albedos);
            const float glass = material.glass_share();
            const bool may_have_grain = !bsdf.facets.is_smooth() || material.has(MATERIAL_ANISOTROPY_ONLY_ROUGHENS);
            opaque -= glass;
            if (glass_reflectance != GLASS_REFRACTS) off_glass = light * glass * glass_reflectance;
            else if (glass > 0.0f) add_glass(table, material, point, light * glass, bsdf, albedos);
            const bool is_opaque = glass_reflectance == GLASS_REFRACTS && !(glass > 0.0f);
            if (inputs.anisotropy > 0.0f && may_have_grain && (is_opaque || material.has(MATERIAL_IS_OPEN_PBR)))
                tabled = add_anisotropy(table, material, point, bsdf);
        }
    }
    if constexpr (S == Shading::Rich) {
        if (material.has(MATERIAL_HAS_DETAIL)) {
            add_rich_base(material, point, {light, opaque, off_glass, tabled}, bsdf, albedos);
            set_chances(bsdf, albedos);
            return bsdf;
        }
    }

    const Reflectance metal = compensated_reflectance(inputs.base_color, 1.0f, light * inputs.metallic, tabled);
    const Reflectance gloss =
        compensated_reflectance(inputs.facing_reflectance, grazing_reflectance(inputs.facing_reflectance), light * opaque * inputs.specular, tabled);
    bsdf.specular = {metal.facing + gloss.facing, metal.grazing + gloss.grazing};
    if constexpr (S >= Shading::Full) bsdf.specular.facing += splat(off_glass), bsdf.specular.grazing += splat(off_glass);
    bsdf.diffuse = inputs.base_color * maximum(light * opaque - largest(gloss.albedo(tabled)), 0.0f);
    albedos.specular = bsdf.specular.albedo(tabled);
    albedos.diffuse += bsdf.diffuse;
    set_chances(bsdf, albedos);
    return bsdf;
}
