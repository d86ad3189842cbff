//! Gathers a scene's lights: emitting triangles, lamps and suns.

use std::f32::consts::TAU;

use candela_scene::Light;
use candela_shaders::abi::{
    EMITTER_ONE_SIDED, EMITTER_POINT, EMITTER_TWO_SIDED, Emitter, LAMP_MATERIAL, NO_LIGHT, Sun,
    TRIANGLE_HAS_CUTOUT, Triangle,
};
use glam::Vec3;
use rayon::prelude::*;

use super::WorldFrame;
use crate::{MaterialTraits, PackOptions};

/// Single precision cannot tell the directions in a smaller sun apart.
const SMALLEST_SUN_DEGREES: f32 = 0.05;

/// The lights that are no part of a mesh.
#[derive(Default)]
pub struct Lamps {
    /// Of area lamps. They are the scene's first triangles.
    pub triangles: Vec<Triangle>,
    pub emitters: Vec<Emitter>,
    pub suns: Vec<Sun>,
}

impl Lamps {
    pub fn new(lights: &[Light], world: &WorldFrame) -> Self {
        let mut lamps = Self::default();
        let point = |position, axis, cos_outer: f32, cos_inner: f32, intensity: Vec3| Emitter {
            a: world.point(position),
            kind: EMITTER_POINT,
            b: axis,
            material: LAMP_MATERIAL,
            c: Vec3::new(cos_outer, 1.0 / (cos_inner - cos_outer).max(1e-4), 0.0),
            triangle_id: 0,
            radiance: intensity * world.scale * world.scale,
            padding: 0,
        };
        for light in lights {
            match *light {
                Light::Point { position, intensity } => {
                    lamps.emitters.push(point(position, Vec3::Y, -3.0, -2.0, intensity))
                }
                Light::Spot { position, direction, intensity, inner_degrees, outer_degrees } => {
                    let [outer, inner] =
                        [outer_degrees, inner_degrees].map(|degrees| degrees.to_radians().cos());
                    lamps.emitters.push(point(position, direction, outer, inner, intensity));
                }
                Light::Sun { direction, irradiance, diameter_degrees } => {
                    let radius = diameter_degrees.clamp(SMALLEST_SUN_DEGREES, 180.0).to_radians() / 2.0;
                    let versine = 2.0 * (radius / 2.0).sin().powi(2);
                    let radiance = irradiance / (TAU * versine * (1.0 - versine / 2.0));
                    lamps.suns.push(Sun { towards: -direction, versine, radiance, padding: 0 });
                }
                Light::Area { center, edge_u, edge_v, radiance } => {
                    let (center, u, v) =
                        (world.point(center), edge_u * world.scale / 2.0, edge_v * world.scale / 2.0);
                    for side in [1.0, -1.0] {
                        let [a, b, c] = [-u - v, u - v, u + v].map(|corner| center + corner * side);
                        let id = lamps.triangles.len() as u32;
                        let triangle = Triangle { a, id, b, material: LAMP_MATERIAL, c, light: NO_LIGHT };
                        lamps.emitters.push(emitter_of(&triangle, EMITTER_ONE_SIDED, radiance));
                        lamps.triangles.push(triangle);
                    }
                }
            }
        }
        lamps
    }
}

/// `triangles` are in world space, and do not include the lamps'.
pub fn emitting_triangles(
    triangles: &[Triangle],
    traits: &[MaterialTraits],
    options: &PackOptions,
) -> Vec<Emitter> {
    let kind = if options.one_sided_lights { EMITTER_ONE_SIDED } else { EMITTER_TWO_SIDED };
    let emitter = |triangle: &Triangle| {
        let radiance = traits[(triangle.material & !TRIANGLE_HAS_CUTOUT) as usize].mean_emission;
        (radiance != Vec3::ZERO).then(|| emitter_of(triangle, kind, radiance))
    };
    triangles.par_iter().filter_map(emitter).collect()
}

fn emitter_of(&Triangle { a, id, b, material, c, .. }: &Triangle, kind: u32, radiance: Vec3) -> Emitter {
    Emitter { a, kind, b, material, c, triangle_id: id, radiance, padding: 0 }
}
