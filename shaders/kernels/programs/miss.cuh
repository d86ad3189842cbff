// The miss program: the light that a path finds when it leaves the scene.
#pragma once
#include "lights/lights.cuh"
#include "programs/ray_gen.cuh"

DEVICE Vec3 found_in_environment(const Lights& lights, const SkyValue& sky, const Path& path) {
    return sky.radiance * weight_of_found_light(path.pdf, sky.pdf * lights.environment_chance);
}

// Like other lamps with no surface, a sun does not show to the camera.
DEVICE u32 suns_in_view(const Lights& lights, u32 bounce) { return bounce > 0 ? lights.suns.len : 0; }

DEVICE Vec3 found_in_sun(const Lights& lights, const Sun& sun, const Path& path) {
    if (!sun_covers(sun, path.direction)) return {};
    return sun.radiance *
           weight_of_found_light(path.pdf, sun_pdf(sun) * lights.suns_chance / float(u32(lights.suns.len)));
}

DEVICE Vec3 miss(const Lights& lights, const Path& path, u32 bounce) {
    const Environment& map = lights.environment;
    Vec3 radiance = {};
    if (map.texels.len > 0)
        radiance = found_in_environment(lights, look_up(map, footprint_of(map, path.direction)), path);
    for (u32 i = 0; i < suns_in_view(lights, bounce); i++) radiance += found_in_sun(lights, lights.suns.load(i), path);
    return radiance;
}
