// The closest-hit program: gathers emission, samples a light, and sends the path on.
#pragma once
#include "lights/lamps.cuh"
#include "programs/inject.cuh"
#include "programs/miss.cuh"
#include "surface.cuh"

// Paths weaker than this play Russian roulette, and those that survive are raised to it.
constexpr float ROULETTE_THROUGHPUT = 0.18f;

struct Shaded {
    Vec3 emitted;
    bool has_shadow_ray;
    Ray shadow_ray;
    Vec3 radiance_if_lit;
    bool continues;
    Path path;
};

// `vertices` counts the surfaces between the light and the camera. Only indirect light is clamped.
DEVICE Vec3 tamed(const Job& job, Vec3 radiance, u32 vertices) {
    if (!is_finite(radiance.x + radiance.y + radiance.z)) {
        raise_exception(EXCEPTION_INVALID_RADIANCE, 0);
        return {};
    }
    const float peak = largest(radiance);
    return vertices > 1 && peak > job.clamp ? radiance * (job.clamp / peak) : radiance;
}

template <Shading S> DEVICE Vec3 emission_at(const Job& job, const Path& path, const Surface& surface) {
    const Emitter emitter = job.lights.emitters.load(surface.light);
    if (!emits_towards(emitter, surface.point.is_front)) return {};
    return radiance_of<S>(job, emitter, surface.point.uv) *
           weight_of_found_emitter(job.lights, path, emitter, surface.light);
}

// A hit that sends light on.
template <Shading S> struct Scatterer {
    Footing footing;
    Receiver receiver;
    // Of the path that arrives.
    Vec3 throughput;
    Bsdf<S> bsdf;
};

template <Shading S> DEVICE Vec3 throughput_at(const Job& job, const Path& path, const Surface& surface) {
    if (S != Shading::Full) return path.throughput;
    return path.throughput * interior_transmittance<S>(job.materials, surface.material, surface.point);
}

template <Shading S> DEVICE Scatterer<S> scatterer_at(const Surface& surface, Vec3 throughput, Bsdf<S> bsdf) {
    Receiver receiver = {ray_origin(surface.footing, surface.footing.normal, false),
                         bsdf.transmits() ? Vec3{} : surface.point.shading_normal};
    return {surface.footing, receiver, throughput, bsdf};
}

DEVICE u32 fresh_bits_of(const SampleSet& arriving, SampleId id) { return hash(arriving.seed + id.sample); }

template <Shading S> DEVICE void connect_to_light(const Job& job, const Scatterer<S>& at, const LightSample& light,
                                                  u32 bounce, Shaded& shaded) {
    if (!(light.pdf > 0.0f)) return;
    const BsdfValue scattered = evaluate_bsdf(at.bsdf, light.direction);
    const float weight = light.is_point ? 1.0f : mis_weight(light.pdf, scattered.pdf);
    shaded.radiance_if_lit =
        tamed(job, at.throughput * scattered.value * light.radiance * (weight / light.pdf), bounce + 1);
    shaded.shadow_ray = shadow_ray_from(at.footing, light.direction, light.distance, at.bsdf.transmits());
    shaded.has_shadow_ray = largest(shaded.radiance_if_lit) > 0.0f;
}

// The random numbers that send a path on.
struct Dice {
    Vec2 direction;
    float lobe, roulette;
};

DEVICE Dice dice_of(const SampleSet& leaving) { return {leaving.direction(), leaving.lobe(), leaving.roulette()}; }

template <Shading S> DEVICE void send_on(const Job& job, const Scatterer<S>& at, const Dice& dice, Shaded& shaded) {
    const BsdfSample sample = sample_bsdf(at.bsdf, dice.direction, dice.lobe);
    const Vec3 throughput = at.throughput * sample.weight;
    const float survival = minimum(largest(throughput) * (1.0f / ROULETTE_THROUGHPUT), 1.0f);
    shaded.continues = dice.roulette < survival;
    const bool needs_normal = job.lights.tree_chance > 0.0f && !at.bsdf.transmits();
    shaded.path = {ray_origin(at.footing, sample.direction, at.bsdf.transmits()), sample.direction,
                   throughput / survival, sample.is_delta ? 0.0f : sample.pdf,
                   needs_normal ? pack_direction(at.receiver.normal) : 0};
}

template <Shading S> DEVICE void closest_hit(const Job& job, const Path& path, Hit hit, u32 bounce, SampleId id,
                                             BounceRecord* record, Shaded& shaded) {
    const Surface surface = surface_at<S>(job, path.ray(), hit, job.geometry.triangles.load(hit.leaf));
    if (record) {
        record->triangle = surface.triangle_id;
        record->material = surface.material;
        record->position = surface.footing.position;
    }
    const Vec3 throughput = throughput_at<S>(job, path, surface);
    if (surface.light != NO_LIGHT) shaded.emitted += throughput * emission_at<S>(job, path, surface);
    if (bounce > job.bounces) return;

    const Scatterer<S> at =
        scatterer_at(surface, throughput, make_bsdf<S>(job.materials, surface.material, surface.point));
    if (at.bsdf.has_rough_lobe()) {
        const SampleSet arriving(job, id, bounce);
        const LightSample light =
            sample_lights<S>(job, at.receiver, light_sample_of(arriving, bounce), fresh_bits_of(arriving, id));
        connect_to_light(job, at, light, bounce, shaded);
        if (record && light.pdf > 0.0f) {
            record->light = light.light;
            record->light_pdf = light.pdf;
            record->light_radiance = shaded.radiance_if_lit;
        }
    }
    send_on(job, at, dice_of(SampleSet(job, id, bounce + 1)), shaded);
    if (record) record->bsdf_pdf = shaded.path.pdf;
}

// All that happens to a path between two rays. `gathered` is read only for a traced pixel's record.
template <Shading S, class Gathered>
DEVICE Shaded shade_path(const Job& job, const Path& path, Hit hit, u32 bounce, SampleId id, Gathered gathered) {
    if (job.injection && bounce == 0) inject_fault(job);
    BounceRecord* record = job.records.len > 0 ? &job.records[bounce] : nullptr;
    if (record) {
        *record = {1, path.origin, path.direction, path.throughput, gathered(), {}, NO_HIT, hit.instance};
        record->light = NO_LIGHT;
    }
    Shaded shaded = {};
    if (may_meet_lamps(job.lights, bounce)) shaded.emitted = path.throughput * found_in_lamps(job, path, hit);
    if (hit.leaf == NO_HIT) {
        shaded.emitted += path.throughput * miss(job.lights, path, bounce);
    } else {
        closest_hit<S>(job, path, hit, bounce, id, record, shaded);
    }
    shaded.emitted = tamed(job, shaded.emitted, bounce);
    if (record) record->emitted = shaded.emitted;
    return shaded;
}
