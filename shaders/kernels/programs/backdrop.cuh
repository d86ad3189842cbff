// The miss program of a path that sees the backdrop: it fills in the matte, and asks how much light the scene takes
// from the ground, or from an object that catches shadows.
#pragma once
#include "programs/miss.cuh"
#include "surface.cuh"

// False if the view passes over the ground.
DEVICE bool meets_ground(const Job& job, const Path& path, Vec3& point) {
    constexpr float FARTHEST = 1e4f;
    const Vec3 up = job.ground_normal;
    const float height = dot(path.origin, up) - job.ground_height, descent = -dot(path.direction, up);
    // A ray that leaves the bottom of glass may start a little under it.
    if (!(height < FARTHEST * descent && descent > 0.0f && (height > 0.0f || path.depth > 0))) return false;
    point = multiply_add(path.direction, maximum(height, 0.0f) / descent, path.origin);
    point = multiply_add(up, job.ground_height, flatten(point, up));
    return true;
}

// One light sample and one cosine sample. Returns what they would bring with no scene in their way, as a grey.
template <Shading S> DEVICE float light_ground(const Job& job, const Owner& owner, const Path& path, Vec3 point, Vec3 up, Shaded& shaded) {
    const auto usable = [&](float light) {
        return light > 0.0f && is_finite(light) ? light * average(path.throughput) : 0.0f;
    };
    const SampleSet set(job, owner.id, path.depth + 1);
    const LightSample light = sample_lights<S>(job, {point, up}, set.light(), fresh_bits_of(set, owner.id));
    const float cosine_pdf = dot(light.direction, up) * INVERSE_PI;
    const float weight = light.light == LIGHT_ENVIRONMENT ? mis_weight(light.pdf, cosine_pdf) : 1.0f;
    const float sampled = light.pdf > 0.0f ? usable(average(light.radiance) * cosine_pdf * weight / light.pdf) : 0.0f;
    shaded.shadow = {{point, light.direction, light.distance}, splat(sampled), SHADOW_LEAVES_GROUND | light.group << SHADOW_GROUP_SHIFT};
    if (keeps_apart(job.samples, light.group)) share_of_group(job.samples, owner.slot, light.group).w = sampled;
    shaded.has_shadow_ray = sampled > 0.0f;

    const Vec3 local = sample_cosine(set.direction()), direction = frame_around(up).to_world(local);
    const float found =
        usable(average(found_in_environment(job.lights, sky_along(job.lights, direction), local.z * INVERSE_PI)));
    shaded.path = {point, direction, splat(found), 0.0f, 0, path.depth, PATH_LEAVES_GROUND};
    shaded.continues = found > 0.0f;
    return sampled + found;
}

// `catcher()` gives the hit's surface, if there is a hit.
template <Shading S, class Catcher>
DEVICE void see_backdrop(const Job& job, const Owner& owner, const Path& path, const Hit& hit, Catcher catcher, Shaded& shaded) {
    const Vec3 sky = sky_along(job.lights, path.direction).radiance;
    if (path.has(PATH_WANTS_GUIDE)) write_guide_of_sky(job, owner.slot, path, sky, true);
    const bool is_direct = path.depth == 0;
    shaded.emitted += is_direct ? path.throughput * sky : path.throughput * with_suns(job, owner.slot, path, {});
    Vec3 point, up = job.ground_normal;
    const bool is_caught = hit.primitive != NO_HIT;
    if (is_caught) {
        const Surface surface = catcher();
        point = origin_before(surface.footing), up = surface.point.shading_normal;
    }
    const float light = is_caught || meets_ground(job, path, point) ? light_ground<S>(job, owner, path, point, up, shaded) : 0.0f;
    job.samples.backdrops[owner.slot] = {is_direct ? path.throughput * sky : path.throughput,
                                         is_direct ? SEES_BACKDROP : SEES_BACKDROP_THROUGH_GLASS, splat(0.0f), light};
}
