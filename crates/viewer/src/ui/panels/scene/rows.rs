//! The outliner's lines. They are worked out only when something that decides them has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use candela_document::{Edits, GroupId, Node, SceneGraph};

/// With more objects, groups start folded.
const MOST_UNFOLDED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub node: Node,
    pub depth: u32,
}

#[derive(Clone, Default)]
pub struct Rows {
    graph: Arc<SceneGraph>,
    search: String,
    /// The names that the user has given. A deleted node has none.
    marks: BTreeMap<Node, Option<String>>,
    /// The groups that are not folded as they started.
    toggled: Arc<BTreeSet<String>>,
    rows: Option<Arc<[Row]>>,
}

impl Rows {
    pub fn follow(&mut self, graph: &Arc<SceneGraph>, edits: &Edits, search: &str) {
        let objects = edits.objects.iter().map(|(name, edit)| (name, edit, true));
        let all = objects.chain(edits.groups.iter().map(|(name, edit)| (name, edit, false)));
        let marks = all.filter(|(_, edit, _)| edit.deleted || edit.name.is_some()).filter_map(
            |(name, edit, is_object)| {
                let node = if is_object {
                    Node::Object(graph.object_named(name)?)
                } else {
                    Node::Group(graph.group_named(name)?)
                };
                Some((node, edit.name.clone().filter(|_| !edit.deleted)))
            },
        );
        let (marks, search) = (marks.collect(), search.trim().to_lowercase());
        if !Arc::ptr_eq(graph, &self.graph) || self.marks != marks || self.search != search {
            (self.graph, self.marks, self.search, self.rows) = (graph.clone(), marks, search, None);
        }
    }

    pub fn name(&self, node: Node) -> &str {
        self.marks.get(&node).and_then(Option::as_ref).or(self.graph.name_of(node)).map_or("", |name| name)
    }

    pub fn is_open(&self, group: GroupId) -> bool {
        let is_toggled =
            self.graph.name_of(Node::Group(group)).is_some_and(|name| self.toggled.contains(name));
        (self.graph.objects().len() <= MOST_UNFOLDED) != is_toggled
    }

    pub fn set_open(&mut self, group: GroupId, open: bool) {
        let Some(name) = self.graph.name_of(Node::Group(group)).filter(|_| self.is_open(group) != open)
        else {
            return;
        };
        let toggled = Arc::make_mut(&mut self.toggled);
        if !toggled.remove(name) {
            toggled.insert(name.clone());
        }
        self.rows = None;
    }

    /// A search lists what it finds flat, wherever that is.
    pub fn all(&mut self) -> Arc<[Row]> {
        let rows = self.rows.take().unwrap_or_else(|| self.list().into());
        self.rows.insert(rows).clone()
    }

    fn list(&self) -> Vec<Row> {
        let (groups, objects) = (self.graph.groups(), self.graph.objects());
        let mut members = vec![Vec::new(); groups.len() + 1];
        let of_groups = (0..).zip(groups).map(|(id, group)| (Node::Group(id), group.parent));
        for (node, parent) in
            of_groups.chain((0..).zip(objects).map(|(id, object)| (Node::Object(id), object.group)))
        {
            members[parent.map_or(0, |parent| parent as usize + 1)].push(node);
        }
        let under = |list: usize, depth| members[list].iter().rev().map(move |&node| Row { node, depth });
        let (mut waiting, mut rows, is_search) =
            (Vec::from_iter(under(0, 0)), Vec::new(), !self.search.is_empty());
        while let Some(row) = waiting.pop() {
            if self.marks.get(&row.node) == Some(&None) {
                continue;
            }
            if !is_search || self.name(row.node).to_lowercase().contains(&self.search) {
                rows.push(row);
            }
            if let Node::Group(id) = row.node
                && (is_search || self.is_open(id))
            {
                waiting.extend(under(id as usize + 1, if is_search { 0 } else { row.depth + 1 }));
            }
        }
        rows
    }
}
