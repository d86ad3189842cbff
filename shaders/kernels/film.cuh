// Adds samples to a pixel, in their order, so that the sum does not depend on how launches split them.
#pragma once
#include "abi/film.h"

DEVICE bool is_retired(const Film& film, u32 pixel) { return film.noise.len > 0 && film.noise[pixel].retired; }

// `radiance_of(i)` gives the i-th of `count` samples.
template <class Radiance> DEVICE void add_samples(const Film& film, u32 pixel, u32 count, Radiance radiance_of) {
    if (is_retired(film, pixel)) return;
    FilmPixel total = film.radiance[pixel];
    float sum_of_squares = film.noise.len > 0 ? film.noise[pixel].sum_of_squares : 0.0f;
#ifdef __CUDACC__
#pragma unroll 8
#endif
    for (u32 i = 0; i < count; i++) {
        const Vec3 radiance = radiance_of(i);
        const float grey = average(radiance);
        total.sum += radiance;
        sum_of_squares = multiply_add(grey, grey, sum_of_squares);
    }
    total.samples += count;
    film.radiance[pixel] = total;
    if (film.noise.len > 0) film.noise[pixel].sum_of_squares = sum_of_squares;
}
