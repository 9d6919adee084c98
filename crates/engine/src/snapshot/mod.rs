//! A window as it was just read, with labels worked out and protected values taken away.

mod labels;
mod protection;

use std::borrow::Cow;

use desktop::{Node, NodeId, Role, State, Tree, Window};

use crate::label::fold;
use crate::secrets::Redactor;
pub use protection::is_protected;

pub struct Snapshot {
    pub window: Window,
    pub tree: Tree,
    /// Knows this window's protected values.
    pub redactor: Redactor,
    labels: Vec<String>,
    /// The node that a label was taken from.
    label_sources: Vec<Option<NodeId>>,
    /// Texts that only repeat another node's label.
    folded: Vec<bool>,
    /// Nodes with a secret in a part of their text that the tree does not hold.
    with_unheld_secret: Vec<NodeId>,
}

/// The text that a static node shows.
pub fn own_text(node: &Node) -> &str {
    match &node.text {
        Some(text)
            if node.name.is_empty() || (node.role == Role::Cell && !text.content.is_empty()) =>
        {
            &text.content
        }
        // A spreadsheet names its cells by their address.
        Some(_) if node.cell.is_some() => "",
        _ => &node.name,
    }
}

/// A field's value as text; `None` if it has none, or it is withheld.
pub fn value_of(node: &Node) -> Option<Cow<'_, str>> {
    match (&node.text, node.number) {
        _ if node.is(State::PROTECTED) => None,
        (Some(text), None) => Some(text.content.as_str().into()),
        (Some(text), Some(_)) if !text.content.is_empty() || node.role != Role::Slider => {
            Some(text.content.as_str().into())
        }
        (_, Some(number)) => Some(((number.value * 1e6).round() / 1e6).to_string().into()),
        (None, None) => None,
    }
}

/// Whether it holds a value that a person enters or picks.
pub fn is_field(node: &Node) -> bool {
    node.role.takes_text()
        || matches!(node.role, Role::PopUpButton | Role::Slider)
        || (node.is(State::SETTABLE) && node.cell.is_none() && !node.is(State::CHECKABLE))
}

impl Snapshot {
    pub fn new(window: Window, tree: Tree, redactor: &Redactor) -> Self {
        let count = tree.node_count();
        let mut snapshot = Self {
            window,
            tree,
            redactor: redactor.for_window_of(&Redactor::default()),
            labels: vec![String::new(); count],
            label_sources: vec![None; count],
            folded: vec![false; count],
            with_unheld_secret: Vec::new(),
        };
        snapshot.take_masked_texts();
        let neighbours = snapshot.neighbours();
        for (id, neighbour) in neighbours.iter().enumerate() {
            snapshot.name(id, *neighbour);
        }
        for (id, neighbour) in neighbours.into_iter().enumerate() {
            snapshot.withhold_if_protected(id, neighbour);
        }
        snapshot
    }

    /// Not yet redacted.
    pub fn label(&self, id: NodeId) -> &str {
        &self.labels[id]
    }

    pub fn label_source(&self, id: NodeId) -> Option<NodeId> {
        self.label_sources[id]
    }

    pub fn is_folded(&self, id: NodeId) -> bool {
        self.folded[id]
    }

    /// `button "Save"`, for a message.
    pub fn describe(&self, id: NodeId) -> String {
        let role = self.tree[id].role.word();
        match self.label(id) {
            "" => role.to_owned(),
            label => format!("{role} {}", self.redactor.quote(label)),
        }
    }

    /// The innermost node with the focus.
    pub fn focus(&self) -> Option<NodeId> {
        let focused = |id: &NodeId| self.tree[*id].is(State::FOCUSED);
        let first = self.tree.all().skip(1).find(focused)?;
        self.tree.subtree(first).filter(focused).last()
    }

    /// The documents that have a URL, the outermost first.
    pub fn pages(&self) -> impl Iterator<Item = &Node> {
        let nodes = self.tree.all().map(|id| &self.tree[id]);
        nodes.filter(|node| node.role == Role::Document && node.url.is_some())
    }

    /// Whether accessibility says nothing about the window's content.
    pub fn is_bare(&self) -> bool {
        self.tree.all().skip(1).all(|id| {
            let node = &self.tree[id];
            matches!(
                node.role,
                Role::Group | Role::Other | Role::Canvas | Role::ScrollArea | Role::ScrollBar
            )
        })
    }

    /// Whether it has a place in a path such as `File > Save As`.
    pub fn is_menu_entry(&self, id: NodeId) -> bool {
        matches!(self.tree[id].role, Role::Menu | Role::MenuItem) && !self.label(id).is_empty()
    }

    /// Whether it is an item of a closed menu or drop-down.
    pub fn is_tucked_away(&self, id: NodeId) -> bool {
        let closes = |role: Role| role == Role::Menu || role.is_drop_down();
        self.tree[id].is(State::OFFSCREEN)
            && self.tree.ancestors(id).any(|above| closes(self.tree[above].role))
    }

    /// Whether the window's title or any text in it holds this, in any case, outside secrets.
    pub fn mentions(&self, text: &str) -> bool {
        let text = fold(text);
        let mut all = self.texts(true).chain([Cow::Borrowed(self.window.title.as_str())]);
        all.any(|own| fold(&self.redactor.blank(&own)).contains(&text))
    }

    /// The window's static text in reading order; `with_values` adds controls' names and values.
    pub fn texts(&self, with_values: bool) -> impl Iterator<Item = Cow<'_, str>> {
        self.tree.all().filter(|id| !self.is_tucked_away(*id)).flat_map(move |id| {
            let node = &self.tree[id];
            let repeats_parent = self.tree.parent(id).is_some_and(|parent| {
                is_field(&self.tree[parent]) || own_text(&self.tree[parent]) == own_text(node)
            });
            let is_static = matches!(
                node.role,
                Role::Text
                    | Role::Heading
                    | Role::Paragraph
                    | Role::Cell
                    | Role::Alert
                    | Role::StatusBar
            ) && !is_field(node);
            let (text, value) = match (is_static, with_values) {
                _ if repeats_parent && !is_field(node) => ("", None),
                (true, _) => (own_text(node), None),
                (false, true) => (node.name.as_str(), value_of(node)),
                (false, false) => ("", None),
            };
            [Some(Cow::Borrowed(text)), value].into_iter().flatten().filter(|text| !text.is_empty())
        })
    }
}
