//! Reads one cell or row of a table that is read by row and column.

use std::sync::Arc;

use desktop::{Node, Number, Rect, Role, State, Text};

use super::describe::secondary_actions;
use super::place::Place;
use super::{Branch, Walk, names};
use crate::atspi::bus::interface::ACTION;
use crate::atspi::bus::{Item, Object, all, both, when};
use crate::atspi::handle::Handle;
use crate::atspi::states::States;

impl Walk<'_> {
    pub(super) async fn cell_alone(
        &self,
        handle: &Arc<Handle>,
        mut place: Place,
    ) -> Option<Branch> {
        let extents = self.link.at(&handle.object).extents(self.toolkit.coordinates()).await;
        let in_sight = extents.and_then(|extents| {
            place.clip.map_or(Some(extents), |clip| clip.intersection(extents))
        });
        place.offscreen |= in_sight.is_none();
        self.cell(handle, place, in_sight.or(extents), true).await.map(Branch::leaf)
    }

    /// `in_full` also asks a sheet for what its cells are usually spared.
    pub(super) async fn cell(
        &self,
        handle: &Arc<Handle>,
        place: Place,
        extents: Option<Rect>,
        in_full: bool,
    ) -> Option<Node> {
        let (remote, slot) = (self.link.at(&handle.object), handle.slot?);
        let is_asked = in_full || !slot.sheet;
        let states = when(is_asked, || remote.states());
        let value = when(in_full && slot.sheet, || remote.value("CurrentValue"));
        let content = if slot.sheet {
            (remote.text(0, -1).await?, State::empty())
        } else {
            // Boxed, or each of a sheet's many cells would have room for it.
            Box::pin(self.drawn_in(&handle.object)).await?
        };
        let (content, drawn_state) = content;
        let usual = States::ENABLED | States::EDITABLE | States::SELECTABLE;
        let item =
            Item { states: states.await.or((!is_asked).then_some(usual))?, ..Item::default() };
        if item.states.contains(States::DEFUNCT) {
            return None;
        }
        let mut node = Node::new(handle.key(), handle.role);
        node.state = self.state(&item, handle.role, place) | drawn_state;
        if slot.sheet && node.is(State::FOCUSED) {
            node.state |= State::SELECTED;
        }
        // A table's current cell calls itself focused, wherever the focus is.
        node.state.set(State::FOCUSED, node.is(State::FOCUSED) && place.parent_has_focus);
        node.actions = secondary_actions(&node);
        node.bounds = extents.map(|extents| place.space.to_window(extents));
        // Text counts as zero.
        let value = value.await.filter(|value| *value != 0.0 || content.parse() == Ok(0.0));
        node.number = value.map(|value| Number { value, limits: None });
        if handle.role == Role::Cell {
            // Few toolkits say which cells can be edited.
            node.state |= State::SETTABLE;
            (node.cell, node.text) = (Some(slot.at), Some(Text::part(&content, self.text.clone())));
        } else {
            node.name = content;
        }
        Some(node)
    }

    /// A cell's words, and the state of a checkbox in it.
    async fn drawn_in(&self, cell: &Object) -> Option<(String, State)> {
        const ACTIONS_OF_A_CHECKBOX: usize = 4;
        let remote = self.link.at(cell);
        if !self.toolkit.compound_cells {
            return Some((remote.name().await?, State::empty()));
        }
        let Item { name, child_count, .. } = remote.properties().await?;
        let parts = when(child_count > Some(0), || remote.children()).await;
        let parts = match parts {
            Some(parts) => parts,
            None if name.is_empty() => vec![cell.clone()],
            None => return Some((names::clean(&name, Role::Text, false), State::empty())),
        };
        let part = async |part: &Object| {
            let part = self.link.at(part);
            let (name, actions) = both(part.name(), part.count(ACTION, "NActions")).await;
            let states = when(actions == Some(ACTIONS_OF_A_CHECKBOX), || part.states()).await;
            let checked = |states: States| {
                if states.contains(States::CHECKED) { State::CHECKED } else { State::empty() }
            };
            (name.unwrap_or_default(), states.map(|states| checked(states) | State::CHECKABLE))
        };
        let (words, states): (Vec<_>, Vec<_>) =
            all(parts.iter().map(part)).await.into_iter().unzip();
        let mut words: Vec<_> = words.into_iter().filter(|words| !words.is_empty()).collect();
        words.dedup();
        Some((words.join(" "), states.into_iter().flatten().collect()))
    }
}
