// The random walk of a camera's path through a body that has no lamp inside, from one surface to the next. It traces its
// own short rays, since a round of the queues for each step would cost many times as much.
#pragma once
#include "media/flight.cuh"

// All steps follow one channel, and the weight is that of the mixture of all three (Wilkie et al. 2014).
struct Walk {
    Medium medium;
    Vec3 chances, channel;
    // The path's contribution, and its density had it followed each channel. Their scale is arbitrary.
    Vec3 value, densities;
    // To the next scattering, in the kernels' world.
    float distance;
    u32 steps, bits;

    DEVICE float next_number() { return unit_float(hash(bits += 0x9e3779b9u)); }
    DEVICE Vec3 weight() const { return value / maximum(dot(chances, densities), 1e-30f); }

    DEVICE void start(const Job& job, const Owner& owner, const Path& path) {
        Journey& journey = job.samples.journeys[owner.slot];
        const SampleId id = fresh_id(journey, owner.id);
        const SampleSet set(job, id, 0);
        medium = journey.media[path.passage.medium];
        medium.extinction *= job.scene_units, medium.scattering *= job.scene_units;
        steps = journey.steps, bits = fresh_bits_of(set, id);
        chances = chances_of_channels(maximum(path.throughput, splat(1e-20f))), channel = pick_channel(chances, set.direction().y);
        value = densities = splat(1.0f);
        distance = free_path(dot(channel, as_seen_after(steps, medium).extinction), set.direction().x);
    }

    // `hit` is that of the path's ray, which need reach no further than `distance`. False when the walk has ended.
    DEVICE bool advance(const Job& job, u32 slot, Path& path, Hit& hit) {
        const Medium now = as_seen_after(steps, medium);
        const float reach = distance_to(job.geometry, path.ray(), hit);
        const Vec3 left = exponential(now.extinction * -minimum(distance, reach));
        value *= left, densities *= left;
        if (distance >= reach) return end(job, slot, path, hit, true);

        const float scale = 1.0f / maximum(largest(densities * now.extinction), 1e-30f);
        value *= now.scattering * scale, densities *= now.extinction * scale;
        const float survival = minimum(largest(path.throughput * weight()) * (1.0f / ROULETTE_THROUGHPUT), 1.0f);
        if (++steps >= MOST_STEPS || !(next_number() < survival)) return end(job, slot, path, hit, false);
        value *= 1.0f / survival;
        path.origin = multiply_add(path.direction, distance, path.origin);
        const float u = next_number();
        path.direction = sample_phase(now.anisotropy, path.direction, {u, next_number()});
        path.flags = (path.flags & (FLAGS_OF_SIDE | PATH_IS_FADING | PATH_HAS_PASSAGE)) | PATH_HAS_SCATTERED;
        path.pdf = 0.0f, path.passage.distance = 0.0f, path.passage.crossings = 0;
        distance = free_path(dot(channel, as_seen_after(steps, medium).extinction), next_number());
        return true;
    }

    DEVICE bool end(const Job& job, u32 slot, Path& path, Hit& hit, bool survives) const {
        job.samples.journeys[slot].steps = steps;
        path.throughput = survives ? path.throughput * weight() : splat(0.0f);
        if (!survives) hit = no_hit(), path.flags &= ~(PATH_WANTS_GUIDE | PATH_SEES_BACKDROP);
        return false;
    }
};
