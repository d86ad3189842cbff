//! The elements of a file and its includes: how they name each other, and where they stand.

use std::collections::HashMap;
use std::path::Path;

use roxmltree::{Document, Node};

use super::texts::{Text, line_at};
use crate::error::Fault;
use crate::limits::MATERIALX_DEPTH;
use crate::{LoadError, files};

pub(super) type Element<'a> = Node<'a, 'a>;

/// What kind of node it is. Before version 1.38, a material held its shader as a `shaderref`.
pub(super) fn category(element: Element<'_>) -> &str {
    match element.tag_name().name() {
        "shaderref" => element.attribute("node").unwrap_or_default(),
        tag => tag,
    }
}

/// Exporters write an empty attribute where they mean none.
pub(super) fn attribute<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    element.attribute(name).filter(|value| !value.trim().is_empty())
}

/// Its own, or that of the nearest element around it.
pub(super) fn scoped_attribute<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    element.ancestors().find_map(|it| attribute(it, name))
}

pub(super) fn name(element: Element<'_>) -> &str {
    element.attribute("name").unwrap_or_default()
}

pub(super) fn is_input(element: &Element) -> bool {
    matches!(category(*element), "input" | "parameter" | "bindinput")
}

pub(super) struct Elements<'a> {
    texts: &'a [Text],
    documents: &'a [Document<'a>],
    /// By their parent and their name. All the files share one top level, which is None.
    named: HashMap<(Option<Element<'a>>, &'a str), Element<'a>>,
    /// By their graph.
    first_outputs: HashMap<Element<'a>, Element<'a>>,
}

impl<'a> Elements<'a> {
    pub fn new(texts: &'a [Text], documents: &'a [Document<'a>]) -> Self {
        let (mut named, mut first_outputs) = (HashMap::new(), HashMap::new());
        for element in documents.iter().flat_map(Document::descendants) {
            let Some(parent) = element.parent_element().filter(|_| element.is_element()) else { continue };
            named.entry((parent.parent_element().and(Some(parent)), name(element))).or_insert(element);
            if category(element) == "output" {
                first_outputs.entry(parent).or_insert(element);
            }
        }
        Self { texts, documents, named, first_outputs }
    }

    /// Without those that only define a kind of node.
    pub fn all(&self) -> impl Iterator<Item = Element<'a>> + use<'a> {
        let defines = |it: Element| category(it) == "nodegraph" && it.has_attribute("nodedef");
        self.documents.iter().flat_map(Document::descendants).filter(move |it| !it.ancestors().any(defines))
    }

    pub fn child(&self, parent: Element<'a>, name: &'a str) -> Option<Element<'a>> {
        self.named.get(&(Some(parent), name)).copied()
    }

    /// What an element means by a name: the nearest that has it, from `scope` outwards.
    pub fn find(
        &self,
        scope: Option<Element<'a>>,
        name: &'a str,
        user: Element<'a>,
    ) -> Result<Element<'a>, LoadError> {
        let mut scopes = scope.into_iter().flat_map(|it| it.ancestors()).map(Some).chain([None]);
        let found = scopes.find_map(|scope| self.named.get(&(scope, name)).copied());
        found.ok_or_else(|| self.error(user, format!("{name:?} is used, but does not exist")))
    }

    /// The one that a port asks for, or else the first.
    pub fn output(&self, graph: Element<'a>, port: Element<'a>) -> Result<Element<'a>, LoadError> {
        let wanted = attribute(port, "output");
        let found =
            wanted.map_or_else(|| self.first_outputs.get(&graph).copied(), |it| self.child(graph, it));
        found.ok_or_else(|| {
            self.error(port, format!("{:?} has no output {:?}", name(graph), wanted.unwrap_or("out")))
        })
    }

    /// A node, and then all that it inherits from.
    pub fn lineage(&self, node: Element<'a>) -> Result<Vec<Element<'a>>, LoadError> {
        let (mut lineage, mut last) = (vec![node], node);
        while let Some(inherited) = attribute(last, "inherit") {
            if lineage.len() == MATERIALX_DEPTH {
                return Err(self.too_deep(node));
            }
            last = self.find(last.parent_element(), inherited, last)?;
            lineage.push(last);
        }
        Ok(lineage)
    }

    /// Its own, or an inherited one.
    pub fn input(&self, node: Element<'a>, name: &'a str) -> Result<Option<Element<'a>>, LoadError> {
        Ok(self.lineage(node)?.into_iter().find_map(|it| self.child(it, name)))
    }

    pub fn path(&self, element: Element<'a>) -> &'a Path {
        let index = self.documents.iter().position(|it| std::ptr::eq(it, element.document()));
        &self.texts[index.unwrap_or_default()].path
    }

    /// For a warning.
    pub fn place(&self, element: Element<'a>) -> String {
        format!("{}, line {}", files::base_name(self.path(element)), line(element))
    }

    pub fn error(&self, element: Element<'a>, cause: String) -> LoadError {
        Fault::AtLine { line: line(element), cause }.in_file(self.path(element))
    }

    pub fn too_deep(&self, element: Element<'a>) -> LoadError {
        let name = name(element);
        self.error(
            element,
            format!("{name:?} leads in a circle, or through more than {MATERIALX_DEPTH} steps"),
        )
    }
}

fn line(element: Element) -> usize {
    line_at(element.document().input_text(), element.range().start)
}
