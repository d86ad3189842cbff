// The first and the last kernel of a batch.
#include "film.cuh"
#include "wavefront/queues.cuh"

BLOCK_KERNEL(generate, WavefrontParams, 12) {
    const Job& job = params.job;
    const u32 slot = thread_index, slot_count = job.batch.pixel_count << job.batch.sample_shift;
    const bool is_wanted = slot < slot_count && !is_retired(job.film, film_pixel_of_slot(job.batch, slot));
    u32 index = slot;
    if (job.film.noise.len > 0) {
        index = reserve(params.counters[0], is_wanted, false).path;
    } else if (slot == 0) {
        params.counters[0].lengths = slot_count;
    }
    if (!is_wanted) return;
    const PixelSample pixel = pixel_sample_of_slot(job, slot);
    const Path path = ray_gen(job, pixel, SampleSet(job, pixel.id, 0));
    write_entry(params.paths.origin_and_slot, index, path.origin, float_from_bits(slot));
    write_entry(params.paths.direction_and_pdf, index, path.direction, path.pdf);
}

KERNEL(accumulate, WavefrontParams) {
    const Batch& batch = params.job.batch;
    blame(batch.first_pixel + thread_index, batch.first_sample);
    add_samples(params.job.film, batch.first_pixel + thread_index, 1 << batch.sample_shift,
                [&](u32 i) { return xyz(params.radiance.load((thread_index << batch.sample_shift) + i)); });
}
