//! Mipmaps, projections, patterns, labels and rounded edges.

use candela_device::{DeviceId, FilmPixel};
use candela_scene::parameter::Choice;
use candela_scene::{Decal, Image, Mapping, Material, Mesh, Pattern, Pixels, Placement, Projection, Texture};
use glam::{Affine3A, DVec3, Vec3, Vec3Swizzles, dvec3, vec3};

use crate::shot::{Shot, assert_close, at, block, even_sky, glass, lambert, sphere, square, sun};

pub const TESTS: &[crate::Test] = &[
    (
        "a_box_shows_its_image_upright_on_every_side_wherever_it_goes",
        a_box_shows_its_image_upright_on_every_side_wherever_it_goes,
    ),
    ("a_projection_has_its_real_size_and_cuts_out_too", a_projection_has_its_real_size_and_cuts_out_too),
    ("a_label_covers_its_side_with_its_own_finish", a_label_covers_its_side_with_its_own_finish),
    ("every_pattern_shows_and_stays_on_its_object", every_pattern_shows_and_stays_on_its_object),
    ("a_rounded_edge_turns_the_normal_by_half_its_angle", a_rounded_edge_turns_the_normal_by_half_its_angle),
    ("mipmaps_calm_fine_detail_and_blur_none_that_shows", mipmaps_calm_fine_detail_and_blur_none_that_shows),
];

const HERE: &[Affine3A] = &[Affine3A::IDENTITY];
const RED_AND_GREEN_OVER_BLUE_AND_CLEAR: [[u8; 4]; 4] =
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];

/// At the origin, 2 units wide, under a white sky.
fn seen_from(side: DVec3, up: DVec3) -> Shot {
    let mut shot = Shot::new(side * 9.0, DVec3::ZERO, 1.0);
    (shot.settings.camera.projection, shot.settings.camera.up) =
        (Projection::Orthographic { height: 2.0 }, up);
    shot.environment = even_sky(1.0);
    let wide = |at: usize| RED_AND_GREEN_OVER_BLUE_AND_CLEAR[at / 128 * 2 + at % 16 / 8];
    shot.scene.images = vec![Image {
        name: String::new(),
        width: 16,
        height: 16,
        pixels: Pixels::Rgba8((0..256).map(wide).collect()),
    }];
    shot
}

/// The middles of the film's quarters, by rows.
fn quarters(film: &[FilmPixel]) -> [Vec3; 4] {
    [4 * 16 + 4, 4 * 16 + 11, 11 * 16 + 4, 11 * 16 + 11].map(|pixel| film[pixel].mean())
}

#[track_caller]
fn assert_shows(shot: &Shot, id: DeviceId, expected: [Vec3; 4]) {
    let found = quarters(&shot.render(id, 64));
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff_eq(expected, 0.08)),
        "{found:?}"
    );
}

fn pictured(projection: Mapping) -> Material {
    Material { base_color_texture: Some(Texture::of_image(0)), projection, ..lambert(1.0) }
}

fn a_box_shows_its_image_upright_on_every_side_wherever_it_goes(id: DeviceId) {
    for (side, up) in
        [(DVec3::Z, DVec3::Y), (DVec3::NEG_Z, DVec3::Y), (DVec3::X, DVec3::Y), (DVec3::Y, DVec3::NEG_Z)]
    {
        let mut shot = seen_from(side, up);
        shot.add(block(Vec3::ONE), pictured(Mapping::Auto), &[at(5.3, 0.0, 0.0)]);
        shot.placements =
            vec![Placement { world_from_loaded: Some(at(-5.3, 0.0, 0.0)), ..Placement::default() }];
        assert_shows(&shot, id, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]);
    }
}

fn a_projection_has_its_real_size_and_cuts_out_too(id: DeviceId) {
    let mut shot = seen_from(DVec3::Y, DVec3::NEG_Z);
    shot.scene.meters_per_unit = Some(0.01);
    let opacity_texture = Some(Texture { channel: candela_scene::Channel::Alpha, ..Texture::of_image(0) });
    let plane =
        Material { projection_size: 0.02, in_meters: true, opacity_texture, ..pictured(Mapping::Planar) };
    shot.add(square(7.0), plane, HERE);
    shot.add(square(7.0), lambert(0.0), &[at(0.0, -0.01, 0.0)]);
    assert_shows(&shot, id, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO]);

    let mut shot = seen_from(DVec3::Z, DVec3::Y);
    shot.add(sphere(32), pictured(Mapping::Cylinder), HERE);
    assert_shows(&shot, id, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]);
}

fn a_label_covers_its_side_with_its_own_finish(id: DeviceId) {
    let grey = Vec3::splat(0.3);
    for radius in [0.0, 1.0] {
        let label =
            Decal { position: DVec3::Z, width: 2.0, radius, specular_weight: 0.0, ..Decal::default() };
        let mut shot = seen_from(DVec3::Z, DVec3::Y);
        shot.add(sphere(32), Material { decals: vec![label.clone()], ..lambert(0.3) }, HERE);
        assert_shows(&shot, id, [Vec3::X, Vec3::Y, Vec3::Z, grey]);
        shot.scene.materials[0].decals.push(Decal { base_color: Vec3::splat(0.5), ..label.clone() });
        assert_shows(&shot, id, [Vec3::X / 2.0, Vec3::Y / 2.0, Vec3::Z / 2.0, grey]);
        shot.settings.camera.eye.z = -9.0;
        assert_shows(&shot, id, [grey; 4]);
        shot.settings.camera.eye.z = 9.0;
        shot.scene.materials[0] =
            Material { decals: vec![label], thin_walled: true, ior: 1.0, ..glass(Vec3::ONE) };
        assert_shows(&shot, id, [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE]);
    }
}

fn every_pattern_shows_and_stays_on_its_object(id: DeviceId) {
    for &(pattern, ..) in &Pattern::OPTIONS[1..] {
        let mut shot = seen_from(DVec3::Z, DVec3::Y);
        shot.environment = None;
        shot.scene.lights.push(sun(vec3(0.3, -0.2, -1.0)));
        shot.add(block(Vec3::splat(1.5)), Material { pattern, pattern_size: 0.5, ..lambert(0.8) }, HERE);
        let greens = |shot: &Shot| Vec::from_iter(shot.render(id, 8).iter().map(|pixel| pixel.mean().y));
        let still = greens(&shot);
        let [least, most] = [f32::min, f32::max].map(|pick| still.iter().copied().reduce(pick).unwrap());
        assert!(most > 1.15 * least, "{pattern:?}: {least} to {most}");
        shot.placements =
            vec![Placement { world_from_loaded: Some(at(0.75, 0.0, 0.0)), ..Placement::default() }];
        (shot.settings.camera.eye.x, shot.settings.camera.target.x) = (0.75, 0.75);
        let change: f32 = still.iter().zip(greens(&shot)).map(|(a, b)| (a - b).abs()).sum();
        assert!(change < 0.01 * still.iter().sum::<f32>(), "{pattern:?}: {change}");
    }
}

fn a_rounded_edge_turns_the_normal_by_half_its_angle(id: DeviceId) {
    let to_sun = vec3(0.3, 1.0, 0.0).normalize();
    for (x, tilt) in [(0.0, 0.0), (0.79, 0.0), (0.9, 0.5), (0.998, 1.0)] {
        let cosine = vec3(tilt, 1.0, 0.0).normalize().dot(to_sun);
        let mut shot = seen_from(DVec3::Y, DVec3::NEG_Z);
        let camera = &mut shot.settings.camera;
        (camera.eye.x, camera.target.x, camera.projection) =
            (x, x, Projection::Orthographic { height: 0.002 });
        shot.environment = None;
        shot.scene.lights.push(sun(-to_sun));
        shot.add(block(Vec3::ONE), Material { edge_radius: 0.2, ..lambert(1.0) }, HERE);
        assert_close(shot.mean(id, 4) * std::f32::consts::PI, cosine, 0.01, x);
    }
}

fn mipmaps_calm_fine_detail_and_blur_none_that_shows(id: DeviceId) {
    // A checkerboard of single texels, whose left half is half as bright.
    let texel = |at: usize| {
        [f32::from((at + at / 1024).is_multiple_of(2)) * if at % 1024 < 512 { 0.5 } else { 1.0 }; 4]
    };
    let mut shot = seen_from(DVec3::Y, DVec3::NEG_Z);
    shot.scene.images[0] = Image {
        name: String::new(),
        width: 1024,
        height: 1024,
        pixels: Pixels::RgbaF32((0..1 << 20).map(texel).collect()),
    };
    let floor = square(1.0);
    let uvs = floor.positions.iter().map(|corner| corner.xz() / 2.0 + 0.5).collect();
    shot.add(Mesh { uvs, ..floor }, pictured(Mapping::Uv), HERE);
    let film = shot.render(id, 1);
    assert!(
        film.chunks(16)
            .all(|row| (row[3].mean().y - 0.25).abs() < 0.01 && (row[12].mean().y - 0.5).abs() < 0.01)
    );
    let film = shot.render(id, 64);
    for (column, expected) in [(7, 0.25), (8, 0.5)] {
        assert_close(
            film.chunks(16).map(|row| row[column].mean().y).sum::<f32>() / 16.0,
            expected,
            0.04,
            column,
        );
    }
    // From near by, each pixel is one texel.
    shot.settings.camera.projection = Projection::Orthographic { height: 16.0 / 512.0 };
    (shot.settings.camera.eye, shot.settings.camera.target) = (dvec3(0.5, 9.0, 0.0), DVec3::X * 0.5);
    let film = shot.render(id, 64);
    assert_close((film[0].mean().y - film[1].mean().y).abs(), 0.25, 0.1, "near");
}
