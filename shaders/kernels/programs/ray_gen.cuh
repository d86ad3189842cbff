// The ray-gen program: from a pixel and a sample number to the start of a path.
#pragma once
#include "base/exception.cuh"
#include "sampler.cuh"
#include "traversal/ray.cuh"

struct Path {
    Vec3 origin;
    Vec3 direction;
    Vec3 throughput;
    // Of the direction, per steradian; 0 when no light sample could have found it.
    float pdf;
    // The packed normal that guided the light sample at the origin, or 0.
    u32 normal;

    DEVICE Ray ray() const { return {origin, direction, NO_LIMIT}; }
};

struct PixelSample {
    u32 x, y;
    SampleId id;
};

DEVICE PixelSample pixel_sample(const Job& job, u32 film_pixel, u32 sample) {
    blame(film_pixel, sample);
    const u32 x = job.film.x + film_pixel % job.film.width, y = job.film.y + film_pixel / job.film.width;
    return {x, y, {hash(hash(y << 16 | x) ^ job.seed), sample}};
}

DEVICE u32 film_pixel_of_slot(const Batch& batch, u32 slot) { return batch.first_pixel + (slot >> batch.sample_shift); }

DEVICE PixelSample pixel_sample_of_slot(const Job& job, u32 slot) {
    const Batch& batch = job.batch;
    return pixel_sample(job, film_pixel_of_slot(batch, slot),
                        batch.first_sample + (slot & ((1 << batch.sample_shift) - 1)));
}

// The first segment's set has the light sample of the first hit, which matters more than the place in the pixel.
DEVICE Vec2 light_sample_of(const SampleSet& set, u32 segment) { return segment == 0 ? set.direction() : set.light(); }

// Through a place in the image, in pixels from its centre. The direction is 1 long along the view axis.
DEVICE Ray pinhole_ray(const Camera& camera, float x, float y) {
    const Vec3 across = multiply_add(camera.right, x * camera.pixel_size, camera.down * (y * camera.pixel_size));
    return {camera.is_orthographic ? camera.eye + across : camera.eye,
            camera.is_orthographic ? camera.forward : camera.forward + across, NO_LIMIT};
}

DEVICE Path ray_gen(const Job& job, const PixelSample& pixel, const SampleSet& set) {
    const Camera& camera = job.camera;
    Vec2 offset = set.light();
    if (job.has_tent_filter) offset = {0.5f + sample_tent(offset.x), 0.5f + sample_tent(offset.y)};
    const Ray pinhole =
        pinhole_ray(camera, float(pixel.x) - camera.center_x + offset.x, float(pixel.y) - camera.center_y + offset.y);
    Vec3 origin = pinhole.origin, direction = pinhole.direction;
    if (camera.aperture_radius > 0.0f) {
        const Vec2 u = set.lens();
        float sine, cosine;
        sin_cos_of_turns(u.y, sine, cosine);
        const Vec3 on_lens = (camera.right * cosine + camera.down * sine) * (camera.aperture_radius * sqrtf(u.x));
        origin += on_lens;
        direction = direction * camera.focus_distance - on_lens;
    }
    return {origin, normalize(direction), splat(1.0f), 0.0f, 0};
}
