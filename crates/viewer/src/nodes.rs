//! Objects and groups, treated alike.

use std::collections::BTreeSet;

use candela_document::{Edits, GroupId, Node, Object, ObjectEdit, ObjectId, Pose, SceneGraph, SceneSummary};

/// What stays the same when an edit or a reload numbers the nodes anew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Object(String),
    Group(String),
}

impl Name {
    pub fn of(graph: &SceneGraph, node: Node) -> Option<Self> {
        graph.name_of(node).map(|name| Self::like(node, name.clone()))
    }

    /// Of the same kind as this node.
    pub fn like(node: Node, name: String) -> Self {
        if matches!(node, Node::Object(_)) { Self::Object(name) } else { Self::Group(name) }
    }

    pub fn find(&self, graph: &SceneGraph) -> Option<Node> {
        match self {
            Self::Object(name) => graph.object_named(name).map(Node::Object),
            Self::Group(name) => graph.group_named(name).map(Node::Group),
        }
    }

    pub fn edit(&self, edits: &Edits) -> ObjectEdit {
        match self {
            Self::Object(name) => edits.object(name),
            Self::Group(name) => edits.groups.get(name).cloned().unwrap_or_default(),
        }
    }

    /// An edit that changes nothing is not kept.
    pub fn set_edit(&self, edits: &mut Edits, edit: ObjectEdit) {
        match self {
            Self::Object(name) => edits.set_object(name, edit),
            Self::Group(name) if edit == ObjectEdit::default() => _ = edits.groups.remove(name),
            Self::Group(name) => _ = edits.groups.insert(name.clone(), edit),
        }
    }
}

pub fn edit_of(graph: &SceneGraph, node: Node, edits: &Edits) -> ObjectEdit {
    Name::of(graph, node).map(|name| name.edit(edits)).unwrap_or_default()
}

pub fn change(graph: &SceneGraph, node: Node, edits: &mut Edits, change: impl FnOnce(&mut ObjectEdit)) {
    let Some(name) = Name::of(graph, node) else { return };
    let mut edit = name.edit(edits);
    change(&mut edit);
    name.set_edit(edits, edit);
}

/// The groups that hold it, from the nearest on.
pub fn holders(graph: &SceneGraph, node: Node) -> impl Iterator<Item = GroupId> {
    let parent = |group: GroupId| graph.groups().get(group as usize)?.parent;
    let first = match node {
        Node::Object(id) => graph.object(id).and_then(|object| object.group),
        Node::Group(id) => parent(id),
    };
    std::iter::successors(first, move |&group| parent(group))
}

pub fn pose_above<'a>(graph: &SceneGraph, node: Node, edits: &'a Edits) -> Pose<'a> {
    graph.pose_above(&Object { group: holders(graph, node).next(), ..Object::default() }, edits)
}

/// Those that are under no other, so that nothing is changed twice.
pub fn outermost(graph: &SceneGraph, nodes: &[Node]) -> Vec<Node> {
    let groups = groups_among(nodes);
    nodes.iter().copied().filter(|&node| !holders(graph, node).any(|group| groups.contains(&group))).collect()
}

pub fn objects_under(scene: &SceneSummary, nodes: &[Node]) -> BTreeSet<ObjectId> {
    let (graph, groups) = (&scene.catalog.graph, groups_among(nodes));
    let all = 0..if groups.is_empty() { 0 } else { graph.objects().len() as ObjectId };
    let held = all.filter(|&id| holders(graph, Node::Object(id)).any(|group| groups.contains(&group)));
    nodes
        .iter()
        .filter_map(|&node| if let Node::Object(id) = node { Some(id) } else { None })
        .chain(held)
        .collect()
}

fn groups_among(nodes: &[Node]) -> BTreeSet<GroupId> {
    nodes.iter().filter_map(|&node| if let Node::Group(id) = node { Some(id) } else { None }).collect()
}
