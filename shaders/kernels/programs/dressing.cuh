// A hit's material, with all that depends on where the hit is on its object, and on what the path is inside of.
#pragma once
#include "material/placed.cuh"
#include "media/nest.cuh"
#include "programs/shaded.cuh"

// The width within which textures may be averaged: far less than a pixel's samples, or a rough lobe's, cover anyway.
// Behind a mirror or a lens, which may magnify, it is 0.
DEVICE float width_for_textures(const Job& job, const Path& path, float distance) {
    constexpr float OF_A_PIXEL = 0.35f, OF_A_LOBE = 1.0f / 32.0f;
    if (path.depth == 0) return OF_A_PIXEL * cone_of(job.camera).width_at(distance, job.scene_units);
    return path.pdf > 0.0f ? OF_A_LOBE * distance * inverse_sqrt(maximum(path.pdf, 1.0f)) : 0.0f;
}

DEVICE_NOINLINE void read_rich_material(const Job& job, Surface& surface, float texture_width, bool is_within_subsurface, RichMaterial& material) {
    const MaterialTable& table = job.materials;
    SurfacePoint& point = surface.point;
    const bool is_placed = table.finishes[surface.material].flags & MATERIAL_IS_PLACED;
    const auto spot = [&](u32 axis) { return spot_of(job.geometry.rests[surface.object], axis, surface.footing.position, point); };
    const MaterialMapping mapping = is_placed ? table.mappings.load(surface.material) : MaterialMapping{MAPPING_UV, 0, 0.0f, 0};
    if (is_projected(mapping, point.uv_edge1, point.uv_edge2)) {
        const Spot at = spot(mapping.axis);
        take_uvs_from(chart_at(mapping.kind, mapping.size, at.space, at.position, at.wavering_normal), at.space, job.scene_units, point);
    }
    point.uv_area = uv_area_of(point, texture_width);
    material = material_at<Shading::Rich>(table, surface.material, point);
    if (is_within_subsurface) keep_only_glass(material), material.detail.inside.subsurface_share = 1.0f;
    if (!is_placed) return;
    const MaterialDetail& stored = table.details[surface.material];
    if (stored.pattern != PATTERN_NONE && !is_within_subsurface) add_pattern(stored, mapping.kind, spot(mapping.axis), job.scene_units, point, material);
    if (stored.decal_count > 0) add_decals(table, stored, job.geometry.rests[surface.object], surface.footing.position, point, material);
}

// As a shadow ray sees it.
template <Shading S>
DEVICE MaterialAt<S> material_on(const Job& job, Surface& surface, float texture_width = 0.0f, bool is_within_subsurface = false) {
    if constexpr (S == Shading::Rich) {
        RichMaterial material;
        read_rich_material(job, surface, texture_width, is_within_subsurface, material);
        return material;
    } else {
        if constexpr (S != Shading::Lambert) surface.point.uv_area = uv_area_of(surface.point, texture_width);
        return material_at<S>(job.materials, surface.material, surface.point);
    }
}

template <Shading S> struct Dressed {
    MaterialAt<S> material;
    // Only in the builds with layers.
    NestChange change;
    Side beyond;
};

// A path keeps one wavelength for all its way.
DEVICE float wavelength_of(const Job& job, SampleId id) { return sample_wavelength(SampleSet(job, id, 0).lobe()); }

// Returns the body's index, and on the way in leaves its medium in the path's journey.
DEVICE float note_medium(const Job& job, const Owner& owner, const Path& path, const Surface& surface, const Boundary& boundary, const RichMaterial& material) {
    const DetailInputs& detail = material.detail;
    const float ior = detail.dispersion > 0.0f ? index_at(wavelength_of(job, owner.id), material.layers.ior, detail.dispersion) : material.layers.ior;
    if (!boundary.is_entering || boundary.change.place == NO_PLACE) return ior;
    const Body body = job.geometry.bodies[boundary.change.word & ~ENTERED_FROM_BEHIND];
    const float u = unit_float(hash(hash(owner.id.pixel_seed + path.depth) ^ hash(owner.id.sample)));
    job.samples.journeys[owner.slot].media[boundary.change.place] =
        material.has(MATERIAL_HAS_DETAIL) ? medium_of(job, detail.inside, u < detail.inside.subsurface_share, ior, body)
                                          : Medium{material.layers.absorption, 0.0f, splat(0.0f), ior, 0, 0, {0, 0}};
    return ior;
}

template <Shading S> DEVICE void set_indices(const Job& job, u32 slot, const Surface& surface, const Boundary& boundary, float ior, MaterialAt<S>& material) {
    MaterialInputs& inputs = material.inputs;
    float outer = 1.0f;
    if (boundary.outer_place != NO_PLACE && ior >= 1.0f && !(job.geometry.bodies[boundary.outer_part].flags & BODY_IS_APART))
        outer = S == Shading::Rich ? job.samples.journeys[slot].media[boundary.outer_place].ior : job.geometry.bodies[boundary.outer_part].ior;
    material.eta = boundary.is_entering ? ior / outer : outer / ior;
    // Glass that hardly bends light cannot blur it.
    if (boundary.is_hidden || fabsf(material.eta - 1.0f) < LEAST_IOR_CONTRAST) inputs.roughness = 0.0f;
    if (!boundary.is_hidden) return;
    keep_only_glass(material);
    material.eta = 1.0f, inputs.normal = surface.point.geometric_normal, inputs.anisotropy = 0.0f;
    if constexpr (S == Shading::Rich) material.detail.film = 0.0f;
}

// `explores` says that the path has been through `explore`, as only a camera's has.
template <Shading S> DEVICE Dressed<S> dress(const Job& job, const Owner& owner, const Path& path, Surface& surface, bool explores) {
    const float texture_width = S == Shading::Lambert || !explores ? 0.0f : width_for_textures(job, path, surface.point.distance);
    if constexpr (S < Shading::Full) {
        return {material_on<S>(job, surface, texture_width), {0, 0}, {0, 0}};
    } else {
        const u32 flags = job.materials.finishes[surface.material].flags;
        const bool has_inside = flags & MATERIAL_HAS_INSIDE;
        Boundary boundary = {{NO_PLACE, NO_BODY}, false, false, NO_PLACE, NO_PLACE, NO_BODY, NO_BODY};
        if (has_inside) boundary = boundary_at(job, owner.slot, path.flags, surface, flags & MATERIAL_HAS_SUBSURFACE);
        const bool is_within_subsurface = S == Shading::Rich && !boundary.is_entering && boundary.change.place != NO_PLACE &&
                                          job.samples.journeys[owner.slot].media[boundary.change.place].is_subsurface;
        Dressed<S> dressed = {material_on<S>(job, surface, texture_width, is_within_subsurface), {NO_PLACE, NO_BODY},
                              {path.flags & FLAGS_OF_SIDE, path.passage.medium}};
        MaterialAt<S>& material = dressed.material;
        if constexpr (S == Shading::Rich) {
            if (explores && flags & MATERIAL_ROUNDS_EDGES) {
                const Vec3 tilt = job.samples.journeys[owner.slot].edge_tilt;
                material.inputs.normal = normalize_or(material.inputs.normal + tilt, material.inputs.normal);
                material.inputs.coat_normal = normalize_or(material.inputs.coat_normal + tilt, material.inputs.normal);
            }
        }
        if (!has_inside || !(material.glass_share() > 0.0f)) return dressed;
        float ior = material.layers.ior;
        if constexpr (S == Shading::Rich) {
            ior = note_medium(job, owner, path, surface, boundary, material);
            material.is_seen_from_within = !boundary.is_entering;
        }
        set_indices(job, owner.slot, surface, boundary, ior, material);
        dressed.change = boundary.change;
        dressed.beyond = side_within<S>(job, owner.slot, boundary.place_beyond, boundary.part_beyond);
        return dressed;
    }
}
