//! Follows a path such as `File > Save As`, opening a menu only where its items do not exist before.

use desktop::{NodeId, NodeKey, Role, State};

use super::{FORM_TEXT, Runner, TARGET_TIME};
use crate::act::{BRIEF, Outcome};
use crate::element::Element;
use crate::label;
use crate::snapshot::Snapshot;
use crate::steps::resolve::labelled;
use crate::{Code, Result};

/// The entries of the menu at `parent`; with none, whatever can open a menu.
fn entries(snapshot: &Snapshot, parent: Option<&NodeKey>, is_open: bool) -> Vec<NodeId> {
    let tree = &snapshot.tree;
    let is_entry = |id| snapshot.is_menu_entry(id);
    let entry_above = |id: NodeId| tree.ancestors(id).find(|above| is_entry(*above));
    let Some(parent) = parent else {
        let in_sight = || tree.all().filter(|id| !snapshot.is_tucked_away(*id));
        let opens = |id: &NodeId| {
            matches!(tree[*id].role, Role::Button | Role::ToggleButton | Role::PopUpButton)
        };
        return in_sight().filter(|id| is_entry(*id)).chain(in_sight().filter(opens)).collect();
    };
    let own = tree.find(parent);
    let below = own.into_iter().flat_map(|own| tree.subtree(own).skip(1));
    let below: Vec<_> = below
        .filter(|id| {
            is_entry(*id)
                && entry_above(*id).is_none_or(|above| own.is_some_and(|own| above <= own))
        })
        .collect();
    if !below.is_empty() || !is_open {
        return below;
    }
    // Some toolkits hang an open menu on the window instead of its title.
    let in_bar =
        |id: NodeId| tree.parent(id).is_some_and(|parent| tree[parent].role == Role::MenuBar);
    tree.all()
        .filter(|id| {
            is_entry(*id) && !tree[*id].is(State::OFFSCREEN) && Some(*id) != own && !in_bar(*id)
        })
        .collect()
}

/// A menu title wins over a button with the same label.
fn entry(snapshot: &Snapshot, entries: &[NodeId], wanted: &str) -> Result<Element> {
    let tree = &snapshot.tree;
    let mut found = labelled(snapshot, wanted, entries.iter().copied());
    let is_menu = |id: &NodeId| matches!(tree[*id].role, Role::Menu | Role::MenuItem);
    if found.iter().any(is_menu) {
        found.retain(is_menu);
    }
    let quoted = snapshot.redactor.quote(wanted);
    match found[..] {
        [only] => Ok(Element::of(snapshot, only)),
        // A menu button is a button inside a button.
        [outer, inner] if tree.ancestors(inner).any(|above| above == outer) => {
            Ok(Element::of(snapshot, if is_menu(&outer) { outer } else { inner }))
        }
        [] => {
            let nearest = snapshot
                .redactor
                .quote_all(label::nearest(wanted, entries.iter().map(|id| snapshot.label(*id))));
            Err(Code::TargetMissing.because(format!(
                "There is no menu entry {quoted} here. The nearest are [{nearest}]."
            )))
        }
        _ => Err(Code::TargetAmbiguous
            .because(format!("{} menu entries here are labelled {quoted}.", found.len()))),
    }
}

impl Runner {
    pub(super) fn menu(&mut self, path: &[String]) -> Result<Outcome> {
        let mut current: Option<Element> = None;
        for wanted in path {
            let parent = current
                .as_ref()
                .map(|parent| self.actor.check(parent, BRIEF))
                .transpose()?
                .map(|node| node.key);
            let snapshot = self.observe()?;
            let mut found = entry(snapshot, &entries(snapshot, parent.as_ref(), false), wanted);
            if found.as_ref().is_err_and(|error| error.code == Code::TargetMissing) {
                if let Some(title) = &current {
                    self.actor.press(title)?;
                }
                self.watch(TARGET_TIME, FORM_TEXT, |snapshot| {
                    found = entry(snapshot, &entries(snapshot, parent.as_ref(), true), wanted);
                    found.is_ok().then_some(())
                })?;
            }
            current = Some(found?);
        }
        match current {
            Some(item) => self.actor.press(&item),
            None => Err(Code::InvalidInput.because("The menu path is empty.")),
        }
    }
}
