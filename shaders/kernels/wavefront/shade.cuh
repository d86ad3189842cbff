// Runs the closest-hit and miss programs over the queue, and packs what goes on into the next queues.
#pragma once
#include "programs/closest_hit.cuh"
#include "wavefront/queues.cuh"

template <Shading S> DEVICE Shaded shade_entry(const WavefrontParams& params, u32 index, u32& slot) {
    const Vec4 origin = read_entry(params.paths.origin_and_slot, index);
    const Vec4 direction = read_entry(params.paths.direction_and_pdf, index);
    const bool is_first = params.bounce == 0;
    const Vec4 throughput =
        is_first ? Vec4{1.0f, 1.0f, 1.0f, 0.0f} : read_entry(params.paths.throughput_and_normal, index);
    const Hit hit = {params.hit_leaves[index], params.hit_instances.len > 0 ? params.hit_instances[index] : 0};
    slot = bits_of(origin.w);
    const Path path = {xyz(origin), xyz(direction), xyz(throughput), direction.w, bits_of(throughput.w)};
    const SampleId id = pixel_sample_of_slot(params.job, slot).id;
    const auto gathered = [&] { return is_first ? Vec3{} : xyz(params.radiance[slot]); };
    const Shaded shaded = shade_path<S>(params.job, path, hit, params.bounce, id, gathered);
    if (is_first) {
        write_entry(params.radiance, slot, shaded.emitted, 0.0f);
    } else if (largest(shaded.emitted) > 0.0f) {
        gather(params, slot, shaded.emitted);
    }
    return shaded;
}

template <Shading S> DEVICE void shade_queue(const WavefrontParams& params, u32 thread_index) {
    const u32 length = split(params.counters[params.bounce].lengths).path;
    for (u32 index = thread_index; index - lane() < length; index += gridDim.x * BLOCK_THREADS) {
        Shaded shaded = {};
        u32 slot = 0;
        if (index < length) shaded = shade_entry<S>(params, index, slot);
        const QueueIndices at = reserve(params.counters[params.bounce + 1], shaded.continues, shaded.has_shadow_ray);
        if (shaded.continues) {
            const Path& path = shaded.path;
            write_entry(params.next_paths.origin_and_slot, at.path, path.origin, float_from_bits(slot));
            write_entry(params.next_paths.direction_and_pdf, at.path, path.direction, path.pdf);
            write_entry(params.next_paths.throughput_and_normal, at.path, path.throughput,
                        float_from_bits(path.normal));
        }
        if (shaded.has_shadow_ray) {
            const Ray& ray = shaded.shadow_ray;
            write_entry(params.shadow_rays.origin_and_slot, at.shadow_ray, ray.origin, float_from_bits(slot));
            write_entry(params.shadow_rays.direction_and_distance, at.shadow_ray, ray.direction, ray.distance);
            write_entry(params.shadow_rays.radiance_and_slot, at.shadow_ray, shaded.radiance_if_lit,
                        float_from_bits(slot));
        }
    }
}
