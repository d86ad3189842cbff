//! What holds for any material at any point, the extremes included.

use std::f32::consts::TAU;

use candela_device::Shading;
use candela_scene::{Material, Scene, Texture};
use candela_shaders::abi::{BsdfAnswer, BsdfQuery};
use glam::{Quat, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::probe::*;

fn share() -> impl Strategy<Value = f32> + Clone {
    prop_oneof![3 => Just(0.0), 2 => Just(1.0), 1 => Just(1e-7), 1 => Just(0.0201), 4 => 0f32..1.0]
}

fn color() -> impl Strategy<Value = Vec3> {
    prop_oneof![Just(Vec3::ZERO), Just(Vec3::ONE), [share(), share(), share()].prop_map(Vec3::from)]
}

fn materials() -> impl Strategy<Value = Material> {
    let ior = prop_oneof![Just(1.5), Just(1.5), Just(1.0), Just(0.0), Just(1.011), Just(100.0)];
    let switches = any::<[bool; 4]>();
    (prop::array::uniform9(share()), [color(), color(), color()], ior, switches).prop_map(
        |(shares, [base_color, specular_color, sheen_color], ior, [thin_walled, normals, bump, colors])| {
            Material {
                base_color,
                specular_color,
                ior,
                thin_walled,
                metallic: shares[0],
                roughness: shares[1],
                specular: shares[2],
                anisotropy: shares[3],
                anisotropy_rotation: shares[4],
                transmission: shares[5],
                coat: shares[6],
                coat_roughness: shares[7],
                fuzz_roughness: shares[8],
                normal_texture: normals.then(|| Texture::of_image(0)),
                bump_texture: bump.then(|| Texture::of_image(0)),
                base_color_texture: colors.then(|| Texture::of_image(0)),
                ..Material::default().with_sheen(sheen_color).absorbing(base_color * 1e6)
            }
        },
    )
}

/// Image 0 holds values that no normal or colour should.
fn probe_of(materials: Vec<Material>) -> Probe {
    let texels = [Vec3::splat(0.5), Vec3::ZERO, Vec3::new(0.5, 0.5, 1.0), Vec3::new(3e4, -2.0, 0.3)];
    Probe::of_scene(&Scene { materials, images: vec![float_image(2, &texels)], ..Scene::default() })
}

/// Turned every way, with grazing views and normals, degenerate triangles, and random numbers at their ends.
fn awkward_queries(material_count: u32) -> Vec<BsdfQuery> {
    let mut points = random_points();
    let mut next = || points.next().unwrap_or_default();
    let ends = |x: f32| (x * 1.4 - 0.2).clamp(0.0, 1.0 - f32::EPSILON / 2.0);
    let upward = |point: Vec3| {
        direction([point.x, point.x.powi(9), 0.0, 1.0][(point.z * 4.0) as usize], point.y * TAU)
    };
    let query = |i: u32| {
        let turn = if i.is_multiple_of(3) { Quat::IDENTITY } else { Quat::from_scaled_axis(next() * TAU) };
        let size = [1.0, 0.0, 1e-12, 1e12, 1e-3][(next().x * 5.0) as usize];
        let to_viewer = turn * upward(next());
        BsdfQuery {
            material: i % material_count,
            is_front: (next().x < 0.5).into(),
            distance: size,
            geometric_normal: turn * Vec3::Z,
            shading_normal: turn * upward(next()),
            uv: next().truncate() * size,
            tangent: turn * upward(next()) * next().x.round(),
            tangent_sign: 1.0,
            edge1: turn * Vec3::X * size,
            edge2: turn * next().with_z(0.0) * size,
            uv_edge1: next().truncate().round(),
            uv_edge2: next().truncate().map(ends),
            to_light: [-to_viewer, to_viewer, upward(next()), -upward(next())][(next().x * 4.0) as usize],
            random: next().map(ends),
            ..seen_from(to_viewer)
        }
    };
    (0..500 * material_count).map(query).collect()
}

fn is_sane(answer: &BsdfAnswer) -> bool {
    let pdfs = Vec2::new(answer.pdf, answer.sampled_pdf).extend(0.0);
    let amounts = [answer.value, answer.sampled_weight, answer.albedo, answer.transmittance, pdfs];
    let has_direction = answer.sampled_direction.is_normalized() && answer.sampled_pdf > 0.0;
    amounts.iter().all(|amount| amount.is_finite() && amount.min_element() >= 0.0)
        && (has_direction || answer.sampled_weight == Vec3::ZERO)
}

fn is_close(a: Vec3, b: Vec3) -> bool {
    a.abs_diff_eq(b, 1e-4 * a.abs().max_element() + 1e-9)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn answers_are_finite_and_samples_agree_with_evaluation(materials in prop::collection::vec(materials(), 64)) {
        let (probe, queries) = (probe_of(materials.clone()), awkward_queries(64));
        let answers = probe.ask(queries.iter().copied());
        let sampled = queries.iter().zip(&answers);
        let again = probe.ask(sampled.clone().map(|(query, answer)| BsdfQuery { to_light: answer.sampled_direction, ..*query }));
        for ((query, answer), again) in sampled.zip(again) {
            let case = || format!("{:?}\n{query:?}\n{answer:?}", materials[query.material as usize]);
            assert!(is_sane(answer), "{}", case());
            assert!(answer.has_rough_lobe == 1 || answer.value == Vec3::ZERO, "{}", case());
            if answer.is_delta == 0 && answer.sampled_weight != Vec3::ZERO {
                assert!(is_close(answer.sampled_weight * answer.sampled_pdf, again.value), "{}", case());
                assert!(is_close(Vec3::splat(answer.sampled_pdf), Vec3::splat(again.pdf)), "{}", case());
            }
            let is_behind = |light: Vec3| light.dot(query.shading_normal).max(light.dot(query.geometric_normal)) < -1e-3;
            if answer.transmits == 0 {
                assert!(!is_behind(query.to_light) || answer.value == Vec3::ZERO, "{}", case());
                assert!(!is_behind(answer.sampled_direction) || answer.sampled_weight == Vec3::ZERO, "{}", case());
            }
        }
    }

    #[test]
    fn a_material_looks_the_same_in_every_build_that_serves_it(materials in prop::collection::vec(materials(), 16)) {
        let simple = |material: &Material| Material {
            anisotropy: 0.0,
            transmission: 0.0,
            coat: 0.0,
            fuzz_weight: 0.0,
            ..material.clone()
        };
        let lambert = |material: &Material| Material { base_color: material.base_color.max(Vec3::splat(0.01)), ..Material::default() };
        for (materials, cheapest) in [
            (materials.iter().map(simple).collect(), Shading::Simple),
            (materials.iter().map(lambert).collect(), Shading::Lambert),
        ] {
            let (mut probe, queries) = (probe_of(materials), awkward_queries(16));
            assert_eq!(probe.shading, cheapest);
            let expected = probe.ask(queries.iter().copied());
            for shading in [Shading::Simple, Shading::Full, Shading::Rich] {
                probe.shading = shading;
                for (a, b) in expected.iter().zip(probe.ask(queries.iter().copied())) {
                    assert!(a.value.abs_diff_eq(b.value, 1e-6) || is_close(a.value, b.value), "{a:?}\n{b:?}");
                    assert!(is_close(a.sampled_direction, b.sampled_direction), "{a:?}\n{b:?}");
                    assert!(is_close(a.sampled_weight, b.sampled_weight), "{a:?}\n{b:?}");
                }
            }
        }
    }
}
