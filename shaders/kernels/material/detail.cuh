// Reads a material's detail, and settles what it means for the plain inputs.
#pragma once
#include "material/rich_layering.cuh"

// There are many, and few have a texture, so the look-up is not inlined.
DEVICE_NOINLINE float read_rare_map(const MaterialTable& table, TexturedNumber number, Uvs uvs) { return textured(table, number, uvs); }
DEVICE_NOINLINE Vec3 read_rare_map(const MaterialTable& table, TexturedColor color, Uvs uvs) { return textured(table, color, uvs); }

struct DetailReader {
    const MaterialTable& table;
    bool reads_maps;
    Uvs uvs;

    DEVICE float operator()(TexturedNumber it) const { return reads_maps && it.texture != NO_TEXTURE ? read_rare_map(table, it, uvs) : it.value; }
    DEVICE Vec3 operator()(TexturedColor it) const { return reads_maps && it.texture != NO_TEXTURE ? read_rare_map(table, it, uvs) : it.color; }
};

DEVICE InsideInputs read_inside(const MaterialDetail& detail, const DetailReader& read) {
    const auto lean = [&](TexturedNumber anisotropy) { return clamp(read(anisotropy), -1.0f, 1.0f); };
    return {clamp_color(read(detail.transmission_color)),
            maximum(read(detail.transmission_scatter), splat(0.0f)),
            maximum(read(detail.transmission_depth), 0.0f),
            lean(detail.transmission_anisotropy),
            clamp_color(read(detail.subsurface_color)),
            maximum(read(detail.subsurface_radius_scale) * read(detail.subsurface_radius), splat(0.0f)),
            lean(detail.subsurface_anisotropy),
            0.0f};
}

// The table has OpenPBR's whole range of anisotropy, up to its own limit.
DEVICE float in_tabled_range(float anisotropy) { return clamp_to_unit(anisotropy / MAX_ANISOTROPY); }

// Before the plain inputs are clamped.
DEVICE void read_detail(const MaterialTable& table, u32 number, const SurfacePoint& point, RichMaterial& material) {
    const MaterialDetail& stored = table.details[number];
    const DetailReader read = {table, true, point.uvs()};
    const auto share = [&](TexturedNumber source) { return clamp_to_unit(read(source)); };
    const auto index = [&](TexturedNumber source) { return clamp(read(source), 0.1f, 10.0f); };
    MaterialInputs& inputs = material.inputs;
    DetailInputs& detail = material.detail;
    inputs.base_color *= share(stored.base_weight);
    inputs.anisotropy *= share(stored.anisotropy);
    detail.diffuse_roughness = share(stored.diffuse_roughness);
    detail.specular_color = clamp_color(read(stored.specular_color));
    detail.specular_weight = maximum(inputs.specular, 0.0f);
    detail.ior = index(stored.ior);
    if (stored.ior.texture != NO_TEXTURE) inputs.facing_reflectance = detail.specular_color * facing_reflectance_of(detail.ior);
    detail.dispersion = share(stored.dispersion) / maximum(read(stored.abbe_number), 1.0f);
    detail.subsurface = share(stored.subsurface);
    detail.inside = read_inside(stored, read);
    detail.coat_color = clamp_color(read(stored.coat_color));
    detail.coat_ior = index(stored.coat_ior), detail.coat_darkening = share(stored.coat_darkening);
    detail.coat_anisotropy = in_tabled_range(read(stored.coat_anisotropy));
    const Vec3 grain = read(TexturedColor{{1.0f, 1.0f, 1.0f}, stored.coat_tangent_texture});
    detail.coat_turns = stored.coat_turns + (stored.coat_tangent_texture == NO_TEXTURE ? 0.0f : angle_in_turns(grain.y - 0.5f, grain.x - 0.5f));
    detail.fuzz = share(stored.fuzz);
    detail.film = share(stored.film), detail.film_ior = index(stored.film_ior);
    detail.film_nanometers = 1000.0f * maximum(read(stored.film_thickness), 0.0f);

    if (material.has(MATERIAL_IS_OPEN_PBR)) {
        inputs.anisotropy = in_tabled_range(inputs.anisotropy);
        const float through_coat = square(square(inputs.roughness)) + 2.0f * square(square(inputs.coat_roughness));
        inputs.roughness = mix(inputs.roughness, sqrtf(sqrtf(minimum(through_coat, 1.0f))), inputs.coat);
    } else {
        inputs.sheen_color *= detail.fuzz;
    }
    if (!material.has(MATERIAL_IS_THIN_WALLED)) {
        // Under a solid's surface lies a medium, and light gets there as it does into glass.
        const float into_subsurface = (1.0f - inputs.transmission) * detail.subsurface;
        inputs.transmission += into_subsurface;
        detail.inside.subsurface_share = into_subsurface > 0.0f ? into_subsurface / inputs.transmission : 0.0f;
        detail.subsurface = 0.0f;
    }
    material.layers.ior = material.has(MATERIAL_IS_OPEN_PBR) ? weighted_index(detail.ior, detail.specular_weight) : detail.ior;
}

// Leaves of a material only its glass.
template <Shading S> DEVICE void keep_only_glass(MaterialAt<S>& material) {
    MaterialInputs& inputs = material.inputs;
    inputs.transmission = 1.0f, inputs.metallic = inputs.coat = 0.0f, inputs.sheen_color = splat(0.0f);
    if constexpr (S == Shading::Rich) material.detail.fuzz = 0.0f;
}
