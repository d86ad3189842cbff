//! Where each object was when it was loaded, so that patterns, projections and labels move with it.

use candela_shaders::abi::Rest;
use glam::{DAffine3, DVec3};

use super::arrangement::{loaded_from_stored, pose_of, posed_bounds};
use super::parts::Dresser;

impl Dresser<'_> {
    /// By object, and empty if no material needs them.
    pub fn rests(&self) -> Vec<Rest> {
        let file_from_world =
            DAffine3::from_scale(DVec3::splat(f64::from(self.geometry.header.world.scale).recip()));
        let rest_of = |object: usize| {
            let mesh = &self.geometry.meshes()[self.geometry.mesh_of_object()[object] as usize];
            let loaded = pose_of(loaded_from_stored(self.scene, self.geometry, object));
            let (low, high) = posed_bounds(mesh, &loaded.world_from_mesh);
            let edit = self.placements[object].world_from_loaded.unwrap_or_default().as_daffine3();
            Rest {
                rest_from_world: pose_of(edit.inverse() * file_from_world).world_from_mesh,
                center: low.midpoint(high).extend(0.0),
                size: (high - low).extend(0.0),
            }
        };
        let count = if self.traits.iter().any(|traits| traits.is_placed) { self.placements.len() } else { 0 };
        (0..count).map(rest_of).collect()
    }
}
