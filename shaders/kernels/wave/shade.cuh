// Runs the closest-hit and miss programs over a wave: in lanes for the common cases, and one by one for the rest.
#pragma once
#include "wave/sample_lights.cuh"
#include "wave/wave.cuh"

// Entries of the queue of paths.
struct Selection {
    u32 count = 0;
    u32 indices[WAVE_PATHS + VECTOR_LANES];

    DEVICE void add_if(bool is_member, u32 index) {
        indices[count] = index;
        count += is_member;
    }

    // `body(indices, count)`. Spare lanes repeat the first entry.
    template <class Body> DEVICE void for_lanefuls(Body body) {
        for (u32 i = 0; count > 0 && i < VECTOR_LANES; i++) indices[count + i] = indices[0];
        for (u32 first = 0; first < count; first += LANES) body(indices + first, minimum(count - first, LANES));
    }
};

// Only Lambert surfaces are simple enough for vectors.
template <Shading S, class Body> DEVICE void for_surfaces(u32 count, Body body) {
    if constexpr (S == Shading::Lambert) for_vectors(count, body);
    else for (u32 i = 0; i < count; i++) body(i);
}

template <Shading S> DEVICE_NOINLINE void shade_one(const Job& job, Wave& wave, u32 bounce, u32 index) {
    const auto& [path, slot] = wave.paths(bounce).entries[index];
    wave.blame_slot(slot);
    const auto gathered = [&radiance = wave.radiance[slot]] { return radiance; };
    const Shaded shaded = shade_path<S>(job, path, wave.hits[index], bounce, wave.ids[slot], gathered);
    wave.radiance[slot] += shaded.emitted;
    *wave.shadow_rays.push_if(shaded.has_shadow_ray) = {shaded.shadow_ray, shaded.radiance_if_lit, slot};
    *wave.paths(bounce + 1).push_if(shaded.continues) = {shaded.path, slot};
}

DEVICE_STAGE void shade_misses(const Job& shared_job, Wave& wave, u32 bounce, const u32* indices, u32 count) {
    const Job job = shared_job;
    Lanes<PathEntry> paths;
    paths.gather(count, [&](u32 i) { return &wave.paths(bounce).entries[indices[i]]; });
    Lanes<Vec3> found;
    if (job.lights.environment.texels.len > 0) {
        Lanes<Footprint> footprints;
        for_vectors(count,
                    [&](u64 i) { footprints.set(i, footprint_of(job.lights.environment, paths[i].path.direction)); });
        look_up(job.lights.environment, footprints, count, [&](u64 i, const SkyValue& sky) {
            found.set(i, found_in_environment(job.lights, sky, paths[i].path));
        });
    } else {
        for_vectors(count, [&](u64 i) { found.set(i, {}); });
    }
    for (u32 number = 0; number < suns_in_view(job.lights, bounce); number++) {
        const Sun sun = job.lights.suns[number];
        for_vectors(count, [&](u64 i) { found.set(i, found[i] + found_in_sun(job.lights, sun, paths[i].path)); });
    }
    for_vectors(count, [&](u64 i) { found.set(i, tamed(job, paths[i].path.throughput * found[i], bounce)); });
    for (u32 i = 0; i < count; i++) wave.radiance[paths[i].slot] += found[i];
}

DEVICE_STAGE void find_bare_scatterers(const Job& job, Wave& wave, u32 bounce, const u32* indices, u32 count,
                                       Lanes<Scatterer<Shading::Lambert>>& scatterers) {
    Lanes<PathEntry> paths;
    Lanes<Hit> hits;
    Lanes<Triangle> triangles;
    Lanes<TexturedColor> colors;
    paths.gather(count, [&](u32 i) { return &wave.paths(bounce).entries[indices[i]]; });
    hits.gather(count, [&](u32 i) { return &wave.hits[indices[i]]; });
    triangles.gather(count, [&](u32 i) { return &job.geometry.triangles[hits[i].leaf]; });
    colors.gather(count,
                  [&](u32 i) { return &job.materials.base_colors[triangles[i].material & ~TRIANGLE_HAS_CUTOUT]; });
    for_vectors(count, [&](u64 i) {
        Path path = paths[i].path;
        Surface surface = surface_at<Shading::Lambert, true>(job, path.ray(), hits[i], triangles[i]);
        scatterers.set(i, scatterer_at(surface, path.throughput, lambert_bsdf(colors[i], surface.point)));
    });
}

template <Shading S> DEVICE_NOINLINE void find_scatterers(const Job& job, Wave& wave, u32 bounce, const u32* indices,
                                                          u32 count, Lanes<Scatterer<S>>& scatterers) {
    if constexpr (S == Shading::Lambert) {
        if (is_bare(job.geometry)) return find_bare_scatterers(job, wave, bounce, indices, count, scatterers);
    }
    for (u32 i = 0; i < count; i++) {
        const Path& path = wave.paths(bounce).entries[indices[i]].path;
        const Hit& hit = wave.hits[indices[i]];
        const Surface surface = surface_at<S>(job, path.ray(), hit, job.geometry.triangles[hit.leaf]);
        const Bsdf<S> bsdf = make_bsdf<S>(job.materials, surface.material, surface.point);
        scatterers.set(i, scatterer_at(surface, throughput_at<S>(job, path, surface), bsdf));
    }
    for (u32 i = count; i < whole_vectors(count); i++) scatterers.set(i, scatterers[0]);
}

// For hits that emit nothing, before the last bounce.
template <Shading S>
DEVICE_STAGE void shade_hits(const Job& shared_job, Wave& wave, u32 bounce, const u32* indices, u32 count) {
    const Job job = shared_job;
    Lanes<Scatterer<S>> scatterers;
    find_scatterers<S>(shared_job, wave, bounce, indices, count, scatterers);

    u32 slots[LANES];
    Lanes<SampleId> ids;
    for (u32 i = 0; i < whole_vectors(count); i++) {
        slots[i] = wave.paths(bounce).entries[indices[i]].slot;
        ids.set(i, wave.ids[slots[i]]);
    }
    Lanes<LightQuery> queries;
    Lanes<Dice> dice;
    for_vectors(count, [&](u64 i) {
        const SampleSet arriving(job, ids[i], bounce);
        queries.set(i, {scatterers[i].receiver, light_sample_of(arriving, bounce), fresh_bits_of(arriving, ids[i])});
    });
    for_vectors(count, [&](u64 i) { dice.set(i, dice_of(SampleSet(job, ids[i], bounce + 1))); });
    Lanes<LightSample> lights;
    sample_lights<S>(shared_job, queries, count, lights);

    Lanes<ShadowEntry> shadow_rays;
    Lanes<PathEntry> paths;
    u32 has_shadow_ray[LANES], continues[LANES];
    for_surfaces<S>(count, [&](u64 i) {
        const Scatterer<S> at = scatterers[i];
        const LightSample light = lights[i];
        Shaded shaded = {};
        if (at.bsdf.has_rough_lobe()) connect_to_light(job, at, light, bounce, shaded);
        shadow_rays.set(i, {shaded.shadow_ray, shaded.radiance_if_lit, slots[i]});
        has_shadow_ray[i] = shaded.has_shadow_ray;
    });
    for_surfaces<S>(count, [&](u64 i) {
        Shaded shaded = {};
        send_on(job, scatterers[i], dice[i], shaded);
        paths.set(i, {shaded.path, slots[i]});
        continues[i] = shaded.continues;
    });
    for (u32 i = count; i < whole_vectors(count); i++) has_shadow_ray[i] = continues[i] = false;
    shadow_rays.scatter(count, [&](u32 i) { return wave.shadow_rays.push_if(has_shadow_ray[i]); });
    paths.scatter(count, [&](u32 i) { return wave.paths(bounce + 1).push_if(continues[i]); });
}

template <Shading S> DEVICE_NOINLINE void shade(const Job& job, Wave& wave, u32 bounce) {
    const u32 count = wave.paths(bounce).count;
    wave.paths(bounce + 1).count = wave.shadow_rays.count = 0;
    // Exceptions, records and injected faults each belong to one path.
    if (VALIDATE || job.records.len > 0 || job.injection) {
        for (u32 i = 0; i < count; i++) shade_one<S>(job, wave, bounce, i);
        return;
    }
    Selection misses, all_hits, hits, emitters;
    for (u32 i = 0; i < count; i++) {
        if (may_meet_lamps(job.lights, bounce) && heads_for_a_lamp(job.lights, wave.paths(bounce).entries[i].path)) {
            emitters.add_if(true, i);
            continue;
        }
        misses.add_if(wave.hits[i].leaf == NO_HIT, i);
        all_hits.add_if(wave.hits[i].leaf != NO_HIT, i);
    }
    for (u32 i = 0; i < all_hits.count; i++) {
        const u32 index = all_hits.indices[i];
        const bool emits = job.geometry.triangles[wave.hits[index].leaf].light != NO_LIGHT;
        emitters.add_if(emits, index);
        hits.add_if(!emits, index);
    }
    for (u32 i = 0; i < emitters.count; i++) shade_one<S>(job, wave, bounce, emitters.indices[i]);
    if (job.lights.environment.texels.len > 0 || job.lights.suns.len > 0) {
        misses.for_lanefuls([&](const u32* indices, u32 lanes) { shade_misses(job, wave, bounce, indices, lanes); });
    }
    if (bounce > job.bounces) return;
    hits.for_lanefuls([&](const u32* indices, u32 lanes) { shade_hits<S>(job, wave, bounce, indices, lanes); });
}
