// What the integrator and the materials say to each other. All vectors are in world space.
#pragma once
#include "base/buffer.cuh"
#include "abi/material.h"

// Kernels are compiled once for each. A scene runs the cheaper of the first two that serves it, and leaves to the cheaper
// of the last two only the hits that need it.
enum class Shading {
    Lambert,  // Constant colours.
    Simple,   // Textures, vertex colours, normal and bump maps, dielectric reflection, metal.
    Full,     // Glass, coat, sheen, anisotropy, callable programs.
    Rich,     // The rest of OpenPBR, media that scatter, patterns, projections, labels, rounded edges.
};

// Each texture reads one of them.
struct Uvs {
    Vec2 first, second;
    // The square of the width in `first` within which a texture may be averaged.
    float area;
};

struct SurfacePoint {
    Vec3 position;
    Vec3 to_viewer;
    // Of the ray that came here.
    float distance;
    // The viewer is on the counter-clockwise side, which is outside glass.
    bool is_front;
    // Unit length, and both flipped to the viewer's side of the triangle.
    Vec3 geometric_normal, shading_normal;
    Vec2 uv;
    // The vertex colour, or white.
    Vec3 color;
    // Zero if the mesh has none. The bitangent is tangent_sign * cross(unflipped shading normal, tangent).
    Vec3 tangent;
    float tangent_sign;
    // The triangle's.
    Vec3 edge1, edge2;
    Vec2 uv_edge1, uv_edge2;
    // The same as `uv` if the mesh has only one set.
    Vec2 second_uv;
    // How wide the beam is that the ray stands for. Finer detail averages out.
    float footprint;
    float uv_area;

    DEVICE Uvs uvs() const { return {uv, second_uv, uv_area}; }
};

// Neither field counts perfectly smooth lobes.
struct BsdfValue {
    // The BSDF times the cosine at the light's side.
    Vec3 value;
    // Per steradian.
    float pdf;
};

struct BsdfSample {
    Vec3 direction;
    // value / pdf. Zero ends the path.
    Vec3 weight;
    // Per steradian; for a delta lobe, the chance that it was picked.
    float pdf;
    bool is_delta;
};

// A material at one point, with its textures applied. Callable programs may change any of it.
struct MaterialInputs {
    Vec3 base_color;
    // After normal and bump maps: unit length, on the viewer's side.
    Vec3 normal;
    float metallic, roughness, specular;
    float transmission;
    float anisotropy, anisotropy_turns;
    float coat, coat_roughness;
    Vec3 sheen_color;
    float sheen_roughness;
    // Of the dielectric, seen head on, before `specular` weighs it.
    Vec3 facing_reflectance;
    Vec3 coat_normal;
};

// What decides a medium. Lengths are in the file's units.
struct InsideInputs {
    Vec3 color, scatter;
    float depth, anisotropy;
    Vec3 subsurface_color, free_path;
    float subsurface_anisotropy;
    // Of the light that is refracted, the share that meets the subsurface medium.
    float subsurface_share;
};

// The rest of a material at one point, by OpenPBR's meanings.
struct DetailInputs {
    float diffuse_roughness;
    Vec3 specular_color;
    float specular_weight;
    // Before `specular_weight` and the wavelength change it.
    float ior;
    // One over Abbe's number.
    float dispersion;
    // The share of the opaque base that is subsurface.
    float subsurface;
    InsideInputs inside;
    Vec3 coat_color;
    float coat_ior, coat_darkening, coat_anisotropy, coat_turns;
    float fuzz;
    float film, film_nanometers, film_ior;
};

// A material at one point.
struct Material {
    u32 flags;
    // Zero unless it has any.
    MaterialLayers layers;
    MaterialInputs inputs;
    // The index beyond its glass over the viewer's.
    float eta;

    DEVICE bool has(u32 flag) const { return (flags & flag) != 0; }
    DEVICE float glass_share() const { return (1.0f - inputs.metallic) * inputs.transmission; }
};

template <Shading S> struct MaterialAt : Material {};

template <> struct MaterialAt<Shading::Rich> : Material {
    // Zero without `MATERIAL_HAS_DETAIL`.
    DetailInputs detail;
    bool is_seen_from_within;
};
