// The principled material: all that the integrator includes. `evaluate_bsdf` and `sample_bsdf` are in bsdf.cuh.
#pragma once
#include "material/callable.cuh"
#include "material/layering.cuh"

DEVICE Vec3 clamp_color(Vec3 color) { return minimum(maximum(color, splat(0.0f)), splat(1.0f)); }

DEVICE void read_maps(const MaterialTable& table, u32 material, const SurfacePoint& point, MaterialInputs& inputs) {
    const MaterialMaps maps = table.maps.load(material);
    inputs.specular = textured(table, inputs.specular, maps.specular, point.uv);
    inputs.metallic = textured(table, inputs.metallic, maps.metallic, point.uv);
    inputs.roughness = textured(table, inputs.roughness, maps.roughness, point.uv);
    if (maps.normal != NO_TEXTURE) inputs.normal = apply_normal_map(table, maps, point);
    if (maps.bump != NO_TEXTURE) inputs.normal = apply_bump_map(table, maps, point, inputs.normal);
}

DEVICE void read_layers(const MaterialTable& table, const MaterialLayers& layers, const SurfacePoint& point,
                        MaterialInputs& inputs) {
    inputs.transmission = textured(table, layers.transmission, layers.transmission_texture, point.uv);
    inputs.coat = textured(table, layers.coat, layers.coat_texture, point.uv);
    inputs.coat_roughness = textured(table, layers.coat_roughness, layers.coat_roughness_texture, point.uv);
    inputs.anisotropy = layers.anisotropy;
    inputs.anisotropy_turns = layers.anisotropy_turns;
    inputs.sheen_color = layers.sheen_color;
    inputs.sheen_roughness = layers.sheen_roughness;
    if (layers.callable != NO_CALLABLE) {
        run_callable(layers.callable, point, inputs);
        inputs.normal = normalize_or(inputs.normal, point.shading_normal);
        inputs.anisotropy = clamp_to_unit(inputs.anisotropy);
        inputs.sheen_color = clamp_color(inputs.sheen_color);
        inputs.sheen_roughness = clamp_to_unit(inputs.sheen_roughness);
    }
    inputs.transmission = clamp_to_unit(inputs.transmission);
    inputs.coat = clamp_to_unit(inputs.coat);
    inputs.coat_roughness = clamp_to_unit(inputs.coat_roughness);
}

DEVICE Bsdf<Shading::Lambert> lambert_bsdf(const TexturedColor& base, const SurfacePoint& point) {
    return {point.shading_normal, base.color};
}

// Fills `layers` if the material has any.
template <Shading S> DEVICE MaterialInputs inputs_at(const MaterialTable& table, u32 material, const SurfacePoint& point,
                                                     const MaterialFinish& finish, MaterialLayers& layers) {
    const TexturedColor base = table.base_colors.load(material);
    MaterialInputs inputs = {textured(table, base.color, base.texture, point.uv), point.shading_normal, finish.metallic,
                             finish.roughness, finish.specular};
    if (finish.flags & MATERIAL_USES_VERTEX_COLORS) inputs.base_color *= point.color;
    if (finish.flags & MATERIAL_HAS_MAPS) read_maps(table, material, point, inputs);
    if (S == Shading::Full && finish.flags & MATERIAL_HAS_LAYERS) {
        layers = table.layers.load(material);
        read_layers(table, layers, point, inputs);
    }
    // Floating-point images and vertex colours can hold anything.
    inputs.base_color = clamp_color(inputs.base_color);
    inputs.metallic = clamp_to_unit(inputs.metallic);
    inputs.roughness = clamp_to_unit(inputs.roughness);
    inputs.specular = clamp_to_unit(inputs.specular);
    return inputs;
}

template <Shading S> DEVICE Bsdf<S> make_bsdf(const MaterialTable& table, u32 material, const SurfacePoint& point) {
    if constexpr (S == Shading::Lambert) {
        return lambert_bsdf(table.base_colors.load(material), point);
    } else {
        const MaterialFinish finish = table.finishes.load(material);
        MaterialLayers layers = {};
        const MaterialInputs inputs = inputs_at<S>(table, material, point, finish, layers);
        return stack_lobes<S>(table, finish, layers, inputs, point);
    }
}

template <Shading S> DEVICE Vec3 emitted_radiance(const MaterialTable& table, u32 material, Vec2 uv) {
    const TexturedColor emission = table.emissions.load(material);
    if constexpr (S == Shading::Lambert) return emission.color;
    else return maximum(textured(table, emission.color, emission.texture, uv), splat(0.0f));
}

// Beer's law along the ray that came to `point`, if it ran through solid glass.
template <Shading S>
DEVICE Vec3 interior_transmittance(const MaterialTable& table, u32 material, const SurfacePoint& point) {
    if (S != Shading::Full || point.is_front || !(table.finishes[material].flags & MATERIAL_ABSORBS))
        return splat(1.0f);
    const Vec3 depth = table.layers[material].absorption * point.distance;
    return {expf(-depth.x), expf(-depth.y), expf(-depth.z)};
}

// The chance that a ray stops here. The any-hit program calls it inside traversal.
DEVICE float opacity_at(const MaterialTable& table, u32 material, Vec2 uv) {
    const MaterialCutout cutout = table.cutouts.load(material);
    const float opacity = textured(table, cutout.opacity, cutout.texture, uv);
    return cutout.cutoff < 0.0f ? opacity : float(opacity >= cutout.cutoff);
}
