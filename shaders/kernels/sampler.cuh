// Owen-scrambled Sobol points, shuffled and padded as in Burley 2020, "Practical Hash-based Owen Scrambling".
//
// Each segment of a path has its own set of eight dimensions. A set covers both the direction of the segment
// and the light sample at its end, so that the two are stratified together.
#pragma once
#include "abi/job.h"
#include "base/packing.cuh"

// Each bit is flipped by a hash of the bits below it (Laine and Karras 2011, with Vegdahl's constants).
DEVICE u32 scramble_upwards(u32 x, u32 seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526c56u;
    return x ^ x * 0x53a22864u;
}

struct SampleId {
    // A hash of the render's seed and the pixel.
    u32 pixel_seed;
    u32 sample;
};

struct SampleSet {
    SobolEntry point;
    u32 seed;

    DEVICE SampleSet(const Job& job, SampleId id, u32 segment) {
        // The table holds 65,536 points; later samples take them again under another seed.
        seed = hash(id.pixel_seed + 0x9e3779b9u * (segment + (id.sample >> 16 << 10)));
        const u32 index = reverse_bits(scramble_upwards(reverse_bits(id.sample), seed));
        const SobolEntry low = job.sobol.load(index & 0xff), high = job.sobol.load(256 + (index >> 8 & 0xff));
        UNROLL for (u32 i = 0; i < 4; i++) point.pairs[i] = low.pairs[i] ^ high.pairs[i];
    }

    template <u32 Dimension> DEVICE float get() const {
        const u32 reversed = point.pairs[Dimension / 2] >> 16 * (Dimension % 2) & 0xffff;
        const u32 mixed = (seed + Dimension + 1) * 0x2c1b3c6du;
        return unit_float(reverse_bits(scramble_upwards(reversed, (mixed ^ mixed >> 15) * 0x297a2d39u)));
    }

    template <u32 Pair> DEVICE Vec2 get_pair() const { return {get<2 * Pair>(), get<2 * Pair + 1>()}; }

    // The first pair is the best distributed, and goes to what matters most.
    DEVICE Vec2 direction() const { return get_pair<0>(); }
    DEVICE Vec2 light() const { return get_pair<1>(); }
    DEVICE float roulette() const { return get<4>(); }
    DEVICE float lobe() const { return get<5>(); }
    // Only the first segment has a lens, and only later ones go straight through panes.
    DEVICE Vec2 lens() const { return get_pair<3>(); }
    DEVICE Vec2 panes() const { return get_pair<3>(); }
};
