//! The rich build's lobes against the formulas of optics and of the specification.

use std::f64::consts::TAU;

use candela_scene::parameter::{Domain, Value};
use candela_scene::{Material, Scene};
use candela_shaders::abi::BsdfQuery;
use glam::{DVec2, Vec3, vec3};

use crate::probe::*;

fn albedo(material: Material, cosine: f32) -> Vec3 {
    Probe::new(material).albedo(seen_from(direction(cosine, 0.0)))
}

/// By summing the amplitudes of all the beams, for one wavelength in nanometres.
fn airy(cosine: f64, [film, base]: [f64; 2], thickness: f64, wavelength: f64) -> f64 {
    let [in_film, in_base] =
        [film, base].map(|index| (1.0 - (1.0 - cosine * cosine) / (index * index)).sqrt());
    let turn = DVec2::from_angle(TAU * 2.0 * film * thickness * in_film / wavelength);
    let amplitude = |near: f64, far: f64| (near - far) / (near + far);
    let of = |top: f64, bottom: f64| {
        (DVec2::X * top + turn * bottom).length_squared() / (DVec2::X + turn * top * bottom).length_squared()
    };
    let across = of(amplitude(cosine, film * in_film), amplitude(film * in_film, base * in_base));
    let along = of(amplitude(film * cosine, in_film), amplitude(base * in_film, film * in_base));
    (across + along) / 2.0
}

#[test]
fn a_thin_film_follows_airys_formula() {
    const BANDS: [(f64, f64); 3] = [(610.0, 70.0), (545.0, 75.0), (460.0, 55.0)];
    for indices @ [film, base] in [[1.38, 1.5], [2.0, 1.5], [1.33, 1.0], [1.5, 2.4]] {
        for (thickness, cosine) in
            [0.0, 69.0, 100.0, 250.0, 400.0, 3000.0].into_iter().flat_map(|it| [(it, 1.0), (it, 0.6)])
        {
            let expected = Vec3::from(BANDS.map(|(middle, reach)| {
                let tent = (-200..=200).map(|step| f64::from(step) / 200.0);
                tent.map(|x| (1.0 - x.abs()) * airy(cosine, indices, thickness, middle + x * reach) / 200.0)
                    .sum::<f64>() as f32
            }));
            let film = Material {
                thin_film_ior: film as f32,
                thin_film_thickness: thickness as f32 / 1000.0,
                ..filmed(open(0.0))
            };
            let found = albedo(Material { base_color: Vec3::ZERO, ior: base as f32, ..film }, cosine as f32);
            assert!(
                found.abs_diff_eq(expected, 0.004),
                "{indices:?}, {thickness} nm at {cosine}: {found}, not {expected}"
            );
        }
    }
}

#[test]
fn dispersion_follows_snells_law_at_the_abbe_lines() {
    // Schott's N-BK7 and SF11: the indices at the C, d and F lines.
    for indices @ [red, middle, blue] in [[1.51432, 1.51680, 1.52238], [1.77599, 1.78472, 1.80645]] {
        let probe = Probe::new(Material {
            ior: middle,
            transmission_dispersion_scale: 1.0,
            transmission_dispersion_abbe_number: (middle - 1.0) / (blue - red),
            ..open_glass(0.0)
        });
        let found = [656.3, 587.6, 486.1].map(|wavelength| {
            let answer = probe.ask_one(BsdfQuery { wavelength, ..seen_from(direction(0.6, 0.0)) });
            0.8 / -answer.sampled_direction.x
        });
        assert!(Vec3::from(found).abs_diff_eq(indices.into(), 6e-4), "{found:?}");
        assert!(((found[2] - found[0]) / (blue - red) - 1.0).abs() < 0.002, "{found:?}");
    }
}

#[test]
fn a_metals_rim_takes_its_tint_at_82_degrees() {
    let (base_color, specular_color) = (vec3(0.9, 0.6, 0.3), vec3(1.0, 0.8, 0.5));
    let metal = Material { metallic: 1.0, base_color, specular_color, ..open(0.0) };
    let schlick = base_color.lerp(Vec3::ONE, (6.0f32 / 7.0).powi(5));
    assert!(albedo(metal.clone(), 1.0).abs_diff_eq(base_color, 1e-3));
    assert!(albedo(metal.clone(), 1.0 / 7.0).abs_diff_eq(schlick * specular_color, 1e-3));
    assert!(albedo(Material { specular: 0.5, ..metal }, 1.0).abs_diff_eq(base_color / 2.0, 1e-3));
}

#[test]
fn a_coat_reflects_by_its_index_tints_and_darkens() {
    let matte =
        Material { base_color: Vec3::splat(0.5), specular: 0.0, coat: 1.0, coat_darkening: 0.0, ..open(0.5) };
    let (facing, coat_color) = ((0.6f32 / 2.6).powi(2), vec3(1.0, 0.5, 0.1));
    let tinted = albedo(Material { coat_color, ..matte.clone() }, 1.0);
    assert!(tinted.abs_diff_eq(facing + (1.0 - facing) * 0.5 * coat_color, 0.003), "{tinted}");
    // An index of 1.6 turns back 65% of diffuse light.
    let darkened = albedo(Material { coat_darkening: 1.0, ..matte }, 1.0).x;
    assert!(
        (darkened - facing - (1.0 - facing) * 0.5 * 0.35 / (1.0 - 0.5 * 0.65)).abs() < 0.004,
        "{darkened}"
    );
}

#[test]
fn a_thin_wall_shares_its_light_by_its_anisotropy() {
    let wall =
        Material { specular: 0.0, subsurface_weight: 1.0, subsurface_color: Vec3::splat(0.6), ..leaf(0.0) };
    let probe = Probe::new(wall);
    for (to_light, share) in [(Vec3::Z, 0.35), (Vec3::NEG_Z, 0.65)] {
        let value = probe.ask_one(BsdfQuery { to_light, ..seen_from(Vec3::Z) }).value.x;
        assert!((value * std::f32::consts::PI - 0.6 * share).abs() < 1e-4, "{value}");
    }
}

#[test]
fn detail_that_changes_nothing_keeps_the_look() {
    for plain in [plastic(0.3), brushed(0.4), glass(0.0), pane(0.3), every_lobe(0.4)] {
        let plain = Material { base_color: vec3(0.9, 0.5, 0.2), ..plain };
        let [full, rich] =
            [0.0, 1.0].map(|edge_radius| albedo(Material { edge_radius, ..plain.clone() }, 0.7));
        assert!(full.abs_diff_eq(rich, 0.006), "{full} and {rich} for {plain:?}");
    }
}

#[test]
fn no_mix_of_parameters_at_their_ends_gives_a_bad_number() {
    let mut random = random_points();
    let mut material = || {
        let mut material = Material::open_pbr();
        for parameter in Material::PARAMETERS {
            let (form, dice) = (parameter.about.form, random.next().unwrap_or_default());
            let [low, high] = form.ends();
            let number = |die: f32| low + (high - low) * (3.0 * die - 1.0).clamp(0.0, 1.0);
            parameter.set(
                &mut material,
                match form.domain {
                    _ if parameter.name == "pattern" || dice.z < 0.3 => continue,
                    Domain::Color(_) => Value::Color(dice.map(number)),
                    Domain::Number(..) => Value::Number(number(dice.x)),
                    _ => form.other_than(parameter.get(&Material::open_pbr())),
                },
            );
        }
        material
    };
    let materials = Vec::from_iter((0..200).map(|_| material()));
    let probe = Probe::of_scene(&Scene { materials: materials.clone(), ..Scene::default() });
    let queries = Vec::from_iter((0..20_000).zip(random_points()).map(|(number, random)| BsdfQuery {
        material: number % 200,
        is_front: number / 200 % 2,
        to_light: direction(2.0 * random.y - 1.0, 9.0 * random.z),
        random,
        ..seen_from(direction([1.0, 0.5, 0.01, 0.0][number as usize / 400 % 4], 1.0))
    }));
    for (query, answer) in queries.iter().zip(probe.ask(queries.iter().copied())) {
        let numbers = [answer.value, answer.sampled_weight, vec3(answer.pdf, answer.sampled_pdf, 0.0)];
        let is_sound = numbers.iter().all(|it| it.is_finite() && it.min_element() >= 0.0);
        assert!(
            is_sound && answer.sampled_direction.is_finite(),
            "{answer:?}\n{query:?}\n{:?}",
            materials[query.material as usize]
        );
    }
}
