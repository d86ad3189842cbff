//! The binary tree that the builder works on before it is collapsed.

use bytemuck::{Pod, Zeroable};
use candela_shaders::abi::MAX_BVH_DEPTH;
use glam::Vec3;

use crate::aabb::Aabb;

/// A wide node can always take in this many binary levels.
pub(crate) const LEVELS_PER_WIDE_NODE: u32 = 3;
/// A binary tree no higher than this has a wide form that fits traversal's stack.
pub(crate) const MAX_HEIGHT: u32 = LEVELS_PER_WIDE_NODE * MAX_BVH_DEPTH;

/// An inner node, or a leaf: a reference to one primitive or to a piece of it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    min: Vec3,
    /// For a leaf, the primitive.
    left: u32,
    max: Vec3,
    right: u32,
}

impl Node {
    #[inline]
    pub fn inner(bounds: Aabb, [left, right]: [u32; 2]) -> Self {
        Self { min: bounds.min.into(), left, max: bounds.max.into(), right }
    }

    #[inline]
    pub fn leaf(bounds: Aabb, primitive: u32) -> Self {
        Self::inner(bounds, [primitive, u32::MAX])
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.min.into(), max: self.max.into() }
    }

    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.right == u32::MAX
    }

    #[inline]
    pub fn primitive(&self) -> u32 {
        self.left
    }

    #[inline]
    pub fn children(&self) -> [u32; 2] {
        [self.left, self.right]
    }
}

/// Not every entry of `nodes` is part of the tree: room is left for references that splits may add.
pub(crate) struct BinaryTree {
    pub nodes: Vec<Node>,
    pub root: u32,
}

impl BinaryTree {
    #[inline]
    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }
}
