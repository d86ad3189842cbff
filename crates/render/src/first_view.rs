//! Where to look from, in a scene that has lamps of its own but no camera. From outside, a closed room is black.
//!
//! A few rays against the largest triangles tell how much of a view is lit.

use std::sync::OnceLock;

use candela_scene::{Camera, Light, Projection, Scene, UpAxis};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// Walls are among the largest triangles, however many small ones there are.
const MOST_WALLS: usize = 4000;
const LAMP_SAMPLES: usize = 8;
const RAYS_A_SIDE: u32 = 7;
/// A less usual view must have this much more of its picture lit.
const CLEARLY_BETTER: f64 = 0.2;
const INSIDE_FOV_DEGREES: f32 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FirstView {
    /// Still to be fitted to the picture's shape.
    Outside(Camera),
    Inside(Camera),
}

#[derive(Debug)]
pub struct Survey {
    walls: Vec<[DVec3; 3]>,
    lamps: Vec<DVec3>,
    bounds: (DVec3, DVec3),
    /// By up axis.
    views: [OnceLock<FirstView>; 2],
}

impl Survey {
    pub(crate) fn of(scene: &Scene) -> Self {
        let area = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).length();
        let keep_largest = |walls: &mut Vec<[DVec3; 3]>| {
            if walls.len() > MOST_WALLS {
                walls.select_nth_unstable_by(MOST_WALLS, |a, b| area(b).total_cmp(&area(a)));
                walls.truncate(MOST_WALLS);
            }
        };
        let (mut walls, mut emitters, mut power) = (Vec::new(), Vec::new(), 0.0);
        // Meshes with many instances are furniture, not walls, and would take long.
        let mut uses = vec![0; scene.meshes.len()];
        for instance in &scene.instances {
            let (mesh, world_from_mesh) =
                (&scene.meshes[instance.mesh as usize], instance.world_from_mesh.as_daffine3());
            uses[instance.mesh as usize] += 1;
            if uses[instance.mesh as usize] * mesh.triangles.len() > mesh.triangles.len().max(MOST_WALLS) {
                continue;
            }
            for (corners, &material) in mesh.triangles.iter().zip(&mesh.material_ids) {
                let place = |corner: u32| {
                    world_from_mesh.transform_point3(mesh.positions[corner as usize].as_dvec3())
                };
                let (triangle, material) =
                    (corners.map(|corner| scene.origin + place(corner)), &scene.materials[material as usize]);
                if material.emission.max_element() > 0.0 {
                    power += area(&triangle) * f64::from(material.emission.max_element());
                    emitters.push((power, triangle.iter().sum::<DVec3>() / 3.0));
                } else if material.transmission == 0.0 {
                    walls.push(triangle);
                }
                if walls.len() > 4 * MOST_WALLS {
                    keep_largest(&mut walls);
                }
            }
        }
        keep_largest(&mut walls);

        let bounds = scene.bounds();
        let by_power = (0..LAMP_SAMPLES).filter_map(|sample| {
            let share = power * (sample as f64 + 0.5) / LAMP_SAMPLES as f64;
            emitters.get(emitters.partition_point(|&(sum, _)| sum < share)).map(|&(_, centre)| centre)
        });
        let lights = scene.lights.iter().take(LAMP_SAMPLES).map(|light| match *light {
            Light::Point { position, .. } | Light::Spot { position, .. } => position,
            Light::Area { center, .. } => center,
            Light::Sun { direction, .. } => {
                bounds.0 - direction.as_dvec3() * 100.0 * bounds.0.distance(bounds.1)
            }
        });
        Self { walls, lamps: by_power.chain(lights).collect(), bounds, views: Default::default() }
    }

    pub(crate) fn first_view(&self, up: UpAxis) -> FirstView {
        *self.views[up as usize].get_or_init(|| {
            let usual = Camera::framing(self.bounds, up, 1.0);
            let head_on = Camera { eye: up.front(), target: DVec3::ZERO, ..usual }.reframed(self.bounds, 1.0);
            let outside =
                [usual, head_on].map(|camera| (self.lit_part(&camera, false), FirstView::Outside(camera)));
            let inside = self
                .places_inside(usual)
                .map(|camera| (self.lit_part(&camera, true), FirstView::Inside(camera)));
            let inside = inside.reduce(|best, next| if next.0 > best.0 { next } else { best });
            let views = outside.into_iter().chain(inside);
            views.fold(outside[0], |best, next| if next.0 > best.0 + CLEARLY_BETTER { next } else { best }).1
        })
    }

    /// Around the middle, a little under half way up, and looking across it.
    fn places_inside(&self, usual: Camera) -> impl Iterator<Item = Camera> {
        let (low, high) = self.bounds;
        let target = low.midpoint(high) - (high - low) * usual.up * 0.1;
        let projection = Projection::Perspective { vertical_fov_degrees: INSIDE_FOV_DEGREES };
        let rings =
            [0.4, 0.25].into_iter().flat_map(|reach| (0..8).map(move |step| (reach, f64::from(step) / 8.0)));
        let eyes = rings.map(move |(reach, turns)| {
            let towards = DVec2::from_angle(turns * std::f64::consts::TAU);
            target + (high - low) * (DVec3::X * towards.y + DVec3::X.cross(usual.up) * towards.x) * reach
        });
        eyes.map(move |eye| Camera { eye, target, projection, ..usual })
            .filter(|camera| camera.check().is_ok())
    }

    /// From outside only the model counts. From inside the whole picture does, and what is very near counts less.
    fn lit_part(&self, camera: &Camera, is_inside: bool) -> f64 {
        let Projection::Perspective { vertical_fov_degrees } = camera.projection else { return 0.0 };
        let forward = (camera.target - camera.eye).normalize();
        let right = forward.cross(camera.up).normalize();
        let far_enough = camera.eye.distance(camera.target);
        let light_seen = |ray: u32| {
            let place = DVec2::new((ray % RAYS_A_SIDE).into(), (ray / RAYS_A_SIDE).into()) + 0.5;
            let slope = (place * 2.0 / f64::from(RAYS_A_SIDE) - 1.0)
                * f64::from(vertical_fov_degrees / 2.0).to_radians().tan();
            let direction = forward + right * slope.x + right.cross(forward) * slope.y;
            let distance = self.distance_to_wall(camera.eye, direction)?;
            let point = camera.eye + direction * distance * 0.999;
            let sees =
                |&lamp: &DVec3| self.distance_to_wall(point, lamp - point).is_none_or(|part| part > 0.999);
            Some(
                f64::from(self.lamps.iter().any(sees))
                    * if is_inside { (distance / far_enough).min(1.0) } else { 1.0 },
            )
        };
        let hits: Vec<f64> = (0..RAYS_A_SIDE.pow(2)).into_par_iter().filter_map(light_seen).collect();
        hits.iter().sum::<f64>()
            / if is_inside { RAYS_A_SIDE.pow(2).into() } else { hits.len().max(1) as f64 }
    }

    /// In lengths of `direction` (Möller and Trumbore 1997).
    fn distance_to_wall(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let distance = |&[a, b, c]: &[DVec3; 3]| {
            let (across, turned) = (direction.cross(c - a), (origin - a).cross(b - a));
            let [u, v, distance] =
                (DVec3::new((origin - a).dot(across), direction.dot(turned), (c - a).dot(turned))
                    / (b - a).dot(across))
                .to_array();
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        };
        self.walls.iter().filter_map(distance).reduce(f64::min)
    }
}

#[cfg(test)]
mod tests {
    use candela_scene::{Instance, Material, Mesh};
    use glam::{Affine3A, Vec3};

    use super::*;

    /// The first walls of a unit cube, beginning with its floor and ending with its front, around a point light.
    fn first_view_of_room(walls: usize) -> FirstView {
        let quads = [[0, 1, 5, 4], [0, 1, 3, 2], [0, 2, 6, 4], [1, 3, 7, 5], [2, 3, 7, 6], [4, 5, 7, 6]];
        let mesh = Mesh {
            positions: (0..8).map(|bits| glam::ivec3(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3()).collect(),
            triangles: quads[..walls].iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
            material_ids: vec![0; 2 * walls],
            ..Mesh::default()
        };
        let scene = Scene {
            meshes: vec![mesh],
            instances: vec![Instance { name: String::new(), mesh: 0, world_from_mesh: Affine3A::IDENTITY }],
            materials: vec![Material::default()],
            lights: vec![Light::Point { position: DVec3::new(0.5, 0.9, 0.5), intensity: Vec3::ONE }],
            ..Scene::default()
        };
        Survey::of(&scene).first_view(UpAxis::Y)
    }

    #[test]
    fn a_stage_is_seen_as_usual_an_open_box_head_on_and_a_closed_room_from_inside() {
        assert!(matches!(first_view_of_room(2), FirstView::Outside(camera) if camera.eye.x > 1.0));
        assert!(
            matches!(first_view_of_room(5), FirstView::Outside(camera) if (camera.eye.x - 0.5).abs() < 1e-6)
        );
        let is_in_room = |eye: DVec3| eye.min_element() > 0.0 && eye.max_element() < 1.0;
        assert!(matches!(first_view_of_room(6), FirstView::Inside(camera) if is_in_room(camera.eye)));
    }
}
