// The miss program: the light that a path finds when it leaves the scene.
#pragma once
#include "lights/lights.cuh"
#include "programs/ray_gen.cuh"

DEVICE Vec3 miss(const Job& job, const Path& path, u32 bounce) {
    const Lights& lights = job.lights;
    Vec3 radiance = {};
    if (lights.environment.texels.len > 0) {
        const SkyValue sky = evaluate_environment(lights.environment, path.direction);
        radiance = sky.radiance * weight_of_found_light(path.pdf, sky.pdf * lights.environment_chance);
    }
    // Like other lamps with no surface, a sun does not show to the camera.
    const u32 sun_count = bounce > 0 ? lights.suns.len : 0;
    for (u32 i = 0; i < sun_count; i++) {
        const Sun sun = lights.suns.load(i);
        if (!sun_covers(sun, path.direction)) continue;
        radiance += sun.radiance * weight_of_found_light(path.pdf, sun_pdf(sun) * lights.suns_chance / float(sun_count));
    }
    return radiance;
}
