use std::path::PathBuf;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::geometry::{box_corners, enclose};
use crate::{Camera, Image, Instance, Light, Material, Mesh};

/// Everything that was read from a scene file. All numbers are finite and all indices in range.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Where instances' world space has its zero, in the file's coordinates. A survey far from the
    /// file's own zero keeps its detail in single precision this way.
    pub origin: DVec3,
    pub meshes: Vec<Mesh>,
    /// A mesh is drawn once for each instance that names it.
    pub instances: Vec<Instance>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// The file that each image came from, or none where the scene file holds it.
    pub image_files: Vec<Option<PathBuf>>,
    pub lights: Vec<Light>,
    pub cameras: Vec<Camera>,
    pub warnings: Vec<String>,
    /// Texture paths, as the file spells them, that led nowhere.
    pub missing_textures: Vec<String>,
    /// Every file that was read, the scene file first.
    pub files: Vec<PathBuf>,
}

impl Scene {
    /// The box around all instances, in the file's coordinates. An empty scene gives a point.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        // Past this many vertices in all, the corners of a turned mesh's box stand in for the mesh.
        const EXACT_VERTICES: usize = 50_000_000;
        let mesh_boxes: Vec<_> = self.meshes.par_iter().map(Mesh::bounds).collect();
        let positions = |instance: &Instance| &self.meshes[instance.mesh as usize].positions;
        let exact = self.instances.iter().map(|it| positions(it).len()).sum::<usize>() <= EXACT_VERTICES;
        let instance_box = |instance: &Instance| {
            let world_from_mesh = instance.world_from_mesh.as_daffine3();
            let to_world = |point| world_from_mesh.transform_point3(point);
            if exact && world_from_mesh.matrix3 != DMat3::IDENTITY {
                enclose(positions(instance).iter().map(|position| to_world(position.as_dvec3())))
            } else {
                enclose(box_corners(mesh_boxes[instance.mesh as usize]).map(to_world))
            }
        };
        let boxes = self.instances.par_iter().filter(|it| !positions(it).is_empty()).map(instance_box);
        let (min, max) = boxes.reduce_with(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        (self.origin + min, self.origin + max)
    }

    /// A few dozen of the outermost vertices, in the file's coordinates, for framing. Large meshes are sampled.
    pub fn outline(&self) -> Vec<DVec3> {
        const SAMPLES_PER_MESH: usize = 20_000;
        let mesh_outline = |mesh: &Mesh| {
            let sampled = mesh.positions.iter().step_by(1 + mesh.positions.len() / SAMPLES_PER_MESH);
            outermost(sampled.map(|position| position.as_dvec3()))
        };
        let of_meshes: Vec<_> = self.meshes.par_iter().map(mesh_outline).collect();
        let of_instances = self.instances.par_chunks(256).flat_map_iter(|instances| {
            outermost(instances.iter().flat_map(|instance| {
                let world_from_mesh = instance.world_from_mesh.as_daffine3();
                let points = of_meshes[instance.mesh as usize].iter();
                points.map(move |&point| self.origin + world_from_mesh.transform_point3(point))
            }))
        });
        outermost(of_instances.collect::<Vec<_>>().into_iter())
    }

    /// Counts a mesh once for each of its instances.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh as usize].triangles.len() as u64).sum()
    }

    /// Whether there is a lamp or an emitting surface.
    pub fn has_own_light(&self) -> bool {
        let emits = |&id: &u32| self.materials[id as usize].emission.max_element() > 0.0;
        !self.lights.is_empty() || self.meshes.iter().any(|mesh| mesh.material_ids.iter().any(emits))
    }
}

/// The farthest point along each direction through a 5 x 5 x 5 lattice's surface.
fn outermost(points: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
    const DIRECTIONS: usize = 5 * 5 * 5 - 3 * 3 * 3;
    let points: Vec<DVec3> = points.collect();
    if points.len() <= DIRECTIONS {
        return points;
    }
    let lattice = (0..125).map(|index| glam::ivec3(index % 5, index / 5 % 5, index / 25) - 2);
    let directions = lattice.filter(|step| step.abs().max_element() == 2).map(|step| step.as_dvec3());
    let farthest = |direction: DVec3| {
        let reaches = points.iter().map(|&point| (point.dot(direction), point));
        reaches.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    };
    directions.filter_map(farthest).collect()
}
