//! Builds the binary tree from the root down, in place.
//!
//! Each subtree owns a stretch of the leaf array, with its references at the front and room behind them for
//! the pieces that spatial splits add. So subtrees share nothing, and the result does not depend on timing.

use rayon::prelude::*;

use crate::Cancelled;
use crate::aabb::Aabb;
use crate::binary::{BinaryTree, MAX_HEIGHT, Node};
use crate::primitives::{Primitives, Slicer};
use crate::split::{Split, find_object_split, find_spatial_split};

/// Smaller subtrees are built by one thread.
const MIN_PARALLEL_REFERENCES: usize = 2048;
/// Spatial splits are tried where an object split's sides share this much of the root's area.
const MIN_OVERLAP: f32 = 1e-4;

/// Builds a tree over at least one primitive, with up to `extra_references` more leaves than primitives.
pub(crate) fn build(
    primitives: Primitives,
    extra_references: usize,
    cancelled: Cancelled,
) -> Option<BinaryTree> {
    let count = primitives.count();
    let capacity = count + extra_references;
    let mut nodes: Vec<Node> = bytemuck::zeroed_vec(2 * capacity);
    let (leaves, inner) = nodes.split_at_mut(capacity);
    leaves[..count].par_iter_mut().with_min_len(MIN_PARALLEL_REFERENCES).enumerate().for_each(
        |(index, leaf)| {
            *leaf = Node::leaf(primitives.bounds(index as u32), index as u32);
        },
    );
    let all = Group::of(&leaves[..count]);
    let min_overlap = all.bounds.half_area() * MIN_OVERLAP;
    let builder = Builder { primitives, capacity, min_overlap, cancelled };
    let (root, _) = builder.subtree(Stretch { start: 0, leaves, inner }, all, 0)?;
    Some(BinaryTree { nodes, root })
}

/// A summary of some references.
#[derive(Clone, Copy)]
struct Group {
    count: usize,
    bounds: Aabb,
    centers: Aabb,
    /// Large references gain most from being cut, so spare room is shared out by total size.
    size: f32,
}

impl Group {
    const EMPTY: Self = Self { count: 0, bounds: Aabb::EMPTY, centers: Aabb::EMPTY, size: 0.0 };

    fn of(references: &[Node]) -> Self {
        let mut group = Self::EMPTY;
        references.iter().for_each(|reference| group.add(reference.bounds()));
        group
    }

    #[inline]
    fn add(&mut self, bounds: Aabb) {
        self.count += 1;
        self.bounds = self.bounds.union(bounds);
        self.centers = self.centers.including(bounds.center());
        self.size += bounds.half_area().sqrt();
    }
}

/// The same range of the leaf array and of the inner nodes. A node is stored where it divides the leaves.
struct Stretch<'a> {
    start: usize,
    leaves: &'a mut [Node],
    inner: &'a mut [Node],
}

impl Stretch<'_> {
    fn split_at(&mut self, middle: usize) -> (Stretch<'_>, Stretch<'_>) {
        let (leaves, inner) = (self.leaves.split_at_mut(middle), self.inner.split_at_mut(middle));
        (
            Stretch { start: self.start, leaves: leaves.0, inner: inner.0 },
            Stretch { start: self.start + middle, leaves: leaves.1, inner: inner.1 },
        )
    }
}

struct Builder<'a> {
    primitives: Primitives<'a>,
    capacity: usize,
    min_overlap: f32,
    cancelled: Cancelled<'a>,
}

impl Builder<'_> {
    /// Returns the subtree's root and its padded bounds.
    fn subtree(&self, mut stretch: Stretch, group: Group, depth: u32) -> Option<(u32, Aabb)> {
        if group.count == 1 {
            let primitive = stretch.leaves[0].primitive();
            let bounds = stretch.leaves[0].bounds().padded(self.primitives.padding(primitive));
            stretch.leaves[0] = Node::leaf(bounds, primitive);
            return Some((stretch.start as u32, bounds));
        }
        let parallel = group.count >= MIN_PARALLEL_REFERENCES;
        if parallel && (self.cancelled)() {
            return None;
        }
        let [below, above] = self.divide(stretch.leaves, &group, depth);
        let middle = share_spare_room(stretch.leaves, &below, &above);
        let (low, high) = stretch.split_at(middle);
        let (left, right) = (|| self.subtree(low, below, depth + 1), || self.subtree(high, above, depth + 1));
        let (left, right) = if parallel { rayon::join(left, right) } else { (left(), right()) };
        let (left, right) = (left?, right?);
        let bounds = left.1.union(right.1);
        stretch.inner[middle] = Node::inner(bounds, [left.0, right.0]);
        Some(((self.capacity + stretch.start + middle) as u32, bounds))
    }

    /// Orders the references into two groups, neither empty nor larger than `group`.
    fn divide(&self, leaves: &mut [Node], group: &Group, depth: u32) -> [Group; 2] {
        let levels_if_balanced = group.count.next_power_of_two().ilog2();
        if group.count == 2 || depth + levels_if_balanced >= MAX_HEIGHT {
            return halve(&mut leaves[..group.count], group);
        }
        let object_split = find_object_split(&leaves[..group.count], group.centers);
        if let Some(groups) = self.divide_space(leaves, group, object_split.as_ref()) {
            return groups;
        }
        let references = &mut leaves[..group.count];
        match object_split {
            Some(split) => partition(references, |bounds| split.is_below(bounds.center())),
            None => halve(references, group),
        }
    }

    /// Makes a spatial split, if one beats `object_split`.
    fn divide_space(
        &self,
        leaves: &mut [Node],
        group: &Group,
        object_split: Option<&Split>,
    ) -> Option<[Group; 2]> {
        let Primitives::Triangles(triangles) = self.primitives else { return None };
        let (overlap, cost_to_beat) = match object_split {
            Some(split) => (split.overlap(), split.cost),
            None => (group.bounds.half_area(), group.bounds.half_area() * group.count as f32),
        };
        if leaves.len() == group.count || overlap <= self.min_overlap {
            return None;
        }
        let mut split = find_spatial_split(&leaves[..group.count], triangles, group.bounds, leaves.len())
            .filter(|split| split.cost < cost_to_beat)?;

        // Pieces above the plane gather behind the references; those that stay whole are moved to the back.
        let (axis, position) = (split.axis, split.position());
        let (mut next, mut first_above, mut end) = (0, group.count, group.count);
        while next < first_above {
            let (bounds, primitive) = (leaves[next].bounds(), leaves[next].primitive());
            let side = if bounds.min[axis] >= position {
                Some(1)
            } else if bounds.max[axis] <= position {
                Some(0)
            } else {
                side_to_keep_whole(&mut split, bounds, end < leaves.len())
            };
            if side == Some(1) {
                first_above -= 1;
                leaves.swap(next, first_above);
                continue;
            }
            if side.is_none() {
                let [below, above] = Slicer::new(&triangles[primitive as usize], axis).cut(bounds, position);
                leaves[next] = Node::leaf(below, primitive);
                leaves[end] = Node::leaf(above, primitive);
                end += 1;
            }
            next += 1;
        }
        // With one side empty nothing was cut, so the caller can still divide the references its own way.
        (next > 0 && next < end).then(|| [Group::of(&leaves[..next]), Group::of(&leaves[next..end])])
    }
}

/// The side that should take all of a reference that crosses the plane, unless cutting it is cheaper.
fn side_to_keep_whole(split: &mut Split, bounds: Aabb, can_cut: bool) -> Option<usize> {
    let added_cost = |side: usize| {
        let growth = split.bounds[side].union(bounds).half_area() - split.bounds[side].half_area();
        growth * split.counts[side] as f32 - split.bounds[1 - side].half_area()
    };
    let side = usize::from(added_cost(1) < added_cost(0));
    if can_cut && (added_cost(side) >= 0.0 || split.counts[1 - side] <= 1) {
        return None;
    }
    split.bounds[side] = split.bounds[side].union(bounds);
    split.counts[1 - side] = split.counts[1 - side].saturating_sub(1);
    Some(side)
}

#[inline]
fn partition(references: &mut [Node], is_below: impl Fn(Aabb) -> bool) -> [Group; 2] {
    // Swapping every time is faster than a branch that cannot be predicted.
    let mut first_above = 0;
    for next in 0..references.len() {
        let below = is_below(references[next].bounds());
        references.swap(first_above, next);
        first_above += usize::from(below);
    }
    let (below, above) = references.split_at(first_above);
    if references.len() < 16 * MIN_PARALLEL_REFERENCES {
        return [Group::of(below), Group::of(above)];
    }
    rayon::join(|| Group::of(below), || Group::of(above)).into()
}

/// Divides at the median, which works for any references and bounds the height.
fn halve(references: &mut [Node], group: &Group) -> [Group; 2] {
    let middle = references.len() / 2;
    if references.len() > 2 {
        let axis = group.centers.extent().max_position();
        let position = |reference: &Node| reference.bounds().center()[axis];
        references.select_nth_unstable_by(middle, |a, b| position(a).total_cmp(&position(b)));
    }
    [Group::of(&references[..middle]), Group::of(&references[middle..])]
}

/// Moves the second group back to leave the first its share of the spare room. Returns where it now starts.
fn share_spare_room(leaves: &mut [Node], below: &Group, above: &Group) -> usize {
    let end = below.count + above.count;
    let spare = leaves.len() - end;
    let gap = ((spare as f32 * (below.size / (below.size + above.size)) + 0.5) as usize).min(spare);
    let moved = gap.min(above.count);
    leaves.copy_within(below.count..below.count + moved, end + gap - moved);
    below.count + gap
}
