//! The ground and the sweep: their meshes, and how they follow the subject.

use std::f32::consts::{FRAC_PI_2, TAU};

use candela_scene::{Instance, Material, Mesh, Scene, UpAxis};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3};

use crate::{Extent, Stage, StageKind};

// In radii of the subject.
const GROUND_RADIUS: f32 = 60.0;
const SWEEP_HALF_WIDTH: f32 = 16.0;
const SWEEP_FLOOR: [f32; 2] = [16.0, -1.5];
const SWEEP_BEND_RADIUS: f32 = 2.5;
const SWEEP_HEIGHT: f32 = 9.0;
/// Faces that rest on the stage must not lie in it.
const GAP: f64 = 1e-4;
const STEPS: u32 = 48;

/// A stage that has been added to a scene, as its last instance and material.
#[derive(Clone, Copy)]
pub(super) struct BuiltStage {
    pub kind: StageKind,
    pub up: UpAxis,
    /// Where it was built.
    spot: Spot,
}

/// In the file's coordinates.
#[derive(Clone, Copy, PartialEq)]
struct Spot {
    /// Under the subject's centre, as low as anything reaches.
    foot: DVec3,
    radius: f64,
}

impl Spot {
    fn of(extent: &Extent, up: UpAxis) -> Self {
        let ((low, high), up) = (extent.subject_bounds(up), up.vector());
        let radius = Some(low.distance(high) / 2.0).filter(|&radius| radius > 1e-9).unwrap_or(1.0);
        let height = extent.bounds.0.dot(up) - GAP * radius;
        Self { foot: low.midpoint(high) * (1.0 - up) + up * height, radius }
    }
}

impl BuiltStage {
    pub fn add(scene: &mut Scene, kind: StageKind, extent: &Extent, up: UpAxis) -> Self {
        let spot = Spot::of(extent, up);
        let mut mesh = match kind {
            StageKind::Ground => ground(),
            StageKind::Sweep => sweep(),
        };
        mesh.material_ids = vec![scene.materials.len() as u32; mesh.triangles.len()];
        let axes = DMat3::from_cols(DVec3::X, up.vector(), up.front()) * spot.radius;
        let world_from_mesh = DAffine3::from_mat3_translation(axes, spot.foot - scene.origin).as_affine3a();
        scene.staging = Some(scene.instances.len() as u32);
        scene.instances.push(Instance {
            name: Stage::NAME.into(),
            mesh: scene.meshes.len() as u32,
            world_from_mesh,
        });
        scene.meshes.push(mesh);
        scene.materials.push(Material {
            name: Stage::NAME.into(),
            base_color: Vec3::splat(0.7),
            ..Material::default()
        });
        Self { kind, up, spot }
    }

    /// What takes it from where it was built to the subject as it is now. None if it is there.
    pub fn following(&self, extent: &Extent, faces: DVec3) -> Option<DAffine3> {
        let now = Spot::of(extent, self.up);
        let towards = faces - now.foot;
        let azimuth = match self.kind {
            StageKind::Ground => 0.0,
            StageKind::Sweep => towards.x.atan2(towards.dot(self.up.front())),
        };
        // In steps, so that a pattern on it does not breathe while a part is dragged.
        let scale = (now.radius / self.spot.radius).log2().round().exp2();
        let rotation = DQuat::from_axis_angle(self.up.vector(), azimuth);
        (now != self.spot || azimuth != 0.0).then(|| {
            DAffine3::from_scale_rotation_translation(DVec3::splat(scale), rotation, now.foot)
                * DAffine3::from_translation(-self.spot.foot)
        })
    }
}

/// A disc, which looks the same from all sides. Y is up, and a texture's tile is as wide as the subject.
fn ground() -> Mesh {
    let rim = (0..STEPS).map(|step| Vec2::from_angle(TAU * step as f32 / STEPS as f32) * GROUND_RADIUS);
    let points = Vec::from_iter(rim.chain([Vec2::ZERO]));
    Mesh {
        positions: points.iter().map(|point| Vec3::new(point.x, 0.0, -point.y)).collect(),
        normals: vec![Vec3::Y; points.len()],
        uvs: points.iter().map(|point| point / 2.0).collect(),
        triangles: (0..STEPS).map(|step| [STEPS, step, (step + 1) % STEPS]).collect(),
        ..Mesh::default()
    }
}

/// Open towards +Z.
fn sweep() -> Mesh {
    let [front, bend] = SWEEP_FLOOR;
    let on_bend = (0..=STEPS).map(|step| {
        let (sine, cosine) = (FRAC_PI_2 * step as f32 / STEPS as f32).sin_cos();
        let normal = Vec3::new(0.0, cosine, sine);
        (Vec3::new(0.0, SWEEP_BEND_RADIUS, bend) - normal * SWEEP_BEND_RADIUS, normal)
    });
    let top = (Vec3::new(0.0, SWEEP_HEIGHT, bend - SWEEP_BEND_RADIUS), Vec3::Z);
    let (mut mesh, mut last, mut along) = (Mesh::default(), Vec3::Z * front, -front);
    for (point, normal) in [(last, Vec3::Y)].into_iter().chain(on_bend).chain([top]) {
        along += std::mem::replace(&mut last, point).distance(point);
        for x in [-SWEEP_HALF_WIDTH, SWEEP_HALF_WIDTH] {
            mesh.positions.push(point.with_x(x));
            mesh.normals.push(normal);
            mesh.uvs.push(Vec2::new(x, along) / 2.0);
        }
    }
    let rows = (0..mesh.positions.len() as u32 - 2).step_by(2);
    mesh.triangles = rows.flat_map(|left| [[left, left + 1, left + 3], [left, left + 3, left + 2]]).collect();
    mesh
}
