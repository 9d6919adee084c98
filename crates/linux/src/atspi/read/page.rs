//! Learns about a whole page at once, by having the browser search it.

use std::collections::HashSet;

use desktop::Tree;

use super::Walk;
use super::place::Place;
use crate::atspi::bus::{Item, Object, Rule, all, both, when};
use crate::atspi::roles;
use crate::atspi::states::States;

/// Most of a long page has these roles, and no state but whether it is showing.
const PLAIN_ROLES: [&str; 3] = ["static", "table cell", "table row"];
const NOT_PLAIN: States =
    States::FOCUSABLE.union(States::SELECTABLE).union(States::EDITABLE).union(States::EXPANDABLE);

impl Walk<'_> {
    /// Finds all that is showing below `top`, also under ancestors that are not showing themselves.
    pub(super) async fn search_page(&self, top: &Object, place: Place) -> Option<()> {
        let showing = self.link.at(top).matches(Rule::with(States::SHOWING), true).await?;
        self.partial.set(self.partial.get() || showing.len() == Rule::MAX_MATCHES);
        let shown: HashSet<_> = showing.iter().chain([top]).collect();
        let describe = async |object| {
            let remote = self.link.at(object);
            let item = remote.properties().await?;
            // Chromium takes what has no size, such as a line break, for showing wherever it is.
            let is_doubtful = item.name.trim().is_empty()
                && item.child_count == Some(0)
                && item.parent.as_ref().is_none_or(|parent| !shown.contains(parent));
            if is_doubtful && !item.name.is_empty() {
                return None;
            }
            let (role, states) = both(remote.role(), remote.states()).await;
            let item = Item { role: role?, states: states?, ..item };
            (!is_doubtful || item.states.intersects(NOT_PLAIN)).then_some(item)
        };
        let items = all(showing.iter().map(describe)).await;
        let mut met = HashSet::from([top.clone()]);
        for (mut object, mut item) in showing.into_iter().zip(items) {
            for _ in 0..Tree::MAX_DEPTH {
                let Some(mut found) = item.take().filter(|_| met.insert(object.clone())) else {
                    break;
                };
                let Some(parent) = found.parent.clone() else { break };
                // The list of a closed drop-down is not in sight because its chosen option is.
                if found.states.contains(States::VISIBLE) {
                    found.states |= States::SHOWING;
                }
                {
                    let known = &mut *self.known.borrow_mut();
                    known.showing.entry(parent.clone()).or_default().push(object.clone());
                    known.items.insert(object, found);
                }
                item = when(!met.contains(&parent), || self.item(&parent, place)).await;
                object = parent;
            }
        }
        Some(())
    }

    /// Takes in everything below `top`. Only what is not plain is asked for its role and states.
    pub(super) async fn survey_page(&self, top: &Object) -> Option<()> {
        let top = self.link.at(top);
        let find = |rule| {
            let found = top.matches(rule, true);
            async { found.await.map(HashSet::<Object>::from_iter) }
        };
        let (showing, not_plain) =
            (find(Rule::with(States::SHOWING)), find(Rule::with_any(NOT_PLAIN)));
        let plain_roles = PLAIN_ROLES.map(roles::number);
        let by_role =
            plain_roles.map(|role| find(Rule { role: Some(role), ..Rule::with(States::VISIBLE) }));
        let (described, by_role) = both(top.descendants(), all(by_role)).await;
        let (showing, not_plain) = (showing.await?, not_plain.await?);
        let is_complete = not_plain.len() < Rule::MAX_MATCHES;
        let complete = async |(object, item): (Object, Item)| {
            let plain = plain_roles
                .iter()
                .zip(&by_role)
                .find(|(_, all)| all.as_ref().is_some_and(|all| all.contains(&object)));
            let (role, states) = match plain.filter(|_| is_complete && !not_plain.contains(&object))
            {
                Some((role, _)) => {
                    let mut states = States::ENABLED | States::VISIBLE;
                    states.set(States::SHOWING, showing.contains(&object));
                    (Some(*role), Some(states))
                }
                None => both(self.link.at(&object).role(), self.link.at(&object).states()).await,
            };
            Some((object, Item { role: role?, states: states?, ..item }))
        };
        let described =
            all(described?.into_iter().skip(1).take(self.room.get()).map(complete)).await;
        let known = &mut *self.known.borrow_mut();
        for (object, item) in described.into_iter().flatten() {
            if let Some(parent) = &item.parent {
                let siblings = known.listed.entry(parent.clone()).or_default();
                siblings.push((siblings.len() as i32, object.clone()));
            }
            known.items.insert(object, item);
        }
        Some(())
    }
}
