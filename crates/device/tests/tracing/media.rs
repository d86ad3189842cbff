//! Nested glass, dispersion, media that scatter, and haze.

use std::f32::consts::PI;

use candela_device::{DeviceId, FilmPixel, Integrator, Techniques};
use candela_scene::{Light, Material, Projection};
use glam::{Affine3A, DVec3, Vec3, dvec3, vec3};

use crate::shot::{
    Shot, assert_close, at, block, even_sky, glass, glowing, inside_out, lambert, sphere, square,
};

pub const TESTS: &[crate::Test] = &[
    (
        "overlapping_bodies_reflect_by_the_ratio_of_their_indices",
        overlapping_bodies_reflect_by_the_ratio_of_their_indices,
    ),
    ("a_liquid_absorbs_only_where_it_fills_the_space", a_liquid_absorbs_only_where_it_fills_the_space),
    ("glass_in_glass_of_its_index_cannot_be_seen", glass_in_glass_of_its_index_cannot_be_seen),
    ("open_sheets_enclose_nothing", open_sheets_enclose_nothing),
    ("the_camera_may_be_inside", the_camera_may_be_inside),
    ("each_medium_passes_the_furnace", each_medium_passes_the_furnace),
    ("a_thick_piece_shows_its_subsurface_color", a_thick_piece_shows_its_subsurface_color),
    ("lamps_light_wax_as_paths_alone_would_find", lamps_light_wax_as_paths_alone_would_find),
    ("a_lamp_in_a_cloud_shines_out_of_it", a_lamp_in_a_cloud_shines_out_of_it),
    (
        "haze_shows_a_lamp_by_single_scattering_and_dims_it",
        haze_shows_a_lamp_by_single_scattering_and_dims_it,
    ),
    ("a_gem_shows_a_point_lamp", a_gem_shows_a_point_lamp),
    ("media_keep_every_bit_however_samples_are_split", media_keep_every_bit_however_samples_are_split),
];

const HERE: &[Affine3A] = &[Affine3A::IDENTITY];
const NEITHER: Techniques = Techniques { photons: false, guiding: false };

/// Straight down on a square of this side, about the y axis.
fn from_above(side: f32) -> Shot {
    let mut shot = Shot::new(DVec3::Y * 9.0, DVec3::ZERO, 1.0);
    (shot.settings.camera.projection, shot.settings.camera.up) =
        (Projection::Orthographic { height: side }, DVec3::NEG_Z);
    shot.techniques = Some(NEITHER);
    shot
}

fn clear(ior: f32) -> Material {
    Material { ior, ..glass(Vec3::ONE) }
}

fn wax(color: Vec3, subsurface_radius: f32) -> Material {
    Material {
        subsurface_weight: 1.0,
        subsurface_color: color,
        subsurface_radius,
        roughness: 0.0,
        ..Material::open_pbr()
    }
}

/// Its coefficients are per unit of length.
fn cloudy(absorption: f32, scattering: Vec3, ior: f32) -> Material {
    Material {
        transmission_color: (-absorption - scattering).exp(),
        transmission_depth: 1.0,
        transmission_scatter: scattering,
        ..clear(ior)
    }
}

fn point(position: DVec3) -> Light {
    Light::Point { position, intensity: Vec3::ONE, range: None }
}

/// Of light that meets a stack of clear layers head on, with all its reflections.
fn passed_by(indices: &[f32]) -> f32 {
    let odds = indices.array_windows().map(|[near, far]| (near - far).powi(2) / (4.0 * near * far));
    1.0 / (1.0 + odds.sum::<f32>())
}

fn overlapping_bodies_reflect_by_the_ratio_of_their_indices(id: DeviceId) {
    // Each body is its index, and the heights of its bottom and its top. The thinner one fills what they share.
    let cases: [(&[[f32; 3]], &[f32]); 5] = [
        (&[[2.4, 1.0, 3.0], [2.4, 1.5, 2.5]], &[1.0, 2.4, 1.0]),
        (&[[2.4, 1.0, 3.0], [1.33, 1.5, 2.5]], &[1.0, 2.4, 1.33, 2.4, 1.0]),
        (&[[2.4, 1.0, 1.5], [1.33, 1.4, 3.0]], &[1.0, 1.33, 2.4, 1.0]),
        (&[[2.4, 2.5, 3.0], [1.33, 1.0, 2.6]], &[1.0, 2.4, 1.33, 1.0]),
        (
            &[[2.4, 1.0, 1.4], [1.5, 1.3, 4.0], [2.0, 3.0, 4.2], [1.0, 3.2, 3.4]],
            &[1.0, 2.0, 1.0, 2.0, 1.5, 2.4, 1.0],
        ),
    ];
    for ((bodies, layers), edge_radius) in cases.into_iter().flat_map(|case| [(case, 0.0), (case, 1e-3)]) {
        let mut shot = from_above(0.2);
        shot.add(square(3.0), glowing(0.0, 1.0), HERE);
        for (&[ior, bottom, top], width) in bodies.iter().zip([2.0, 1.9, 1.8, 1.7]) {
            // A radius takes it to the rich build.
            let material = Material { edge_radius, ..clear(ior) };
            shot.add(
                block(vec3(width, (top - bottom) / 2.0, width)),
                material,
                &[at(0.0, bottom.midpoint(top), 0.0)],
            );
        }
        assert_close(shot.mean(id, 256), passed_by(layers), 0.006, (layers, edge_radius));
    }
}

fn a_liquid_absorbs_only_where_it_fills_the_space(id: DeviceId) {
    for bubble in [None, Some(inside_out(block(vec3(1.0, 0.25, 1.0))))] {
        let mut shot = from_above(0.2);
        shot.add(square(3.0), glowing(0.0, 1.0), HERE);
        shot.add(block(vec3(2.0, 0.25, 2.0)), clear(1.0), &[at(0.0, 1.0, 0.0)]);
        let mut liquid = block(vec3(1.9, 1.0, 1.9));
        let way = if bubble.is_some() { 1.25 } else { 1.75 };
        if let Some(bubble) = bubble {
            liquid.positions.extend(bubble.positions);
            liquid.triangles.extend(bubble.triangles.iter().map(|corners| corners.map(|it| it + 8)));
        }
        shot.add(liquid, clear(1.0).absorbing(Vec3::ONE), &[at(0.0, 2.0, 0.0)]);
        assert_close(shot.mean(id, 4), f32::exp(-way), 0.002, way);
    }
}

fn glass_in_glass_of_its_index_cannot_be_seen(id: DeviceId) {
    let mut shot = from_above(1.6);
    shot.add(square(0.4), glowing(0.0, 1.0), &[at(0.1, -3.0, 0.0)]);
    shot.add(sphere(16), clear(1.5), HERE);
    let alone = shot.render(id, 64);
    shot.add(
        block(Vec3::splat(0.4)),
        Material { roughness: 0.5, ..clear(1.5) },
        &[Affine3A::from_rotation_x(0.5)],
    );
    let differences = alone.iter().zip(shot.render(id, 64)).map(|(a, b)| (a.mean().y - b.mean().y).abs());
    let (difference, light) = (differences.sum::<f32>(), alone.iter().map(|it| it.mean().y).sum::<f32>());
    assert!(difference < 0.05 * light, "{difference} of {light}");
}

fn open_sheets_enclose_nothing(id: DeviceId) {
    let mut shot = from_above(0.2);
    shot.add(square(3.0), glowing(0.0, 1.0), HERE);
    let mut windows = block(vec3(2.0, 1.0, 2.0));
    windows.triangles = windows.triangles[4..8].to_vec();
    shot.add(windows, clear(2.0), &[at(0.0, 2.0, 0.0)]);
    shot.add(block(Vec3::splat(0.5)), clear(2.0), &[at(0.0, 2.0, 0.0)]);
    assert_close(shot.mean(id, 256), passed_by(&[1.0, 2.0, 1.0, 2.0, 1.0]), 0.006, "glass between them");

    let mut shot = from_above(0.2);
    shot.add(square(3.0), glowing(0.0, 1.0), HERE);
    shot.add(square(2.0), clear(1.0), &[at(0.0, 8.0, 0.0)]);
    (shot.settings.sampling.haze, shot.settings.sampling.haze_anisotropy) = (1.0, -0.95);
    assert!(shot.mean(id, 64) < 0.75, "there is no haze behind one");
}

fn the_camera_may_be_inside(id: DeviceId) {
    for material in [clear(1.33).absorbing(Vec3::splat(0.5)), cloudy(0.5, Vec3::splat(1e-4), 1.33)] {
        let mut shot = Shot::new(DVec3::Y * 2.0, dvec3(0.0, 0.0, 0.001), 1.0);
        shot.add(square(0.5), glowing(0.0, 1.0), HERE);
        shot.add(block(Vec3::splat(50.0)), material, HERE);
        shot.add(block(vec3(1.0, 0.25, 1.0)), clear(1.33), &[at(0.0, 1.0, 0.0)]);
        assert_close(shot.mean(id, 64), f32::exp(-0.5 * 1.5), 0.015, ());
    }
}

fn each_medium_passes_the_furnace(id: DeviceId) {
    let white = Vec3::ONE;
    let bodies = [
        cloudy(0.0, vec3(1.0, 3.0, 6.0), 1.0),
        Material { transmission_scatter_anisotropy: 0.7, ..cloudy(0.0, Vec3::splat(4.0), 1.5) },
        wax(white, 0.3),
        Material { roughness: 0.3, subsurface_weight: 0.6, base_color: white, ..wax(white, 0.3) },
        // Its long walks are sped up.
        Material { subsurface_radius_scale: white, ..wax(white, 0.002) },
        Material { transmission_dispersion_scale: 1.0, ..clear(1.8) },
    ];
    for (number, body) in bodies.into_iter().enumerate() {
        for in_glass in [false, true] {
            let mut shot = from_above(1.2);
            shot.environment = even_sky(1.0);
            shot.add(sphere(12), body.clone(), HERE);
            if in_glass {
                shot.add(block(Vec3::splat(1.5)), clear(1.5), HERE);
            }
            let found = shot.color(id, if number == 4 { 16 } else { 96 });
            assert!(found.abs_diff_eq(white, 0.035), "{number}, in glass {in_glass}: {found}");
        }
    }
    let mut shot = from_above(3.0);
    (shot.environment, shot.settings.sampling.haze) = (even_sky(1.0), 0.5);
    shot.add(sphere(12), lambert(1.0), HERE);
    assert_close(shot.mean(id, 128), 1.0, 0.01, "haze");
}

fn a_thick_piece_shows_its_subsurface_color(id: DeviceId) {
    let color = vec3(0.8, 0.5, 0.15);
    for mesh in [block(Vec3::splat(2.0)), inside_out(block(Vec3::splat(2.0)))] {
        let mut shot = from_above(0.5);
        shot.environment = even_sky(1.0);
        shot.add(mesh, wax(color, 0.02), HERE);
        let found = shot.color(id, 96);
        assert!(found.abs_diff_eq(0.04 + 0.96 * color, 0.03), "{found}");
    }
}

fn lamps_light_wax_as_paths_alone_would_find(id: DeviceId) {
    for (roughness, in_glass) in [(0.0, false), (0.3, false), (0.0, true)] {
        let mut shot = from_above(1.0);
        shot.add(block(Vec3::splat(0.7)), Material { roughness, ..wax(Vec3::splat(0.7), 0.1) }, HERE);
        if in_glass {
            shot.add(sphere(12), clear(1.5), &[Affine3A::from_scale(Vec3::splat(1.5))]);
        }
        let (center, radiance) = (dvec3(3.0, 3.0, 0.0), Vec3::ONE);
        shot.scene.lights.push(Light::Area {
            center,
            edge_u: vec3(2.0, -2.0, 0.0),
            edge_v: Vec3::Z * 3.0,
            radiance,
        });
        shot.techniques = Some(Techniques { photons: in_glass, ..NEITHER });
        let sampled = shot.mean(id, 128);
        shot.settings.sampling.integrator = Integrator::Path;
        assert_close(sampled, shot.mean(id, 768), 0.05, (roughness, in_glass));
        assert!(sampled > 0.01);
    }
}

fn a_lamp_in_a_cloud_shines_out_of_it(id: DeviceId) {
    // The ball keeps no light, so a white speck gets all of the bare lamp's, but for the unscattered part: that is for photons.
    let mut shot = Shot::new(DVec3::Y * -1.45, dvec3(0.0, -1.5, 1e-4), 9.0);
    shot.add(sphere(16), cloudy(0.0, Vec3::splat(2.0), 1.0), HERE);
    shot.add(square(0.02), lambert(1.0), &[at(0.0, -1.5, 0.0)]);
    shot.scene.lights.push(point(DVec3::ZERO));
    shot.techniques = Some(NEITHER);
    assert_close(shot.mean(id, 1024), (1.0 - f32::exp(-2.0)) / PI / 2.25, 0.05, ());
}

fn haze_shows_a_lamp_by_single_scattering_and_dims_it(id: DeviceId) {
    let mut shot = from_above(0.01);
    shot.add(square(6.0), lambert(0.0), HERE);
    shot.scene.lights.push(point(dvec3(0.5, 3.0, 0.0)));
    let sampling = &mut shot.settings.sampling;
    (sampling.haze, sampling.haze_anisotropy, sampling.bounces) = (1.0, 0.5, 0);
    let density = 1.0 / 12.0f32.hypot(12.0);
    let scattered = |height: f32| {
        let distance = (height - 3.0).hypot(0.5);
        let phase = 0.75 / (4.0 * PI * (1.25 - (height - 3.0) / distance).powf(1.5));
        density * phase * (-density * (9.0 - height + distance)).exp() / distance.powi(2)
    };
    let glow: f32 = (0..900).map(|step| scattered((step as f32 + 0.5) / 100.0) / 100.0).sum();
    assert_close(shot.mean(id, 64), glow, 0.02, "the beam");
    shot.scene.materials[0] = lambert(1.0);
    let distance = 3.0f32.hypot(0.5);
    let floor = 3.0 / distance.powi(3) / PI * (-density * (9.0 + distance)).exp();
    assert_close(shot.mean(id, 64), glow + floor, 0.02, "the floor");
}

fn a_gem_shows_a_point_lamp(id: DeviceId) {
    let mut shot = from_above(0.01);
    shot.add(
        block(vec3(1.0, 0.5, 1.0)),
        Material { metallic: 1.0, base_color: Vec3::ONE, roughness: 0.0, ..Material::open_pbr() },
        HERE,
    );
    shot.scene.lights.push(point(DVec3::Y * 2.5));
    let cone = PI * (1.0 - 1f32.to_radians().cos());
    assert_close(shot.mean(id, 4), 0.25 / cone, 0.03, ());
}

fn media_keep_every_bit_however_samples_are_split(id: DeviceId) {
    let mut shot = from_above(3.0);
    shot.add(square(4.0), lambert(0.5), &[at(0.0, -1.6, 0.0)]);
    shot.add(block(Vec3::splat(0.5)), Material { edge_radius: 0.1, ..wax(vec3(0.9, 0.6, 0.3), 0.2) }, HERE);
    shot.add(sphere(12), Material { transmission_dispersion_scale: 1.0, ..clear(1.5) }, HERE);
    shot.scene.lights.push(point(dvec3(2.0, 3.0, 0.0)));
    (shot.settings.sampling.haze, shot.validate) = (0.2, true);
    shot.techniques = Some(Techniques { photons: true, guiding: true });
    let mut tracer = shot.start(id);
    for samples in [0..1, 1..6, 6..8] {
        assert_eq!(tracer.launch(samples, 0..u32::MAX).unwrap().exceptions, []);
    }
    let sums = |film: Vec<FilmPixel>| Vec::from_iter(film.iter().map(|pixel| pixel.sum));
    assert_eq!(sums(shot.film_of(&mut tracer)), sums(shot.render(id, 8)));
}
