// Interference in a film, by Airy's formula over each channel's band of wavelengths.
#pragma once
#include "material/microfacet.cuh"
#include "material/spectrum.cuh"

struct Complex {
    float re, im;

    DEVICE float norm() const { return re * re + im * im; }
};

DEVICE Complex root_of(Complex z) {
    const float size = sqrtf(z.norm());
    return {safe_sqrt(0.5f * (size + z.re)), safe_sqrt(0.5f * (size - z.re))};
}

// Fresnel's amplitude, (a - b) / (a + b).
DEVICE Complex contrast_of(Complex a, Complex b) {
    const float scale = 1.0f / maximum(Complex{a.re + b.re, a.im + b.im}.norm(), 1e-20f);
    return {(a.norm() - b.norm()) * scale, 2.0f * (a.im * b.re - a.re * b.im) * scale};
}

// What lies under a film: a complex index for each channel.
struct Substrate {
    Vec3 n, k;
};

// From a metal's colours head on and at its rim (Gulbrandsen 2014, "Artist Friendly Metallic Fresnel").
DEVICE Substrate metal_substrate(Vec3 facing, Vec3 rim) {
    const Vec3 one = splat(1.0f), r = minimum(facing, splat(0.99f)), root = square_root(r);
    const Vec3 n = rim * (one - r) / (one + r) + (one - rim) * (one + root) / (one - root);
    return {n, square_root((r * (n + one) * (n + one) - (n - one) * (n - one)) / (one - r))};
}

// Indices are relative to what lies above it.
struct ThinFilm {
    float ior;
    // In nanometres: the thickness times the film's own index.
    float optical_thickness;

    DEVICE float at_wavelength(float cosine, float cos_inside, Complex base, float wavelength, float half_width) const {
        const Complex squared = {square(base.re) - square(base.im), 2.0f * base.re * base.im};
        const Complex below = root_of({squared.re - (1.0f - square(cosine)), squared.im});
        const float turns = 2.0f * optical_thickness * cos_inside / wavelength;
        // The fringes of a thick film cancel within the band (Belcour and Barla 2017). A tent's variance is a sixth.
        const float coherence = expf(-2.0f * square(PI * turns * half_width / wavelength) * (1.0f / 6.0f));
        float sine, phase_cosine;
        sin_cos_of_turns(turns, sine, phase_cosine);
        const auto passed = [&](float top, Complex bottom) {
            const float loop = square(top) * bottom.norm(), echo = loop * square(coherence);
            const float beat = -top * coherence * (phase_cosine * bottom.re - sine * bottom.im);
            return (1.0f - square(top)) * (1.0f - bottom.norm()) * (1.0f - echo) / maximum((1.0f - loop) * (1.0f - 2.0f * beat + echo), 1e-12f);
        };
        const float across = passed((cosine - ior * cos_inside) / (cosine + ior * cos_inside), contrast_of({ior * cos_inside, 0.0f}, below));
        const float along = passed((ior * cosine - cos_inside) / (ior * cosine + cos_inside),
                                   contrast_of({squared.re * cos_inside, squared.im * cos_inside}, {ior * below.re, ior * below.im}));
        return clamp_to_unit(1.0f - 0.5f * (across + along));
    }
};

DEVICE_FORMULA Vec3 film_reflectance(ThinFilm film, Substrate base, float cosine) {
    const float cos_inside = refracted_cosine(cosine, film.ior);
    if (cos_inside == 0.0f) return splat(1.0f);
    const Vec3 centers = band_centers(), widths = band_half_widths();
    return {film.at_wavelength(cosine, cos_inside, {base.n.x, base.k.x}, centers.x, widths.x),
            film.at_wavelength(cosine, cos_inside, {base.n.y, base.k.y}, centers.y, widths.y),
            film.at_wavelength(cosine, cos_inside, {base.n.z, base.k.z}, centers.z, widths.z)};
}
