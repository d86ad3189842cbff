//! Light through windows.

use std::f32::consts::PI;

use candela_device::DeviceId;
use candela_scene::{Image, Light, Material, Mesh, Pixels, Texture};
use glam::{Affine3A, DVec3, Vec2, Vec3, vec3};

use crate::shot::{Shot, assert_close, at, block, even_sky, glass, glowing, lambert, sphere, square, sun};

pub const TESTS: &[crate::Test] = &[
    ("every_light_shines_through_every_pane", every_light_shines_through_every_pane),
    ("panes_dim_slanting_light_and_tint_it", panes_dim_slanting_light_and_tint_it),
    ("a_window_adds_little_noise", a_window_adds_little_noise),
    ("glass_neither_adds_nor_takes_light_in_a_furnace", glass_neither_adds_nor_takes_light_in_a_furnace),
    ("thick_curved_and_frosted_glass_are_no_panes", thick_curved_and_frosted_glass_are_no_panes),
    ("the_camera_sees_a_pane_refract", the_camera_sees_a_pane_refract),
    ("tinted_glass_dims_what_lies_in_it", tinted_glass_dims_what_lies_in_it),
];

fn sheet(color: Vec3) -> Material {
    Material { thin_walled: true, ..glass(color) }
}

fn slab() -> Mesh {
    block(vec3(20.0, 0.003, 20.0))
}

/// Through both faces of glass with an index of 1.5, by Fresnel's equations.
fn pane_passes(cosine: f32) -> f32 {
    let beyond = (1.0 - (1.0 - cosine * cosine) / 2.25).sqrt();
    let ratios = [
        (cosine - 1.5 * beyond) / (cosine + 1.5 * beyond),
        (1.5 * cosine - beyond) / (1.5 * cosine + beyond),
    ];
    let once = (ratios[0].powi(2) + ratios[1].powi(2)) / 2.0;
    (1.0 - once) / (1.0 + once)
}

fn every_light_shines_through_every_pane(id: DeviceId) {
    let (position, intensity, range) = (DVec3::Y * 4.0, Vec3::splat(16.0), None);
    let lights = [
        sun(Vec3::NEG_Y),
        Light::Point { position, intensity, range },
        Light::Spot {
            position,
            direction: Vec3::NEG_Y,
            intensity,
            inner_degrees: 10.0,
            outer_degrees: 20.0,
            range,
        },
        Light::Area { center: position, edge_u: Vec3::X * 2.0, edge_v: Vec3::Z * 2.0, radiance: Vec3::ONE },
    ];
    let mut shots = Vec::from_iter(lights.map(|light| {
        let mut shot = Shot::of_floor();
        shot.scene.lights.push(light);
        shot
    }));
    shots.push(Shot::of_floor());
    shots[4].add(square(1.0), glowing(0.0, 1.0), &[at(0.0, 4.0, 0.0)]);
    let flattened = |height| at(0.0, height, 0.0) * Affine3A::from_scale(vec3(20.0, 0.003, 20.0));
    for (light, open) in shots.iter().enumerate() {
        let irradiance = open.mean(id, 16);
        let windows = [
            (square(20.0), sheet(Vec3::ONE), vec![at(0.0, 1.0, 0.0)]),
            (slab(), glass(Vec3::ONE), vec![at(0.0, 1.0, 0.0)]),
            (slab(), Material { roughness: 0.05, ..glass(Vec3::ONE) }, vec![at(0.0, 1.0, 0.0)]),
            // Double glazing, of one cube that is stretched.
            (block(Vec3::ONE), glass(Vec3::ONE), vec![flattened(1.0), flattened(1.02)]),
        ];
        for (window, (mesh, material, places)) in windows.into_iter().enumerate() {
            let mut shot = open.clone();
            shot.add(mesh, material, &places);
            let expected = irradiance * pane_passes(1.0).powi(places.len() as i32);
            assert_close(shot.mean(id, 16), expected, 0.004, (light, window));
        }
    }
}

fn panes_dim_slanting_light_and_tint_it(id: DeviceId) {
    let (color, absorption) = (vec3(0.9, 0.5, 0.1), vec3(0.0, 50.0, 100.0));
    let stained = Material { base_color_texture: Some(Texture::of_image(0)), ..sheet(Vec3::ONE) };
    for cosine in [0.9f32, 0.3] {
        let way = 0.006 / (1.0 - (1.0 - cosine * cosine) / 2.25).sqrt();
        for (mesh, material, tint) in [
            (square(20.0), sheet(color), color),
            (Mesh { uvs: vec![Vec2::ZERO; 4], ..square(20.0) }, stained.clone(), color),
            (square(20.0), Material { transmission: 0.5, ..sheet(Vec3::ONE) }, Vec3::splat(0.5)),
            (slab(), glass(color), color),
            (slab(), glass(Vec3::ONE).absorbing(absorption), (-absorption * way).exp()),
        ] {
            let mut shot = Shot::of_floor();
            let pixels = Pixels::RgbaF32(vec![color.extend(1.0).into()]);
            shot.scene.images.push(Image { name: String::new(), width: 1, height: 1, pixels });
            shot.add(mesh, material, &[at(0.0, 1.0, 0.0)]);
            shot.scene.lights.push(sun(vec3((1.0 - cosine * cosine).sqrt(), -cosine, 0.0)));
            let passed = 4.0 * shot.color(id, 8) / cosine;
            assert!(passed.abs_diff_eq(tint * pane_passes(cosine), 0.002), "{cosine}: {passed} for {tint}");
        }
    }
}

fn a_window_adds_little_noise(id: DeviceId) {
    let expected: f32 = (0..1000).map(|i| pane_passes(((i as f32 + 0.5) / 1000.0).sqrt()) / 1000.0).sum();
    for (mesh, material) in
        [(square(50.0), sheet(Vec3::ONE)), (block(vec3(50.0, 0.003, 50.0)), glass(Vec3::ONE))]
    {
        let mut shot = Shot { environment: even_sky(1.0), ..Shot::of_floor() };
        shot.add(mesh, material, &[at(0.0, 0.1, 0.0)]);
        assert_close(4.0 / PI * shot.mean(id, 64), expected, 0.003, "the sky counts once");
        let errors =
            shot.render(id, 64).into_iter().map(|pixel| (4.0 / PI * pixel.mean().y / expected - 1.0).powi(2));
        assert!((errors.sum::<f32>() / 256.0).sqrt() < 0.03);
    }
}

fn glass_neither_adds_nor_takes_light_in_a_furnace(id: DeviceId) {
    let mut shot = Shot::new(DVec3::new(0.5, 3.0, 4.0), DVec3::ZERO, 40.0);
    shot.add(square(3.0), lambert(1.0), &[at(0.0, -1.0, 0.0)]);
    shot.add(block(vec3(3.0, 0.01, 3.0)), glass(Vec3::ONE), &[at(0.0, 1.2, 0.0)]);
    shot.add(
        square(3.0),
        Material { transmission: 0.7, roughness: 0.05, ..sheet(Vec3::ONE) },
        &[at(0.0, 1.4, 0.0)],
    );
    shot.add(sphere(12), glass(Vec3::ONE), &[at(-1.1, 0.01, 0.0)]);
    shot.add(block(Vec3::splat(0.9)), glass(Vec3::ONE), &[at(1.1, 0.0, 0.0)]);
    // Once the sky is found by chance alone, and once a glowing box is sampled too.
    assert_close(Shot { environment: even_sky(1.0), ..shot.clone() }.mean(id, 128), 1.0, 0.005, "sky");
    shot.add(block(Vec3::splat(6.0)), glowing(0.0, 1.0), &[Affine3A::IDENTITY]);
    assert_close(shot.mean(id, 128), 1.0, 0.005, "box");
}

fn thick_curved_and_frosted_glass_are_no_panes(id: DeviceId) {
    let frosted = Material { roughness: 0.4, ..glass(Vec3::ONE) };
    for (mesh, material) in
        [(block(Vec3::ONE), glass(Vec3::ONE)), (sphere(16), glass(Vec3::ONE)), (slab(), frosted)]
    {
        let mut shot = Shot::of_floor();
        shot.add(mesh, material, &[at(0.1, 2.0, 0.1)]);
        shot.scene.lights.push(sun(Vec3::NEG_Y));
        assert_eq!(shot.mean(id, 1), 0.0, "all its light has been turned");
    }
}

/// At 45 degrees, a slab shifts the view by 0.4655 of its thickness.
fn the_camera_sees_a_pane_refract(id: DeviceId) {
    for roughness in [0.0, 0.03] {
        let mut shot = Shot::new(DVec3::new(-2.0, 2.0, 0.0), DVec3::ZERO, 0.1);
        shot.add(
            block(vec3(20.0, 0.5, 20.0)),
            Material { roughness, ..glass(Vec3::ONE) },
            &[at(0.0, 1.0, 0.0)],
        );
        shot.add(square(0.05), glowing(0.0, 1.0), &[at(-0.4655, 0.0, 0.0)]);
        assert_close(shot.mean(id, 32), (1.0f32 - 0.0502).powi(2), 0.01, roughness);
    }
}

fn tinted_glass_dims_what_lies_in_it(id: DeviceId) {
    let mut shot = Shot::new(DVec3::new(0.0, 5.0, 0.01), DVec3::ZERO, 0.1);
    shot.add(block(Vec3::ONE), glass(Vec3::ONE).absorbing(Vec3::splat(0.5)), &[Affine3A::IDENTITY]);
    shot.add(square(0.5), glowing(0.0, 1.0), &[Affine3A::IDENTITY]);
    assert_close(shot.mean(id, 64), 0.96 * (-0.5f32).exp(), 0.005, "one unit deep");
}
