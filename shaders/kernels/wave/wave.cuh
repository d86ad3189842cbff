// The paths that one core has in flight.
#pragma once
#include "abi/wavefront.h"
#include "programs/closest_hit.cuh"
#include "wave/lanes.cuh"

// A slot is a sample's place in the wave. A pixel's samples follow each other.
struct PathEntry {
    Path path;
    u32 slot;

    DEVICE Ray ray() const { return path.ray(); }
};

struct ShadowEntry {
    Ray shadow_ray;
    Vec3 radiance_if_lit;
    u32 slot;

    DEVICE Ray ray() const { return shadow_ray; }
};

template <class Entry> struct Queue {
    u32 count = 0;
    // Entries are written before it is known whether they stay.
    Entry entries[WAVE_PATHS + VECTOR_LANES];

    DEVICE Entry* push_if(bool stays) {
        Entry* place = entries + count;
        count += stays;
        return place;
    }
};

struct Wave {
    SampleId ids[WAVE_PATHS];
    u32 film_pixels[WAVE_PATHS];
    Vec3 radiance[WAVE_PATHS];

    Queue<PathEntry> path_queues[2];
    Queue<ShadowEntry> shadow_rays;
    // Of the queue that was traced last.
    Hit hits[WAVE_PATHS];

    DEVICE Queue<PathEntry>& paths(u32 bounce) { return path_queues[bounce % 2]; }
    DEVICE void blame_slot(u32 slot) const { blame(film_pixels[slot], ids[slot].sample); }
};
