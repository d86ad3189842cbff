//! Moves the camera as the hand asks.

use std::f64::consts::PI;

use candela_scene::{Camera, Projection, UpAxis};
use glam::{DQuat, DVec2, DVec3};

/// The camera stops this short of looking straight up or down, where its heading would be lost.
const POLE_GAP_RADIANS: f64 = 0.01;
/// Closer than this share of the scene's size, zooming pushes the pivot ahead, so it never stalls.
const NEAREST_PIVOT: f64 = 0.01;
const FARTHEST_PIVOT: f64 = 1000.0;
const DEFAULT_FOV_DEGREES: f32 = 40.0;

/// Drags are in picture heights, with y downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Orbit(DVec2),
    Pan(DVec2),
    /// Above 1 makes things larger.
    Zoom(f64),
    FrameAll,
}

/// What a move needs to know beside the camera.
pub struct Stage<'a> {
    pub bounds: (DVec3, DVec3),
    /// Points that span the scene more tightly than its bounds.
    pub outline: &'a [DVec3],
    pub up: UpAxis,
    pub aspect: f32,
}

pub fn moved(camera: Camera, movement: Move, stage: &Stage) -> Camera {
    match movement {
        Move::Orbit(drag) => orbit(camera, drag * PI, stage.up),
        Move::Pan(drag) => {
            let (right, up, _) = axes(&camera);
            let shift = (up * drag.y - right * drag.x) * height_at_pivot(&camera);
            Camera { eye: camera.eye + shift, target: camera.target + shift, ..camera }
        }
        Move::Zoom(factor) => zoom(camera, factor, scene_size(stage.bounds)),
        Move::FrameAll => camera.fitted(stage.outline, stage.aspect),
    }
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
    Camera { projection, eye: camera.target - axes(&camera).2 * distance, ..camera }
}

/// Right, up and forward, in the file's coordinates.
fn axes(camera: &Camera) -> (DVec3, DVec3, DVec3) {
    let forward = (camera.target - camera.eye).normalize_or(DVec3::NEG_Z);
    let right = forward.cross(camera.up).normalize_or(forward.any_orthonormal_vector());
    (right, right.cross(forward), forward)
}

fn half_fov_tangent(fov_degrees: f32) -> f64 {
    (f64::from(fov_degrees).to_radians() / 2.0).tan()
}

fn height_at_pivot(camera: &Camera) -> f64 {
    match camera.projection {
        Projection::Perspective { vertical_fov_degrees } => {
            2.0 * pivot_distance(camera) * half_fov_tangent(vertical_fov_degrees)
        }
        Projection::Orthographic { height } => f64::from(height),
    }
}

fn scene_size((min, max): (DVec3, DVec3)) -> f64 {
    Some(min.distance(max)).filter(|size| size.is_normal()).unwrap_or(1.0)
}

fn orbit(camera: Camera, radians: DVec2, up: UpAxis) -> Camera {
    // A file's camera has its own tilted up, but a turntable turns about the scene's.
    let sky = up.vector();
    let own_up = camera.up.normalize_or(sky);
    let axis = if own_up.dot(sky) > 0.05 { sky } else { own_up };
    let (right, _, forward) = axes(&Camera { up: axis, ..camera });
    let from_pole = axis.angle_between(-forward);
    let tilt = (from_pole - radians.y).clamp(POLE_GAP_RADIANS, PI - POLE_GAP_RADIANS) - from_pole;
    let turn = DQuat::from_axis_angle(axis, -radians.x) * DQuat::from_axis_angle(right, tilt);
    Camera { eye: camera.target + turn * (camera.eye - camera.target), up: axis, ..camera }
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
    Camera { eye, target, ..camera }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::state::tests::camera;

    const STAGE: Stage = Stage {
        bounds: (DVec3::new(-1.0, 0.0, -3.0), DVec3::new(2.0, 1.0, 0.5)),
        outline: &[DVec3::new(-1.0, 0.0, 0.5), DVec3::new(2.0, 0.0, -3.0), DVec3::Y],
        up: UpAxis::Y,
        aspect: 1.5,
    };

    /// From the picture's centre, in picture heights, with y downwards.
    fn on_screen(camera: &Camera, point: DVec3) -> DVec2 {
        let ((right, up, forward), offset) = (axes(camera), point - camera.eye);
        let height = match camera.projection {
            Projection::Perspective { .. } => {
                height_at_pivot(camera) * offset.dot(forward) / pivot_distance(camera)
            }
            Projection::Orthographic { .. } => height_at_pivot(camera),
        };
        DVec2::new(offset.dot(right), -offset.dot(up)) / height
    }

    fn any_move() -> impl Strategy<Value = Move> {
        let drag = || (-2.0..2.0, -2.0..2.0).prop_map(|(x, y)| DVec2::new(x, y));
        prop_oneof![
            drag().prop_map(Move::Orbit),
            drag().prop_map(Move::Pan),
            (-6.0..6.0f64).prop_map(|log| Move::Zoom(log.exp())),
            Just(Move::FrameAll),
        ]
    }

    #[test]
    fn the_near_side_of_the_model_follows_an_orbit() {
        let near_side = camera().eye.lerp(camera().target, 0.8);
        let seen = on_screen(&moved(camera(), Move::Orbit(DVec2::splat(0.1)), &STAGE), near_side);
        assert!(seen.x > 0.01 && seen.y > 0.01, "{seen}");
    }

    #[test]
    fn zooming_in_goes_on_past_the_pivot() {
        let end = (0..500).fold(camera(), |camera, _| moved(camera, Move::Zoom(1.2), &STAGE));
        assert!((end.eye - camera().target).dot(axes(&camera()).2) > 1.0);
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
            let camera = moves.into_iter().fold(start, |camera, movement| moved(camera, movement, &STAGE));
            prop_assert_eq!(camera.check(), Ok(()));

            let drag = DVec2::new(0.3, -0.2);
            let pivot = on_screen(&moved(camera, Move::Pan(drag), &STAGE), camera.target);
            prop_assert!(pivot.abs_diff_eq(drag, 1e-4), "{}", pivot);
        }
    }
}
