// Runs the steps of `shade_path` over a wave: in lanes for the common cases, and one by one for the rest.
#pragma once
#include "cpu/sample_lights.cuh"
#include "cpu/wave.cuh"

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

template <PathKind K, Shading S> DEVICE_STAGE void shade_one(const Job& job, Wave& wave, u32 round, u32 index) {
    const auto& [path, slot] = wave.paths(round).entries[index];
    wave.blame_slot(slot);
    const auto gathered = [&radiance = job.samples.radiance[slot]] { return xyz(radiance); };
    const Shaded shaded = shade_path<K, S, K == PathKind::Plain || S == Shading::Rich>(job, slot, wave.ids[slot], path, wave.hits[index], round, gathered);
    gather(job, slot, shaded.emitted);
    *wave.shadow_rays.push_if(shaded.has_shadow_ray) = {shaded.shadow, slot};
    *wave.paths(round + 1).push_if(shaded.continues) = {shaded.path, slot};
}

DEVICE_STAGE void shade_misses(const Job& shared_job, Wave& wave, u32 round, const u32* indices, u32 count) {
    const Job job = shared_job;
    Lanes<PathEntry> paths;
    paths.gather(count, [&](u32 i) { return &wave.paths(round).entries[indices[i]]; });
    Lanes<Vec3> found;
    if (job.lights.environment.texels.len > 0) {
        Lanes<Footprint> footprints;
        for_vectors(count,
                    [&](u64 i) { footprints.set(i, footprint_of(job.lights.environment, paths[i].path.direction)); });
        look_up(job.lights.environment, footprints, count, [&](u64 i, const SkyValue& sky) {
            found.set(i, found_in_environment(job.lights, sky, paths[i].path.pdf));
        });
    } else {
        for_vectors(count, [&](u64 i) { found.set(i, {}); });
    }
    for (u32 number = 0; number < job.lights.suns.len; number++) {
        const Sun sun = job.lights.suns[number];
        for_vectors(count, [&](u64 i) { found.set(i, found[i] + found_in_sun(job.lights, sun, paths[i].path)); });
        for (u32 i = 0; i < count && keeps_apart(job.samples, sun.group); i++)
            credit(job, paths[i].slot, sun.group, paths[i].path, paths[i].path.throughput * found_in_sun(job.lights, sun, paths[i].path));
    }
    for_vectors(count, [&](u64 i) { found.set(i, tamed(job, paths[i].path.throughput * found[i], paths[i].path.depth)); });
    for (u32 i = 0; i < count; i++) gather(job, paths[i].slot, found[i]);
}

DEVICE_STAGE void find_bare_scatterers(const Job& job, Wave& wave, u32 round, const u32* indices, u32 count,
                                       Lanes<Scatterer<Shading::Lambert>>& scatterers) {
    Lanes<PathEntry> paths;
    Lanes<Hit> hits;
    Lanes<Triangle> triangles;
    Lanes<Part> parts;
    Lanes<TexturedColor> colors;
    paths.gather(count, [&](u32 i) { return &wave.paths(round).entries[indices[i]]; });
    hits.gather(count, [&](u32 i) { return &wave.hits[indices[i]]; });
    triangles.gather(count, [&](u32 i) { return &job.geometry.triangles[hits[i].primitive]; });
    parts.gather(count, [&](u32 i) { return &job.geometry.parts[triangles[i].part]; });
    colors.gather(count, [&](u32 i) { return &job.materials.base_colors[parts[i].material & MATERIAL_BITS]; });
    for_vectors(count, [&](u64 i) {
        Path path = paths[i].path;
        Surface surface = surface_at<Shading::Lambert, true>(job, path.ray(), hits[i], triangles[i], parts[i]);
        scatterers.set(i, scatterer_at(path, surface, path.throughput,
                                       Bsdf<Shading::Lambert>{surface.point.shading_normal, colors[i].color}));
    });
}

template <Shading S> DEVICE_NOINLINE void find_scatterers(const Job& job, Wave& wave, u32 round, const u32* indices,
                                                          u32 count, Lanes<Scatterer<S>>& scatterers) {
    if constexpr (S == Shading::Lambert) {
        if (is_bare(job.geometry) && !(round == 0 && job.samples.guides.len > 0))
            return find_bare_scatterers(job, wave, round, indices, count, scatterers);
    }
    for (u32 i = 0; i < count; i++) {
        const auto& [path, slot] = wave.paths(round).entries[indices[i]];
        Shaded unused = {};
        const Hit& hit = wave.hits[indices[i]];
        Surface surface = surface_at<S>(job, path.ray(), hit);
        arrive<S>(job, {slot, wave.ids[slot], nullptr}, path, hit, surface, splat(1.0f), unused,
                  [&](const Scatterer<S>& at) __attribute__((always_inline)) { scatterers.set(i, at); });
    }
    for (u32 i = count; i < whole_vectors(count); i++) scatterers.set(i, scatterers[0]);
}

// For hits that emit nothing, and that are sure to scatter.
template <Shading S>
DEVICE_STAGE void shade_hits(const Job& shared_job, Wave& wave, u32 round, const u32* indices, u32 count) {
    const Job job = shared_job;
    Lanes<Scatterer<S>> scatterers;
    find_scatterers<S>(shared_job, wave, round, indices, count, scatterers);

    u32 slots[LANES];
    Lanes<SampleId> ids;
    for (u32 i = 0; i < whole_vectors(count); i++) {
        slots[i] = wave.paths(round).entries[indices[i]].slot;
        ids.set(i, wave.ids[slots[i]]);
    }
    Lanes<LightQuery> queries;
    Lanes<Dice> dice;
    for_vectors(count, [&](u64 i) {
        const u32 depth = scatterers[i].depth;
        const SampleSet arriving(job, ids[i], depth);
        queries.set(i, {scatterers[i].receiver, light_sample_of(arriving, depth), fresh_bits_of(arriving, ids[i])});
    });
    for_vectors(count, [&](u64 i) { dice.set(i, dice_of(SampleSet(job, ids[i], scatterers[i].depth + 1))); });
    Lanes<LightSample> lights;
    sample_lights<S>(shared_job, queries, count, lights);

    Lanes<ShadowEntry> shadow_rays;
    Lanes<PathEntry> paths;
    u32 has_shadow_ray[LANES], continues[LANES];
    for_surfaces<S>(count, [&](u64 i) {
        const Scatterer<S> at = scatterers[i];
        const LightSample light = lights[i];
        Shaded shaded = {};
        if (samples_lights(at)) connect_to_light(job, at, light, shaded);
        shadow_rays.set(i, {shaded.shadow, slots[i]});
        has_shadow_ray[i] = shaded.has_shadow_ray;
    });
    const auto send = [&]<bool MayBeGuided>(u64 i) {
        Shaded shaded = {};
        send_on<S, MayBeGuided>(job, scatterers[i], dice[i], shaded);
        paths.set(i, {shaded.path, slots[i]});
        continues[i] = shaded.continues;
    };
    if (S == Shading::Lambert && job.guiding.cells.len == 0) for_vectors(count, [&](u64 i) { send.template operator()<false>(i); });
    else for (u32 i = 0; i < count; i++) send.template operator()<true>(i);
    for (u32 i = count; i < whole_vectors(count); i++) has_shadow_ray[i] = continues[i] = false;
    shadow_rays.scatter(count, [&](u32 i) { return wave.shadow_rays.push_if(has_shadow_ray[i]); });
    paths.scatter(count, [&](u32 i) { return wave.paths(round + 1).push_if(continues[i]); });
}

// The usual misses and hits, and all others. Whether a ray hit is a coin's toss, so nothing here branches on that. The
// copies and the counts stay in registers.
DEVICE_NOINLINE void sort_paths(const Job& job, Wave& wave, u32 round, Selection& misses, Selection& hits, Selection& others) {
    const Queue<PathEntry>& paths = wave.paths(round);
    const Geometry geometry = job.geometry;
    const u32 count = paths.count, bounces = job.bounces;
    const bool has_lamps = job.lights.lamps.len > 0, has_layers = job.samples.lobes.len > 0;
    const u32 unusual_flags[2] = {PATH_LEAVES_GROUND | PATH_SEES_BACKDROP | PATH_WANTS_GUIDE | PATH_IS_IN_MEDIUM,
                                  PATH_LEAVES_GROUND | PATH_IS_IN_MEDIUM | (round > 0 ? PATH_WANTS_GUIDE : 0)};
    u32 miss_count = 0, candidates = 0, hit_count = 0;
    for (u32 i = 0; i < count; i++) {
        const Path& path = paths.entries[i].path;
        const bool is_hit = wave.hits[i].primitive != NO_HIT;
        if (path.has(unusual_flags[is_hit]) || (has_layers && path.depth == 0) ||
            (has_lamps && may_meet_lamps(job.lights, path) && heads_for_a_lamp(job.lights, path))) {
            others.add_if(true, i);
            continue;
        }
        misses.indices[miss_count] = hits.indices[candidates] = i;
        miss_count += !is_hit, candidates += is_hit;
    }
    for (u32 i = 0; i < candidates; i++) {
        const u32 index = hits.indices[i];
        const Path& path = paths.entries[index].path;
        const Part part = part_at(geometry, wave.hits[index]);
        const u32 unusual = TRIANGLE_HAS_LAYERS | (path.has(PATH_HAS_SCATTERED) ? 0 : TRIANGLE_IS_SINGLE_SIDED | TRIANGLE_IS_UNSEEN) |
                            (path.has(PATH_SEES_BACKDROP) ? job.catchers : 0);
        if (part.label_count | (part.material & unusual) | u32(is_due_for_review(path))) {
            others.add_if(true, index);
            continue;
        }
        hits.indices[hit_count] = index;
        hit_count += path.depth <= bounces;
    }
    misses.count = miss_count, hits.count = hit_count;
}

// `S` serves the materials with no layers.
template <Shading S> DEVICE_NOINLINE void shade(const Job& job, Wave& wave, u32 round) {
    const Queue<PathEntry>& paths = wave.paths(round);
    wave.paths(round + 1).count = wave.shadow_rays.count = 0;
    if (job.injection && round == 0) wave.blame_slot(0), inject_fault(job, job.injection);
    // Exceptions and records each belong to one path, and haze takes all paths to the rich build.
    const bool uses_lanes = !VALIDATE && job.records.len == 0 && job.view == VIEW_LIGHT && job.surroundings.haze_density == 0.0f;
    Selection misses, hits, others;
    if (uses_lanes) sort_paths(job, wave, round, misses, hits, others);
    else for (u32 i = 0; i < paths.count; i++) others.add_if(true, i);
    for (u32 i = 0; i < others.count; i++) {
        const u32 index = others.indices[i];
        const bool gathers_light = job.view == VIEW_LIGHT;
        switch (gathers_light ? kind_of(job, paths.entries[index].path.flags, wave.hits[index]) : PathKind::View) {
        case PathKind::Plain: shade_one<PathKind::Plain, S>(job, wave, round, index); break;
        case PathKind::Layered:
            if (job.surroundings.is_rich) shade_one<PathKind::Layered, Shading::Rich>(job, wave, round, index);
            else shade_one<PathKind::Layered, Shading::Full>(job, wave, round, index);
            break;
        case PathKind::Backdrop: shade_one<PathKind::Backdrop, Shading::Lambert>(job, wave, round, index); break;
        case PathKind::View: shade_one<PathKind::View, Shading::Lambert>(job, wave, round, index); break;
        }
    }
    if (job.lights.environment.texels.len > 0 || job.lights.suns.len > 0) {
        misses.for_lanefuls([&](const u32* indices, u32 lanes) { shade_misses(job, wave, round, indices, lanes); });
    }
    hits.for_lanefuls([&](const u32* indices, u32 lanes) { shade_hits<S>(job, wave, round, indices, lanes); });
}
