//! Finds the one control that a step's label names, over the whole window.

use std::collections::HashSet;

use desktop::{Node, NodeId, Role, State, Tree};

use super::{MAX_VALUE, Resolution, Rules, Target};
use crate::act::reading;
use crate::cells::parse_address;
use crate::element::Element;
use crate::label;
use crate::snapshot::{Snapshot, is_field};
use crate::text::units;
use crate::window::grid_in;
use crate::{Code, Error};

/// What a step needs of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Press,
    Fill,
    Scroll,
    Check,
    Select,
    /// Only that it is there.
    Any,
}

impl Ability {
    /// Whether it is that kind of control, enabled or not.
    pub fn fits(self, node: &Node) -> bool {
        match self {
            Self::Press => {
                node.is(State::PRESSABLE)
                    && (!is_field(node) || node.role == Role::PopUpButton)
                    && !matches!(node.role, Role::Window | Role::Document)
            }
            Self::Fill => {
                node.state.intersects(State::SETTABLE | State::CHECKABLE)
                    || node.role == Role::PopUpButton
                    || (is_field(node) && node.is(State::DISABLED))
            }
            Self::Scroll => matches!(
                node.role,
                Role::ScrollArea
                    | Role::Document
                    | Role::List
                    | Role::Tree
                    | Role::Table
                    | Role::TextArea
            ),
            Self::Check => node.is(State::CHECKABLE),
            Self::Select => {
                node.role.is_drop_down()
                    || matches!(node.role, Role::List | Role::TabList | Role::Tree | Role::Table)
            }
            Self::Any => true,
        }
    }
}

/// The forms rules replace only a value that could be shown and written back.
pub fn is_replaceable(node: &Node) -> bool {
    reading(node).is_some_and(|old| units(&old) <= MAX_VALUE)
}

/// `complete`, `partial`, or `unknown` where accessibility says nothing of the window's content.
pub fn coverage(snapshot: &Snapshot) -> &'static str {
    match snapshot.tree.partial {
        true => "partial",
        false if snapshot.is_bare() => "unknown",
        false => "complete",
    }
}

/// Whether the forms tools list it.
pub fn is_control(snapshot: &Snapshot, id: NodeId) -> bool {
    let node = &snapshot.tree[id];
    let is_label = node.role == Role::Text && !is_field(node);
    let does_something = is_field(node)
        || [Ability::Press, Ability::Fill, Ability::Scroll]
            .iter()
            .any(|ability| ability.fits(node));
    does_something && !is_label && !snapshot.is_tucked_away(id)
}

pub fn role_matches(node: &Node, role: &str) -> bool {
    node.native_role == role || node.role.word().eq_ignore_ascii_case(role.trim())
}

pub struct Unresolved {
    pub error: Error,
    pub resolution: Resolution,
}

pub fn resolve(
    snapshot: &Snapshot,
    target: &Target,
    ability: Ability,
    rules: Rules,
) -> Result<Element, Box<Unresolved>> {
    let unresolved = |code: Code, match_count, message: String| {
        let resolution = Resolution {
            code: code.word(),
            match_count,
            controls_omitted: 0,
            truncated_identity: false,
            control_coverage: coverage(snapshot),
        };
        Box::new(Unresolved { error: code.because(message), resolution })
    };
    let wanted = describe(snapshot, target);
    if snapshot.tree.partial {
        return Err(unresolved(
            Code::IncompleteObservation,
            None,
            format!("The window was read only in part, so {wanted} may not be the only one."),
        ));
    }
    let found = matches(snapshot, target, ability, rules);
    let title = snapshot.redactor.quote(&snapshot.window.title);
    match (&found[..], target.nth) {
        ([only], None) => Ok(Element::of(snapshot, *only)),
        (_, Some(nth)) if nth <= found.len() => Ok(Element::of(snapshot, found[nth - 1])),
        ([], _) if let Some(cell) = sheet_cell(snapshot, target) => Ok(cell),
        ([], _) if snapshot.is_bare() => Err(unresolved(
            Code::IncompleteObservation,
            None,
            format!(
                "{title} shows no controls to accessibility. {}",
                snapshot.tree.notes.join(" ")
            )
            .trim_end()
            .to_owned(),
        )),
        ([], _) => {
            let controls = snapshot
                .tree
                .all()
                .filter(|id| is_control(snapshot, *id) && ability.fits(&snapshot.tree[*id]));
            let labels: Vec<_> = controls
                .filter(|id| rules == Rules::Window || !snapshot.tree[*id].is(State::PROTECTED))
                .map(|id| snapshot.redactor.redact(snapshot.label(id)))
                .collect();
            let nearest = snapshot.redactor.quote_all(label::nearest(
                target.label.as_deref().unwrap_or_default(),
                labels.iter().map(AsRef::as_ref),
            ));
            let hint = if nearest.is_empty() {
                snapshot.tree.notes.join(" ")
            } else {
                format!("The nearest labels are {nearest}.")
            };
            Err(unresolved(
                Code::TargetMissing,
                Some(0),
                format!("{title} has no {wanted}. {hint}").trim_end().to_owned(),
            ))
        }
        (_, Some(_)) => Err(unresolved(
            Code::TargetMissing,
            Some(found.len()),
            format!("{title} has only {} of {wanted}.", found.len()),
        )),
        (_, None) => {
            let each: Vec<_> = found.iter().take(6).map(|id| in_context(snapshot, *id)).collect();
            let remedy = if rules == Rules::Window {
                "role, within or nth"
            } else {
                "role, or act with a ref"
            };
            let message = format!(
                "{title} has {} of {wanted}: {}. Tell them apart with {remedy}.",
                found.len(),
                each.join("; ")
            );
            Err(unresolved(Code::TargetAmbiguous, Some(found.len()), message))
        }
    }
}

pub fn matches(
    snapshot: &Snapshot,
    target: &Target,
    ability: Ability,
    rules: Rules,
) -> Vec<NodeId> {
    let tree = &snapshot.tree;
    let is_inside = target.within.as_ref().map(|within| inside(snapshot, within));
    let candidates = tree.all().skip(1).filter(|id| {
        let is_listed = match rules {
            Rules::Forms => is_control(snapshot, *id) && !tree[*id].is(State::PROTECTED),
            Rules::Window => {
                // "Delete" in a closed menu must not stand in for a dialog's button that is yet to come.
                let may_be_tucked =
                    ability == Ability::Press && (target.role.is_some() || target.within.is_some());
                !snapshot.is_folded(*id) && (may_be_tucked || !snapshot.is_tucked_away(*id))
            }
        };
        is_listed
            && target.role.as_ref().is_none_or(|role| role_matches(&tree[*id], role))
            && is_inside.as_ref().is_none_or(|is_inside| is_inside(*id))
    });
    let mut found = match &target.label {
        Some(wanted) => labelled(snapshot, wanted, candidates),
        None => candidates.collect(),
    };
    if rules == Rules::Window {
        prefer(&mut found, |id| ability.fits(&tree[id]));
        prefer(&mut found, |id| !snapshot.is_tucked_away(id));
        prefer(&mut found, |id| is_control(snapshot, id));
    }
    // A cell or wrapper repeats the name of the control inside it.
    let wrappers: HashSet<_> = found.iter().flat_map(|id| tree.ancestors(*id)).collect();
    found.retain(|id| !wrappers.contains(id));
    found
}

/// Labels are compared as they are shown, so a guess cannot confirm a secret.
pub fn labelled(
    snapshot: &Snapshot,
    wanted: &str,
    candidates: impl Iterator<Item = NodeId>,
) -> Vec<NodeId> {
    let labels: Vec<_> =
        candidates.map(|id| (id, snapshot.redactor.redact(snapshot.label(id)))).collect();
    label::matching(wanted, labels.iter().map(|(id, label)| (*id, label.as_ref())))
}

fn prefer(found: &mut Vec<NodeId>, is_better: impl Fn(NodeId) -> bool) {
    if found.iter().any(|id| is_better(*id)) {
        found.retain(|id| is_better(*id));
    }
}

/// Whether a node is in something with this label. A text stands for its row, or else its parent.
fn inside<'a>(snapshot: &'a Snapshot, within: &str) -> impl Fn(NodeId) -> bool + 'a {
    let tree = &snapshot.tree;
    let grid_row = |id: NodeId| Some((tree.parent(id), tree[id].cell?.row));
    let named = labelled(snapshot, within, tree.all());
    let holders: HashSet<NodeId> = (named.iter().copied())
        .filter_map(|id| match tree[id].role {
            _ if snapshot.is_folded(id)
                || tree.lineage(id).any(|cell| tree[cell].cell.is_some()) =>
            {
                None
            }
            Role::Text
            | Role::Cell
            | Role::Heading
            | Role::RowHeader
            | Role::Paragraph
            | Role::Link => {
                let row = tree
                    .ancestors(id)
                    .find(|row| matches!(tree[*row].role, Role::Row | Role::ListItem));
                row.or(tree
                    .ancestors(id)
                    .find(|holder| !named.contains(holder) || tree[*holder].role == Role::Group))
            }
            _ => Some(id),
        })
        .collect();
    let rows: HashSet<_> =
        named.iter().filter_map(|id| tree.lineage(*id).find_map(grid_row)).collect();
    move |id| {
        tree.lineage(id).any(|above| {
            holders.contains(&above) || grid_row(above).is_some_and(|row| rows.contains(&row))
        })
    }
}

/// In a sheet, a cell's address is its label.
fn sheet_cell(snapshot: &Snapshot, target: &Target) -> Option<Element> {
    let at = parse_address(target.label.as_ref()?)?;
    let table = &snapshot.tree[grid_in(&snapshot.tree, Tree::ROOT).ok()?];
    let fits =
        table.grid.is_some_and(|grid| grid.sheet && at.row < grid.rows && at.column < grid.columns);
    fits.then(|| Element::cell(&snapshot.window, &table.key, at))
}

fn describe(snapshot: &Snapshot, target: &Target) -> String {
    let quote = |text: &String| snapshot.redactor.quote(text);
    let role =
        target.role.as_ref().map_or("control".into(), |role| snapshot.redactor.show(role, 96));
    let label = target.label.as_ref().map(|label| format!(" labelled {}", quote(label)));
    let within = target.within.as_ref().map(|within| format!(" within {}", quote(within)));
    format!("{role}{}{}", label.unwrap_or_default(), within.unwrap_or_default())
}

fn in_context(snapshot: &Snapshot, id: NodeId) -> String {
    let named = snapshot
        .tree
        .ancestors(id)
        .find(|above| *above != Tree::ROOT && !snapshot.label(*above).is_empty());
    let holder = named.map(|holder| format!(" in {}", snapshot.describe(holder)));
    format!("{}{}", snapshot.describe(id), holder.unwrap_or_default())
}
