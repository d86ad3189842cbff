//! Checks everything that traversal takes for granted about a tree, in double precision.

use candela_shaders::abi::{BvhNode, MAX_BVH_DEPTH};
use glam::DVec3;

use crate::Bvh;
use crate::node::{REQUIRED_MARGIN, Slot, WIDTH};
use crate::primitives::{Primitives, REQUIRED_PADDING};

/// What is wrong with a tree.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("node {0} is missing, or is not reached exactly once")]
    NodeLink(usize),
    #[error("leaf entry {0} is missing, is not reached exactly once, or names no primitive")]
    LeafLink(usize),
    #[error("node {0} has an unusable grid, or masks that contradict its slots")]
    Encoding(usize),
    #[error("node {0} lies more than {MAX_BVH_DEPTH} levels deep")]
    TooDeep(usize),
    #[error("part of primitive {0}, with its padding, lies outside the boxes that lead to it")]
    Uncovered(usize),
}

/// The space that is safely inside every slot on the way from the root.
#[derive(Clone, Copy)]
struct Region {
    low: DVec3,
    high: DVec3,
}

impl Bvh {
    /// Checks the links, the depth, and that the boxes cover all of `primitives` with room to spare.
    pub fn validate(&self, primitives: Primitives) -> Result<(), Flaw> {
        let mut regions = vec![Vec::new(); primitives.count()];
        for (entry, region) in self.entry_regions()?.into_iter().enumerate() {
            let regions = regions.get_mut(self.leaves[entry] as usize);
            regions.zip(region).map(|(regions, region)| regions.push(region)).ok_or(Flaw::LeafLink(entry))?;
        }
        let uncovered = (0..regions.len()).find(|&index| !is_covered(primitives, index, &regions[index]));
        uncovered.map_or(Ok(()), |index| Err(Flaw::Uncovered(index)))
    }

    fn entry_regions(&self) -> Result<Vec<Option<Region>>, Flaw> {
        let mut regions = vec![None; self.leaves.len()];
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = vec![(0, 1, Region { low: DVec3::NEG_INFINITY, high: DVec3::INFINITY })];
        while let Some((index, depth, outer)) = pending.pop() {
            if reached.get_mut(index).is_none_or(|reached| std::mem::replace(reached, true)) {
                return Err(Flaw::NodeLink(index));
            }
            if depth > MAX_BVH_DEPTH {
                return Err(Flaw::TooDeep(index));
            }
            let node = &self.nodes[index];
            if !is_well_encoded(node) {
                return Err(Flaw::Encoding(index));
            }
            let margin = node.cell.as_dvec3() * f64::from(REQUIRED_MARGIN);
            for slot in Slot::occupied(node) {
                let region = Region {
                    low: outer.low.max(slot.low + margin),
                    high: outer.high.min(slot.high - margin),
                };
                pending.extend(slot.child.map(|child| (child, depth + 1, region)));
                for entry in slot.entries.into_iter().flatten() {
                    if regions.get_mut(entry).is_none_or(|known| known.replace(region).is_some()) {
                        return Err(Flaw::LeafLink(entry));
                    }
                }
            }
        }
        reached.iter().position(|reached| !reached).map_or(Ok(regions), |index| Err(Flaw::NodeLink(index)))
    }
}

fn is_well_encoded(node: &BvhNode) -> bool {
    let is_consistent = |slot: usize| match Slot::decode(node, slot) {
        Slot { child: None, entries: [None, None], .. } => {
            [&node.x, &node.y, &node.z].iter().all(|planes| (planes.low[slot], planes.high[slot]) == (255, 0))
        }
        Slot { child, entries: [first, second], .. } => {
            child.is_some() != first.is_some() && (first.is_some() || second.is_none())
        }
    };
    node.origin.is_finite()
        && node.cell.to_array().iter().all(|cell| cell.is_normal() && *cell > 0.0)
        && (0..WIDTH).all(is_consistent)
}

fn is_covered(primitives: Primitives, index: usize, regions: &[Region]) -> bool {
    let bounds = primitives.bounds(index as u32);
    let (low, high) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    let padding = (high.max(-low).max_element() + (high - low).max_element()) * f64::from(REQUIRED_PADDING);
    let mut regions =
        regions.iter().map(|region| Region { low: region.low + padding, high: region.high - padding });
    match primitives {
        Primitives::Boxes(_) => {
            regions.any(|region| region.low.cmple(low).all() && region.high.cmpge(high).all())
        }
        Primitives::Triangles(triangles) => {
            let triangle = &triangles[index];
            let whole = vec![[triangle.a, triangle.b, triangle.c].map(|corner| corner.as_dvec3()).to_vec()];
            let subtract_from_all = |polygons: Vec<Vec<DVec3>>, region| {
                polygons.into_iter().flat_map(|polygon| subtract(polygon, region)).collect()
            };
            regions.fold(whole, subtract_from_all).is_empty()
        }
    }
}

/// The parts of a convex polygon that lie outside `region`.
fn subtract(polygon: Vec<DVec3>, region: Region) -> Vec<Vec<DVec3>> {
    let mut outside_parts = Vec::new();
    let mut rest = polygon.clone();
    for face in 0..6 {
        let axis = face / 2;
        let beyond = |point: DVec3| {
            if face % 2 == 0 { region.low[axis] - point[axis] } else { point[axis] - region.high[axis] }
        };
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (&from, &to) in rest.iter().zip(rest.iter().cycle().skip(1)) {
            if beyond(from) > 0.0 { &mut outside } else { &mut inside }.push(from);
            if (beyond(from) > 0.0) != (beyond(to) > 0.0) {
                let crossing = from + (to - from) * (beyond(from) / (beyond(from) - beyond(to)));
                inside.push(crossing);
                outside.push(crossing);
            }
        }
        if inside.is_empty() {
            return vec![polygon];
        }
        outside_parts.extend((!outside.is_empty()).then_some(outside));
        rest = inside;
    }
    outside_parts
}
