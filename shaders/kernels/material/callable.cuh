// Callable programs: your own code, run wherever a ray meets a material whose `callable` number is set.
// Copy the kernels' folder, edit this file and pass --kernels=FOLDER. See docs/materials.md.
#pragma once
#include "material/noise.cuh"
#include "material/types.cuh"

// The example: dark, duller veins that run through the object, some three to a scene unit.
DEVICE void marble(const SurfacePoint& point, MaterialInputs& material) {
    float turns = dot(point.position, Vec3{1.1f, 0.9f, 0.5f});
    for (float frequency = 2.0f; frequency < 64.0f && frequency * point.footprint < 4.0f; frequency *= 2.1f) {
        turns += value_noise(point.position * frequency) * 2.0f / frequency;
    }
    float sine, cosine;
    sin_cos_of_turns(turns, sine, cosine);
    const float vein = square(square(1.0f - fabsf(sine)));
    material.base_color *= mix(splat(1.0f), Vec3{0.08f, 0.1f, 0.13f}, vein);
    material.roughness += 0.2f * vein;
}

// Values are clamped to their ranges afterwards.
DEVICE void run_callable(u32 number, const SurfacePoint& point, MaterialInputs& material) {
    switch (number) {
        case 0: marble(point, material); break;
        default: break;
    }
}
