// All that a path knows of itself. Nothing about it follows from the kernel or the round that it is in.
#pragma once
#include "base/packing.cuh"
#include "traversal/ray.cuh"

// It has left a rough surface, so it gathers light and no longer carries a sharp view.
constexpr u32 PATH_HAS_SCATTERED = 1;
// It has met only mirrors and smooth glass.
constexpr u32 PATH_WANTS_GUIDE = 2;
// What lies past the scene goes to the matte.
constexpr u32 PATH_SEES_BACKDROP = 4;
// It rises from the ground, to find out whether the sky shows.
constexpr u32 PATH_LEAVES_GROUND = 8;
// Its `Passage` says something.
constexpr u32 PATH_HAS_PASSAGE = 16;
// What it runs through absorbs or scatters.
constexpr u32 PATH_IS_IN_MEDIUM = 32;
// As `programs/roulette.cuh` has it.
constexpr u32 PATH_IS_FADING = 64;
// It has left a surface at which it merges with photons, if there are any.
constexpr u32 PATH_HAS_DIFFUSED = 128;
// It is inside the bodies that its slot's `Nest` lists.
constexpr u32 PATH_IS_NESTED = 256;

// The beam that a ray stands for (Akenine-Moller et al. 2019), as if all surfaces were flat.
struct Cone {
    float width;
    // In radians.
    float spread;

    // The distance and the result are in the file's units.
    DEVICE float width_at(float distance, float scene_units) const { return multiply_add(spread, distance, width * scene_units); }
};

// What only some paths need to know of their way.
struct Passage {
    // Since it last scattered: how far the origin has moved on through panes, and through how many faces.
    float distance;
    u32 crossings;
    // With `PATH_IS_IN_MEDIUM`: that material's number or, in the rich build, its place in the `Nest`.
    u32 medium;
    // With `Job::tracks_cones`.
    Cone cone;
};

struct Path {
    Vec3 origin;
    Vec3 direction;
    Vec3 throughput;
    // Of the direction, per steradian; 0 when no light sample could have found it.
    float pdf;
    // The one that guided the light sample where it last scattered, from `pack_direction<NORMAL_BITS>`, or 0.
    u32 normal;
    // How often it has scattered.
    u32 depth;
    u32 flags;
    Passage passage;

    static constexpr u32 NORMAL_BITS = 11;

    DEVICE bool has(u32 flag) const { return (flags & flag) != 0; }
    DEVICE Ray ray() const { return {origin, direction, NO_LIMIT}; }
    DEVICE Vec3 last_scattering() const { return multiply_add(direction, -passage.distance, origin); }
};
