// The layers of a material that has detail, as the OpenPBR specification gives them.
#pragma once
#include "material/bsdf.cuh"

using RichMaterial = MaterialAt<Shading::Rich>;
using RichBsdf = Bsdf<Shading::Rich>;

// Returns the share of light that goes on to the layers below.
DEVICE float add_fuzz(const RichMaterial& material, const SurfacePoint& point, RichBsdf& bsdf) {
    const MaterialInputs& inputs = material.inputs;
    if (!(material.detail.fuzz > 0.0f)) return 1.0f;
    const Vec3 normal = normalize_or(mix(inputs.normal, inputs.coat_normal, inputs.coat), inputs.normal);
    Fuzz& fuzz = bsdf.rich.fuzz =
        fuzz_seen_from(bsdf.to_viewer, bend_for_reflection(normal, point.geometric_normal, bsdf.to_viewer), inputs.sheen_roughness);
    const float caught = fuzz.color.x * material.detail.fuzz;
    fuzz.color = inputs.sheen_color * caught;
    return 1.0f - caught;
}

DEVICE bool has_rich_coat(const RichMaterial& material) {
    const bool is_plain = !material.has(MATERIAL_IS_OPEN_PBR) && material.detail.coat_ior == 1.5f && material.detail.coat_anisotropy == 0.0f;
    return material.has(MATERIAL_HAS_DETAIL) && material.inputs.coat > 0.0f && !is_plain;
}

// As `add_coat`.
DEVICE float add_rich_coat(const MaterialTable& table, const RichMaterial& material, const SurfacePoint& point, float light,
                           RichBsdf& bsdf, LobeAlbedos& albedos) {
    const DetailInputs& detail = material.detail;
    const float roughness = material.inputs.coat_roughness;
    bsdf.coat.normal = bend_for_reflection(material.inputs.coat_normal, point.geometric_normal, bsdf.to_viewer);
    const bool has_grain = detail.coat_anisotropy > 0.0f && roughness >= MIN_ROUGHNESS;
    const Frame frame = has_grain ? grain_frame(point, bsdf.coat.normal, detail.coat_turns) : frame_around(bsdf.coat.normal);
    const Ggx facets = has_grain ? anisotropic_ggx(roughness, detail.coat_anisotropy) : isotropic_ggx(roughness);
    const Vec3 view = view_in_frame(frame, bsdf.to_viewer);
    const Vec2 tabled = has_grain ? anisotropic_albedo(table, material.layers.first_anisotropic_slice, view, facets)
                                  : reflection_albedo(table, view.z, roughness);
    bsdf.rich.coat_eta = detail.coat_ior, bsdf.rich.coat_tangent = frame.x, bsdf.rich.coat_facets = facets;
    bsdf.coat.alpha = facets.alpha_x;
    bsdf.coat.weight = light * material.inputs.coat * gain_by_bounces(splat(facing_reflectance_of(detail.coat_ior)), tabled).x;
    albedos.coat = coat_reflectance(bsdf, usual_cosine(tabled)) * tabled.x;
    return maximum(light - albedos.coat, 0.0f);
}

// What the coat's colour, and the light that it turns back inside, leave of the base.
DEVICE Vec3 coat_filter(const RichMaterial& material, float cos_view) {
    const MaterialInputs& inputs = material.inputs;
    const DetailInputs& detail = material.detail;
    if (!(inputs.coat > 0.0f)) return splat(1.0f);
    const float gloss = minimum(detail.specular_weight * facing_reflectance_of(detail.ior), 1.0f);
    const float roughness = mix(mix(1.0f, inputs.roughness, gloss), inputs.roughness, inputs.metallic);
    const float turned_back = mix(dielectric_reflectance(cos_view, detail.coat_ior), mean_reflectance(1.0f / detail.coat_ior), roughness);
    const Vec3 opaque = mix(inputs.base_color, detail.inside.subsurface_color, detail.subsurface);
    const Vec3 refracting = mix(splat(1.0f), detail.inside.subsurface_color, detail.inside.subsurface_share);
    const Vec3 albedo = mix(mix(mix(opaque, refracting, inputs.transmission), splat(1.0f), gloss), inputs.base_color, inputs.metallic);
    const Vec3 darkening = splat(1.0f - turned_back) / maximum(splat(1.0f) - albedo * turned_back, splat(1e-6f));
    const Vec3 tint = exponential(logarithm(maximum(detail.coat_color, splat(1e-12f))) / maximum(refracted_cosine(cos_view, detail.coat_ior), 0.1f));
    return mix(splat(1.0f), darkening, inputs.coat * detail.coat_darkening) * mix(splat(1.0f), tint, inputs.coat);
}

// What the layers above, and the glass beside it, leave to the opaque base.
struct BaseShares {
    float light, opaque, off_glass;
    Vec2 tabled;
};

DEVICE void add_rich_metal(const RichMaterial& material, Vec3 weight, Vec2 tabled, RichBsdf& bsdf) {
    const DetailInputs& detail = material.detail;
    const Vec3 facing = material.inputs.base_color;
    const bool is_open_pbr = material.has(MATERIAL_IS_OPEN_PBR);
    const Vec3 rim = is_open_pbr ? detail.specular_color : splat(1.0f);
    weight *= gain_by_bounces(facing, tabled) * (is_open_pbr ? minimum(detail.specular_weight, 1.0f) : 1.0f);
    const Vec3 bare = weight * (1.0f - detail.film);
    RichFresnel& fresnel = bsdf.rich.fresnel;
    bsdf.specular = {facing * bare, bare};
    fresnel.dip = bsdf.specular.at(RichFresnel::DIP_COSINE) * (splat(1.0f) - rim) / RichFresnel::dip_shape(RichFresnel::DIP_COSINE);
    if (!(detail.film > 0.0f)) return;
    const Substrate metal = metal_substrate(facing, rim);
    fresnel.film_on_metal = weight * detail.film;
    fresnel.metal = {metal.n / fresnel.above_film, metal.k / fresnel.above_film};
}

// Returns the share of the light that it passes on, whatever its tint.
DEVICE Vec3 add_rich_gloss(const RichMaterial& material, Vec3 weight, Vec2 tabled, RichBsdf& bsdf) {
    const MaterialInputs& inputs = material.inputs;
    const DetailInputs& detail = material.detail;
    RichFresnel& fresnel = bsdf.rich.fresnel;
    const bool is_open_pbr = material.has(MATERIAL_IS_OPEN_PBR);
    float reflected = 0.0f;
    if (is_open_pbr) {
        // A coat that is denser than the base would reflect totally, were its own refraction not left out.
        const float under_coat = maximum(detail.ior / detail.coat_ior, detail.coat_ior / detail.ior);
        fresnel.eta = weighted_index(mix(detail.ior, under_coat, inputs.coat), detail.specular_weight);
        fresnel.dielectric = gain_by_bounces(splat(facing_reflectance_of(fresnel.eta)), tabled) * (1.0f - detail.film);
    } else {
        const Reflectance gloss = compensated_reflectance(inputs.facing_reflectance, grazing_reflectance(inputs.facing_reflectance),
                                                          inputs.specular * (1.0f - detail.film), tabled);
        bsdf.specular.facing += gloss.facing * weight, bsdf.specular.grazing += gloss.grazing * weight;
        reflected = largest(gloss.albedo(tabled));
    }
    const float base_ior = is_open_pbr ? weighted_index(detail.ior, detail.specular_weight) : index_reflecting(largest(inputs.facing_reflectance));
    fresnel.eta_under_film = base_ior / fresnel.above_film;
    fresnel.film_on_dielectric = splat(detail.film * (is_open_pbr ? 1.0f : inputs.specular));
    const Vec3 passed = splat(1.0f - reflected) - fresnel.of_dielectric(usual_cosine(tabled)) * tabled.x;
    const Vec3 tint = is_open_pbr ? weight * detail.specular_color : weight;
    fresnel.dielectric *= tint, fresnel.film_on_dielectric *= tint;
    return maximum(passed, splat(0.0f));
}

DEVICE void add_rich_base(const RichMaterial& material, const SurfacePoint& point, BaseShares shares, RichBsdf& bsdf, LobeAlbedos& albedos) {
    const MaterialInputs& inputs = material.inputs;
    const DetailInputs& detail = material.detail;
    RichLobes<Shading::Rich>& rich = bsdf.rich;
    const Vec2 tabled = shares.tabled;
    const Vec3 filter = coat_filter(material, maximum(dot(bsdf.to_viewer, inputs.coat_normal), MIN_COSINE)), light = filter * shares.light;

    rich.fresnel.above_film = mix(1.0f, maximum(detail.coat_ior, 1.0f), material.has(MATERIAL_IS_OPEN_PBR) ? inputs.coat : 0.0f);
    rich.fresnel.film = {detail.film_ior / rich.fresnel.above_film, detail.film_ior * detail.film_nanometers};
    add_rich_metal(material, light * inputs.metallic, tabled, bsdf);
    const Vec3 passed = shares.opaque > 0.0f ? add_rich_gloss(material, light * shares.opaque, tabled, bsdf) : splat(0.0f);
    bsdf.specular.facing += splat(shares.off_glass), bsdf.specular.grazing += splat(shares.off_glass);
    albedos.specular = opaque_reflectance(bsdf, usual_cosine(tabled)) * tabled.x;
    // A film may reflect at the angles of a rough lobe, though at its usual one it does not.
    if (detail.film > 0.0f && !bsdf.facets.is_smooth()) albedos.specular += light * (0.02f * (shares.opaque + inputs.metallic));

    const Vec3 under_gloss = light * passed * shares.opaque;
    const Vec3 scattered = detail.inside.subsurface_color * detail.subsurface;
    const float onwards = 0.5f + 0.5f * detail.inside.subsurface_anisotropy;
    const Vec3 color = inputs.base_color * (1.0f - detail.subsurface) + scattered * (1.0f - onwards);
    bsdf.diffuse = under_gloss * color;
    rich.translucency = under_gloss * scattered * onwards;
    if (largest(rich.translucency) > 0.0f) bsdf.horizon = point.geometric_normal;
    if (detail.diffuse_roughness > 0.0f) rich.diffuse = rough_diffuse(detail.diffuse_roughness, color + scattered * onwards);
    albedos.diffuse += bsdf.diffuse;

    if (!(bsdf.glass.weight > 0.0f)) return;
    const bool is_outside = bsdf.glass.is_thin || !material.is_seen_from_within;
    bsdf.glass.tint *= filter;
    rich.glass_dimming = splat(1.0f) - (is_outside && material.has(MATERIAL_IS_OPEN_PBR) ? filter * detail.specular_color : filter);
    rich.film_on_glass = detail.film;
    rich.glass_film = {is_outside ? detail.film_ior : detail.film_ior * bsdf.glass.eta, detail.film_ior * detail.film_nanometers};
    // A film reflects even where the glass is black, or has no index of its own.
    albedos.glass = mix(albedos.glass, splat(shares.light * material.glass_share()), 0.2f * detail.film);
}
