// The ray-gen program: from a pixel and a sample number to the start of a path.
#pragma once
#include "base/exception.cuh"
#include "material/spectrum.cuh"
#include "path.cuh"
#include "sampler.cuh"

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
DEVICE u32 sample_of_slot(const Batch& batch, u32 slot) { return batch.first_sample + (slot & ((1 << batch.sample_shift) - 1)); }

DEVICE PixelSample pixel_sample_of_slot(const Job& job, u32 slot) {
    return pixel_sample(job, film_pixel_of_slot(job.batch, slot), sample_of_slot(job.batch, slot));
}

// The first segment's set has the light sample of the first hit, which matters more than the place in the pixel.
DEVICE Vec2 light_sample_of(const SampleSet& set, u32 segment) { return segment == 0 ? set.direction() : set.light(); }

DEVICE Cone cone_of(const Camera& camera) {
    return camera.is_orthographic ? Cone{camera.pixel_size, 0.0f} : Cone{camera.pixel_size * camera.near_distance, camera.pixel_size};
}

// As `Passage::medium`.
DEVICE u32 medium_at_eye(const Job& job) { return job.surroundings.is_rich ? 0 : job.surroundings.eye_material & MATERIAL_BITS; }

DEVICE Path ray_gen(const Job& job, const PixelSample& pixel, const SampleSet& set) {
    const Camera& camera = job.camera;
    Vec2 offset = set.light();
    if (job.has_tent_filter) offset = {0.5f + sample_tent(offset.x), 0.5f + sample_tent(offset.y)};
    if (job.view == VIEW_PROBES) offset = {0.5f, 0.5f};
    const float x = float(pixel.x) - camera.center_x + offset.x, y = float(pixel.y) - camera.center_y + offset.y;
    const Vec3 across = multiply_add(camera.right, x * camera.pixel_size, camera.down * (y * camera.pixel_size));
    // The direction is 1 long along the view axis.
    Vec3 origin = camera.is_orthographic ? camera.eye + across : camera.eye;
    Vec3 direction = camera.is_orthographic ? camera.forward : camera.forward + across;
    if (camera.aperture_radius > 0.0f) {
        const Vec2 u = set.lens();
        float sine, cosine;
        sin_cos_of_turns(u.y, sine, cosine);
        const Vec3 on_lens = (camera.right * cosine + camera.down * sine) * (camera.aperture_radius * sqrtf(u.x));
        origin += on_lens;
        direction = direction - on_lens / camera.focus_distance;
    }
    const u32 flags = (job.samples.guides.len > 0 ? PATH_WANTS_GUIDE : 0) | (job.samples.backdrops.len > 0 ? PATH_SEES_BACKDROP : 0) |
                      (job.surroundings.eye_bodies[0] != NO_BODY ? PATH_IS_NESTED : 0) |
                      (job.surroundings.eye_material != NO_BODY ? PATH_IS_IN_MEDIUM : 0);
    return {multiply_add(direction, camera.near_distance, origin), normalize(direction), splat(1.0f), 0.0f, 0, 0, flags,
            {0.0f, 0, medium_at_eye(job), cone_of(camera)}};
}
