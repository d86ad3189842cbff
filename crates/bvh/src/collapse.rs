//! Chooses which binary nodes become 8-wide nodes, at the lowest surface area cost, by dynamic programming
//! (Ylitie, Karras and Laine 2017, section 3).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use candela_shaders::abi::{BvhNode, MAX_BVH_DEPTH};
use rayon::prelude::*;

use crate::Bvh;
use crate::aabb::Aabb;
use crate::binary::{BinaryTree, LEVELS_PER_WIDE_NODE};
use crate::node::{WIDTH, encode};
use crate::slots::assign_slots;

/// Subtrees down to this depth are planned in parallel, in trees of at least `MIN_PARALLEL_NODES`.
const PARALLEL_DEPTH: u32 = 12;
const MIN_PARALLEL_NODES: usize = 16384;
/// Wide nodes made by one task.
const MIN_TASK_NODES: usize = 256;

/// What a slot of a wide node holds.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// The wide node made from this binary node.
    Inner(u32),
    Leaf(u32, Option<u32>),
}

#[derive(Clone, Copy)]
pub(crate) struct Child {
    pub bounds: Aabb,
    pub content: Content,
}

/// The decisions for one binary node: three bits for each number of slots from 2 to 8, then its height.
#[derive(Clone, Copy)]
struct Plan(u32);

impl Plan {
    const HEIGHT_SHIFT: u32 = 24;
    /// The node's two leaves may share a slot.
    const PAIR: u32 = 1;

    /// How many of `slots` go to the left child; none if the node does best to stay whole.
    fn left_slots(self, slots: usize) -> usize {
        if slots == 1 { 0 } else { (self.0 >> (3 * (slots - 1)) & 7) as usize }
    }

    fn height(self) -> u32 {
        self.0 >> Self::HEIGHT_SHIFT
    }
}

struct Collapser<'a> {
    tree: &'a BinaryTree,
    plans: Vec<AtomicU32>,
    primitive_cost: f32,
}

/// `primitive_cost` is the cost of testing one primitive, in node tests.
pub(crate) fn collapse(tree: &BinaryTree, primitive_cost: f32) -> Bvh {
    let plans = std::iter::repeat_with(AtomicU32::default).take(tree.nodes.len()).collect();
    let collapser = Collapser { tree, plans, primitive_cost };
    collapser.plan(tree.root, if tree.nodes.len() < MIN_PARALLEL_NODES { 0 } else { PARALLEL_DEPTH });

    // Level by level: the top of the tree, which every ray visits, is then contiguous, and neighbours in
    // space stay neighbours in memory within each level.
    let mut bvh = Bvh { nodes: Vec::new(), leaves: Vec::new() };
    let mut level = vec![tree.root];
    let mut levels_below = MAX_BVH_DEPTH;
    while !level.is_empty() {
        levels_below -= 1;
        let first_of_next_level = bvh.nodes.len() + level.len();
        let mut next_level = Vec::new();
        let made: Vec<_> = level
            .par_iter()
            .with_min_len(MIN_TASK_NODES)
            .map(|&index| collapser.wide_node(index, levels_below))
            .collect();
        bvh.nodes.reserve_exact(made.len());
        for (mut node, contents) in made {
            node.first_child = (first_of_next_level + next_level.len()) as u32;
            node.first_leaf = bvh.leaves.len() as u32;
            bvh.nodes.push(node);
            for content in contents.into_iter().flatten() {
                match content {
                    Content::Inner(index) => next_level.push(index),
                    Content::Leaf(first, _) => bvh.leaves.push(first),
                }
            }
            bvh.leaves.extend(contents.into_iter().filter_map(|content| match content {
                Some(Content::Leaf(_, second)) => second,
                _ => None,
            }));
        }
        level = next_level;
    }
    bvh
}

impl Collapser<'_> {
    fn plan_of(&self, index: u32) -> Plan {
        Plan(self.plans[index as usize].load(Relaxed))
    }

    /// Plans a subtree. Entry `i` of the result is its cost when spread over at most `i + 1` slots.
    fn plan(&self, index: u32, parallel_depth: u32) -> [f32; WIDTH - 1] {
        let node = self.tree.node(index);
        let area = node.bounds().half_area();
        if node.is_leaf() {
            return [area * self.primitive_cost; WIDTH - 1];
        }
        let [left, right] = node.children();
        let (left_costs, right_costs) = match parallel_depth.checked_sub(1) {
            Some(depth) => rayon::join(|| self.plan(left, depth), || self.plan(right, depth)),
            None => (self.plan(left, 0), self.plan(right, 0)),
        };
        let spread = |slots: usize| {
            let cost = |left_slots: usize| left_costs[left_slots - 1] + right_costs[slots - left_slots - 1];
            (2..slots).fold((cost(1), 1), |best, left_slots| {
                if cost(left_slots) < best.0 { (cost(left_slots), left_slots as u32) } else { best }
            })
        };

        let height = 1 + self.plan_of(left).height().max(self.plan_of(right).height());
        let (children_cost, left_slots) = spread(WIDTH);
        let mut plan = height << Plan::HEIGHT_SHIFT | left_slots << (3 * (WIDTH - 1));
        let mut whole_cost = area + children_cost;
        if height == 1 {
            let same_primitive = self.tree.node(left).primitive() == self.tree.node(right).primitive();
            let pair_cost = area * self.primitive_cost * if same_primitive { 1.0 } else { 2.0 };
            if pair_cost <= whole_cost {
                whole_cost = pair_cost;
                plan |= Plan::PAIR;
            }
        }
        let mut costs = [whole_cost; WIDTH - 1];
        for slots in 2..WIDTH {
            let (cost, left_slots) = spread(slots);
            if cost < whole_cost {
                costs[slots - 1] = cost;
                plan |= left_slots << (3 * (slots - 1));
            }
        }
        self.plans[index as usize].store(plan, Relaxed);
        costs
    }

    /// The wide node for a binary node, without its indices, and what its slots hold.
    fn wide_node(&self, index: u32, levels_below: u32) -> (BvhNode, [Option<Content>; WIDTH]) {
        let (mut members, mut count) = self.members(index, Plan::left_slots);
        let too_high = |&member: &u32| self.plan_of(member).height() > LEVELS_PER_WIDE_NODE * levels_below;
        if members[..count].iter().any(too_high) {
            (members, count) = self.members(index, |_, slots| slots / 2);
        }
        let mut children = [None; WIDTH];
        let mut inner_bounds = [Aabb::EMPTY; WIDTH];
        let (mut inner_count, mut first_leaf) = (0, WIDTH);
        for &member in &members[..count] {
            let child = Child { bounds: self.tree.node(member).bounds(), content: self.content(member) };
            if let Content::Inner(_) = child.content {
                (children[inner_count], inner_bounds[inner_count]) = (Some(child), child.bounds);
                inner_count += 1;
            } else {
                first_leaf -= 1;
                children[first_leaf] = Some(child);
            }
        }
        let children = assign_slots(&inner_bounds[..inner_count]).map(|child| children[child]);
        (encode(self.tree.node(index).bounds(), &children), children.map(|child| Some(child?.content)))
    }

    /// The binary nodes that fill a wide node's slots, and their number.
    fn members(&self, root: u32, left_slots: impl Fn(Plan, usize) -> usize) -> ([u32; WIDTH], usize) {
        let mut members = [root; WIDTH];
        let mut slots = [WIDTH; WIDTH];
        let (mut next, mut count) = (0, 1);
        while next < count {
            let node = self.tree.node(members[next]);
            let left_slots = left_slots(self.plan_of(members[next]), slots[next]);
            if node.is_leaf() || left_slots == 0 {
                next += 1;
                continue;
            }
            [members[next], members[count]] = node.children();
            [slots[next], slots[count]] = [left_slots, slots[next] - left_slots];
            count += 1;
        }
        (members, count)
    }

    fn content(&self, index: u32) -> Content {
        let node = self.tree.node(index);
        if node.is_leaf() {
            return Content::Leaf(node.primitive(), None);
        }
        if self.plan_of(index).0 & Plan::PAIR == 0 {
            return Content::Inner(index);
        }
        let [first, second] = node.children().map(|child| self.tree.node(child).primitive());
        Content::Leaf(first, (second != first).then_some(second))
    }
}
