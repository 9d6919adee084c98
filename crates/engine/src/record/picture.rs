//! A window as it was before the person's next move.
//!
//! When a click is reported, the menu or dialog that it was aimed at may be gone already, so the
//! click is looked up in what was read beforehand.

use desktop::{Node, NodeId, NodeKey, Point, Reach, Role, State, Tree, Window};

use super::event::Event;
use crate::Result;
use crate::reader::Reader;
use crate::secrets::names_a_secret;
use crate::snapshot::{Snapshot, is_field};
use crate::steps::FORM_TEXT;
use crate::text::clip;

pub struct Picture {
    pub snapshot: Snapshot,
    pub app: String,
    /// Follows the app's events; `None` once the focus is on something that is not in the picture.
    pub focus: Option<NodeId>,
    /// The focus has gone to something that only a new picture would show.
    pub has_lost_focus: bool,
    /// Nodes have come, gone or scrolled since.
    pub moved: bool,
    /// The person has given a command since.
    pub commanded: bool,
    /// It may not show what the next input met: it was taken after that had arrived, or the read
    /// that was to replace it failed.
    pub late: bool,
}

/// Whether the person's input to it comes down to a value.
fn holds_value(node: &Node) -> bool {
    use Role::*;
    let is_switch =
        node.is(State::CHECKABLE) && matches!(node.role, Checkbox | Switch | RadioButton);
    let is_entry = is_field(node) && (node.role != TextArea || node.is(State::SETTABLE));
    is_switch || (is_entry && !matches!(node.role, ScrollBar | ProgressBar | List | TabList))
}

/// Whether a click selects it.
pub fn is_item(node: &Node) -> bool {
    matches!(node.role, Role::Row | Role::Cell | Role::ListItem | Role::Tab)
}

fn takes_clicks(node: &Node) -> bool {
    use Role::*;
    let is_listed =
        matches!(node.role, Canvas | Terminal | Menu | MenuItem | Button | Link | ColumnHeader);
    let is_pressable =
        node.is(State::PRESSABLE) && !matches!(node.role, Window | Dialog | Document);
    let is_selectable = is_item(node) && (node.is(State::SELECTABLE) || node.cell.is_some());
    !node.is(State::OFFSCREEN) && (is_listed || is_pressable || is_selectable || holds_value(node))
}

impl Picture {
    pub fn take(reader: &Reader, window: &Window) -> Result<Self> {
        let mut snapshot = reader.snapshot(window, Reach::Everything, FORM_TEXT)?;
        let tree = &snapshot.tree;
        let unplaced: Vec<_> = tree
            .all()
            .filter(|id| tree[*id].bounds.is_none() && takes_clicks(&tree[*id]))
            .collect();
        reader.add_bounds(&mut snapshot, &unplaced)?;
        let (app, focus) = (reader.app.identity.name.clone(), snapshot.focus());
        Ok(Self {
            snapshot,
            app,
            focus,
            has_lost_focus: false,
            moved: false,
            commanded: false,
            late: false,
        })
    }

    pub fn tree(&self) -> &Tree {
        &self.snapshot.tree
    }

    pub fn key(&self, id: NodeId) -> &NodeKey {
        &self.tree()[id].key
    }

    /// The event with the app, the window and the target filled in.
    pub fn place(&self, event: Event, target: Option<NodeId>) -> Event {
        let shown = |text: &str| clip(&self.snapshot.redactor.redact(text), 256);
        Event {
            app: self.app.clone(),
            window: shown(&self.snapshot.window.title),
            role: target.map(|id| self.tree()[id].role.word().into()).unwrap_or_default(),
            label: target.map(|id| shown(self.snapshot.label(id))).unwrap_or_default(),
            ..event
        }
    }

    /// The control whose value this node holds or is a part of, such as a date's month.
    pub fn field_at(&self, id: NodeId) -> Option<NodeId> {
        let tree = self.tree();
        let is_compound =
            |id: &NodeId| tree[*id].role == Role::DateField || tree[*id].role.is_drop_down();
        tree.lineage(id).find(is_compound).or(Some(id).filter(|id| holds_value(&tree[*id])))
    }

    /// Goes further than the tools do: a code may be spread over boxes that only their group names,
    /// and an editor's terminal is a text field.
    pub fn is_secret(&self, id: NodeId) -> bool {
        let (snapshot, node) = (&self.snapshot, &self.tree()[id]);
        if node.is(State::PROTECTED) || !is_field(node) {
            return node.is(State::PROTECTED);
        }
        let label = snapshot.label(id).to_lowercase();
        let is_terminal = node.role == Role::Terminal
            || label
                .strip_prefix("terminal ")
                .is_some_and(|rest| rest == "input" || rest.contains(','));
        let mut groups =
            snapshot.tree.lineage(id).filter(|above| snapshot.tree[*above].role == Role::Group);
        let is_named_around = groups.any(|group| names_a_secret(snapshot.label(group)))
            || (label.is_empty()
                && node.role != Role::TextArea
                && names_a_secret(&snapshot.window.title));
        is_terminal || (node.role.takes_text() && is_named_around)
    }

    /// Whether it is an entry of an open menu or drop-down.
    pub fn is_in_popup(&self, id: NodeId) -> bool {
        let tree = self.tree();
        let opens =
            |above: NodeId| tree[above].role == Role::Menu || tree[above].role.is_drop_down();
        takes_clicks(&tree[id]) && tree.ancestors(id).any(opens)
    }

    /// An entry of an open menu or drop-down.
    pub fn open_popup(&self) -> Option<NodeId> {
        self.tree().all().find(|id| self.is_in_popup(*id))
    }

    /// The controls that a click here can have reached; more than one where they overlap.
    pub fn under(&self, point: Point) -> Vec<NodeId> {
        let tree = self.tree();
        let is_hit = |id: &NodeId| {
            takes_clicks(&tree[*id])
                && tree[*id].bounds.is_some_and(|bounds| bounds.contains(point))
        };
        let mut hits: Vec<_> = tree.all().skip(1).filter(is_hit).collect();
        // A submenu lies over its menu, and that over the window.
        if let Some(topmost) = hits.iter().rfind(|id| self.is_in_popup(**id)) {
            return vec![*topmost];
        }
        // Browsers call the words and icons inside a control pressable too.
        let is_decor = |id: NodeId| {
            matches!(tree[id].role, Role::Text | Role::Image | Role::Group | Role::Paragraph)
                && !holds_value(&tree[id])
        };
        let all = hits.clone();
        hits.retain(|id| {
            !is_decor(*id)
                || !tree.ancestors(*id).any(|above| all.contains(&above) && !is_decor(above))
        });
        let holders: Vec<_> = hits.iter().flat_map(|id| tree.ancestors(*id)).collect();
        hits.retain(|id| !holders.contains(id));
        hits
    }
}
