// The denoiser's guides, which a path writes at each surface until it has met one that is no mirror and no smooth glass.
#pragma once
#include "material/material.cuh"
#include "programs/shaded.cuh"

DEVICE u32 pack_guide(Vec3 value) {
    value = multiply_add(clamp_color(value), GUIDE_STEPS, splat(0.5f));
    return u32(value.x) | u32(value.y) << 10 | u32(value.z) << 20;
}

// The colour of one wavelength is noise, which a denoiser would keep if its guide had it too.
DEVICE Vec3 guiding_throughput(const Job& job, u32 slot, const Path& path) {
    const bool is_noisy = job.surroundings.is_rich && (job.surroundings.haze_density > 0.0f || job.samples.journeys[slot].is_dispersed);
    return is_noisy ? splat(1.0f) : path.throughput;
}

// Returns whether the surface shows a picture, whose edges the denoiser must keep.
template <Shading S> DEVICE bool write_guide(const Job& job, u32 slot, const Path& path, const MaterialAt<S>& material, Vec3 emitted) {
    const MaterialInputs& inputs = material.inputs;
    Vec3 color = inputs.base_color;
    float clearness = inputs.transmission;
    if constexpr (S == Shading::Rich) {
        const InsideInputs& inside = material.detail.inside;
        if (material.has(MATERIAL_IS_OPEN_PBR)) color = mix(color, glass_tint(material), material.glass_share());
        color = mix(color, inside.subsurface_color, material.glass_share() * inside.subsurface_share + material.detail.subsurface);
        clearness *= 1.0f - inside.subsurface_share;
    }
    GuideSample& guide = job.samples.guides[slot];
    if (path.depth == 0) guide.emitted = emitted;
    const float gloss = 0.04f * inputs.specular * (1.0f - inputs.metallic);
    guide.albedo = pack_guide(guiding_throughput(job, slot, path) * mix(color, splat(1.0f), gloss));
    guide.normal = pack_guide(multiply_add(inputs.normal, 0.5f, splat(0.5f)));
    return inputs.roughness < CLEAR_ROUGHNESS && maximum(inputs.metallic, clearness) > 0.5f;
}

// `is_apart` is set when the matte holds the sky.
DEVICE void write_guide_of_sky(const Job& job, u32 slot, const Path& path, Vec3 sky, bool is_apart) {
    GuideSample& guide = job.samples.guides[slot];
    if (path.depth == 0) guide = {is_apart ? splat(0.0f) : sky, 0, pack_guide(splat(0.5f))};
    // Never black, or the few samples that glass reflects instead would make the albedo all noise.
    else guide.albedo = pack_guide(guiding_throughput(job, slot, path) * (sky + splat(0.5f)) / (sky + splat(1.0f)));
}
