// The wavelengths that red, green and blue stand for, in nanometres. Only dispersion and thin films need them.
#pragma once
#include "base/vector.cuh"

// Each channel's band is a tent, which is about as wide as the positive lobe of its colour matching function.
DEVICE Vec3 band_centers() { return {610.0f, 545.0f, 460.0f}; }
DEVICE Vec3 band_half_widths() { return {70.0f, 75.0f, 55.0f}; }

// Fraunhofer's lines, which define Abbe's number.
constexpr float LINE_F = 486.1f, LINE_D = 587.6f, LINE_C = 656.3f;

// From [0, 1) to a tent on (-1, 1), keeping the order.
DEVICE float sample_tent(float u) { return u < 0.5f ? sqrtf(2.0f * u) - 1.0f : 1.0f - sqrtf(2.0f - 2.0f * u); }

DEVICE float sample_wavelength(float u) {
    const float band = minimum(floorf(3.0f * u), 2.0f);
    const Vec3 pick = {float(band == 2.0f), float(band == 1.0f), float(band == 0.0f)};
    return dot(pick, band_centers()) + 0.9999f * dot(pick, band_half_widths()) * sample_tent(3.0f * u - band);
}

// Over the sampled wavelengths it averages to white.
DEVICE Vec3 color_of_wavelength(float wavelength) {
    const Vec3 widths = band_half_widths();
    const Vec3 densities = maximum(widths - absolute(band_centers() - splat(wavelength)), splat(0.0f)) / (widths * widths);
    return densities / average(densities);
}

// By Cauchy's formula, from the index at the d line and one over Abbe's number.
DEVICE float index_at(float wavelength, float ior, float dispersion) {
    const float spread = (1.0f / square(wavelength) - 1.0f / square(LINE_D)) / (1.0f / square(LINE_F) - 1.0f / square(LINE_C));
    return ior + (ior - 1.0f) * maximum(dispersion * spread, -0.9f);
}
