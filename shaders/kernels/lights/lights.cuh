// One sample of all the lights, and the weights that share their light with BSDF samples.
#pragma once
#include "lights/emitter.cuh"
#include "lights/environment.cuh"
#include "lights/tree.cuh"

// Veach's power heuristic, for the strategy with density `ours`.
DEVICE float mis_weight(float ours, float theirs) { return 1.0f / (1.0f + square(theirs / ours)); }

// For light that a path found by itself. `path_pdf` is 0 when no light sample competed.
DEVICE float weight_of_found_light(float path_pdf, float light_pdf) {
    return path_pdf > 0.0f && light_pdf > 0.0f ? mis_weight(path_pdf, light_pdf) : 1.0f;
}

template <Shading S> DEVICE LightSample sample_lights(const Job& job, const Receiver& receiver, Vec2 u, u32 fresh_bits) {
    const Lights& lights = job.lights;
    const auto rescale = [&u](float begin, float chance) { u.x = clamp((u.x - begin) / chance, 0.0f, LARGEST_BELOW_ONE); };
    LightSample sample = {};
    if (u.x < lights.tree_chance) {
        rescale(0.0f, lights.tree_chance);
        const TreeChoice choice = pick_emitter(lights, receiver, u.x, fresh_bits);
        if (!(choice.chance > 0.0f)) return sample;
        sample = sample_emitter<S>(job, lights.emitters.load(choice.emitter), receiver.position, u);
        sample.pdf *= choice.chance * lights.tree_chance;
        sample.light = choice.emitter;
    } else if (u.x < lights.tree_chance + lights.environment_chance) {
        rescale(lights.tree_chance, lights.environment_chance);
        sample = sample_environment(lights.environment, u);
        sample.pdf *= lights.environment_chance;
    } else if (lights.suns.len > 0) {
        rescale(lights.tree_chance + lights.environment_chance, lights.suns_chance);
        const float count = float(u32(lights.suns.len)), which = minimum(floorf(u.x * count), count - 1.0f);
        sample = sample_sun(lights.suns.load(u32(which)), {u.x * count - which, u.y});
        sample.pdf *= lights.suns_chance / count;
    }
    return sample;
}
