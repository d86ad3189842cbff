//! Builds a tree for each stored mesh and one over the instances, and joins them in one array.

use std::time::Instant;

use candela_bvh::{Bvh, Effort};
use candela_scene::Progress;
use candela_shaders::abi::{BvhNode, InstanceLeaf, Transform, Triangle};
use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{DeviceError, FaultKind, Packed, PackedHandle, PackedScene, Packer, Result, Section};

pub type PackedBvh = Packed<BvhHeader>;
pub type PackedBvhHandle = PackedHandle<BvhHeader>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BvhStats {
    pub builder: String,
    pub seconds: f64,
    /// Of the tree with the most triangles.
    pub sah_cost: f32,
    /// Nodes and leaf triangles.
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BvhHeader {
    pub(crate) nodes: Section<BvhNode>,
    pub(crate) triangles: Section<Triangle>,
    pub(crate) instance_leaves: Section<InstanceLeaf>,
    stats: BvhStats,
}

impl PackedBvh {
    pub fn build(scene: &PackedScene, effort: Effort, progress: &Progress) -> Result<Self> {
        let start = Instant::now();
        progress.set("Building the BVH", 0.0);
        let (header, memory) = (&scene.geometry.header, &scene.geometry.memory);
        let all_triangles = header.triangles.of(memory);
        let meshes: Vec<_> = (header.ranges.of(memory).iter())
            .map(|range| &all_triangles[range.first as usize..][..range.count as usize])
            .collect();
        let trees: Option<Vec<Bvh>> = (meshes.par_iter())
            .map(|triangles| candela_bvh::build_triangles(triangles, effort, &|| progress.is_cancelled()))
            .collect();
        let trees = trees.ok_or_else(|| DeviceError::new(FaultKind::Other, "the build was cancelled"))?;

        let instance_ranges = header.instance_ranges.of(memory);
        let top = (!instance_ranges.is_empty()).then(|| {
            let bounds: Vec<_> = meshes.par_iter().map(|triangles| bounds_of(triangles)).collect();
            let placed = instance_ranges.iter().zip(header.world_from_mesh.of(memory));
            candela_bvh::build_boxes(
                &placed.map(|(&range, to_world)| moved(bounds[range as usize], to_world)).collect::<Vec<_>>(),
            )
        });
        let Bvh { mut nodes, leaves: instances } =
            top.unwrap_or(Bvh { nodes: Vec::new(), leaves: Vec::new() });
        let (mut roots, mut ids) = (Vec::new(), Vec::new());
        for (tree, range) in trees.iter().zip(header.ranges.of(memory)) {
            let (root, first_leaf) = (nodes.len() as u32, ids.len() as u32);
            roots.push(root);
            nodes.extend(tree.nodes.iter().map(|node| BvhNode {
                first_child: node.first_child + root,
                first_leaf: node.first_leaf + first_leaf,
                ..*node
            }));
            ids.extend(tree.leaves.iter().map(|leaf| leaf + range.first));
        }
        let leaf_of = |instance: u32| InstanceLeaf {
            instance,
            root_node: roots[instance_ranges[instance as usize] as usize],
        };

        let mut packer = Packer::default();
        let nodes = packer.add(nodes);
        let instance_leaves = packer.add(instances.into_iter().map(leaf_of).collect::<Vec<_>>());
        let triangles = packer.add_with(ids.len(), |triangles: &mut [Triangle]| {
            triangles
                .par_iter_mut()
                .zip(&ids)
                .for_each(|(triangle, &id)| *triangle = all_triangles[id as usize]);
        });
        let stats = BvhStats {
            builder: if effort == Effort::Quality { "quality" } else { "fast" }.into(),
            seconds: start.elapsed().as_secs_f64(),
            sah_cost: trees.iter().max_by_key(|tree| tree.leaves.len()).map_or(0.0, Bvh::sah_cost),
            bytes: nodes.bytes() + triangles.bytes() + instance_leaves.bytes(),
        };
        packer.finish(BvhHeader { nodes, triangles, instance_leaves, stats })
    }

    pub fn stats(&self) -> BvhStats {
        self.header.stats.clone()
    }
}

fn bounds_of(triangles: &[Triangle]) -> (Vec3, Vec3) {
    let corners = triangles.iter().flat_map(|triangle| [triangle.a, triangle.b, triangle.c]);
    corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
}

fn moved((low, high): (Vec3, Vec3), transform: &Transform) -> (Vec3, Vec3) {
    let center = Vec3::from(transform.rows.map(|row| row.dot(((low + high) / 2.0).extend(1.0))));
    let reach = Vec3::from(transform.rows.map(|row| row.truncate().abs().dot((high - low) / 2.0)));
    (center - reach, center + reach)
}
