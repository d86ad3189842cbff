//! Photons and path guiding, alone and together.

use std::f32::consts::{FRAC_PI_2, PI};

use candela_device::{DeviceId, FilmPixel, Integrator, Techniques, Tile};
use candela_scene::{Light, Material, Mesh, Projection};
use glam::{Affine3A, DVec3, Vec3, dvec3, vec3};

use crate::shot::{
    Shot, assert_close, at, block, even_sky, glass, glowing, inside_out, lambert, sphere, square,
};

pub const TESTS: &[crate::Test] = &[
    ("each_technique_passes_the_furnace", each_technique_passes_the_furnace),
    ("guiding_loses_no_light_in_a_white_room", guiding_loses_no_light_in_a_white_room),
    ("a_lamp_in_a_mirror_lights_the_floor", a_lamp_in_a_mirror_lights_the_floor),
    ("a_ball_focuses_a_point_lamp_as_a_lens_does", a_ball_focuses_a_point_lamp_as_a_lens_does),
    ("every_light_makes_the_caustic_that_paths_find", every_light_makes_the_caustic_that_paths_find),
    ("photons_light_the_floor_under_a_glass", photons_light_the_floor_under_a_glass),
    ("water_absorbs_what_it_reflects_of_a_lamp_in_it", water_absorbs_what_it_reflects_of_a_lamp_in_it),
    ("a_narrow_beam_is_found_on_a_wide_mirror", a_narrow_beam_is_found_on_a_wide_mirror),
    ("a_caustics_edge_is_sharp_and_gets_sharper", a_caustics_edge_is_sharp_and_gets_sharper),
    ("no_photon_leaks_through_a_thin_wall", no_photon_leaks_through_a_thin_wall),
    ("guiding_finds_a_gap_and_keeps_the_mean", guiding_finds_a_gap_and_keeps_the_mean),
    ("only_what_pays_is_turned_on", only_what_pays_is_turned_on),
    (
        "techniques_keep_every_bit_however_samples_are_split",
        techniques_keep_every_bit_however_samples_are_split,
    ),
];

const NEITHER: Techniques = Techniques { photons: false, guiding: false };
const PHOTONS: Techniques = Techniques { photons: true, ..NEITHER };
const GUIDING: Techniques = Techniques { guiding: true, ..NEITHER };
const BOTH: Techniques = Techniques { photons: true, guiding: true };

fn mirror(albedo: f32) -> Material {
    Material { metallic: 1.0, roughness: 0.0, ..lambert(albedo) }
}

fn smooth_ball() -> Mesh {
    let ball = sphere(48);
    Mesh { normals: ball.positions.clone(), ..ball }
}

fn point(position: DVec3, intensity: f32) -> Light {
    Light::Point { position, intensity: Vec3::splat(intensity), range: None }
}

fn upright(x: f32) -> Affine3A {
    at(x, 0.0, 0.0) * Affine3A::from_rotation_z(FRAC_PI_2)
}

/// Looks straight down on a square of a floor whose radiance is a quarter of its irradiance.
fn over_floor(side: f32) -> Shot {
    let mut shot = Shot::new(DVec3::Y * 0.1, DVec3::ZERO, 1.0);
    (shot.settings.camera.projection, shot.settings.camera.up) =
        (Projection::Orthographic { height: side }, DVec3::NEG_Z);
    shot.add(square(50.0), lambert(PI / 4.0), &[Affine3A::IDENTITY]);
    shot
}

/// Makes sure that the techniques were really used.
fn film_with(shot: &Shot, techniques: Techniques, id: DeviceId, samples: u32) -> Vec<FilmPixel> {
    let shot = Shot { techniques: Some(techniques), ..shot.clone() };
    let mut tracer = shot.start(id);
    let report = tracer.launch(0..samples, 0..u32::MAX).unwrap();
    assert_eq!((report.techniques, report.exceptions), (techniques, Vec::new()));
    shot.film_of(&mut tracer)
}

fn mean_of(film: &[FilmPixel]) -> f32 {
    film.iter().map(|pixel| pixel.mean().y).sum::<f32>() / film.len() as f32
}

fn each_technique_passes_the_furnace(id: DeviceId) {
    let mut shot = Shot::new(dvec3(0.0, 3.0, 5.0), DVec3::ZERO, 40.0);
    shot.add(square(5.0), lambert(1.0), &[at(0.0, -1.0, 0.0)]);
    shot.add(smooth_ball(), glass(Vec3::ONE), &[at(-1.1, 0.1, 0.0)]);
    shot.add(block(Vec3::splat(0.7)), mirror(1.0), &[at(1.1, 0.0, 0.0)]);
    shot.environment = even_sky(1.0);
    // An even sky is left to the BSDF's samples, and so would start no light path.
    shot.add(inside_out(block(Vec3::splat(8.0))), glowing(0.0, 1.0), &[Affine3A::IDENTITY]);
    for techniques in [PHOTONS, GUIDING, BOTH] {
        assert_close(mean_of(&film_with(&shot, techniques, id, 128)), 1.0, 0.01, techniques);
    }
}

/// Its light comes by paths of hundreds of bounces.
fn guiding_loses_no_light_in_a_white_room(id: DeviceId) {
    let mut shot = Shot::new(DVec3::ZERO, DVec3::Z, 90.0);
    shot.add(sphere(3), glowing(0.99, 1.0), &[Affine3A::IDENTITY]);
    assert_close(mean_of(&film_with(&shot, GUIDING, id, 256)), 100.0, 0.03, "the mean");
}

fn a_lamp_in_a_mirror_lights_the_floor(id: DeviceId) {
    let mut shot = over_floor(0.2);
    shot.add(square(0.05), mirror(0.8), &[at(0.0, 3.0, 0.0)]);
    shot.settings.sampling.bounces = 1;
    let up = Light::Spot {
        position: DVec3::Y * 2.0,
        direction: Vec3::Y,
        intensity: Vec3::splat(16.0),
        inner_degrees: 20.0,
        outer_degrees: 30.0,
        range: None,
    };
    // The lamp's image is 4 above the floor.
    for (light, irradiance) in [(point(DVec3::Y * 2.0, 16.0), 4.0 + 0.8), (up, 0.8)] {
        shot.scene.lights = vec![light];
        for techniques in [PHOTONS, BOTH] {
            assert_close(4.0 * mean_of(&film_with(&shot, techniques, id, 32)), irradiance, 0.01, techniques);
        }
    }
    shot.settings.sampling.bounces = 0;
    assert_eq!(shot.mean(id, 4), 0.0, "a mirror counts as a bounce");
}

fn a_ball_focuses_a_point_lamp_as_a_lens_does(id: DeviceId) {
    // Snell's law, for a ray that passes this far from the centre of a ball of radius 1.
    let (to_lamp, to_floor, passing) = (10.0, 4.0, 0.35f32);
    let leaves_lamp = (passing / to_lamp).asin();
    let leaves_ball = leaves_lamp - 2.0 * (passing.asin() - (passing / 1.5).asin());
    let radius = -(passing + to_floor * leaves_ball.sin()) / leaves_ball.cos();
    let irradiance = 100.0 * 0.96f32.powi(2) * 2.0 * (1.0 - leaves_lamp.cos()) / radius.powi(2);

    let mut shot = over_floor(2.0 * radius);
    shot.add(smooth_ball(), glass(Vec3::ONE), &[at(0.0, to_floor, 0.0) * Affine3A::from_rotation_z(1.0)]);
    shot.scene.lights.push(point(DVec3::Y * f64::from(to_lamp + to_floor), 100.0));
    shot.settings.sampling.bounces = 2;
    let within_radius = |film: Vec<FilmPixel>| {
        let is_inside = |pixel: &usize| ((pixel % 16) as f32 - 7.5).hypot((pixel / 16) as f32 - 7.5) < 8.0;
        4.0 * mean_of(&Vec::from_iter((0..256).filter(is_inside).map(|pixel| film[pixel])))
    };
    for techniques in [PHOTONS, BOTH] {
        assert_close(within_radius(film_with(&shot, techniques, id, 128)), irradiance, 0.02, techniques);
    }
    assert_close(within_radius(shot.render(id, 1024)), irradiance, 0.03, "with no technique named");
}

/// The floor lies under water with holes in it, or under a frosted or tinted ball.
fn every_light_makes_the_caustic_that_paths_find(id: DeviceId) {
    let (edge_u, edge_v, radiance) = (Vec3::X * 2.0, Vec3::Z * 2.0, Vec3::splat(5.0));
    let lights: [&dyn Fn(&mut Shot); 4] = [
        &|shot| shot.scene.lights.push(Light::Area { center: DVec3::Y * 6.0, edge_u, edge_v, radiance }),
        &|shot| {
            shot.scene.lights.push(Light::Sun {
                direction: Vec3::NEG_Y,
                irradiance: Vec3::ONE,
                diameter_degrees: 20.0,
            })
        },
        &|shot| shot.add(square(1.0), glowing(0.0, 5.0), &[at(0.0, 6.0, 0.0)]),
        &|shot| shot.environment = Some(candela_scene::EnvironmentMap::studio(candela_scene::Studio::Soft)),
    ];
    let casters = [
        (square(2.0), Material { ior: 1.33, opacity: 0.8, ..glass(Vec3::ONE) }),
        (smooth_ball(), Material { roughness: 0.3, ..glass(Vec3::ONE) }),
        (smooth_ball(), glass(Vec3::splat(0.9)).absorbing(Vec3::splat(0.4))),
    ];
    for (number, (add_light, (mesh, material))) in
        lights.iter().cycle().zip(casters.iter().cycle()).take(6).enumerate()
    {
        let mut shot = over_floor(2.0);
        shot.add(mesh.clone(), material.clone(), &[at(0.0, 1.2, 0.0)]);
        add_light(&mut shot);
        assert_photons_agree_with_paths(&shot, id, 0.025, number);
    }
}

fn assert_photons_agree_with_paths(shot: &Shot, id: DeviceId, tolerance: f32, case: impl std::fmt::Debug) {
    let [merged, found] =
        [(PHOTONS, 64), (NEITHER, 4096)].map(|(with, samples)| mean_of(&film_with(shot, with, id, samples)));
    assert_close(merged, found, tolerance, case);
}

fn photons_light_the_floor_under_a_glass(id: DeviceId) {
    for gap in [0.0, 0.001] {
        let mut shot = over_floor(0.5);
        shot.settings.camera.eye.y = 2.0;
        shot.add(block(Vec3::splat(0.5)), glass(Vec3::ONE), &[at(0.0, 0.5 + gap, 0.0)]);
        shot.scene.lights.push(Light::Sun {
            direction: Vec3::NEG_Y,
            irradiance: Vec3::ONE,
            diameter_degrees: 20.0,
        });
        assert_photons_agree_with_paths(&shot, id, 0.03, gap);
    }
}

fn water_absorbs_what_it_reflects_of_a_lamp_in_it(id: DeviceId) {
    let mut shot = over_floor(1.0);
    (shot.settings.camera.eye.y, shot.settings.sampling.bounces) = (2.0, 2);
    shot.add(square(9.0), glass(Vec3::ONE).absorbing(Vec3::splat(0.5)), &[at(0.0, 1.0, 0.0)]);
    // It faces up, and lights the view only by total reflection.
    let (edge_u, edge_v, radiance) = (Vec3::Z, Vec3::X, Vec3::splat(5.0));
    shot.scene.lights.push(Light::Area { center: dvec3(3.0, 0.1, 0.0), edge_u, edge_v, radiance });
    assert_photons_agree_with_paths(&shot, id, 0.05, "the floor");
}

fn a_narrow_beam_is_found_on_a_wide_mirror(id: DeviceId) {
    let mut shot = over_floor(0.5);
    shot.add(square(3.0), mirror(1.0), &[at(0.0, 3.0, 0.0)]);
    (shot.settings.size, shot.settings.sampling.bounces) = ([48; 2], 1);
    let (position, direction, intensity) = (DVec3::Y * 2.0, Vec3::Y, Vec3::splat(1000.0));
    shot.scene.lights.push(Light::Spot {
        position,
        direction,
        intensity,
        inner_degrees: 1.0,
        outer_degrees: 1.0,
        range: None,
    });
    // The cone's rim is soft over 1e-4 of its cosine.
    let power = 1000.0 * 2.0 * PI * (1.0 - 1f32.to_radians().cos() - 1e-4 * 2.0 / 3.0);
    // Few photons land in the beam, so seeds differ by 13%. A pilot that misses it gives no light at all.
    assert_close(4.0 * shot.mean(id, 1024) * 0.5 * 0.5, power, 0.4, "the beam's power");
}

/// A mirror over the right half of the view reflects a lamp that shines up.
fn half_lit() -> Shot {
    let mut shot = over_floor(1.0);
    shot.add(square(1.0), mirror(1.0), &[at(1.0, 3.0, 0.0)]);
    shot.add(square(0.01), lambert(0.0), &[at(0.0, 1.999, 0.0)]);
    shot.scene.lights.push(point(DVec3::Y * 2.0, 64.0));
    shot.settings.sampling.bounces = 1;
    shot
}

fn column(film: &[FilmPixel], x: usize) -> f32 {
    mean_of(&Vec::from_iter(film.iter().skip(x).step_by(16).copied()))
}

fn a_caustics_edge_is_sharp_and_gets_sharper(id: DeviceId) {
    let [early, late] = [8, 512].map(|samples| film_with(&half_lit(), PHOTONS, id, samples));
    assert_close(column(&early, 11), 1.0, 0.05, "the lit half");
    assert_eq!(column(&early, 5), 0.0, "two pixels past the edge");
    assert!(column(&late, 7) < 0.8 * column(&early, 7), "{} and {}", column(&late, 7), column(&early, 7));
}

fn no_photon_leaks_through_a_thin_wall(id: DeviceId) {
    let mut shot = half_lit();
    shot.add(square(1.0), lambert(0.0), &[upright(0.0)]);
    let film = film_with(&shot, PHOTONS, id, 64);
    assert!(
        column(&film, 8) > 0.5 && column(&film, 7) == 0.0,
        "{} and {}",
        column(&film, 8),
        column(&film, 7)
    );
}

/// Two rooms, with a lamp in the one that is not seen.
fn rooms_with_a_gap() -> Shot {
    let mut shot = Shot::new(dvec3(-0.5, 0.0, 0.9), dvec3(-1.5, -0.5, -1.0), 60.0);
    shot.add(inside_out(block(vec3(2.0, 1.0, 1.0))), lambert(0.6), &[Affine3A::IDENTITY]);
    shot.add(
        square(1.0),
        lambert(0.6),
        &[at(0.0, 0.0, 1.02) * upright(0.0), at(0.0, 0.0, -1.02) * upright(0.0)],
    );
    shot.scene.lights.push(point(dvec3(0.2, 0.0, 0.8), 30.0));
    shot.settings.sampling.bounces = 3;
    shot
}

fn guiding_finds_a_gap_and_keeps_the_mean(id: DeviceId) {
    for projection in
        [rooms_with_a_gap().settings.camera.projection, Projection::Orthographic { height: 1.0 }]
    {
        let [(guided_mean, guided_noise), (mean, noise)] =
            [Integrator::Auto, Integrator::Path].map(|integrator| {
                let [first, second] = [1, 2].map(|seed| {
                    let mut shot = rooms_with_a_gap();
                    shot.settings.camera.projection = projection;
                    (shot.settings.sampling.integrator, shot.settings.sampling.seed) = (integrator, seed);
                    // Training follows the whole image's size.
                    (shot.settings.size, shot.settings.tile) =
                        ([512; 2], Some(Tile { x: 0, y: 300, width: 512, height: 4 }));
                    let mut tracer = shot.start(id);
                    assert_eq!(
                        tracer.launch(64..256, 0..4).unwrap().techniques.guiding,
                        integrator == Integrator::Auto
                    );
                    shot.film_of(&mut tracer)
                });
                let noise: f32 =
                    first.iter().zip(&second).map(|(a, b)| (a.mean().y - b.mean().y).powi(2)).sum();
                (mean_of(&first) + mean_of(&second), noise)
            });
        assert_close(guided_mean, mean, 0.03, "the mean");
        assert!(guided_noise < 0.5 * noise, "{guided_noise} against {noise}");
    }
}

fn only_what_pays_is_turned_on(id: DeviceId) {
    let chosen = |shot: &Shot| shot.start(id).launch(0..8, 0..16).unwrap().techniques;
    let mut shot = over_floor(4.0);
    shot.add(smooth_ball(), glass(Vec3::ONE), &[at(0.0, 2.0, 0.0)]);
    shot.add(square(9.0), glowing(0.0, 1.0), &[at(0.0, 6.0, 0.0)]);
    assert_eq!(chosen(&shot), NEITHER, "under a wide light");
    shot.scene.lights.push(point(DVec3::Y * 5.0, 30.0));
    assert_eq!(chosen(&shot), PHOTONS, "with a point too");
    shot.settings.sampling.integrator = Integrator::Path;
    assert_eq!(chosen(&shot), NEITHER);
}

fn techniques_keep_every_bit_however_samples_are_split(id: DeviceId) {
    let mut shot = rooms_with_a_gap();
    shot.add(
        smooth_ball(),
        glass(Vec3::ONE),
        &[at(-1.2, -0.6, -0.3) * Affine3A::from_scale(Vec3::splat(0.3))],
    );
    shot.scene.lights.push(point(dvec3(-1.2, 0.5, -0.3), 0.1));
    (shot.settings.size, shot.settings.camera.aperture_radius, shot.techniques) =
        ([16, 16], 0.02, Some(BOTH));
    let whole = film_with(&shot, BOTH, id, 40);
    let mut tracer = shot.start(id);
    while tracer.shrink_paths_in_flight() {}
    for (samples, rows) in [0..1, 1..9, 9..40].into_iter().flat_map(|it| [(it.clone(), 5..16), (it, 0..5)]) {
        tracer.launch(samples, rows).unwrap();
    }
    assert!(shot.film_of(&mut tracer) == whole);

    // As a new worker does, or a farm's node.
    let mut late = shot.start(id);
    late.launch(33..34, 0..16).unwrap();
    assert_eq!(shot.film_of(&mut late)[9 * 16 + 3].mean(), tracer.trace_pixel([3, 9], 33).unwrap().radiance);

    // The window takes the user's input between the pieces of that work.
    let mut watched = shot.start(id);
    while watched.shrink_paths_in_flight() {}
    watched.prefer_short_pieces();
    let pieces = (1..).find(|_| watched.prepare_pass(33..34).unwrap().is_some());
    watched.launch(33..34, 0..16).unwrap();
    assert!(pieces > Some(1) && shot.film_of(&mut watched) == shot.film_of(&mut late));

    let mut untrained = Shot { techniques: Some(GUIDING), ..shot.clone() }.start(id);
    let end = (0..).find_map(|_| untrained.prepare_pass(1..2).unwrap());
    assert_eq!(end, Some(4), "a launch would have to train");

    let validated = film_with(&Shot { validate: true, ..shot.clone() }, BOTH, id, 40);
    assert_close(mean_of(&validated), mean_of(&whole), 0.1, "with validation");
    shot.settings.tile = Some(Tile { x: 3, y: 9, width: 7, height: 1 });
    assert!(film_with(&shot, BOTH, id, 40) == whole[9 * 16 + 3..][..7]);
}
