// Runs `explore` over a round's paths, a thread for each.
#include "optix/rays.cuh"
#include "programs/explore.cuh"

OPTIX_PROGRAM(raygen, optix_explore) {
    const WavefrontParams& params = queues();
    const u32 index = launch_index();
    if (index >= split(counters_of(params, 0).lengths).first) return;
    show_progress(index);
    const Vec4 origin = read_entry(params.paths.origin_and_slot, index);
    const u32 slot = slot_in(origin);
    Path path = read_path(params.job, params.paths, index, origin, params.round == 0);
    Hit hit = read_hit(params, index);
    const auto trace_short = [](const Ray& ray) {
        Hit found = no_hit();
        const u64 address = reinterpret_cast<u64>(&found);
        Payload payload = {{u32(address), u32(address >> 32)}};
        trace_checked(ray, 0, optix_launch.params.filters_paths ? 0 : RAY_SKIPS_ANY_HIT, payload);
        return found;
    };
    if (!explore(params.job, {slot, pixel_sample_of_slot(params.job, slot).id, nullptr}, path, hit, trace_short)) return;
    write_path(params.paths, index, path, slot, false);
    params.hits[index] = hit;
}

OPTIX_PROGRAM(closesthit, hand_back_hit) { *reinterpret_cast<Hit*>(joined(payload_word<0>(), payload_word<1>())) = current_hit(); }

OPTIX_PROGRAM(anyhit, filter_path) {
    if (!stops_at_current_hit<CrossingMark>(nullptr)) ignore_hit();
}

OPTIX_PROGRAM(exception, log) { blame_caught_exception_on(queues().paths.origin_and_slot.elements[launch_index()]); }
