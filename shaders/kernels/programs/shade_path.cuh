// All that happens to a path between two rays. Both schedulers sort paths by `kind_of`, and then call this.
#pragma once
#include "media/flight.cuh"
#include "programs/backdrop.cuh"
#include "programs/closest_hit.cuh"
#include "programs/inject.cuh"
#include "programs/view.cuh"

// Each has its own kernel, so that the common paths pay nothing for the rare ones.
enum class PathKind { Plain, Layered, Backdrop, View };

// For a path that gathers light. A card does not pass `PATH_IS_NESTED`, and so sends more paths to the rich build in haze.
DEVICE PathKind kind_of(const Job& job, u32 path_flags, const Hit& hit) {
    if (job.surroundings.is_rich && (path_flags & PATH_IS_IN_MEDIUM || is_in_haze(job, path_flags))) return PathKind::Layered;
    if (hit.primitive == NO_HIT) return path_flags & PATH_SEES_BACKDROP ? PathKind::Backdrop : PathKind::Plain;
    const u32 flags = part_at(job.geometry, hit).material;
    if (is_caught(job, path_flags, flags)) return PathKind::Backdrop;
    return path_flags & PATH_IS_IN_MEDIUM || flags & TRIANGLE_HAS_LAYERS ? PathKind::Layered : PathKind::Plain;
}

DEVICE bool ends_at_backdrop(const Job& job, const Path& path, const Hit& hit) {
    return path.has(PATH_SEES_BACKDROP) && (hit.primitive == NO_HIT || is_caught(job, path.flags, part_at(job.geometry, hit).material));
}

// A path that goes past this hit comes here again with its next.
DEVICE void note_what_shows(const Job& job, LobeSample& first, const Path& path, const Hit& hit) {
    const bool shows = hit.primitive != NO_HIT && !ends_at_backdrop(job, path, hit);
    first.object = shows ? hit.instance + 1 : 0;
    first.material = shows ? (part_at(job.geometry, hit).material & MATERIAL_BITS) + 1 : 0;
}

// In the rich build a ray may end before its hit, and a miss may come through a medium.
template <bool MayBeGuided> DEVICE void fly_and_shade(const Job& job, const Owner& owner, const Path& path, Hit hit, Shaded& shaded) {
    constexpr Shading S = Shading::Rich;
    const bool is_miss = hit.primitive == NO_HIT, sees_backdrop = ends_at_backdrop(job, path, hit);
    Vec3 on_ground;
    const float reach = sees_backdrop && is_miss && meets_ground(job, path, on_ground) ? length(on_ground - path.origin) : distance_to(job.geometry, path.ray(), hit);
    const Flight flight = fly(job, owner, path, reach);
    Path flown = path;
    flown.throughput *= flight.weight;
    // Each further copy of this would add a tenth to the time that the driver takes to compile.
    Surface surface;
    if (!is_miss && (!flight.scatters || path.has(PATH_WANTS_GUIDE))) surface = surface_at<S>(job, path.ray(), hit);
    if (flight.scatters) {
        // The guides are those of what lies behind, and so have none of the medium's noise.
        if (path.has(PATH_WANTS_GUIDE) && is_miss) {
            write_guide_of_sky(job, owner.slot, path, sky_along(job.lights, path.direction).radiance, sees_backdrop);
        } else if (path.has(PATH_WANTS_GUIDE)) {
            write_guide(job, owner.slot, path, material_on<S>(job, surface), splat(0.0f));
        }
        scatter_in_medium(job, owner, path, flight, shaded);
    } else if (!is_miss && !sees_backdrop) {
        closest_hit<S, MayBeGuided>(job, owner, path, hit, surface, flight.weight, shaded);
    } else if (sees_backdrop) {
        see_backdrop<S>(job, owner, flown, hit, [&] { return surface; }, shaded);
    } else {
        shaded.emitted += miss(job, owner.slot, flown);
    }
}

// `segment` counts the path's earlier rays. `gathered` is read only for a traced pixel's record.
template <PathKind K, Shading S, bool MayBeGuided, class Gathered> DEVICE Shaded
shade_path(const Job& job, u32 slot, SampleId id, const Path& path, Hit hit, u32 segment, Gathered gathered) {
    Owner owner = {slot, id, nullptr};
    Shaded shaded = {};
    const bool leaves_ground = path.has(PATH_LEAVES_GROUND);
    if (job.records.len > 0 && !leaves_ground) {
        owner.record = &job.records[segment];
        *owner.record = {1, path.origin, path.direction, path.throughput, gathered(), {}, NO_HIT, hit.instance};
        owner.record->light = NO_LIGHT;
    }
    const bool fills_layers = job.samples.lobes.len > 0 && path.depth == 0 && !leaves_ground;
    if (fills_layers) note_what_shows(job, job.samples.lobes[slot], path, hit);
    if constexpr (K == PathKind::View) {
        look(job, owner, path, hit, shaded);
    } else {
        if (may_meet_lamps(job.lights, path) && !leaves_ground)
            shaded.emitted = path.throughput * found_in_lamps<S>(job, slot, path, hit);
        const auto find_surface = [&] { return surface_at<S>(job, path.ray(), hit); };
        if constexpr (K == PathKind::Backdrop) {
            see_backdrop<S>(job, owner, path, hit, find_surface, shaded);
        } else if constexpr (S == Shading::Rich) {
            fly_and_shade<MayBeGuided>(job, owner, path, hit, shaded);
        } else if (K == PathKind::Layered || hit.primitive != NO_HIT) {
            Surface surface = find_surface();
            closest_hit<S, MayBeGuided>(job, owner, path, hit, surface, splat(1.0f), shaded);
        } else if (leaves_ground) {
            job.samples.backdrops[slot].ground_lit += path.throughput;
        } else {
            shaded.emitted += miss(job, slot, path);
        }
    }
    shaded.emitted = tamed(job, shaded.emitted, path.depth);
    if (owner.record) owner.record->emitted = shaded.emitted;
    if (fills_layers) {
        LobeSample& first = job.samples.lobes[slot];
        first.emitted += shaded.emitted;
        if (shaded.has_shadow_ray && shaded.shadow.marks & SHADOW_IS_DIRECT) first.unshadowed = average(shaded.shadow.radiance_if_lit);
    }
    return shaded;
}
