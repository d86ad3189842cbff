// The principled material: all that the integrator includes. `evaluate_bsdf` and `sample_bsdf` are in bsdf.cuh.
#pragma once
#include "material/callable.cuh"
#include "material/detail.cuh"
#include "material/layering.cuh"

DEVICE void read_maps(const MaterialTable& table, u32 material, const SurfacePoint& point, MaterialInputs& inputs) {
    const MaterialMaps maps = table.maps.load(material);
    inputs.specular = textured(table, inputs.specular, maps.specular, point.uvs());
    inputs.metallic = textured(table, inputs.metallic, maps.metallic, point.uvs());
    inputs.roughness = textured(table, inputs.roughness, maps.roughness, point.uvs());
    if (maps.normal != NO_TEXTURE) inputs.normal = apply_normal_map(table, maps.normal, maps.normal_strength, maps.green_sign, point);
    if (maps.bump != NO_TEXTURE) inputs.normal = apply_bump_map(table, maps, point, inputs.normal);
}

DEVICE void read_layers(const MaterialTable& table, const MaterialLayers& layers, const SurfacePoint& point,
                        bool is_open_pbr, MaterialInputs& inputs) {
    const Uvs uvs = point.uvs();
    inputs.transmission = textured(table, layers.transmission, layers.transmission_texture, uvs);
    inputs.coat = textured(table, layers.coat, layers.coat_texture, uvs);
    inputs.coat_roughness = textured(table, layers.coat_roughness, layers.coat_roughness_texture, uvs);
    // Lacquer fills the base's bumps, so only its own map tilts it.
    inputs.coat_normal = layers.coat_normal_texture == NO_TEXTURE
                             ? point.shading_normal
                             : apply_normal_map(table, layers.coat_normal_texture, layers.coat_normal_strength, 1.0f, point);
    inputs.anisotropy = layers.anisotropy;
    inputs.anisotropy_turns = layers.anisotropy_turns;
    if (layers.anisotropy_texture != NO_TEXTURE) {
        const Vec3 grain = textured(table, splat(1.0f), layers.anisotropy_texture, uvs);
        inputs.anisotropy *= is_open_pbr ? 1.0f : grain.z;
        inputs.anisotropy_turns += angle_in_turns(grain.y - 0.5f, grain.x - 0.5f);
    }
    inputs.sheen_color = textured(table, layers.sheen_color, layers.sheen_color_texture, uvs);
    inputs.sheen_roughness = textured(table, layers.sheen_roughness, layers.sheen_roughness_texture, uvs);
    if (layers.callable != NO_CALLABLE) {
        run_callable(layers.callable, point, inputs);
        inputs.normal = normalize_or(inputs.normal, point.shading_normal);
        inputs.coat_normal = normalize_or(inputs.coat_normal, point.shading_normal);
    }
    inputs.anisotropy = clamp_to_unit(inputs.anisotropy);
    inputs.sheen_color = clamp_color(inputs.sheen_color);
    inputs.sheen_roughness = clamp_to_unit(inputs.sheen_roughness);
    inputs.transmission = clamp_to_unit(inputs.transmission);
    inputs.coat = clamp_to_unit(inputs.coat);
    inputs.coat_roughness = clamp_to_unit(inputs.coat_roughness);
}

template <Shading S> DEVICE MaterialAt<S> material_at(const MaterialTable& table, u32 number, const SurfacePoint& point) {
    const TexturedColor base = table.base_colors.load(number);
    MaterialAt<S> material = {};
    MaterialInputs& inputs = material.inputs;
    inputs.base_color = base.color;
    inputs.normal = point.shading_normal;
    if constexpr (S == Shading::Lambert) return material;

    const MaterialFinish finish = table.finishes.load(number);
    material.flags = finish.flags;
    inputs.base_color = textured<true>(table, base.color, base.texture, point.uvs());
    inputs.metallic = finish.metallic, inputs.roughness = finish.roughness, inputs.specular = finish.specular;
    inputs.facing_reflectance = textured(table, finish.facing_reflectance, finish.specular_color_texture, point.uvs());
    if (material.has(MATERIAL_USES_VERTEX_COLORS)) inputs.base_color *= point.color;
    if (material.has(MATERIAL_HAS_MAPS)) read_maps(table, number, point, inputs);
    if (S >= Shading::Full && material.has(MATERIAL_HAS_LAYERS)) {
        material.layers = table.layers.load(number);
        read_layers(table, material.layers, point, material.has(MATERIAL_IS_OPEN_PBR), inputs);
        if constexpr (S == Shading::Rich) {
            if (material.has(MATERIAL_HAS_DETAIL)) read_detail(table, number, point, material);
            material.is_seen_from_within = !point.is_front;
        }
        material.eta = point.is_front || material.has(MATERIAL_IS_THIN_WALLED) ? material.layers.ior : 1.0f / material.layers.ior;
    }
    // Floating-point images and vertex colours can hold anything.
    inputs.base_color = clamp_color(inputs.base_color);
    inputs.facing_reflectance = clamp_color(inputs.facing_reflectance);
    inputs.metallic = clamp_to_unit(inputs.metallic);
    inputs.roughness = clamp_to_unit(inputs.roughness);
    inputs.specular = clamp_to_unit(inputs.specular);
    return material;
}

template <Shading S> DEVICE Bsdf<S> make_bsdf(const MaterialTable& table, const MaterialAt<S>& material,
                                              const SurfacePoint& point, float glass_reflectance = GLASS_REFRACTS) {
    if constexpr (S == Shading::Lambert) return {material.inputs.normal, material.inputs.base_color};
    else return stack_lobes<S>(table, material, point, glass_reflectance);
}

template <Shading S> DEVICE Vec3 emitted_radiance(const MaterialTable& table, u32 material, Uvs uvs) {
    const TexturedColor emission = table.emissions.load(material);
    if constexpr (S == Shading::Lambert) return emission.color;
    else return maximum(textured(table, emission.color, emission.texture, uvs), splat(0.0f));
}

// Beer's law, over a distance in the file's units.
DEVICE Vec3 transmittance_in(const MaterialTable& table, u32 material, float distance) {
    return exponential(table.layers[material].absorption * -distance);
}

// Along the ray that came to `point`, if that is on the inner side of solid glass.
DEVICE Vec3 interior_transmittance(const MaterialTable& table, u32 material, const SurfacePoint& point) {
    if (point.is_front || !(table.finishes[material].flags & MATERIAL_ABSORBS)) return splat(1.0f);
    return transmittance_in(table, material, point.distance);
}

// The chance that a ray stops here. The any-hit program calls it inside traversal.
template <class Alpha> DEVICE float opacity_at(const MaterialTable& table, u32 material, Uvs uvs, Alpha vertex_alpha) {
    const MaterialCutout cutout = table.cutouts.load(material);
    float opacity = textured(table, cutout.opacity, cutout.texture, uvs);
    if (cutout.uses_vertex_alpha) opacity *= vertex_alpha();
    return cutout.cutoff < 0.0f ? opacity : float(opacity >= cutout.cutoff);
}
