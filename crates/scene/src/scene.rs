use std::path::PathBuf;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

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
        let mesh_boxes: Vec<_> =
            self.meshes.par_iter().map(|mesh| enclose(mesh.positions.iter().copied())).collect();
        let positions = |instance: &Instance| &self.meshes[instance.mesh as usize].positions;
        let exact =
            self.instances.iter().map(|instance| positions(instance).len()).sum::<usize>() <= EXACT_VERTICES;
        let instance_box = |instance: &Instance| {
            let mesh_box = mesh_boxes[instance.mesh as usize]?;
            let to_world = |point| instance.world_from_mesh.transform_point3(point);
            if exact && instance.world_from_mesh.matrix3 != glam::Mat3A::IDENTITY {
                enclose(positions(instance).iter().copied().map(to_world))
            } else {
                enclose(
                    box_corners((mesh_box.0.into(), mesh_box.1.into()))
                        .map(|corner| to_world(corner.as_vec3())),
                )
            }
        };
        let (min, max) =
            self.instances.par_iter().filter_map(instance_box).reduce_with(union).unwrap_or_default();
        (self.origin + min.as_dvec3(), self.origin + max.as_dvec3())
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

fn enclose(points: impl Iterator<Item = Vec3>) -> Option<(Vec3, Vec3)> {
    points.map(|point| (point, point)).reduce(union)
}

fn union(a: (Vec3, Vec3), b: (Vec3, Vec3)) -> (Vec3, Vec3) {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(crate) fn box_corners((min, max): (DVec3, DVec3)) -> impl Iterator<Item = DVec3> {
    (0..8).map(move |bits| {
        DVec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), max, min)
    })
}
