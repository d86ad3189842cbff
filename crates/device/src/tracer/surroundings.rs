//! What the camera's paths start in: bodies, or haze.

use std::sync::Mutex;

use candela_shaders::abi::{NO_BODY, Surroundings};
use glam::Vec3;

use crate::base::locked;
use crate::pack::bodies_around;
use crate::{Integrator, PackedScene, Sampling, Shading};

/// In diagonals of the model, so that the ball holds a usual camera and its lamps.
const HAZE_RADIUS: f32 = 2.5;

/// The last eye with its `eye_bodies` and its `eye_material`, since finding those may take a pass over a mesh.
#[derive(Default)]
pub struct EyeMemo(Mutex<Option<(Vec3, [u32; 4], u32)>>);

pub fn is_rich(scene: &PackedScene, sampling: &Sampling) -> bool {
    sampling.haze > 0.0 || scene.materials.shading() == Shading::Rich
}

pub fn surroundings(scene: &PackedScene, memo: &EyeMemo, eye: Vec3, sampling: &Sampling) -> Surroundings {
    let mut last = locked(&memo.0);
    last.take_if(|last| last.0 != eye);
    let (_, eye_bodies, eye_material) = *last.get_or_insert_with(|| {
        let solids = scene.surfaces.header.solids.of(&scene.surfaces.memory);
        let (bodies, thinnest) = bodies_around(eye, solids, &scene.geometry, &scene.arrangement);
        (eye, bodies, thinnest.filter(|it| it.absorbs != 0).map_or(NO_BODY, |it| it.material))
    });
    let world = &scene.geometry.header.world;
    Surroundings {
        eye_bodies,
        eye_material,
        haze_center: world.center,
        haze_radius: HAZE_RADIUS * world.diagonal,
        haze_density: if world.diagonal > 0.0 { sampling.haze / world.diagonal } else { 0.0 },
        haze_anisotropy: sampling.haze_anisotropy,
        is_rich: is_rich(scene, sampling).into(),
        is_exact: (sampling.integrator == Integrator::Path).into(),
    }
}
