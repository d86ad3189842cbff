// Follows the camera's rays again, to record what they see beside light. The path tracer pays nothing for it.
#include "abi/guides.h"
#include "base/kernel.cuh"
#include "film.cuh"
#include "picture/layers.cuh"
#include "programs/miss.cuh"
#include "surface.cuh"

constexpr u32 MOST_MIRRORS = 4;
// A smoother surface shows a picture, whose edges the denoiser must keep.
constexpr float MIRROR_ROUGHNESS = 0.1f;

DEVICE_NOINLINE Hit first_hit(const Job& job, const Ray& ray) {
    u32 steps = 0;
    return job.geometry.mesh_from_world.len > 0 ? trace_ray<Tracing::Instances, Wanted::Closest>(job, ray, steps)
                                                : trace_ray<Tracing::Cutouts, Wanted::Closest>(job, ray, steps);
}

DEVICE Vec3 sky_along(const Job& job, Vec3 direction) { return miss(job.lights, {{}, direction}, 0); }

// At (x, y) in the image, through the middle of the lens.
DEVICE PickRecord pick_at(const GuideParams& params, float x, float y) {
    const Job& job = params.job;
    Ray ray = pinhole_ray(job.camera, x - job.camera.center_x, y - job.camera.center_y);
    ray.direction = normalize(ray.direction);
    const Hit hit = first_hit(job, ray);
    if (hit.leaf == NO_HIT) return {};
    const Triangle triangle = job.geometry.triangles.load(hit.leaf);
    u32 object = params.instance_objects.len > 0 ? params.instance_objects[hit.instance] : 0;
    if (object == 0) {
        u32 low = 0, high = params.object_runs.len - 1;
        while (low < high) {
            const u32 middle = (low + high + 1) / 2;
            if (params.object_runs[middle].first_triangle <= triangle.id) low = middle;
            else high = middle - 1;
        }
        object = params.object_runs[low].object;
    }
    return {multiply_add(ray.direction, distance_to(job.geometry, ray, hit), ray.origin), object,
            triangle.material & ~TRIANGLE_HAS_CUTOUT};
}

// Where a mirror or smooth glass sends most of the view. Zero for any other surface.
DEVICE Vec3 view_beyond(const MaterialInputs& inputs, const MaterialFinish& finish, float ior, const SurfacePoint& at) {
    if (inputs.roughness >= MIRROR_ROUGHNESS) return {};
    const Vec3 mirrored = reflect(at.to_viewer, bend_for_reflection(inputs.normal, at.geometric_normal, at.to_viewer));
    if (inputs.metallic > 0.5f) return mirrored;
    if (inputs.transmission <= 0.5f) return {};
    if (finish.flags & MATERIAL_IS_THIN_WALLED) return -at.to_viewer;
    const Vec3 across = flatten(-at.to_viewer, inputs.normal) * (at.is_front ? 1.0f / ior : ior);
    const float depth_squared = 1.0f - length_squared(across);
    return depth_squared > 0.0f ? multiply_add(inputs.normal, -sqrtf(depth_squared), across) : mirrored;
}

// Of the first surface that is no mirror and no smooth glass.
DEVICE_NOINLINE Guide guide_along(const Job& job, Ray ray, Hit hit) {
    constexpr Shading S = Shading::Full;
    Guide guide = {splat(0.0f), splat(1.0f), splat(0.0f)};
    for (u32 mirrors = 0;; mirrors++) {
        const Surface surface = surface_at<S>(job, ray, hit, job.geometry.triangles.load(hit.leaf));
        if (mirrors == 0 && surface.light != NO_LIGHT) {
            const Emitter emitter = job.lights.emitters.load(surface.light);
            if (emits_towards(emitter, surface.point.is_front))
                guide.emitted = radiance_of<S>(job, emitter, surface.point.uv);
        }
        const MaterialFinish finish = job.materials.finishes.load(surface.material);
        MaterialLayers layers = {};
        const MaterialInputs inputs = inputs_at<S>(job.materials, surface.material, surface.point, finish, layers);
        guide.albedo *= mix(inputs.base_color, splat(1.0f), 0.04f * inputs.specular * (1.0f - inputs.metallic));
        guide.normal = inputs.normal;
        const Vec3 beyond = view_beyond(inputs, finish, layers.ior, surface.point);
        if (mirrors == MOST_MIRRORS || length_squared(beyond) == 0.0f) return guide;
        ray = {ray_origin(surface.footing, beyond, true), normalize(beyond), NO_LIMIT};
        hit = first_hit(job, ray);
        if (hit.leaf == NO_HIT) {
            const Vec3 sky = sky_along(job, ray.direction);
            guide.albedo *= sky / (sky + splat(1.0f));
            return guide;
        }
    }
}

DEVICE void add_guide(GuidePixel& sums, const Guide& guide) {
    const auto add = [](u16(&sum)[3], Vec3 value) {
        value = multiply_add(clamp_color(value), GUIDE_STEPS, splat(0.5f));
        sum[0] += u16(value.x), sum[1] += u16(value.y), sum[2] += u16(value.z);
    };
    sums.emitted += guide.emitted;
    add(sums.albedo, guide.albedo);
    add(sums.normal, multiply_add(guide.normal, 0.5f, splat(0.5f)));
}

// One light sample and one cosine sample of what reaches the ground, and of how much of it the scene blocks.
DEVICE_NOINLINE void add_ground_light(const GuideParams& params, const Ray& ray, SampleId id, MattePixel& matte) {
    constexpr float FARTHEST = 1e4f;
    const Job& job = params.job;
    const Vec3 up = params.ground_normal;
    const float height = dot(ray.origin, up) - params.ground_height, descent = -dot(ray.direction, up);
    if (!(height > 0.0f && height < FARTHEST * descent)) return;
    const Vec3 point = multiply_add(ray.direction, height / descent, ray.origin);
    const auto add = [&](Vec3 direction, float distance, float light) {
        if (!(light > 0.0f && is_finite(light))) return;
        matte.light += light;
        if (first_hit(job, {point, direction, distance}).leaf != NO_HIT) matte.blocked += light;
    };

    const SampleSet set(job, id, 1);
    const LightSample light = sample_lights<Shading::Lambert>(job, {point, up}, set.light(), hash(set.seed + id.sample));
    const float cosine_pdf = dot(light.direction, up) * INVERSE_PI;
    if (light.pdf > 0.0f) {
        const float weight = light.light == LIGHT_ENVIRONMENT ? mis_weight(light.pdf, cosine_pdf) : 1.0f;
        add(light.direction, light.distance, average(light.radiance) * cosine_pdf * weight / light.pdf);
    }
    const Vec2 u = set.direction();
    float sine, cosine;
    sin_cos_of_turns(u.y, sine, cosine);
    const Vec3 local = {sqrtf(u.x) * cosine, sqrtf(u.x) * sine, sqrtf(1.0f - u.x)};
    const Vec3 direction = frame_around(up).to_world(local);
    add(direction, NO_LIMIT, average(miss(job.lights, {point, direction, {}, local.z * INVERSE_PI}, 0)));
}

KERNEL(add_guides, GuideParams) {
    const Job& job = params.job;
    const Film& film = job.film;
    const u32 pixel = job.batch.first_pixel + thread_index, first = job.batch.first_sample;
    if (is_retired(film, pixel)) return;
    const bool has_matte = film.matte.len > 0, has_guides = film.guides.len > 0 && first < GUIDE_SAMPLES;
    GuidePixel guides = has_guides ? film.guides[pixel] : GuidePixel{};
    MattePixel matte = has_matte ? film.matte[pixel] : MattePixel{};
    for (u32 sample = first; sample < first + params.sample_count; sample++) {
        const PixelSample at = pixel_sample(job, pixel, sample);
        if (has_guides && sample == 0) {
            const PickRecord centre = pick_at(params, float(at.x) + 0.5f, float(at.y) + 0.5f);
            guides.object = centre.object;
            guides.depth = dot(centre.position - job.camera.eye, job.camera.forward) * job.scene_units;
        }
        const Ray ray = ray_gen(job, at, SampleSet(job, at.id, 0)).ray();
        const Hit hit = first_hit(job, ray);
        const Vec3 sky = hit.leaf == NO_HIT ? sky_along(job, ray.direction) : Vec3{};
        if (has_guides && sample < GUIDE_SAMPLES) {
            Guide guide = {has_matte ? splat(0.0f) : sky, splat(0.0f), splat(0.0f)};
            if (hit.leaf != NO_HIT) guide = guide_along(job, ray, hit);
            add_guide(guides, guide);
        }
        if (has_matte && hit.leaf == NO_HIT) {
            matte.background += sky;
            matte.misses++;
            add_ground_light(params, ray, at.id, matte);
        }
    }
    if (has_guides) film.guides[pixel] = guides;
    if (has_matte) film.matte[pixel] = matte;
}

KERNEL(pick, GuideParams) { params.picked[thread_index] = pick_at(params, params.pick_x, params.pick_y); }
