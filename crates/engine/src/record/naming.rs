//! Writes the step for a control, with as few words as let the runner find it and nothing else.

use desktop::{NodeId, Role, Tree};
use serde_json::{Value, json};

use super::event::stop;
use crate::cells::address;
use crate::label::normalize;
use crate::snapshot::Snapshot;
use crate::steps::{Ability, MAX_LABEL, Rules, Target, matches};
use crate::text::units;

/// How many groups and rows around a control are tried for `within`.
const MAX_HOLDERS: usize = 8;

/// A label that a step can carry.
fn usable(snapshot: &Snapshot, id: NodeId) -> Option<String> {
    let label = snapshot.label(id);
    let is_usable =
        !label.is_empty() && units(label) <= MAX_LABEL && !snapshot.redactor.finds(label);
    is_usable.then(|| normalize(label))
}

/// What the groups and rows around a control are called, innermost first.
fn holders(snapshot: &Snapshot, id: NodeId) -> impl Iterator<Item = String> {
    let tree = &snapshot.tree;
    let names = tree.lineage(id).filter_map(move |above| match tree[above].cell {
        Some(at) => tree
            .children(tree.parent(above)?)
            .iter()
            .copied()
            .find(|first| tree[*first].cell.is_some_and(|first| first.row == at.row)),
        None if matches!(tree[above].role, Role::Row | Role::ListItem) => {
            snapshot.texts_within(above).first().copied()
        }
        None => Some(above).filter(|above| ![id, Tree::ROOT].contains(above)),
    });
    names.filter_map(|name| usable(snapshot, name)).take(MAX_HOLDERS)
}

/// A count comes last, since an inserted row changes it.
fn target(snapshot: &Snapshot, id: NodeId, ability: Ability) -> Option<Target> {
    let (tree, node) = (&snapshot.tree, &snapshot.tree[id]);
    if let Some(at) = node.cell.filter(|_| {
        tree.parent(id).and_then(|table| tree[table].grid).is_some_and(|grid| grid.sheet)
    }) {
        return Some(Target::labelled(&address(at)));
    }
    let label = usable(snapshot, id);
    let with_role =
        Target { label: label.clone(), role: Some(node.role.word().into()), ..Target::default() };
    let plain = label.as_deref().map(Target::labelled);
    let bases: Vec<_> = plain.into_iter().chain([with_role.clone()]).collect();
    let held = holders(snapshot, id).flat_map(|holder| {
        bases.iter().map(move |base| Target { within: Some(holder.clone()), ..base.clone() })
    });
    let found = |target: &Target| matches(snapshot, target, ability, Rules::Window);
    let unique = bases.iter().cloned().chain(held).find(|target| found(target) == [id]);
    unique.or_else(|| {
        let position = found(&with_role).iter().position(|other| *other == id)?;
        Some(Target { nth: Some(position + 1), ..with_role })
    })
}

/// A stop if there is no way to name the control.
pub fn step(snapshot: &Snapshot, id: NodeId, operation: &str, ability: Ability) -> Value {
    let Some(target) = target(snapshot, id, ability).filter(|_| !snapshot.tree.partial) else {
        return stop(format!(
            "{} was used, and cannot be found again by its label.",
            snapshot.describe(id)
        ));
    };
    let mut step = json!({ "operation": operation });
    for (key, word) in [("label", target.label), ("role", target.role), ("within", target.within)] {
        if let Some(word) = word {
            step[key] = word.into();
        }
    }
    if let Some(nth) = target.nth {
        step["nth"] = nth.into();
    }
    step
}

/// The step with a value, unless it is a stop.
pub fn with_value(mut step: Value, value: &str) -> Value {
    if step["operation"] != "stop" {
        step["value"] = value.into();
    }
    step
}

/// A menu's entry goes by its path.
pub fn press(snapshot: &Snapshot, id: NodeId) -> Value {
    let entries = snapshot.tree.lineage(id).filter(|above| snapshot.is_menu_entry(*above));
    let path: Option<Vec<_>> =
        entries.map(|entry| usable(snapshot, entry).filter(|label| !label.contains('>'))).collect();
    match path.filter(|_| snapshot.is_menu_entry(id)) {
        Some(mut path) => {
            path.reverse();
            json!({ "operation": "menu", "label": path.join(" > ") })
        }
        None => step(snapshot, id, "press", Ability::Press),
    }
}
