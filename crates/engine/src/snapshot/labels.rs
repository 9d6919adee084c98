//! Works out what each node is called, as a person would.

use desktop::{Node, NodeId, Rect, Role};

use super::{Snapshot, is_field, own_text};
use crate::label::normalize;

/// How many nodes below a control are searched for its label.
const LABEL_SEARCH: usize = 48;
/// A longer text beside a field is prose, not its label.
const MAX_NEIGHBOUR_CHARS: usize = 80;

/// A named group takes no label from the text before it, but that text may only repeat its name.
fn takes_label(node: &Node) -> bool {
    is_field(node)
        || node.role == Role::Switch
        || (node.role == Role::Group && !node.name.is_empty())
}

/// On the field's line, or right above it.
fn is_beside(text: Rect, field: Rect) -> bool {
    let reach = text.height.saturating_mul(2);
    let is_level = text.y < field.bottom() && field.y < text.bottom();
    is_level || text.moved(0, reach).union(text).intersection(field).is_some()
}

/// Roles that are called by the text inside them.
fn is_named_by_content(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Text | Heading
            | Link
            | Button
            | ToggleButton
            | Checkbox
            | RadioButton
            | Tab
            | MenuItem
            | ListItem
            | Cell
            | ColumnHeader
            | RowHeader
    )
}

impl Snapshot {
    /// The first static texts at or below a node, not looking into fields or an item's own list.
    pub fn texts_within(&self, id: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut pending = vec![id];
        for _ in 0..LABEL_SEARCH {
            let Some(next) = pending.pop() else { break };
            let node = &self.tree[next];
            let is_text = matches!(
                node.role,
                Role::Text | Role::Paragraph | Role::Heading | Role::Cell | Role::Image
            );
            let is_sublist = node.role == Role::List && self.tree[id].role == Role::ListItem;
            if next != id && (is_field(node) || is_sublist) {
                continue;
            } else if is_text && !own_text(node).trim().is_empty() {
                found.push(next);
            } else {
                pending.extend(self.tree.children(next).iter().take(LABEL_SEARCH).rev());
            }
        }
        // An icon's name counts only where there are no words.
        if found.iter().any(|text| self.tree[*text].role != Role::Image) {
            found.retain(|text| self.tree[*text].role != Role::Image);
        }
        found
    }

    pub(super) fn joined(&self, texts: &[NodeId]) -> String {
        texts.iter().map(|id| own_text(&self.tree[*id]).trim()).collect::<Vec<_>>().join(" ")
    }

    /// For each field, the text right before it that labels nothing else.
    pub(super) fn neighbours(&self) -> Vec<Option<NodeId>> {
        let tree = &self.tree;
        let mut before = vec![None; tree.node_count()];
        let mut taken = vec![false; tree.node_count()];
        for id in 0..tree.node_count() {
            let mut previous =
                before[id].filter(|_| tree[id].role == Role::Group && tree[id].name.is_empty());
            for child in tree.children(id) {
                before[*child] = previous.replace(*child);
            }
            if let Some(label) = tree[id].labelled_by.as_ref().and_then(|key| tree.find(key)) {
                taken[label] = true;
            }
        }
        let label_before = |id: NodeId| {
            let mut label = before[id].filter(|_| takes_label(&tree[id]))?;
            while let (Role::Group, [only]) = (tree[label].role, tree.children(label)) {
                label = *only;
            }
            let is_short = own_text(&tree[label]).chars().nth(MAX_NEIGHBOUR_CHARS).is_none();
            let is_near = tree[label]
                .bounds
                .zip(tree[id].bounds)
                .is_none_or(|(text, field)| is_beside(text, field));
            (tree[label].role == Role::Text && !taken[label] && is_short && is_near)
                .then_some(label)
        };
        (0..tree.node_count()).map(label_before).collect()
    }

    pub(super) fn name(&mut self, id: NodeId, neighbour: Option<NodeId>) {
        let node = &self.tree[id];
        let declared = node
            .labelled_by
            .as_ref()
            .and_then(|key| self.tree.find(key))
            .filter(|label| *label != id);
        let beside =
            declared.or(neighbour).map(|label| self.texts_within(label)).unwrap_or_default();
        let beside_text = self.joined(&beside);
        let own = if is_field(node) { &node.name } else { own_text(node) };
        let (label, source) = if !own.trim().is_empty() {
            (own.trim().to_owned(), None)
        } else if !beside.is_empty() && (declared.is_some() || node.placeholder.is_empty()) {
            (beside_text.clone(), beside.first().copied())
        } else if is_named_by_content(node.role)
            && !is_field(node)
            && let inside @ [first, ..] = &self.texts_within(id)[..]
        {
            (self.joined(inside), Some(*first))
        } else if node.cell.is_some() {
            (String::new(), None)
        } else if let Some(wrapper) = self.naming_wrapper(id) {
            (self.label(wrapper).to_owned(), Some(wrapper))
        } else {
            let fallback =
                if node.placeholder.is_empty() { &node.description } else { &node.placeholder };
            (fallback.trim().to_owned(), None)
        };
        if !beside.is_empty() && normalize(&beside_text) == normalize(&label) {
            let wrappers: Vec<_> = declared.or(neighbour).into_iter().collect();
            for text in beside.into_iter().chain(wrappers) {
                let repeats: Vec<_> = self.tree.subtree(text).take(LABEL_SEARCH).collect();
                for repeat in
                    repeats.into_iter().filter(|repeat| self.tree[*repeat].role == Role::Text)
                {
                    self.folded[repeat] = true;
                }
            }
        }
        self.labels[id] = label;
        self.label_sources[id] = source;
    }

    /// Toolbars name the wrapper of a control, or of a field and its arrow, and not the control.
    fn naming_wrapper(&self, id: NodeId) -> Option<NodeId> {
        let (tree, node) = (&self.tree, &self.tree[id]);
        let is_named = |wrapper: &NodeId| {
            tree[*wrapper].role == Role::Group && !self.label(*wrapper).is_empty()
        };
        let wrapper = tree.parent(id).filter(is_named)?;
        let is_its_control = match tree.children(wrapper) {
            [_] => matches!(node.role, Role::Button | Role::ToggleButton) || is_field(node),
            [first, arrow] => {
                *first == id && is_field(node) && tree[*arrow].role == Role::ToggleButton
            }
            _ => false,
        };
        (is_its_control && node.placeholder.is_empty()).then_some(wrapper)
    }
}
