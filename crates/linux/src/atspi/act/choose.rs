//! Picks an option of a drop-down.

use std::sync::Arc;
use std::time::Duration;

use desktop::{Action, Error, Key, Move, Node, NodeKey, Performed, Result, Role, State};

use super::Hand;
use super::effect::Effect;
use super::press::PRESSES;
use crate::atspi::bounds::Placed;
use crate::atspi::handle::Handle;
use crate::atspi::read::{Branch, Scope, Walk};
use crate::atspi::toolkit::Choice;

/// The step of a route that picks an option's copy in the browser's own list.
pub const PICK: &str = "Pick";
/// The step of a route that opens a drop-down once the list that was open has closed.
pub const REOPEN: &str = "Reopen";
const MAX_NODES: usize = 10_000;
/// How long the browser's list may take to open or close.
const LIST_TIME: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(30);

impl Hand<'_> {
    fn read(&self, handle: &Arc<Handle>, scope: Scope) -> Result<Branch> {
        let walk = Walk::new(self.stage, 0..0, MAX_NODES, self.deadline);
        self.ask(walk.subtree(handle, scope))?.ok_or(Error::Gone)
    }

    pub(super) fn choose(&self, key: &NodeKey) -> Result<Performed> {
        let option =
            Handle::of(key).filter(|option| option.app == self.handle.app).ok_or(Error::Gone)?;
        let is_own =
            self.node.role.is_drop_down() && option.lineage().any(|above| above == self.handle);
        if !is_own {
            return Ok(Performed::Instead(vec![Move::Perform(key.clone(), Action::Press)]));
        }
        let is_copied = self.toolkit.mirrors_options
            && option.lineage().any(|above| above.role == Role::Document);
        let (is_open, pick) = match is_copied {
            true => (
                self.open_list()?.is_some(),
                Move::Perform(key.clone(), Action::Named(PICK.into())),
            ),
            false => (
                self.read(self.handle, Scope::Alone)?.node.is(State::EXPANDED),
                Move::Click(key.clone()),
            ),
        };
        let acts = self.toolkit.options_act && !is_open;
        if self.stage.placed != Placed::Everything && !acts {
            return Err(Error::Unsupported(
                "On Wayland this drop-down's options cannot be clicked. Open it and use press_key."
                    .into(),
            ));
        }
        // Nothing tells whose copies the open list shows.
        if is_open && is_copied {
            let reopen = Move::Perform(self.node.key.clone(), Action::Named(REOPEN.into()));
            return Ok(Performed::Instead(vec![
                Move::Key(Key::Escape.into()),
                reopen,
                Move::Settle,
                pick,
            ]));
        }
        // An action leaves an open list open.
        if is_open {
            return Ok(Performed::Instead(vec![pick]));
        }
        if self.toolkit.options_act && !self.is_risky()? {
            let is_at_top = option.lineage().nth(2) == Some(self.handle);
            // The action of a GTK 3 option leaves a grab behind.
            let effect = match self.toolkit.choice {
                Choice::OwnSelection if is_at_top => self
                    .ask(self.at(&option.object).index())?
                    .filter(|index| *index >= 0)
                    .map(|index| (self.handle, Effect::SelectChild(index))),
                Choice::OwnSelection => None,
                _ => self
                    .action_among(&option.object, PRESSES)?
                    .map(|index| (option, Effect::Do(index))),
            };
            if let Some((target, effect)) = effect {
                return self.send(&target.object, effect);
            }
        }
        Ok(Performed::Instead(vec![
            Move::Perform(self.node.key.clone(), Action::Press),
            Move::Settle,
            pick,
        ]))
    }

    /// The list outside the page that shows the options of whichever drop-down is open.
    fn open_list(&self) -> Result<Option<Branch>> {
        let window = self.read(self.handle.lineage().last().ok_or(Error::Gone)?, Scope::Visible)?;
        Ok(window
            .children
            .into_iter()
            .find(|list| list.node.role == Role::PopUpButton && list.node.is(State::EXPANDED)))
    }

    pub(super) fn reopen(&self) -> Result<Performed> {
        if !self.deadline.poll(LIST_TIME, LOOK_AGAIN, || Ok(self.open_list()?.is_none()))? {
            return Err(Error::Refused("The list that is open did not close.".into()));
        }
        self.press()
    }

    pub(super) fn pick_copy(&self) -> Result<Performed> {
        let mut list = None;
        self.deadline.poll(LIST_TIME, LOOK_AGAIN, || {
            list = self.open_list()?;
            Ok(list.is_some())
        })?;
        let list =
            list.ok_or_else(|| Error::Refused("The drop-down's list did not open.".into()))?;
        let namesakes_in = |holder: Option<&Arc<Handle>>| -> Result<Vec<NodeKey>> {
            let holder = self.read(holder.ok_or(Error::Gone)?, Scope::Everything)?;
            let is_namesake = |it: &Node| it.role == Role::ListItem && it.name == self.node.name;
            let options = holder.children.iter().map(|option| &option.node);
            Ok(options.filter(|it| is_namesake(it)).map(|it| it.key.clone()).collect())
        };
        let mut copies = namesakes_in(Handle::of(&list.node.key))?;
        // Options that share a name are told apart by their order.
        if copies.len() > 1 {
            let options = namesakes_in(self.handle.lineage().find(|it| it.role.is_drop_down()))?;
            let place = options.iter().position(|it| *it == self.node.key);
            copies = copies
                .split_off(place.filter(|_| options.len() == copies.len()).ok_or(Error::Gone)?);
        }
        Ok(Performed::click(copies.first().ok_or(Error::Gone)?))
    }
}
