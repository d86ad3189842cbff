// The closest-hit program: gathers emission, samples a light, and sends the path on.
#pragma once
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
    float light_pdf = 0.0f;
    if (path.pdf > 0.0f) {
        const Receiver receiver = {path.origin, path.normal ? unpack_direction(path.normal) : Vec3{}};
        light_pdf = job.lights.tree_chance * chance_of_emitter(job.lights, receiver, surface.light) *
                    TriangleView(emitter, path.origin).pdf(path.direction);
    }
    return radiance_of<S>(job, emitter, surface.point.uv) * weight_of_found_light(path.pdf, light_pdf);
}

// `arriving` is the sample set of the segment that ends here.
template <Shading S> DEVICE void closest_hit(const Job& job, Path path, Hit hit, u32 bounce, SampleId id,
                                             const SampleSet& arriving, BounceRecord* record, Shaded& shaded) {
    const Surface surface = surface_at<S>(job, path.ray(), hit);
    if (record) {
        record->triangle = surface.triangle_id;
        record->material = surface.material;
        record->position = surface.position_in_world;
    }
    const bool is_lamp = surface.material == LAMP_MATERIAL;
    if (S == Shading::Full && !is_lamp) path.throughput *= interior_transmittance<S>(job.materials, surface.material, surface.point);
    if (surface.light != NO_LIGHT) shaded.emitted = path.throughput * emission_at<S>(job, path, surface);
    if (is_lamp || bounce > job.bounces) return;

    const Bsdf<S> bsdf = make_bsdf<S>(job.materials, surface.material, surface.point);
    const Receiver receiver = {ray_origin(surface, surface.point.geometric_normal, false),
                               bsdf.transmits() ? Vec3{} : surface.point.shading_normal};
    if (bsdf.has_rough_lobe()) {
        const LightSample light = sample_lights<S>(job, receiver, light_sample_of(arriving, bounce), hash(arriving.seed + id.sample));
        if (light.pdf > 0.0f) {
            const BsdfValue scattered = evaluate_bsdf(bsdf, light.direction);
            const float weight = light.is_point ? 1.0f : mis_weight(light.pdf, scattered.pdf);
            shaded.radiance_if_lit = tamed(job, path.throughput * scattered.value * light.radiance * (weight / light.pdf), bounce + 1);
            shaded.shadow_ray = shadow_ray_from(surface, light.direction, light.distance, bsdf.transmits());
            shaded.has_shadow_ray = largest(shaded.radiance_if_lit) > 0.0f;
        }
        if (record && light.pdf > 0.0f) {
            record->light = light.light;
            record->light_pdf = light.pdf;
            record->light_radiance = shaded.radiance_if_lit;
        }
    }

    const SampleSet leaving(job, id, bounce + 1);
    const BsdfSample sample = sample_bsdf(bsdf, leaving.direction(), leaving.lobe());
    const Vec3 throughput = path.throughput * sample.weight;
    const float survival = minimum(largest(throughput) * (1.0f / ROULETTE_THROUGHPUT), 1.0f);
    shaded.continues = leaving.roulette() < survival;
    const bool needs_normal = job.lights.tree_chance > 0.0f && !bsdf.transmits();
    shaded.path = {ray_origin(surface, sample.direction, bsdf.transmits()), sample.direction, throughput / survival,
                   sample.is_delta ? 0.0f : sample.pdf, needs_normal ? pack_direction(receiver.normal) : 0};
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
    if (hit.leaf == NO_HIT) {
        shaded.emitted = path.throughput * miss(job, path, bounce);
    } else {
        closest_hit<S>(job, path, hit, bounce, id, SampleSet(job, id, bounce), record, shaded);
    }
    shaded.emitted = tamed(job, shaded.emitted, bounce);
    if (record) record->emitted = shaded.emitted;
    return shaded;
}
