// The closest-hit program: gathers emission, samples a light, and sends the path on.
#pragma once
#include "lights/lamps.cuh"
#include "programs/crossing.cuh"
#include "programs/guide.cuh"
#include "programs/scatter.cuh"

template <Shading S> DEVICE Vec3 emission_at(const Job& job, u32 slot, const Path& path, Vec3 throughput, const Surface& surface, const Hit& hit) {
    const Emitter emitter = job.lights.emitters.load(surface.light);
    if (!emits_towards(emitter, surface.point.is_front)) return {};
    const Uvs uvs = S == Shading::Rich ? uvs_at(job, surface.material, hit) : surface.point.uvs();
    const Vec3 radiance = throughput * (radiance_of<S>(job, emitter, uvs) * weight_of_found_emitter(job.lights, path, emitter, surface.light));
    credit(job, slot, group_of(emitter), path, radiance);
    return radiance;
}

// What the medium or the haze leaves of a path's light at the end of its ray.
template <Shading S> DEVICE Vec3 left_at(const Job& job, u32 slot, const Path& path, const Surface& surface) {
    return transmittance_of<S>(job, slot, path.flags, path.passage.medium, {path.origin, path.direction, surface.point.distance / job.scene_units});
}

// A path may come upon the back of a body that it has not entered, as under the open surface of a pool.
template <Shading S> DEVICE Vec3 throughput_at(const Job& job, const Path& path, const Surface& surface, Vec3 left) {
    if (S < Shading::Full) return path.throughput;
    // What lies in a pane is `straight_through`'s to count.
    if (path.has(PATH_IS_NESTED) || may_cross(path, surface)) return path.throughput * left;
    return path.throughput * left * interior_transmittance(job.materials, surface.material, surface.point);
}

// All up to the light sample. It calls `go_on(Scatterer)` unless the path ends or goes past: a result that it
// returned would have to share the card's registers with the path that goes past. Only the rich build reads `flown`, the
// weight of the path's flight.
template <Shading S, class Scatter>
DEVICE void arrive(const Job& job, const Owner& owner, const Path& path, Hit hit, Surface& surface, Vec3 flown, Shaded& shaded, Scatter go_on) {
    if (S != Shading::Lambert) surface.point.footprint = path.passage.cone.width_at(surface.point.distance, job.scene_units);
    if (BounceRecord* record = owner.record) {
        record->triangle = hit.primitive;
        record->material = surface.material;
        record->position = surface.footing.position;
    }
    Vec3 throughput = throughput_at<S>(job, path, surface, S == Shading::Full ? left_at<S>(job, owner.slot, path, surface) : flown);
    if (is_culled(job, path, surface)) {
        go_past(job, path, surface, shaded);
        shaded.path.throughput = throughput;
        return;
    }
    const bool leaves_ground = path.has(PATH_LEAVES_GROUND), crosses = S >= Shading::Full && may_cross(path, surface);
    if (leaves_ground && !crosses) return;
    if (surface.light != NO_LIGHT && !leaves_ground) shaded.emitted += emission_at<S>(job, owner.slot, path, throughput, surface, hit);
    const bool is_last = path.depth > job.bounces;
    if (is_last && !crosses && !path.has(PATH_WANTS_GUIDE)) return;

    const Dressed<S> dressed = dress<S>(job, owner, path, surface, true);
    float glass_reflectance = GLASS_REFRACTS;
    if constexpr (S >= Shading::Full) {
        if (crosses && tries_to_cross(job, owner, path, surface, dressed, leaves_ground || is_last, throughput, glass_reflectance, shaded)) return;
    }
    const bool wants_guide = path.has(PATH_WANTS_GUIDE) && write_guide(job, owner.slot, path, dressed.material, shaded.emitted);
    if (is_last || leaves_ground) return;
    if (is_due_for_review(path)) {
        const float gain = review(job, owner, path);
        if (gain == 0.0f) return;
        throughput *= gain;
    }

    Scatterer<S> at = scatterer_of<S>(job, owner, path, surface, dressed, throughput, glass_reflectance);
    if (wants_guide) at.flags |= PATH_WANTS_GUIDE;
    go_on(at);
}

template <Shading S, bool MayBeGuided>
DEVICE void scatter(const Job& job, const Owner& owner, const Scatterer<S>& at, Shaded& shaded) {
    const auto sample_light = [&] {
        const SampleSet arriving(job, owner.id, at.depth);
        return sample_lights<S>(job, at.receiver, light_sample_of(arriving, at.depth), fresh_bits_of(arriving, owner.id));
    };
    if (samples_lights(at)) {
        const LightSample light = sample_light();
        connect_to_light(job, at, light, shaded);
        if (owner.record && light.pdf > 0.0f) {
            owner.record->light = light.light;
            owner.record->light_pdf = light.pdf;
            owner.record->light_radiance = shaded.shadow.radiance_if_lit;
        }
    }
    send_on<S, MayBeGuided>(job, at, dice_of(SampleSet(job, owner.id, at.depth + 1)), shaded);
    if constexpr (S == Shading::Rich) {
        const bool is_in_sight = !shaded.path.has(PATH_HAS_SCATTERED | PATH_IS_NESTED);
        if (at.rich.sparkles && is_in_sight && shaded.continues && !samples_lights(at)) add_sparkle(job, owner.slot, sample_light(), shaded);
    }
    if (owner.record) owner.record->bsdf_pdf = shaded.path.pdf;
}

template <Shading S, bool MayBeGuided>
DEVICE void closest_hit(const Job& job, const Owner& owner, const Path& path, Hit hit, Surface& surface, Vec3 flown, Shaded& shaded) {
    arrive<S>(job, owner, path, hit, surface, flown, shaded, [&](const Scatterer<S>& at) { scatter<S, MayBeGuided>(job, owner, at, shaded); });
}
