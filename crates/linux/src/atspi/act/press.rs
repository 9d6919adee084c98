//! Presses, choices and secondary actions.

use std::time::Duration;

use desktop::{Action, Error, Key, Move, Performed, Result, Role, State};

use super::effect::Effect;
use super::{Hand, unsupported};
use crate::atspi::bus::interface::SELECTION;
use crate::atspi::handle::{Fit, Handle};
use crate::atspi::states::States;

/// What toolkits call the action that a click does, the likeliest first.
pub const PRESSES: &[&str] = &[
    "click",
    "press",
    "toggle",
    "check",
    "uncheck",
    "select",
    "jump",
    "open",
    "close",
    "switch",
    "showmenu",
    "activate",
    "expand",
    "collapse",
    "dodefault",
];

impl Hand<'_> {
    pub(super) fn press(&self) -> Result<Performed> {
        let (node, object) = (self.node, &self.handle.object);
        let click = Performed::click(&node.key);
        if self.is_risky()? {
            return self.click_through_menus();
        }
        if self.handle.slot.is_some_and(|slot| slot.sheet) {
            return self.focus();
        }
        if node.role == Role::ListItem
            && let Some(drop_down) = self.handle.lineage().find(|above| above.role.is_drop_down())
        {
            return Ok(Performed::Instead(vec![Move::Perform(
                drop_down.key(),
                Action::Choose(node.key.clone()),
            )]));
        }
        if self.handle.slot.is_some()
            && node.is(State::CHECKABLE)
            && let Some(toggle) = self.action_among(object, &["toggle"])?
        {
            return self.send(object, Effect::Do(toggle));
        }
        // Without a place to click, the action has to do.
        let is_open_item =
            node.role == Role::MenuItem && !node.is(State::OFFSCREEN) && node.bounds.is_some();
        if self.toolkit.needs_click.contains(&node.role)
            || (is_open_item && self.toolkit.leaves_menus_open)
        {
            return Ok(click);
        }
        if node.role == Role::Menu && node.is(State::OFFSCREEN) {
            return self.click_through_menus();
        }
        if let Some(index) = self.action_among(object, PRESSES)? {
            return self.do_press(self.handle, index);
        }
        if node.role == Role::Tab && self.select_in_parent(self.handle)? {
            return Ok(Performed::SENT);
        }
        // GTK 4 puts the button of a drop-down or a menu button inside it.
        let is_built_on_button = node.role == Role::Button || node.role.is_drop_down();
        if is_built_on_button
            && let Some(button) = self.part(Role::Button)?
            && let Some(index) = self.action_among(&button.object, PRESSES)?
        {
            return self.do_press(&button, index);
        }
        Ok(click)
    }

    fn do_press(&self, target: &Handle, index: usize) -> Result<Performed> {
        self.send(&target.object, Effect::Do(index))?;
        Ok(Performed::Sent {
            lag: if target.role == Role::Button { self.toolkit.button_lag } else { Duration::ZERO },
        })
    }

    fn select_in_parent(&self, child: &Handle) -> Result<bool> {
        let Some(parent) = &child.parent else { return Ok(false) };
        let (interfaces, index) =
            (self.at(&parent.object).interfaces(), self.at(&child.object).index());
        match self.ask(async { (interfaces.await, index.await) })? {
            (Some(interfaces), Some(index @ 0..))
                if interfaces.iter().any(|each| each == SELECTION) =>
            {
                self.offer(&parent.object, Effect::SelectChild(index))
            }
            _ => Ok(false),
        }
    }

    /// Clicks the titles of the closed menus that the node is in, and then the node.
    fn click_through_menus(&self) -> Result<Performed> {
        let (mut moves, mut below) = (vec![Move::Click(self.node.key.clone())], self.handle);
        let above = self.handle.lineage().skip(1);
        for title in above.filter(|above| above.role == Role::Menu && above.fit != Fit::Floats) {
            if self
                .ask(self.at(&below.object).states())?
                .ok_or(Error::Gone)?
                .contains(States::SHOWING)
            {
                break;
            }
            moves.extend([Move::Settle, Move::Click(title.key())]);
            below = title;
        }
        moves.reverse();
        Ok(Performed::Instead(moves))
    }

    pub(super) fn named(&self, name: &str) -> Result<Performed> {
        match name {
            "Increment" => self.step(1.0),
            "Decrement" => self.step(-1.0),
            super::cell::EDIT => self.open_cell_editor(),
            super::choose::PICK => self.pick_copy(),
            super::choose::REOPEN => self.reopen(),
            "Expand" => self.fold(Key::Right),
            "Collapse" => self.fold(Key::Left),
            _ => match name.strip_prefix(super::date::AWAIT) {
                Some(digits) => self.await_digits(digits),
                None => Err(unsupported("The element has no such action.")),
            },
        }
    }

    fn step(&self, sign: f64) -> Result<Performed> {
        let object = &self.handle.object;
        let number = self.node.number.ok_or_else(|| unsupported("The element has no number."))?;
        let (lowest, highest) = number.limits.unwrap_or((f64::MIN, f64::MAX));
        let step = match self.ask(self.at(object).value("MinimumIncrement"))? {
            Some(step) if step > 0.0 => step,
            // Only its keys know a spin button's step.
            _ if self.node.role == Role::SpinButton => {
                let arrow = if sign > 0.0 { Key::Up } else { Key::Down };
                return Ok(Performed::Instead(vec![
                    Move::Focus(self.node.key.clone()),
                    Move::Key(arrow.into()),
                ]));
            }
            _ => ((highest - lowest) / 10.0).min(1.0),
        };
        self.set_number((number.value + sign * step).clamp(lowest, highest))
    }

    /// Opens or closes a tree's row or a section; `arrow` is the key that does it in a tree.
    fn fold(&self, arrow: Key) -> Result<Performed> {
        let (key, object) = (self.node.key.clone(), &self.handle.object);
        if !matches!(self.node.role, Role::Row | Role::Cell | Role::ListItem) {
            return self.press();
        }
        let inner = if self.toolkit.sloppy_names { self.part(Role::Group)? } else { None };
        let object = inner.as_ref().map_or(object, |expander| &expander.object);
        let own = if arrow == Key::Right { "expand" } else { "collapse" };
        if let Some(index) =
            self.action_among(object, &[own, "expand or contract", "listitem.toggle-expand"])?
        {
            return self.send(object, Effect::Do(index));
        }
        let pick = if self.toolkit.web { Move::Focus(key) } else { Move::Click(key) };
        Ok(Performed::Instead(vec![pick, Move::Key(arrow.into())]))
    }
}
