//! Learns what objects are and which children they have, in as few calls as the toolkit allows.

use std::collections::HashMap;

use desktop::Role;

use super::place::{Place, Scope};
use super::{Visit, Walk};
use crate::atspi::bus::interface::{ACCESSIBLE, TABLE};
use crate::atspi::bus::{Item, Object, Rule, all, both, when};
use crate::atspi::roles;
use crate::atspi::states::States;
use crate::atspi::toolkit::Sight;

/// An object with more children than this is never asked for all of them.
const MAX_LISTED: usize = 50_000;
/// How many of them are read instead.
const SAMPLE: i32 = 200;
/// About how many listed items cost the app as much as being asked about one object.
const ITEMS_PER_OBJECT: usize = 5;

/// What this read has been told in bulk.
#[derive(Default)]
pub struct Known {
    pub items: HashMap<Object, Item>,
    /// Each parent's children with their indexes, which may be only some of them.
    pub listed: HashMap<Object, Vec<(i32, Object)>>,
    /// Each parent's children that are showing, in pages that were searched for them.
    pub showing: HashMap<Object, Vec<Object>>,
}

impl Walk<'_> {
    /// Has the app describe all its objects in one answer, where that pays.
    pub(super) async fn take_stock(&self, scope: Scope) {
        let pays = self.toolkit.lists_items
            && (scope == Scope::Everything || !self.peer.items_wasted.get());
        let cache = Object::new(&self.peer.root.bus, "/org/a11y/atspi/cache");
        let items = when(pays, || self.link.at(&cache).items()).await;
        let known = &mut *self.known.borrow_mut();
        for (object, index, item) in items.into_iter().flatten() {
            if let Some(parent) = &item.parent {
                known.listed.entry(parent.clone()).or_default().push((index, object.clone()));
            }
            known.items.insert(object, item);
        }
    }

    pub(super) fn judge_stock(&self, scope: Scope) {
        const TRIFLE: usize = 200;
        let (listed, used) = (self.known.borrow().items.len(), self.seen.borrow().len());
        if scope == Scope::Visible && listed > TRIFLE + used * ITEMS_PER_OBJECT {
            self.peer.items_wasted.set(true);
        }
    }

    pub(super) async fn item(&self, object: &Object, place: Place) -> Option<Item> {
        if let Some(item) = self.known.borrow().items.get(object) {
            return Some(item.clone());
        }
        let remote = self.link.at(object);
        let (role, states) = (remote.role(), remote.states());
        if self.toolkit.gets_all {
            let properties = remote.properties();
            return Some(Item { role: role.await?, states: states.await?, ..properties.await? });
        }
        let early_name = place.named.then(|| remote.name());
        let item = Item { role: role.await?, states: states.await?, ..Item::default() };
        if place.depth > 0 && { place }.judge_states(self.toolkit, item.states).is_err() {
            return Some(item);
        }
        let role = roles::look_up(item.role).1;
        let is_plain = matches!(role, Role::Group | Role::Text | Role::Window | Role::MenuItem);
        let name = early_name.unwrap_or_else(|| remote.name());
        let description = when(!is_plain, || remote.property(ACCESSIBLE, "Description"));
        let child_count = when(role == Role::MenuItem, || remote.child_count());
        let (name, description) = (name.await?, description.await.unwrap_or_default());
        Some(Item { name, description, child_count: child_count.await, ..item })
    }

    pub(super) async fn is_table(&self, object: &Object) -> bool {
        self.link
            .at(object)
            .interfaces()
            .await
            .is_some_and(|all| all.iter().any(|each| each == TABLE))
    }

    /// The children worth a visit, and how many others are known to be out of sight.
    pub(super) async fn children(&self, visit: &Visit, place: Place) -> (Vec<Object>, usize) {
        let Visit { handle, item, .. } = visit;
        let remote = self.link.at(&handle.object);
        let may_be_huge =
            self.toolkit.sight == Sight::Told || item.states.contains(States::MANAGES_DESCENDANTS);
        let count = match item.child_count {
            None if may_be_huge => remote.child_count().await,
            count => count,
        };
        if let Some(count) = count {
            if count > MAX_LISTED {
                self.partial.set(true);
                let sample =
                    (0..SAMPLE).map(|index| remote.related(ACCESSIBLE, "GetChildAtIndex", &index));
                return (
                    all(sample).await.into_iter().flatten().collect(),
                    count - SAMPLE as usize,
                );
            }
            if place.scope == Scope::Everything
                && place.in_page
                && !visit.place.in_page
                && self.toolkit.finds_matches
            {
                self.survey_page(&handle.object).await;
            }
            if let Some(children) = self.listed_children(&handle.object, count) {
                return (children, 0);
            }
            if place.scope != Scope::Everything
                && let Some(found) = self.showing_children(visit, place, count).await
            {
                return found;
            }
        }
        let children = remote.children().await;
        self.partial.set(self.partial.get() || children.is_none());
        (children.unwrap_or_default(), 0)
    }

    /// The list leaves out some objects and keeps some that were moved, so it has to add up.
    fn listed_children(&self, parent: &Object, count: usize) -> Option<Vec<Object>> {
        let mut listed = self.known.borrow_mut().listed.remove(parent).unwrap_or_default();
        listed.sort_unstable_by_key(|(index, _)| *index);
        let adds_up = listed.iter().map(|(index, _)| *index).eq(0..count as i32);
        adds_up.then(|| listed.into_iter().map(|(_, child)| child).collect())
    }

    async fn showing_children(
        &self,
        visit: &Visit,
        place: Place,
        count: usize,
    ) -> Option<(Vec<Object>, usize)> {
        let object = &visit.handle.object;
        // A viewport and an input line show without saying so.
        let may_hide_one = visit.handle.role == Role::ScrollArea
            || (count == 1 && self.toolkit.disowns_input_line);
        if !self.toolkit.finds_matches || (may_hide_one && !self.toolkit.web) {
            return None;
        }
        if place.in_page && (visit.place.named || !visit.place.in_page) {
            self.search_page(object, place).await?;
        }
        let remote = self.link.at(object);
        let showing = match place.in_page {
            true => self.known.borrow_mut().showing.remove(object).unwrap_or_default(),
            false => remote.matches(Rule::with(States::SHOWING), false).await?,
        };
        // ATK's search does not look into an object that manages its descendants.
        if showing.is_empty() && visit.item.states.contains(States::MANAGES_DESCENDANTS) {
            return None;
        }
        let mut others = count.saturating_sub(showing.len());
        if !place.tucks_away() {
            others = 0;
        } else if others > 0 && !place.in_page {
            others = others
                .saturating_sub(remote.matches(Rule::without(States::VISIBLE), false).await?.len());
        }
        Some((showing, others))
    }

    /// The name of the object that labels this one, and that object.
    pub(super) async fn label_of(
        &self,
        object: &Object,
    ) -> Option<(Object, impl Future<Output = Option<String>>)> {
        const LABELLED_BY: u32 = 2;
        let label = self.link.at(object).relations().await?.remove(&LABELLED_BY)?;
        let asked = label.clone();
        let name = async move {
            let known =
                self.known.borrow().items.get(&asked).map(|item| (item.role, item.name.clone()));
            let remote = self.link.at(&asked);
            let (role, name) = match known {
                Some(known) => known,
                None => {
                    let (role, name) = both(remote.role(), remote.name()).await;
                    (role?, name?)
                }
            };
            // Qt also counts a group's title as the label of each of its members.
            (roles::look_up(role).1 == Role::Text).then_some(name)
        };
        Some((label, name))
    }
}
