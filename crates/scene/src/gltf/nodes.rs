//! Walks the node tree of the file's default scene.

use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3, Vec4};
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::document::Document;
use crate::error::{Fault, check_limit};
use crate::{Progress, limits};

pub(super) struct Placed<'a> {
    pub node: &'a json::Node,
    pub file_from_node: DAffine3,
    pub file_from_mesh: DAffine3,
}

/// A node with several parents is against the format, but some exporters instance that way, and it works.
pub(super) fn place<'a>(document: &'a Document, progress: &Progress) -> Result<Vec<Placed<'a>>, Fault> {
    let roots = roots(document)?;
    let mut sizes = vec![None; document.root.nodes.len()];
    let total = roots.iter().try_fold(0_usize, |sum, &root| {
        Ok::<_, Fault>(sum.saturating_add(subtree_size(root, 1, document, &mut sizes)?))
    })?;
    check_limit(total, limits::INSTANCES, "nodes")?;

    let mut placed = Vec::with_capacity(total);
    let mut file_from_nodes = vec![DAffine3::IDENTITY; sizes.len()];
    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, DAffine3::IDENTITY)).collect();
    while let Some((index, file_from_parent)) = pending.pop() {
        progress.check()?;
        let node = document.get(index, "node")?;
        let file_from_node = file_from_parent * parent_from_node(node);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, file_from_node)));
        placed.push(Placed { node, file_from_node, file_from_mesh: file_from_node });
        file_from_nodes[index.value()] = file_from_node;
    }
    for placed in &mut placed {
        if let Some(skin) = placed.node.skin {
            placed.file_from_mesh = file_from_skin(document.get(skin, "skin")?, &file_from_nodes, document)?;
        }
    }
    Ok(placed)
}

/// A skinned mesh follows its joints, not its node. In the bind pose, the first joint speaks for all.
fn file_from_skin(
    skin: &json::Skin,
    file_from_nodes: &[DAffine3],
    document: &Document,
) -> Result<DAffine3, Fault> {
    let file_from_joint = skin.joints.first().and_then(|joint| file_from_nodes.get(joint.value()));
    let matrices = skin.inverse_bind_matrices.map(|index| Accessor::new(index, document)).transpose()?;
    let joint_from_mesh =
        matrices.map_or(DAffine3::IDENTITY, |matrices| DAffine3::from_mat4(matrices.matrix(0)));
    Ok(file_from_joint.copied().unwrap_or_default() * joint_from_mesh)
}

/// A file without scenes is a library of parts: all nodes that are nobody's child are shown.
fn roots(document: &Document) -> Result<Vec<Index<json::Node>>, Fault> {
    let root = &document.root;
    if !root.scenes.is_empty() {
        return Ok(document.get(root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: std::collections::HashSet<usize> = children.map(Index::value).collect();
    Ok((0..root.nodes.len())
        .filter(|node| !children.contains(node))
        .map(|node| Index::new(node as u32))
        .collect())
}

/// Counting before walking finds cycles, and trees that multiply without bound, in linear time.
fn subtree_size(
    index: Index<json::Node>,
    depth: usize,
    document: &Document,
    sizes: &mut [Option<usize>],
) -> Result<usize, Fault> {
    let node = document.get(index, "node")?;
    if let Some(size) = sizes[index.value()] {
        return Ok(size);
    }
    if depth > limits::NODE_DEPTH {
        let limit = limits::NODE_DEPTH;
        return Err(Fault::Invalid(format!("nodes form a cycle, or nest deeper than the limit of {limit}")));
    }
    let mut size = 1_usize;
    for &child in node.children.iter().flatten() {
        size = size.saturating_add(subtree_size(child, depth + 1, document, sizes)?);
    }
    sizes[index.value()] = Some(size);
    Ok(size)
}

fn parent_from_node(node: &json::Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    let rotation = node.rotation.and_then(|rotation| Vec4::from(rotation.0).try_normalize());
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).into()),
        rotation.map_or(DQuat::IDENTITY, |rotation| Quat::from_vec4(rotation).as_dquat().normalize()),
        node.translation.map_or(DVec3::ZERO, |translation| Vec3::from(translation).into()),
    )
}
