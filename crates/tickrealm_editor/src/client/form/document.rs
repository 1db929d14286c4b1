//! A definition's text, split into its parts.

use std::ops::Range;

use tickrealm_content::{RonPart, read_ron, ron_parts};

use crate::{Splice, ron_text::Container};

pub(in crate::client) struct Document {
    pub(in crate::client) text: String,
    pub(in crate::client) root: Node,
}

pub(in crate::client) struct Node {
    pub(in crate::client) key: Range<usize>,
    pub(in crate::client) value: Range<usize>,
    /// `None` if it has no brackets.
    pub(super) parts: Option<Vec<Self>>,
}

impl Node {
    fn new(text: &str, RonPart { key, value }: RonPart) -> Self {
        let parts = ron_parts(text, value.clone())
            .map(|parts| parts.into_iter().map(|it| Self::new(text, it)).collect());
        Self { key, value, parts }
    }

    pub(super) fn parts(&self) -> &[Self] {
        self.parts.as_deref().unwrap_or_default()
    }

    /// The key of a map's entry, as a value of its own.
    pub(super) fn key_node(&self) -> Self {
        Self { key: self.key.clone(), value: self.key.clone(), parts: None }
    }
}

impl Document {
    pub(in crate::client) fn new(text: String) -> Self {
        Self { root: Node::new(&text, RonPart { key: 0..0, value: 0..text.len() }), text }
    }

    pub(in crate::client) fn text_of(&self, node: &Node) -> &str {
        &self.text[node.value.clone()]
    }

    pub(super) fn key_of(&self, node: &Node) -> &str {
        &self.text[node.key.clone()]
    }

    pub(in crate::client) fn field<'a>(&self, node: &'a Node, name: &str) -> Option<&'a Node> {
        node.parts().iter().find(|it| self.key_of(it) == name)
    }

    /// The parts of a field.
    pub(in crate::client) fn list<'a>(&self, node: &'a Node, name: &str) -> &'a [Node] {
        self.field(node, name).map_or(&[], Node::parts)
    }

    /// A field that is a string, or else nothing.
    pub(in crate::client) fn string(&self, node: &Node, name: &str) -> String {
        self.field(node, name).map(|it| self.string_at(&it.value)).unwrap_or_default()
    }

    pub(in crate::client) fn string_at(&self, range: &Range<usize>) -> String {
        read_ron(&self.text[range.clone()]).unwrap_or_default()
    }

    pub(super) fn replace(&self, node: &Node, new: impl Into<String>) -> Splice {
        Splice::replace(&self.text, node.value.clone(), new)
    }

    pub(super) fn container(&self, node: &Node) -> Option<Container<'_>> {
        Container::at(&self.text, node.value.clone())
    }
}
