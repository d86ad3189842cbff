//! Moves the camera as the hand asks.

use std::f64::consts::PI;

use candela_document::{Extent, SceneSummary};
use candela_scene::{Camera, Projection, UpAxis};
use glam::{DQuat, DVec2, DVec3};

/// The camera stops this short of looking straight up or down, where its heading would be lost.
const POLE_GAP_RADIANS: f64 = 0.01;
/// Closer than this share of the scene's size, zooming pushes the pivot ahead, so it never stalls.
const NEAREST_PIVOT: f64 = 0.01;
const FARTHEST_PIVOT: f64 = 1000.0;
const DEFAULT_FOV_DEGREES: f32 = 40.0;
/// Focal lengths are those of a full-frame camera.
const SENSOR_MM: [f32; 2] = [36.0, 24.0];
const SCENE_SIZES_PER_SECOND: f64 = 0.12;

/// Drags are in picture heights, with y downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// About this point, or else about the camera's target.
    Orbit(DVec2, Option<DVec3>),
    /// That point keeps pace with the cursor.
    Pan(DVec2, Option<DVec3>),
    /// Turns on the spot.
    Look(DVec2),
    /// Seconds of flight to the right, to the sky and ahead.
    Fly(DVec3),
    /// Above 1 makes things larger.
    Zoom(f64),
    /// The subject or, if that is framed already, its floor and its backdrop too.
    FrameAll,
    /// A box's centre and half its size.
    Frame(DVec3, DVec3),
    LookFrom(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
}

/// What a move needs to know beside the camera.
pub struct Stage<'a> {
    pub extent: &'a Extent,
    pub up: UpAxis,
    pub aspect: f32,
}

pub fn moved(camera: Camera, movement: Move, stage: &Stage) -> Camera {
    let ((right, up, forward), sky) = (axes(&camera), stage.up.vector());
    let (subject, size) = (stage.extent.subject(stage.up), scene_size(stage.extent.subject_bounds(stage.up)));
    let shifted = |shift: DVec3| Camera { eye: camera.eye + shift, target: camera.target + shift, ..camera };
    match movement {
        Move::Orbit(drag, pivot) => orbit(camera, drag * PI, pivot.unwrap_or(camera.target), stage.up),
        Move::Pan(drag, held) => {
            shifted((up * drag.y - right * drag.x) * height_at(&camera, held.unwrap_or(camera.target)))
        }
        Move::Look(drag) => {
            let view_radians = 2.0 * (height_at_pivot(&camera) / (2.0 * pivot_distance(&camera))).atan();
            orbit(camera, drag * 2.0 * view_radians, camera.eye, stage.up)
        }
        Move::Fly(seconds) => {
            let speed = SCENE_SIZES_PER_SECOND * size;
            let flown = shifted((right * seconds.x + sky * seconds.y + forward * seconds.z) * speed);
            let flown = Camera { near_distance: None, ..flown };
            // New lamps and orbits go by the target, which must come into the room too. A lens may be focused on it.
            match camera.aperture_radius > 0.0 && camera.focus_distance.is_none() {
                true => flown,
                false => {
                    Camera { target: flown.eye + forward * pivot_distance(&flown).min(speed / 2.0), ..flown }
                }
            }
        }
        Move::Zoom(factor) => zoom(camera, factor, size),
        Move::FrameAll => {
            let framed = camera.fitted(subject, stage.aspect);
            let is_there = framed.eye.distance(camera.eye) < 1e-6 * size
                && (height_at_pivot(&framed) - height_at_pivot(&camera)).abs() < 1e-5 * size;
            if is_there { camera.fitted(&stage.extent.outline, stage.aspect) } else { framed }
        }
        Move::Frame(centre, half_size) => {
            camera.reframed((centre - half_size, centre + half_size), stage.aspect)
        }
        Move::LookFrom(side) => {
            let front = stage.up.front();
            let (eye, up) = match side {
                Side::Front => (front, sky),
                Side::Back => (-front, sky),
                Side::Left => (DVec3::NEG_X, sky),
                Side::Right => (DVec3::X, sky),
                Side::Top => (sky, -front),
                Side::Bottom => (-sky, front),
            };
            Camera { eye, target: DVec3::ZERO, up, ..camera }.fitted(subject, stage.aspect)
        }
    }
}

/// The direction in which the camera sees a point.
pub fn sight_line(camera: &Camera, point: DVec3) -> DVec3 {
    match camera.projection {
        Projection::Perspective { .. } => (point - camera.eye).normalize_or(axes(camera).2),
        Projection::Orthographic { .. } => axes(camera).2,
    }
}

/// Along the view axis.
pub fn depth_of(camera: &Camera, point: DVec3) -> f64 {
    (point - camera.eye).dot(axes(camera).2)
}

/// The picture's height, in the scene's units, at the depth of a point.
pub fn height_at(camera: &Camera, point: DVec3) -> f64 {
    match camera.projection {
        Projection::Perspective { vertical_fov_degrees } => {
            2.0 * depth_of(camera, point) * half_fov_tangent(vertical_fov_degrees)
        }
        Projection::Orthographic { height } => f64::from(height),
    }
}

/// From the picture's centre, in picture heights, with y downwards. None behind the camera.
pub fn on_screen(camera: &Camera, point: DVec3) -> Option<DVec2> {
    let ((right, up, _), offset, height) = (axes(camera), point - camera.eye, height_at(camera, point));
    let place = DVec2::new(offset.dot(right), offset.dot(up)) / height - camera.shift.as_dvec2();
    (height > 0.0).then(|| DVec2::new(place.x, -place.y))
}

/// What a picture of this shape covers of the sensor. A file's frame has 36 mm on its longer side, as in Blender.
pub fn sensor_height_mm(scene: &SceneSummary, aspect: f32) -> f32 {
    let [long, short] = SENSOR_MM;
    scene.frame_aspect.map_or(short, |own| long / own.max(1.0) * scene.widening(aspect))
}

pub fn focal_length_mm(fov_degrees: f32, sensor_height_mm: f32) -> f32 {
    sensor_height_mm / 2.0 / (fov_degrees.to_radians() / 2.0).tan()
}

pub fn fov_degrees(focal_length_mm: f32, sensor_height_mm: f32) -> f32 {
    2.0 * (sensor_height_mm / 2.0 / focal_length_mm).atan().to_degrees()
}

pub fn pivot_distance(camera: &Camera) -> f64 {
    camera.eye.distance(camera.target)
}

/// Changes the projection, and keeps things at the pivot as large as they were.
pub fn with_orthographic(camera: Camera, orthographic: bool) -> Camera {
    let height = height_at_pivot(&camera);
    if orthographic {
        return Camera { projection: Projection::Orthographic { height: height as f32 }, ..camera };
    }
    let projection = Projection::Perspective { vertical_fov_degrees: DEFAULT_FOV_DEGREES };
    let distance = height / (2.0 * half_fov_tangent(DEFAULT_FOV_DEGREES));
    Camera { projection, eye: camera.target - axes(&camera).2 * distance, near_distance: None, ..camera }
}

/// Right, up and forward, in the file's coordinates.
pub fn axes(camera: &Camera) -> (DVec3, DVec3, DVec3) {
    let forward = (camera.target - camera.eye).normalize_or(DVec3::NEG_Z);
    let right = forward.cross(camera.up).normalize_or(forward.any_orthonormal_vector());
    (right, right.cross(forward), forward)
}

fn half_fov_tangent(fov_degrees: f32) -> f64 {
    (f64::from(fov_degrees).to_radians() / 2.0).tan()
}

fn height_at_pivot(camera: &Camera) -> f64 {
    height_at(camera, camera.target)
}

fn scene_size((min, max): (DVec3, DVec3)) -> f64 {
    Some(min.distance(max)).filter(|size| size.is_normal()).unwrap_or(1.0)
}

fn orbit(camera: Camera, radians: DVec2, pivot: DVec3, up: UpAxis) -> Camera {
    // A file's camera has its own tilted up, but a turntable turns about the scene's.
    let sky = up.vector();
    let (own_up, (own_right, _, forward)) = (camera.up.normalize_or(sky), axes(&camera));
    let is_at_pole = forward.cross(sky).length() < POLE_GAP_RADIANS / 2.0;
    let axis = if own_up.dot(sky) > 0.05 || is_at_pole { sky } else { own_up };
    let right = if is_at_pole { own_right } else { forward.cross(axis).normalize_or(own_right) };
    let from_pole = axis.angle_between(-forward);
    let tilt = (from_pole - radians.y).clamp(POLE_GAP_RADIANS, PI - POLE_GAP_RADIANS) - from_pole;
    let turn = DQuat::from_axis_angle(axis, -radians.x) * DQuat::from_axis_angle(right, tilt);
    let [eye, target] = [camera.eye, camera.target].map(|point| pivot + turn * (point - pivot));
    Camera { eye, target, up: axis, ..camera }
}

fn zoom(camera: Camera, factor: f64, scene_size: f64) -> Camera {
    let farthest = FARTHEST_PIVOT * scene_size;
    if let Projection::Orthographic { height } = camera.projection {
        let height = (f64::from(height) / factor).clamp(scene_size * 1e-5, farthest) as f32;
        return Camera { projection: Projection::Orthographic { height }, ..camera };
    }
    let (forward, before) = (axes(&camera).2, pivot_distance(&camera));
    let distance = (before / factor).min(farthest.max(before));
    let eye = camera.target - forward * distance;
    let nearest = (NEAREST_PIVOT * scene_size).min(before);
    let target = if distance < nearest { eye + forward * nearest } else { camera.target };
    // It must not catch up with what the user is closing in on.
    let near_distance =
        camera.near_distance.map(|near| near / factor.max(1.0) as f32).filter(|near| near.is_normal());
    Camera { eye, target, near_distance, ..camera }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::state::tests::camera;

    fn moved(camera: Camera, movement: Move) -> Camera {
        let extent = &Extent {
            bounds: (DVec3::new(-1.0, 0.0, -3.0), DVec3::new(2.0, 1.0, 0.5)),
            outline: vec![DVec3::new(-1.0, 0.0, 0.5), DVec3::new(2.0, 0.0, -3.0), DVec3::Y],
            subjects: [Some(vec![DVec3::ZERO, DVec3::new(0.5, 1.0, -0.5)]), None],
        };
        super::moved(camera, movement, &Stage { extent, up: UpAxis::Y, aspect: 1.5 })
    }

    fn on_screen(camera: &Camera, point: DVec3) -> DVec2 {
        super::on_screen(camera, point).unwrap()
    }

    fn any_move() -> impl Strategy<Value = Move> {
        let drag = || (-2.0..2.0, -2.0..2.0).prop_map(|(x, y)| DVec2::new(x, y));
        prop_oneof![
            drag().prop_map(|drag| Move::Orbit(drag, None)),
            drag().prop_map(|drag| Move::Orbit(drag, Some(DVec3::X))),
            drag().prop_map(|drag| Move::Pan(drag, None)),
            drag().prop_map(Move::Look),
            drag().prop_map(|drag| Move::Fly(drag.extend(1.0))),
            prop::sample::select(vec![Side::Top, Side::Bottom, Side::Left]).prop_map(Move::LookFrom),
            (-6.0..6.0f64).prop_map(|log| Move::Zoom(log.exp())),
            Just(Move::FrameAll),
        ]
    }

    #[test]
    fn flying_brings_the_target_along() {
        let flown = moved(camera(), Move::Fly(DVec3::Z * 0.1));
        assert!(pivot_distance(&flown) < pivot_distance(&camera()) / 4.0);
        assert!(axes(&flown).2.abs_diff_eq(axes(&camera()).2, 1e-9));
    }

    #[test]
    fn the_near_side_of_the_model_follows_an_orbit() {
        let near_side = camera().eye.lerp(camera().target, 0.8);
        let seen = on_screen(&moved(camera(), Move::Orbit(DVec2::splat(0.1), None)), near_side);
        assert!(seen.x > 0.01 && seen.y > 0.01, "{seen}");
    }

    #[test]
    fn the_point_under_the_cursor_stays_there_in_an_orbit() {
        let held = DVec3::new(0.7, -0.4, 0.9);
        let turned = moved(camera(), Move::Orbit(DVec2::new(0.2, 0.1), Some(held)));
        assert!(on_screen(&turned, held).abs_diff_eq(on_screen(&camera(), held), 1e-9));
        assert!(turned.eye.distance(camera().eye) > 1.0);
    }

    #[test]
    fn a_fifty_millimetre_lens_sees_27_degrees() {
        let sensor = sensor_height_mm(&SceneSummary::default(), 2.0);
        assert!((fov_degrees(50.0, sensor) - 26.99).abs() < 0.01);
        assert!((focal_length_mm(90.0, sensor) - 12.0).abs() < 1e-4);
    }

    #[test]
    fn a_files_lens_shows_its_length_in_a_window_of_any_shape() {
        // As Blender writes 50 mm, for a wide frame and for a tall one.
        for (frame_aspect, radians) in [(16.0 / 9.0, 0.399_596_5_f32), (0.75, 0.691_111_2)] {
            let projection = Projection::Perspective { vertical_fov_degrees: radians.to_degrees() };
            let (cameras, frame_aspect) = (vec![Camera { projection, ..camera() }], Some(frame_aspect));
            let scene = SceneSummary { cameras, frame_aspect, ..SceneSummary::default() };
            for width in [50, 100, 250] {
                let shown = candela_document::Job::default().settings(&scene, [width, 100]).unwrap().camera;
                let Projection::Perspective { vertical_fov_degrees } = shown.projection else { panic!() };
                let length =
                    focal_length_mm(vertical_fov_degrees, sensor_height_mm(&scene, width as f32 / 100.0));
                assert!((length - 50.0).abs() < 0.01, "{length}");
            }
        }
    }

    #[test]
    fn framing_takes_the_subject_and_then_everything() {
        let subject = moved(camera(), Move::FrameAll);
        let all = moved(subject, Move::FrameAll);
        assert!(pivot_distance(&all) > 1.5 * pivot_distance(&subject));
        assert!(moved(all, Move::FrameAll).eye.abs_diff_eq(subject.eye, 1e-9));
    }

    #[test]
    fn the_near_distance_never_reaches_what_is_zoomed_in_on() {
        let mut camera = Camera { near_distance: Some(pivot_distance(&camera()) as f32 / 2.0), ..camera() };
        for _ in 0..600 {
            camera = moved(camera, Move::Zoom(1.2));
            assert!(f64::from(camera.near_distance.unwrap_or(0.0)) < 0.51 * pivot_distance(&camera));
            assert_eq!(camera.check(), Ok(()));
        }
    }

    #[test]
    fn zooming_in_goes_on_past_the_pivot() {
        let end = (0..500).fold(camera(), |camera, _| moved(camera, Move::Zoom(1.2)));
        assert!((end.eye - camera().target).dot(axes(&camera()).2) > 0.5);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn after_any_moves_the_camera_is_sound_and_a_pan_tracks_the_cursor(
            moves in prop::collection::vec(any_move(), 0..30),
            orthographic: bool,
        ) {
            let start = with_orthographic(camera(), orthographic);
            let camera = moves.into_iter().fold(start, moved);
            prop_assert_eq!(camera.check(), Ok(()));

            let drag = DVec2::new(0.3, -0.2);
            let pivot = on_screen(&moved(camera, Move::Pan(drag, None)), camera.target);
            prop_assert!(pivot.abs_diff_eq(drag, 1e-4), "{}", pivot);
        }
    }
}
