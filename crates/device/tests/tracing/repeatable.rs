//! What must not change a sample, and what validation must notice.

use candela_device::{DeviceId, FaultKind, FilmLayout, PackOptions, SharedMemory, Tile, retire_on_the_host};
use candela_scene::{EnvironmentMap, Light, Material};
use glam::{Affine3A, DVec3, Vec3};

use crate::shot::{BUILDERS, Shot, assert_close, block, even_sky, glass, lambert, sphere, square};

pub const TESTS: &[crate::Test] = &[
    ("launch_sizes_and_tiles_keep_every_bit", launch_sizes_and_tiles_keep_every_bit),
    ("a_launch_that_is_called_off_leaves_no_trace", a_launch_that_is_called_off_leaves_no_trace),
    ("a_paged_film_keeps_every_bit", a_paged_film_keeps_every_bit),
    ("the_tree_does_not_change_the_image", the_tree_does_not_change_the_image),
    ("identical_triangles_count_once", identical_triangles_count_once),
    ("instances_look_like_copies", instances_look_like_copies),
    ("a_traced_pixel_is_the_real_sample", a_traced_pixel_is_the_real_sample),
    ("validation_changes_no_picture", validation_changes_no_picture),
    ("validation_finds_bad_rays_and_radiance", validation_finds_bad_rays_and_radiance),
];

/// With a lamp, a sky, glass, a cut-out, panes, and floors of different colours in the very same plane.
fn still_life() -> Shot {
    let mut shot = Shot::new(DVec3::new(0.0, 2.0, 5.0), DVec3::Y * 0.5, 50.0);
    let at = |x, y| [Affine3A::from_translation(Vec3::new(x, y, 0.0))];
    for floor in 0..20 {
        shot.add(square(1.0 + floor as f32 / 5.0), lambert(0.9 - floor as f32 / 30.0), &at(0.0, 0.0));
    }
    shot.add(
        sphere(12),
        Material { transmission: 1.0, specular: 1.0, roughness: 0.1, ..lambert(1.0) },
        &at(-1.1, 1.0),
    );
    shot.add(sphere(12), Material { opacity: 0.5, ..lambert(0.7) }, &at(1.1, 1.0));
    shot.add(square(0.5), Material { emission: Vec3::splat(10.0), ..lambert(0.0) }, &at(0.0, 3.0));
    // Long and slanted, so that a quality tree cuts them up.
    let panes = [2.3, 2.5]
        .map(|height| at(0.0, height)[0] * Affine3A::from_rotation_y(0.8) * Affine3A::from_rotation_x(0.1));
    for place in panes {
        shot.add(block(Vec3::new(4.0, 0.01, 0.7)), glass(Vec3::new(0.9, 0.7, 0.8)), &[place]);
    }
    shot.environment = Some(EnvironmentMap::studio(candela_scene::Studio::Soft));
    shot
}

fn launch_sizes_and_tiles_keep_every_bit(id: DeviceId) {
    let mut shot = still_life();
    let whole = shot.render(id, 300);
    let mut tracer = shot.start(id);
    while tracer.shrink_paths_in_flight() {}
    for samples in [0..1, 1..38, 38..300] {
        for rows in [5..16, 0..5] {
            tracer.launch(samples.clone(), rows).unwrap();
        }
    }
    assert!(shot.film_of(&mut tracer) == whole);
    shot.settings.tile = Some(Tile { x: 3, y: 9, width: 7, height: 2 });
    assert!(shot.render(id, 300) == [&whole[9 * 16 + 3..][..7], &whole[10 * 16 + 3..][..7]].concat());
}

fn a_launch_that_is_called_off_leaves_no_trace(id: DeviceId) {
    let mut shot = still_life();
    (shot.settings.guide_layers, shot.settings.backdrop.ground) = (true, true);
    let [mut steady, mut hesitant] = [shot.start(id), shot.start(id)];
    for samples in [0..2, 2..4, 4..12] {
        steady.launch(samples.clone(), 0..16).unwrap();
        let gave_up = hesitant.launch_unless(samples.clone(), 0..16, Some(&|| true)).unwrap().is_none();
        assert_eq!(gave_up, id != DeviceId::Cpu);
        if gave_up {
            hesitant.launch_unless(samples, 0..16, Some(&|| false)).unwrap().unwrap();
        }
    }
    assert!(shot.sums_of(&mut steady).bytes() == shot.sums_of(&mut hesitant).bytes());
}

fn a_paged_film_keeps_every_bit(id: DeviceId) {
    let mut shot = still_life();
    let settings = &mut shot.settings;
    (settings.guide_layers, settings.backdrop.ground, settings.noise_threshold) = (true, true, Some(0.3));
    settings.tile = Some(Tile { x: 1, y: 2, width: 15, height: 14 });
    let bytes = FilmLayout::of(settings).bytes();
    let (mut resident, mut paged) = (shot.start(id), shot.start(id));
    paged.page_films_over(bytes / 4);
    paged.start(&shot.settings).unwrap();
    assert_eq!((resident.band_rows(), paged.band_rows()), (None, Some(3)));
    let (mut film, mut copy) = (SharedMemory::create(bytes).unwrap(), vec![0; bytes]);
    for samples in [0..16, 16..20] {
        let mut rays = 0;
        for rows in (0..14).step_by(3).map(|top| top..14.min(top + 3)) {
            let source = (samples.start > 0).then(|| film.bytes());
            rays += paged.launch_paged(samples.clone(), rows.clone(), source).unwrap().rays;
            paged.snapshot().unwrap().copy_to(&mut copy).unwrap();
            FilmLayout::of(&shot.settings).put_rows(film.bytes_mut(), &rows, &copy);
        }
        assert_eq!(resident.launch(samples, 0..14).unwrap().rays, rays);
        let active = resident.retire_clean_pixels().unwrap();
        assert!((1..15 * 14).contains(&active), "{active}");
        assert_eq!(retire_on_the_host(film.bytes_mut(), &shot.settings).unwrap(), active);
    }
    resident.snapshot().unwrap().copy_to(&mut copy).unwrap();
    assert!(copy == film.bytes());
    let [resident, paged] =
        [resident, paged].map(|mut tracer| tracer.trace_pixel([8, 12], 3).unwrap().radiance);
    assert_eq!(resident, paged);
}

fn the_tree_does_not_change_the_image(id: DeviceId) {
    let [quality, quick, device] = BUILDERS.map(|builder| Shot { builder, ..still_life() }.render(id, 64));
    assert!(quality == quick && quality == device);
}

fn identical_triangles_count_once(id: DeviceId) {
    let (once, mut repeated) = (still_life(), still_life());
    // A floor, and the lamp.
    for mesh in [19, 22] {
        let mesh = &mut repeated.scene.meshes[mesh];
        let turned = Vec::from_iter(mesh.triangles.iter().map(|&[a, b, c]| [b, c, a]));
        mesh.triangles.extend(turned.repeat(50_000));
        mesh.material_ids.resize(mesh.triangles.len(), mesh.material_ids[0]);
    }
    assert_close(repeated.mean(id, 64), once.mean(id, 64), 0.02, "with copies");
}

fn instances_look_like_copies(id: DeviceId) {
    let placements = [
        Affine3A::from_scale(Vec3::new(1.0, 0.3, 1.0)),
        Affine3A::from_translation(Vec3::Y)
            * Affine3A::from_rotation_z(1.0)
            * Affine3A::from_scale(Vec3::new(-0.5, 1.0, 0.7)),
    ];
    // Fine, since normals are blended before a stretch on an instance, and after it on a copy.
    let mut ball = sphere(48);
    ball.normals = ball.positions.clone();
    let mut instanced = Shot::new(DVec3::new(0.0, 1.0, 4.0), DVec3::Y * 0.5, 35.0);
    instanced.environment = Some(EnvironmentMap::studio(candela_scene::Studio::Soft));
    instanced.add(ball, lambert(0.8), &placements);
    let copied = Shot { may_copy: true, ..instanced.clone() };
    assert!(copied.pack(None).bytes() > instanced.pack(None).bytes() * 3 / 2);
    for (a, b) in instanced.render(id, 1024).iter().zip(copied.render(id, 1024)) {
        assert_close(a.mean().y, b.mean().y, 0.05, "pixel");
    }
}

/// On the CPU, this also holds the vectorised programs to the scalar ones.
fn a_traced_pixel_is_the_real_sample(id: DeviceId) {
    let area = |radiance| Light::Area {
        center: DVec3::new(0.0, 0.5, 2.0),
        edge_u: Vec3::X,
        edge_v: Vec3::Y,
        radiance,
    };
    let sun = Light::Sun { direction: Vec3::NEG_Y, irradiance: Vec3::ONE, diameter_degrees: 20.0 };
    let point = Light::Point { position: DVec3::new(2.0, 3.0, 1.0), intensity: Vec3::ONE, range: None };
    for (clay, flat) in [(false, false), (true, false), (true, true)] {
        let mut shot = still_life();
        shot.options = PackOptions { clay, flat, one_sided_lights: flat };
        shot.scene.meshes[20].normals = shot.scene.meshes[20].positions.clone();
        assert_traces_are_samples(id, &shot);
        shot.scene.lights = vec![sun.clone(), point.clone(), area(Vec3::ONE)];
        assert_traces_are_samples(id, &shot);
    }
    let mut unlit_lamp = Shot::new(DVec3::new(0.0, 0.5, 5.0), DVec3::Y * 0.5, 30.0);
    unlit_lamp.environment = even_sky(1.0);
    unlit_lamp.scene.lights.push(area(Vec3::ZERO));
    assert_traces_are_samples(id, &unlit_lamp);
}

fn assert_traces_are_samples(id: DeviceId, shot: &Shot) {
    let mut tracer = shot.start(id);
    tracer.launch(5..6, 0..16).unwrap();
    let film = shot.film_of(&mut tracer);
    for (index, pixel) in (0..).zip(&film) {
        let trace = tracer.trace_pixel([index % 16, index / 16], 5).unwrap();
        assert_eq!(trace.radiance, pixel.sum);
        let listed =
            trace.bounces.iter().fold(Vec3::ZERO, |sum, bounce| sum + bounce.emitted + bounce.light_radiance);
        assert!(listed.abs_diff_eq(pixel.sum, 1e-5 * pixel.sum.max_element()), "{trace}");
    }
    assert!(shot.film_of(&mut tracer) == film);
}

fn validation_changes_no_picture(id: DeviceId) {
    assert_close(
        Shot { validate: true, ..still_life() }.mean(id, 64),
        still_life().mean(id, 64),
        0.005,
        "validated",
    );
}

fn validation_finds_bad_rays_and_radiance(id: DeviceId) {
    let mut blinding = Shot { environment: even_sky(1e30), ..Shot::of_floor() };
    blinding.settings.environment.strength = 1e30;
    let mut lost = Shot::of_floor();
    lost.settings.camera.eye.x = 1e300;
    for (shot, kind) in [(blinding, FaultKind::InvalidRadiance), (lost, FaultKind::InvalidRay)] {
        let mut tracer = Shot { validate: true, ..shot.clone() }.start(id);
        let exception = tracer.launch(3..4, 7..8).unwrap().exceptions.remove(0);
        assert_eq!((exception.kind, exception.sample, exception.pixel.unwrap()[1]), (kind, 3, 7));
        assert!(exception.file.ends_with(".cuh") && exception.line > 0, "{exception:?}");
        assert!(shot.film_of(&mut tracer).iter().all(|pixel| pixel.sum.is_finite()));
    }
}
