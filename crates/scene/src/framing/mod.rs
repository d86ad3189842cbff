//! The part of a scene that the first view should hold.

mod pieces;
mod subject;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;
pub use subject::SubjectFinder;

use crate::{Instance, Mesh, Scene};

/// Vertices this many times farther out than nine in ten of all would leave the rest less than a pixel.
const STRAY_DISTANCE: f64 = 1000.0;

/// For each instance, the few dozen vertices that stand for it in an outline. They lie in its mesh's space, so they
/// serve wherever it is moved to.
#[derive(Clone, Debug)]
pub struct Outlines {
    of_meshes: Arc<[Vec<DVec3>]>,
    /// The instances of which some vertices do not count.
    exceptions: HashMap<usize, Vec<DVec3>>,
}

impl Outlines {
    /// Of every vertex. Large meshes are sampled.
    fn of_meshes(scene: &Scene) -> Self {
        let of_meshes = scene.meshes.par_iter().map(|mesh| mesh_outline(mesh, |_| false)).collect();
        Self { of_meshes, exceptions: HashMap::new() }
    }

    /// None if the scene has no strays.
    fn without_strays(scene: &Scene) -> Option<Self> {
        let mut exceptions = HashMap::<_, Vec<_>>::new();
        for (instance, position) in scene.without_strays()? {
            exceptions.entry(instance).or_default().push(position);
        }
        Some(Self { of_meshes: vec![Vec::new(); scene.meshes.len()].into(), exceptions })
    }

    /// Those in which an outline has its outermost points: through the surface of a 5 x 5 x 5 lattice.
    pub fn directions() -> impl Iterator<Item = DVec3> {
        let lattice = (0..125).map(|index| glam::ivec3(index % 5, index / 5 % 5, index / 25) - 2);
        lattice.filter(|step| step.abs().max_element() == 2).map(|step| step.as_dvec3())
    }

    /// In the space of the instance's mesh. None for a mesh that was added later.
    pub fn in_mesh(&self, instance: usize, mesh: u32) -> &[DVec3] {
        self.exceptions.get(&instance).or(self.of_meshes.get(mesh as usize)).map_or(&[], Vec::as_slice)
    }

    /// In the scene's space, as the instance was loaded.
    pub fn of_instance(&self, scene: &Scene, index: usize) -> impl Iterator<Item = DVec3> {
        let Instance { mesh, world_from_mesh, .. } = &scene.instances[index];
        let (points, world_from_mesh) = (self.in_mesh(index, *mesh), world_from_mesh.as_daffine3());
        points.iter().map(move |&point| world_from_mesh.transform_point3(point))
    }

    /// The outermost of all, in the file's coordinates.
    pub fn around(&self, scene: &Scene) -> Vec<DVec3> {
        let in_file = |index| self.of_instance(scene, index).map(|point| scene.origin + point);
        let chunks = (0..scene.instances.len()).into_par_iter().chunks(256);
        let of_chunks = chunks.flat_map_iter(|chunk| outermost(chunk.into_iter().flat_map(in_file)));
        outermost(of_chunks.collect::<Vec<_>>().into_iter())
    }
}

impl Scene {
    /// A few dozen of the outermost vertices, in the file's coordinates, for framing.
    pub fn outline(&self) -> Vec<DVec3> {
        SubjectFinder::new(self).whole(self).around(self)
    }

    /// If a few vertices lie very far from the rest, a sample of the rest: each in its mesh, after its instance.
    pub(crate) fn without_strays(&self) -> Option<Vec<(usize, DVec3)>> {
        const SAMPLES: usize = 4096;
        let positions = |mesh: u32| &self.meshes[mesh as usize].positions;
        let step = 1 + self.instances.iter().map(|it| positions(it.mesh).len()).sum::<usize>() / SAMPLES;
        let (mut points, mut sources, mut next) = (Vec::new(), Vec::new(), 0);
        for (index, instance) in self.instances.iter().enumerate() {
            let (positions, world_from_mesh) =
                (positions(instance.mesh), instance.world_from_mesh.as_daffine3());
            while let Some(position) = positions.get(next) {
                points.push(self.origin + world_from_mesh.transform_point3(position.as_dvec3()));
                sources.push((index, position.as_dvec3()));
                next += step;
            }
            next -= positions.len();
        }
        let quantile = |tenths: usize, value: &dyn Fn(&DVec3) -> f64| {
            let mut values: Vec<_> = points.iter().map(value).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() * tenths / 10).copied().unwrap_or_default()
        };
        let middle = DVec3::from([0, 1, 2].map(|axis| quantile(5, &|point| point[axis])));
        let radius = quantile(9, &|point| point.distance(middle));
        let (low, high) = self.bounds();
        let near = points.iter().zip(sources).filter(|(point, _)| point.distance(middle) <= 10.0 * radius);
        (radius > 0.0 && low.distance(high) > STRAY_DISTANCE * radius)
            .then(|| near.map(|(_, source)| source).collect())
    }
}

fn mesh_outline(mesh: &Mesh, is_left_out: impl Fn(usize) -> bool) -> Vec<DVec3> {
    const SAMPLES: usize = 20_000;
    let kept = || (0..mesh.positions.len()).filter(|&vertex| !is_left_out(vertex));
    outermost(kept().step_by(1 + kept().count() / SAMPLES).map(|vertex| mesh.positions[vertex].as_dvec3()))
}

/// The farthest point along each of `Outlines::directions`.
fn outermost(points: impl Iterator<Item = DVec3>) -> Vec<DVec3> {
    const DIRECTIONS: usize = 5 * 5 * 5 - 3 * 3 * 3;
    let points: Vec<DVec3> = points.collect();
    if points.len() <= DIRECTIONS {
        return points;
    }
    let farthest = |direction: DVec3| {
        let reaches = points.iter().map(|&point| (point.dot(direction), point));
        reaches.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point)
    };
    Outlines::directions().filter_map(farthest).collect()
}
