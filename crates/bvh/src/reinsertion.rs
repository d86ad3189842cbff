//! Improves a binary tree by moving subtrees to where they add the least area (Meister and Bittner 2018).
//!
//! Each round searches in parallel on the unchanged tree, then makes the moves one by one, best first.

use rayon::prelude::*;

use crate::Cancelled;
use crate::aabb::Aabb;
use crate::binary::{BinaryTree, MAX_HEIGHT, Node};

const NO_PARENT: u32 = u32::MAX;
/// Bounds a search among boxes that overlap so much that nothing can be pruned.
const MAX_SEARCH_STEPS: usize = 256;
const MIN_TASK_SEARCHES: usize = 256;
/// Only the nodes with the largest parents are tried. Trying all gains under 1% more, at thrice the time.
const SHARE_IN_EACH_ROUND: [f32; 4] = [0.1, 0.07, 0.05, 0.03];
const MIN_CANDIDATES: usize = 256;
/// A move must save this share of the subtree's own area.
const MIN_SAVING: f32 = 0.01;

struct Move {
    subtree: u32,
    /// The node that becomes the subtree's sibling.
    target: u32,
    area_saved: f32,
}

struct Optimizer<'a> {
    tree: &'a mut BinaryTree,
    parents: Vec<u32>,
    heights: Vec<u8>,
}

pub(crate) fn optimize(tree: &mut BinaryTree, cancelled: Cancelled) -> Option<()> {
    let (root, size) = (tree.root, tree.nodes.len());
    let mut optimizer = Optimizer { tree, parents: vec![NO_PARENT; size], heights: vec![0; size] };
    let mut candidates = Vec::new();
    optimizer.link(root, &mut candidates);
    let total = candidates.len();
    for share in SHARE_IN_EACH_ROUND {
        if cancelled() {
            return None;
        }
        let count = ((total as f32 * share) as usize).max(MIN_CANDIDATES);
        if count < candidates.len() {
            // Areas are positive, so their bits sort as they do.
            candidates.select_nth_unstable_by(count, |a, b| b.cmp(a));
            candidates.truncate(count);
            // Neighbours in memory search the same nodes.
            candidates.par_sort_unstable_by_key(|&(_, subtree)| subtree);
        }
        let mut moves: Vec<Move> = candidates
            .par_iter()
            .with_min_len(MIN_TASK_SEARCHES)
            .map_init(Vec::new, |pending, &(_, subtree)| optimizer.find_move(subtree, pending))
            .flatten_iter()
            .collect();
        moves.sort_by(|a, b| b.area_saved.total_cmp(&a.area_saved));
        let mut made = 0;
        for candidate in &moves {
            if optimizer.still_pays(candidate) {
                optimizer.apply(candidate);
                made += 1;
            }
        }
        if made == 0 {
            break;
        }
    }
    Some(())
}

impl Optimizer<'_> {
    /// Fills in parents and heights, and lists each node below `index` with the bits of its parent's area.
    fn link(&mut self, index: u32, listed: &mut Vec<(u32, u32)>) {
        let node = *self.tree.node(index);
        if node.is_leaf() {
            return;
        }
        for child in node.children() {
            self.parents[child as usize] = index;
            listed.push((node.bounds().half_area().to_bits(), child));
            self.link(child, listed);
        }
        self.heights[index as usize] = self.height_above(node.children());
    }

    fn height_above(&self, [left, right]: [u32; 2]) -> u8 {
        1 + self.heights[left as usize].max(self.heights[right as usize])
    }

    fn bounds(&self, index: u32) -> Aabb {
        self.tree.node(index).bounds()
    }

    fn parent(&self, index: u32) -> Option<u32> {
        Some(self.parents[index as usize]).filter(|&parent| parent != NO_PARENT)
    }

    fn ancestors(&self, index: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.parent(index), |&index| self.parent(index))
    }

    fn other_child(&self, parent: u32, child: u32) -> u32 {
        let [left, right] = self.tree.node(parent).children();
        left ^ right ^ child
    }

    /// Climbs from `subtree` to the root, and searches the branch that joins at each step.
    fn find_move(&self, subtree: u32, pending: &mut Vec<(u32, f32)>) -> Option<Move> {
        let bounds = self.bounds(subtree);
        let area = bounds.half_area();
        let parent = self.parent(subtree)?;
        let mut best = Move { subtree, target: subtree, area_saved: 0.0 };
        // What taking the subtree out saves below the current ancestor, and what is left there.
        let mut saved = self.bounds(parent).half_area();
        let mut remainder = Aabb::EMPTY;
        let (mut came_from, mut steps) = (subtree, 0);
        pending.clear();
        for ancestor in self.ancestors(subtree) {
            let branch = self.other_child(ancestor, came_from);
            pending.push((branch, saved));
            while let Some((target, saved)) = pending.pop() {
                if saved - area <= best.area_saved || steps == MAX_SEARCH_STEPS {
                    continue;
                }
                steps += 1;
                let node = self.tree.node(target);
                let saved = saved - node.bounds().union(bounds).half_area();
                if saved > best.area_saved {
                    best = Move { subtree, target, area_saved: saved };
                }
                if !node.is_leaf() {
                    pending.extend(node.children().map(|child| (child, saved + node.bounds().half_area())));
                }
            }
            remainder = remainder.union(self.bounds(branch));
            if ancestor != parent {
                // Beside the shrunken ancestor, the new parent has the area that the ancestor had.
                let saved_beside = saved - remainder.half_area();
                if saved_beside > best.area_saved {
                    best = Move { subtree, target: ancestor, area_saved: saved_beside };
                }
                saved += self.bounds(ancestor).half_area() - remainder.half_area();
            }
            came_from = ancestor;
        }
        (best.area_saved > MIN_SAVING * area).then_some(best)
    }

    /// Whether a move is still possible, and still saves area, after the moves made since it was found.
    fn still_pays(&self, &Move { subtree, target, .. }: &Move) -> bool {
        let Some(parent) = self.parent(subtree).filter(|&parent| parent != target) else { return false };
        let mut path = [target; MAX_HEIGHT as usize + 1];
        let mut depth = 0;
        for ancestor in self.ancestors(target) {
            depth += 1;
            path[depth] = ancestor;
        }
        let path = &path[..=depth];
        if path.contains(&subtree)
            || depth + usize::from(self.height_above([subtree, target])) > MAX_HEIGHT as usize
        {
            return false;
        }

        let mut saved = self.bounds(parent).half_area();
        let mut remainder = Aabb::EMPTY;
        let mut came_from = subtree;
        for ancestor in self.ancestors(subtree) {
            remainder = remainder.union(self.bounds(self.other_child(ancestor, came_from)));
            if ancestor == target {
                return saved > remainder.half_area();
            }
            if let Some(steps) = path.iter().position(|&index| index == ancestor) {
                let joined = |index: u32| self.bounds(index).union(self.bounds(subtree)).half_area();
                let growth: f32 =
                    path[1..steps].iter().map(|&index| joined(index) - self.bounds(index).half_area()).sum();
                return saved > joined(target) + growth;
            }
            if ancestor != parent {
                saved += self.bounds(ancestor).half_area() - remainder.half_area();
            }
            came_from = ancestor;
        }
        false
    }

    /// The subtree's sibling takes the place of their parent, which is used again above the target.
    fn apply(&mut self, &Move { subtree, target, .. }: &Move) {
        let parent = self.parents[subtree as usize];
        let sibling = self.other_child(parent, subtree);
        self.replace(parent, sibling);
        self.refit_above(sibling);
        self.replace(target, parent);
        self.parents[target as usize] = parent;
        self.join(parent, [target, subtree]);
        self.refit_above(parent);
    }

    fn replace(&mut self, old: u32, new: u32) {
        self.parents[new as usize] = self.parents[old as usize];
        match self.parent(old) {
            Some(parent) => {
                let children = [self.other_child(parent, old), new];
                self.tree.nodes[parent as usize] = Node::inner(self.bounds(parent), children);
            }
            None => self.tree.root = new,
        }
    }

    fn join(&mut self, index: u32, [left, right]: [u32; 2]) {
        self.tree.nodes[index as usize] =
            Node::inner(self.bounds(left).union(self.bounds(right)), [left, right]);
        self.heights[index as usize] = self.height_above([left, right]);
    }

    fn refit_above(&mut self, mut index: u32) {
        while let Some(parent) = self.parent(index) {
            let before = (self.bounds(parent), self.heights[parent as usize]);
            self.join(parent, self.tree.node(parent).children());
            if before == (self.bounds(parent), self.heights[parent as usize]) {
                break;
            }
            index = parent;
        }
    }
}
