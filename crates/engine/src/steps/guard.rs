//! Notices when a form is no longer the one that a workflow began to fill.

use std::collections::{HashMap, HashSet};

use desktop::{Node, NodeId, NodeKey, Role, State, Window, WindowId};

use crate::act::reading;
use crate::element::{Element, Place};
use crate::snapshot::{Snapshot, is_field};
use crate::text::clip;
use crate::{Code, Result};

/// What makes a form that form.
#[derive(Debug, PartialEq, Eq)]
pub struct Shape {
    window: WindowId,
    title: String,
    /// A browser passes it on to the window only some time later.
    page_title: Option<String>,
    documents: Vec<String>,
    fields: HashSet<NodeKey>,
    /// How many children the containers have that can gain one without an event.
    sizes: HashMap<NodeKey, usize>,
}

/// Editors mark unsaved work in the title, and our own write is such work.
fn plain_title(title: &str) -> String {
    title.replace(['*', '•', '●'], "").trim().to_owned()
}

fn sizes(snapshot: &Snapshot) -> HashMap<NodeKey, usize> {
    let nodes = snapshot.tree.all().map(|id| &snapshot.tree[id]);
    nodes.filter_map(|node| Some((node.key.clone(), node.silent_children?))).collect()
}

impl Shape {
    /// Whether a container has gained a child since this was last asked.
    pub fn has_grown(&mut self, snapshot: &Snapshot) -> bool {
        let before = std::mem::replace(&mut self.sizes, sizes(snapshot));
        self.sizes.iter().any(|(key, size)| before.get(key).is_some_and(|before| before < size))
    }

    pub fn of(snapshot: &Snapshot) -> Self {
        let nodes = snapshot.tree.all().map(|id| &snapshot.tree[id]);
        let is_editable = |node: &&Node| {
            is_field(node)
                && node.is(State::SETTABLE)
                && !node.is(State::DISABLED)
                && node.cell.is_none()
        };
        Self {
            window: snapshot.window.id,
            title: plain_title(&snapshot.window.title),
            page_title: snapshot.pages().next().map(|page| plain_title(&page.name)),
            documents: snapshot.pages().filter_map(|page| page.url.clone()).collect(),
            fields: nodes.filter(is_editable).map(|node| node.key.clone()).collect(),
            sizes: sizes(snapshot),
        }
    }

    /// Whether it is the same window with the same document in it.
    pub fn is_same_page(&self, other: &Self) -> bool {
        (self.window, &self.page_title, &self.documents)
            == (other.window, &other.page_title, &other.documents)
            && self.has_title(&other.title)
    }

    /// A window that only catches up with its page's title is the same.
    fn has_title(&self, title: &str) -> bool {
        let is_caught_up = |page: &String| !self.title.contains(page) && title.contains(page);
        self.title == title || self.page_title.as_ref().is_some_and(is_caught_up)
    }

    /// Whether its window is among these, with the same title.
    pub fn is_among(&self, windows: &[Window]) -> bool {
        windows
            .iter()
            .any(|window| window.id == self.window && self.has_title(&plain_title(&window.title)))
    }

    pub fn check(&self, snapshot: &Snapshot) -> Result<()> {
        let now = Self::of(snapshot);
        let appeared =
            now.fields.difference(&self.fields).filter_map(|key| snapshot.tree.find(key)).min();
        Err(Code::FormChanged.because(match appeared {
            _ if !self.is_same_page(&now) => {
                "The window, its title or its document changed.".into()
            }
            _ if snapshot.tree.partial => "The window can no longer be read whole.".into(),
            Some(id) => format!("The form changed: {} appeared.", snapshot.describe(id)),
            None if now.fields != self.fields => {
                "The form changed: a field went away or can no longer be edited.".into()
            }
            None => return Ok(()),
        }))
    }
}

/// A field, and the value that it has to keep.
#[derive(Clone)]
pub struct Held {
    pub element: Element,
    value: Option<String>,
}

impl Held {
    pub fn new(element: Element, node: &Node) -> Self {
        Self { element, value: comparable(node) }
    }

    pub fn check_node(&self, node: Option<&Node>) -> Result<()> {
        match node.is_some_and(|node| comparable(node) == self.value) {
            true => Ok(()),
            false => Err(Code::FormChanged.because(format!(
                "The value of {} changed, and not by a step.",
                self.element.description
            ))),
        }
    }

    /// Whether it is a radio button that one of the `later` writes has unchecked. Toolkits do not
    /// say what a group is, so it counts as one where only that button is checked around the two.
    pub fn gave_way_to(&self, later: &[Self], snapshot: &Snapshot) -> bool {
        let tree = &snapshot.tree;
        let radio = |held: &Self| match &held.element.place {
            Place::Node(key) if held.element.role == Role::RadioButton => tree.find(key),
            _ => None,
        };
        let Some(own) = radio(self) else { return false };
        let is_on =
            |id: &NodeId| tree[*id].role == Role::RadioButton && tree[*id].is(State::CHECKED);
        later.iter().filter_map(radio).any(|rival| {
            let group =
                tree.ancestors(own).find(|above| tree.ancestors(rival).any(|it| it == *above));
            group.is_some_and(|group| tree.subtree(group).filter(is_on).eq([rival]))
        })
    }

    /// Whether the snapshot shows that it is right. A cell out of sight, or another window, is not in one.
    pub fn check_in(&self, snapshot: &Snapshot) -> Result<bool> {
        let Place::Node(key) = &self.element.place else { return Ok(false) };
        if snapshot.window.id != self.element.window.id {
            return Ok(false);
        }
        let id = snapshot.tree.find(key);
        if id.is_none_or(|id| !Element::of(snapshot, id).means_the_same(&self.element)) {
            return Err(Code::FormChanged.because(format!(
                "The form changed: {} went away or was renamed.",
                self.element.description
            )));
        }
        // A whole read may give less than a node's own, such as a number without its text.
        Ok(id.is_some_and(|id| comparable(&snapshot.tree[id]) == self.value))
    }
}

/// Reads cut a long text at different lengths, so it goes by its start and its length.
fn comparable(node: &Node) -> Option<String> {
    // Chromium updates a spin button's text some time after its number.
    if let (Role::SpinButton, Some(number)) = (node.role, node.number) {
        return reading(node).map(|text| format!("{}:{}", text.is_empty(), number.value));
    }
    let length =
        node.text.as_ref().filter(|_| !node.is(State::CHECKABLE)).map_or(0, |text| text.total);
    reading(node).map(|value| format!("{length}:{}", clip(&value, super::FORM_TEXT)))
}
