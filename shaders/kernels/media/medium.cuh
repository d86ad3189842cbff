// Homogeneous media: their coefficients, what they leave of a beam, and how they turn one.
#pragma once
#include "abi/job.h"
#include "material/material.cuh"
#include "path.cuh"

// The phase function has no value at 1.
constexpr float MOST_ANISOTROPY = 0.97f;
// In the kernels' world. Shorter steps would be lost to rounding.
constexpr float LEAST_FREE_PATH = 2e-5f;

// What one scattering must keep, for a thick piece to show `color` head on. Under a matched index, isotropic scatterings
// that each keep 1 - s^2 reflect about (1 - s) / (1 + k s) (after van de Hulst), with a k for the light that has just been
// refracted in, and another for the light that the surface turns back. Both are fitted to simulated walks, to within 0.012.
DEVICE float scattering_albedo(float color, float anisotropy, float turned_back) {
    constexpr float STEEP = 2.1f, DIFFUSE = 1.15f;
    const float constant = 1.0f - turned_back, linear = DIFFUSE + turned_back;
    const float a = color * linear * STEEP + constant * DIFFUSE, b = color * (linear + constant * STEEP) - constant * (DIFFUSE - 1.0f);
    const float s = (safe_sqrt(b * b + 4.0f * a * constant * (1.0f - color)) - b) / (2.0f * a);
    return clamp_to_unit((1.0f - s * s) / (1.0f - anisotropy * s * s));
}

DEVICE Medium medium_of(const Job& job, const InsideInputs& inside, bool is_subsurface, float ior, const Body& body) {
    Medium medium = {};
    medium.ior = ior, medium.is_subsurface = is_subsurface, medium.holds_light = (body.flags & BODY_HOLDS_LIGHT) != 0;
    medium.anisotropy = clamp(is_subsurface ? inside.subsurface_anisotropy : inside.anisotropy, -MOST_ANISOTROPY, MOST_ANISOTROPY);
    const float least_path = LEAST_FREE_PATH * job.scene_units;
    if (is_subsurface) {
        const float turned_back = mean_reflectance(1.0f / ior);
        const auto albedo = [&](float color) { return scattering_albedo(color, medium.anisotropy, turned_back); };
        const Vec3 color = inside.subsurface_color;
        medium.extinction = splat(1.0f) / maximum(inside.free_path, splat(least_path));
        medium.scattering = medium.extinction * Vec3{albedo(color.x), albedo(color.y), albedo(color.z)};
    } else if (inside.depth > 0.0f) {
        const float depth = maximum(inside.depth, least_path * largest(inside.scatter));
        const Vec3 absorbed = -logarithm(maximum(inside.color, splat(1e-6f))) - inside.scatter;
        medium.scattering = inside.scatter / depth;
        medium.extinction = (absorbed - splat(minimum(smallest(absorbed), 0.0f)) + inside.scatter) / depth;
    }
    return medium;
}

// For a path that starts inside a part, where no texture says anything.
DEVICE Medium plain_medium_of(const Job& job, u32 part) {
    const Body body = job.geometry.bodies[part];
    if (!(job.materials.finishes[body.material].flags & MATERIAL_HAS_DETAIL))
        return {job.materials.layers[body.material].absorption, 0.0f, splat(0.0f), body.ior, 0, 0, {0, 0}};
    const InsideInputs inside = read_inside(job.materials.details[body.material], {job.materials, false, {}});
    const float transmission = job.materials.layers[body.material].transmission;
    return medium_of(job, inside, (1.0f - transmission) * job.materials.details[body.material].subsurface.value > transmission, body.ior, body);
}

DEVICE bool scatters(const Medium& medium) { return largest(medium.scattering) > 0.0f; }

// The stretch of a ray that lies in the haze, in the kernels' world.
struct HazySpan {
    float begin, end;
};

DEVICE bool is_in_haze(const Job& job, u32 path_flags) {
    return job.surroundings.haze_density > 0.0f && !(path_flags & (PATH_IS_NESTED | PATH_LEAVES_GROUND));
}

DEVICE HazySpan hazy_span(const Surroundings& air, const Ray& ray) {
    const Vec3 offset = air.haze_center - ray.origin;
    const float middle = dot(offset, ray.direction);
    const float half = safe_sqrt(square(air.haze_radius) - length_squared(multiply_add(ray.direction, -middle, offset)));
    const float begin = maximum(middle - half, 0.0f);
    return {begin, maximum(minimum(middle + half, ray.distance), begin)};
}

// What is left of a beam along a ray of a path with these flags. A body that is never left takes nothing.
template <Shading S> DEVICE Vec3 transmittance_of(const Job& job, u32 slot, u32 path_flags, u32 medium, const Ray& ray) {
    if (S >= Shading::Full && path_flags & PATH_IS_IN_MEDIUM) {
        if (!(ray.distance < NO_LIMIT)) return splat(1.0f);
        const float distance = ray.distance * job.scene_units;
        if constexpr (S == Shading::Rich) return exponential(job.samples.journeys[slot].media[medium].extinction * -distance);
        else return transmittance_in(job.materials, medium, distance);
    }
    if (S != Shading::Rich || !is_in_haze(job, path_flags)) return splat(1.0f);
    const HazySpan span = hazy_span(job.surroundings, ray);
    return splat(expf(job.surroundings.haze_density * (span.begin - span.end)));
}

// Henyey and Greenstein's, by the cosine between a path's directions before and after.
DEVICE float phase(float anisotropy, float cosine) {
    const float spread = 1.0f + square(anisotropy) - 2.0f * anisotropy * cosine;
    return 0.25f * INVERSE_PI * (1.0f - square(anisotropy)) / (spread * sqrtf(spread));
}

DEVICE Vec3 sample_phase(float anisotropy, Vec3 direction, Vec2 u) {
    const float g = anisotropy, even = 2.0f * u.x - 1.0f;
    const float cosine = fabsf(g) < 1e-3f ? even : (1.0f + g * g - square((1.0f - g * g) / (1.0f + g * even))) / (2.0f * g);
    return normalize(frame_around(direction).to_world(on_sphere(clamp(cosine, -1.0f, 1.0f), u.y)));
}

// A walk that has grown long is deep inside, where light only diffuses. Longer steps that each absorb more spread it
// alike (the similarity relations of Wyman, Patterson and Wilson 1989), and end the walk in a bounded time.
constexpr u32 EXACT_STEPS = 256, STEPS_TO_DOUBLE = 96, MOST_STEPS = EXACT_STEPS + 12 * STEPS_TO_DOUBLE;

DEVICE Medium as_seen_after(u32 steps, Medium medium) {
    if (steps < EXACT_STEPS) return medium;
    const float stretch = float(1u << (steps - EXACT_STEPS) / STEPS_TO_DOUBLE);
    const Vec3 absorption = medium.extinction - medium.scattering;
    medium.scattering *= (1.0f - medium.anisotropy) / stretch;
    medium.extinction = multiply_add(absorption, stretch, medium.scattering);
    medium.anisotropy = 0.0f;
    return medium;
}

// One of red, green and blue, as a mask.
DEVICE Vec3 pick_channel(Vec3 chances, float u) {
    const bool is_red = u < chances.x, is_green = !is_red && u < chances.x + chances.y;
    return {float(is_red), float(is_green), float(!is_red && !is_green)};
}

// They add up to 1. The throughput must not be black.
DEVICE Vec3 chances_of_channels(Vec3 throughput) { return throughput / (3.0f * average(throughput)); }

// Never 0, which no ray may be.
DEVICE float free_path(float extinction, float u) { return extinction > 0.0f ? clamp(-logf(1.0f - u) / extinction, 1e-12f, NO_LIMIT) : NO_LIMIT; }
