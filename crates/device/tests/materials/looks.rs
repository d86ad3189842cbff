//! Values that optics or the manual give for particular materials.

use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, PI};

use candela_scene::{Material, Scene, Texture, Wrap};
use candela_shaders::abi::BsdfQuery;
use glam::{Vec2, Vec3};

use crate::probe::*;

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 2e-3), "{actual} is not {expected}");
}

fn picking(u_lobe: f32, query: BsdfQuery) -> BsdfQuery {
    BsdfQuery { random: Vec3::new(0.5, 0.5, u_lobe), ..query }
}

/// From where a mirror sends the view from straight above.
fn normal_of_mirror(scene: &Scene, query: BsdfQuery) -> Vec3 {
    (Probe::of_scene(scene).ask_one(query).sampled_direction + query.to_viewer).normalize()
}

#[test]
fn lambert_is_albedo_times_cosine_over_pi() {
    let color = Vec3::new(0.2, 0.5, 0.9);
    let probe = Probe::new(Material { base_color: color, ..Material::default() });
    let answer = probe.ask_one(BsdfQuery { to_light: direction(0.6, 1.0), ..seen_from(direction(0.2, 0.0)) });
    assert_near(answer.value, color * 0.6 * FRAC_1_PI);
}

#[test]
fn vertex_colors_count_only_where_the_material_asks() {
    let query = BsdfQuery { color: Vec3::X, ..seen_from(Vec3::Z) };
    assert_near(Probe::new(Material { uses_vertex_colors: true, ..metal(0.0) }).albedo(query), Vec3::X);
    assert_near(Probe::new(metal(0.0)).albedo(query), Vec3::ONE);
}

#[test]
fn plastic_and_coat_reflect_four_percent_head_on() {
    for material in [plastic(0.0), coated(0.0)] {
        let probe = Probe::new(Material { base_color: Vec3::ZERO, ..material });
        assert_near(probe.albedo(seen_from(Vec3::Z)), Vec3::splat(0.04));
        assert_eq!(probe.ask_one(seen_from(Vec3::Z)).has_rough_lobe, 0);
    }
}

#[test]
fn smooth_glass_obeys_snell_and_fresnel() {
    let (probe, outside) = (Probe::new(glass(0.0)), seen_from(direction(FRAC_1_SQRT_2, 0.0)));
    let refracted = probe.ask_one(picking(0.9, outside));
    assert_near(refracted.sampled_direction, Vec3::new(-0.4714, 0.0, -0.8819));
    let reflected = probe.ask_one(picking(0.0, outside));
    assert_near(reflected.sampled_direction, direction(FRAC_1_SQRT_2, PI));
    assert!((reflected.sampled_pdf - 0.0502).abs() < 1e-4);
    // 45 degrees is past the critical angle.
    let trapped = probe.ask_one(picking(0.999, BsdfQuery { is_front: 0, ..outside }));
    assert_near(trapped.sampled_direction, reflected.sampled_direction);
    assert_eq!([refracted.is_delta, refracted.transmits, refracted.has_rough_lobe], [1, 1, 0]);
}

#[test]
fn a_pane_tints_light_and_does_not_bend_it() {
    let (color, view) = (Vec3::new(0.9, 0.5, 0.1), direction(0.5, 1.0));
    let answer =
        Probe::new(Material { base_color: color, ..pane(0.0) }).ask_one(picking(0.9, seen_from(view)));
    assert_near(answer.sampled_direction, -view);
    assert_near(answer.sampled_weight, color);
}

#[test]
fn only_the_inside_of_solid_glass_absorbs() {
    let absorption = Vec3::new(0.0, 0.5, 2.0);
    let through = |material: Material, is_front| {
        let query = BsdfQuery { is_front, distance: 2.0, ..seen_from(Vec3::Z) };
        Probe::new(material.absorbing(absorption)).ask_one(query).transmittance
    };
    assert_near(through(glass(0.0), 0), (-2.0 * absorption).exp());
    assert_near(through(glass(0.0), 1), Vec3::ONE);
    assert_near(through(pane(0.0), 0), Vec3::ONE);
}

#[test]
fn anisotropy_stretches_the_highlight_along_the_turned_tangent() {
    let probe = Probe::new(Material { anisotropy_rotation: 0.125, ..brushed(0.4) });
    let towards = |turns: f32| {
        probe.ask_one(BsdfQuery { to_light: direction(0.9, 2.0 * PI * turns), ..seen_from(Vec3::Z) }).value.x
    };
    assert!(towards(0.125) > 10.0 * towards(0.375));
}

/// Head on, GGX reflects 1 / (4 pi alpha_x alpha_y) of the light back.
#[test]
fn gltf_anisotropy_roughens_only_along_the_grain_that_its_texture_gives() {
    let grain = Material {
        anisotropy: 1.0,
        anisotropy_only_roughens: true,
        anisotropy_texture: Some(Texture::of_image(0)),
        ..metal(0.3)
    };
    // Along v, at half strength. A black metal has no second bounce between facets to add.
    let scene = Scene {
        materials: vec![Material { base_color: Vec3::splat(0.01), ..grain }],
        images: vec![float_image(1, &[Vec3::new(0.5, 1.0, 0.5)])],
        ..Scene::default()
    };
    let value =
        |to_light| Probe::of_scene(&scene).ask_one(BsdfQuery { to_light, ..seen_from(Vec3::Z) }).value.x;
    let (across, along) = (0.09, 0.09 + 0.91 * 0.25);
    assert!((value(Vec3::Z) * 4.0 * PI * across * along / 0.01 - 1.0).abs() < 0.01);
    assert!(value(direction(0.9, PI / 2.0)) > 10.0 * value(direction(0.9, 0.0)));
}

#[test]
fn textures_colour_the_highlight_and_the_sheen() {
    let (color, map) = (Vec3::new(1.0, 0.5, 0.25), Some(Texture::of_image(0)));
    let albedo = |material: Material, view| {
        let materials = vec![Material { base_color: Vec3::ZERO, ..material }];
        Probe::of_scene(&Scene { materials, images: vec![float_image(1, &[color])], ..Scene::default() })
            .albedo(seen_from(view))
    };
    let tinted = Material { specular_color_texture: map.clone(), ..plastic(0.0) };
    assert_near(albedo(tinted.clone(), Vec3::Z), color * 0.04);
    assert_near(albedo(Material { ior: f32::INFINITY, ..tinted }, Vec3::Z), color);
    let slant = direction(0.3, 0.0);
    assert_near(
        albedo(Material { fuzz_color_texture: map.clone(), ..velvet(0.5) }, slant),
        color * albedo(velvet(0.5), slant),
    );
    let halved = map.map(|map| Texture { levels: [1.0, 0.5], ..map });
    assert_near(
        albedo(Material { fuzz_roughness_texture: halved, ..velvet(1.0) }, slant),
        albedo(velvet(0.5), slant),
    );
}

#[test]
fn a_coat_follows_its_own_normal_map_alone() {
    let normal = Vec3::new(0.3, 0.1, 1.0).normalize();
    let mut scene = tilted(Material { base_color: Vec3::ZERO, ..coated(0.0) }, normal);
    assert_near(normal_of_mirror(&scene, seen_from(Vec3::Z)), Vec3::Z);
    scene.materials[0].coat_normal_texture = scene.materials[0].normal_texture.take();
    assert_near(normal_of_mirror(&scene, seen_from(Vec3::Z)), normal);
}

#[test]
fn a_normal_map_follows_the_uvs_with_or_without_tangents() {
    let normal = Vec3::new(0.3, 0.1, 1.0).normalize();
    let (scene, front) = (tilted(metal(0.0), normal), seen_from(Vec3::Z));
    assert_near(normal_of_mirror(&scene, front), normal);
    let mirrored = normal * Vec3::new(-1.0, 1.0, 1.0);
    assert_near(normal_of_mirror(&scene, BsdfQuery { uv_edge1: -Vec2::X, ..front }), mirrored);
    assert_near(
        normal_of_mirror(&scene, BsdfQuery { tangent: -Vec3::X, tangent_sign: -1.0, ..front }),
        mirrored,
    );
    assert_near(normal_of_mirror(&scene, from_behind()), -normal);
    let with_tangent = BsdfQuery { tangent: Vec3::X, tangent_sign: 1.0, ..from_behind() };
    assert_near(normal_of_mirror(&scene, with_tangent), -normal);
}

fn from_behind() -> BsdfQuery {
    BsdfQuery { is_front: 0, geometric_normal: -Vec3::Z, shading_normal: -Vec3::Z, ..seen_from(-Vec3::Z) }
}

#[test]
fn a_bump_ramp_has_the_same_slope_at_any_size_and_resolution() {
    for (texels, size) in [(8u8, 1.0), (64, 1.0), (8, 250.0)] {
        let ramp: Vec<_> = (0..texels).map(|x| Vec3::splat(f32::from(x) / f32::from(texels))).collect();
        let bump_texture = Some(Texture { wrap: [Wrap::Clamp; 2], ..Texture::of_image(0) });
        let scene = Scene {
            materials: vec![Material { bump_texture, bump_strength: 40.0, ..metal(0.0) }],
            images: vec![float_image(texels.into(), &ramp)],
            ..Scene::default()
        };
        let sized = |query| BsdfQuery { edge1: Vec3::X * size, edge2: Vec3::Y * size, ..query };
        // White is 40 times 0.5% of the width above black.
        let normal = Vec3::new(-0.2, 0.0, 1.0).normalize();
        assert_near(normal_of_mirror(&scene, sized(seen_from(Vec3::Z))), normal);
        assert_near(normal_of_mirror(&scene, sized(from_behind())), -normal);
    }
}

#[test]
fn light_on_a_mapped_normal_fades_out_before_the_horizon() {
    let probe = Probe::of_scene(&tilted(white(0.5), direction(0.8, 0.0)));
    let lit =
        |cosine| probe.ask_one(BsdfQuery { to_light: direction(cosine, 0.0), ..seen_from(Vec3::Z) }).value;
    assert_near(lit(0.001), Vec3::ZERO);
    assert_near(lit(0.8), Vec3::splat(FRAC_1_PI));
}

#[test]
fn the_example_callable_draws_veins_and_other_numbers_draw_nothing() {
    let darkest = |number| {
        let probe = Probe::new(Material { callable: Some(number), ..white(0.5) });
        let answers =
            probe.ask(random_points().take(500).map(|position| BsdfQuery { position, ..seen_from(Vec3::Z) }));
        assert!(answers.iter().any(|answer| answer.albedo.x > 0.99));
        answers.iter().map(|answer| answer.albedo.x).fold(1.0, f32::min)
    };
    assert!(darkest(0) < 0.2);
    assert_eq!(darkest(1), 1.0);
}
