//! Sets a value by the route that suits the control, and reads it back.

use std::time::Duration;

use desktop::{Action, Node, NodeId, Role, State};

use super::{Actor, Outcome, WHOLE};
use crate::element::Element;
use crate::label;
use crate::secrets::looks_secret;
use crate::snapshot::{Snapshot, is_field, own_text, value_of};
use crate::{Code, Error, Result};

/// How long a value may take to show. Only a write that fails waits this long.
pub const READ_BACK_TIME: Duration = Duration::from_millis(1200);
/// A browser tells nothing of a field until it has worked through all the keys that it was sent.
const TIME_PER_KEY: Duration = Duration::from_millis(6);

fn parse_switch(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Some(true),
        "false" | "off" | "no" | "0" | "unchecked" => Some(false),
        _ => None,
    }
}

fn parse_number(value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// What a control holds, as text. `None` if it holds nothing that can be told.
pub fn reading(node: &Node) -> Option<String> {
    match node.state {
        state if state.intersects(State::UNREADABLE | State::PROTECTED) => None,
        state if state.contains(State::MIXED) => Some("mixed".into()),
        state if state.contains(State::CHECKABLE) => {
            Some(state.contains(State::CHECKED).to_string())
        }
        _ if node.cell.is_some() => Some(own_text(node).to_owned()),
        _ => value_of(node).map(Into::into),
    }
}

/// Whether a control holds this value: text exactly, a number as a number, a choice as a label.
pub fn holds(node: &Node, wanted: &str) -> bool {
    let Some(held) =
        reading(node).filter(|_| node.text.as_ref().is_none_or(|text| text.is_whole()))
    else {
        return false;
    };
    let same_number = node.number.zip(parse_number(wanted)).map(|(number, wanted)| {
        let off = (number.value - wanted).abs();
        match wanted.fract() == 0.0 {
            true => off <= 1e-9,
            false if node.cell.is_some() => off == 0.0,
            // Browsers keep a slider's number in single precision.
            false => off <= wanted.abs() * 1e-12 || number.value == f64::from(wanted as f32),
        }
    });
    match node.role {
        _ if node.is(State::CHECKABLE) => {
            parse_switch(wanted).is_some_and(|wanted| held == wanted.to_string())
        }
        Role::PopUpButton => !label::matching(wanted, [((), held.as_str())]).is_empty(),
        // Its text can be right while its value is not yet committed.
        Role::SpinButton | Role::Slider if !held.is_empty() => {
            same_number.unwrap_or(held == wanted)
        }
        // A sheet turns "007" into 7, which loses what was meant.
        _ if node.cell.is_some() => {
            held == wanted
                || (same_number == Some(true) && !held.is_empty() && !has_leading_zero(wanted))
        }
        _ => held == wanted,
    }
}

/// Whether a write can be left out. A label that is only like the one held may be another option's.
pub fn already_holds(node: &Node, wanted: &str) -> bool {
    holds(node, wanted)
        && (node.role != Role::PopUpButton
            || reading(node).is_some_and(|held| held.trim() == wanted.trim()))
}

/// Whether a drop-down has this very option and holds another, which `holds` may take for it.
pub fn is_other_option(snapshot: &Snapshot, id: NodeId, wanted: &str) -> bool {
    let tree = &snapshot.tree;
    tree[id].role == Role::PopUpButton
        && !already_holds(&tree[id], wanted)
        && tree.subtree(id).skip(1).any(|option| snapshot.label(option) == wanted.trim())
}

fn has_leading_zero(number: &str) -> bool {
    matches!(number.trim().as_bytes(), [b'0', b'0'..=b'9', ..])
}

impl Actor {
    /// Sets a value and reads it back once the app is at rest.
    pub fn set_value(&mut self, element: &Element, value: &str) -> Result<Outcome> {
        let node = self.check(element, WHOLE)?;
        let outcome = self.write(element, &node, value)?;
        if self.sent > 0 {
            self.rest()?;
            if matches!(outcome, Outcome::Verified(_)) && reading(&node).is_some() {
                self.check_kept(element, value)?;
            }
        }
        Ok(outcome)
    }

    /// An app may take a value and undo it a moment later.
    pub(super) fn check_kept(&self, element: &Element, value: &str) -> Result<()> {
        match self.fetch(element, WHOLE)?.filter(|now| !holds(now, value)) {
            Some(now) => Err(self.mismatch(element, value, &now)),
            None => Ok(()),
        }
    }

    /// Writes to a node that was just checked, unless it already holds the value.
    pub fn write(&mut self, element: &Element, node: &Node, value: &str) -> Result<Outcome> {
        let name = &element.description;
        if already_holds(node, value) {
            return Ok(Outcome::Verified(format!("{name} already held this value.")));
        }
        let action = match self.plan_write(element, node, value)? {
            Some(action) => action,
            None => return self.choose(element, node, value),
        };
        self.start_afresh();
        self.perform(&element.window, node, &action)?;
        if node.is(State::PROTECTED) {
            return self.await_hidden_write(element, value.chars().count());
        }
        if node.cell.is_some() && value.starts_with('=') {
            self.settle(|seen| seen.substance())?;
            let result = self.fetch(element, WHOLE)?.as_ref().and_then(reading).unwrap_or_default();
            return Ok(self.delivered(format!(
                "Entered the formula; {name} shows {}.",
                self.reader.redactor.quote(&result)
            )));
        }
        self.read_back(element, value, |node| holds(node, value))?;
        Ok(Outcome::Verified(format!("{name} holds the value.")))
    }

    /// The action that writes this value, or `None` if it is a choice. Sends nothing.
    pub fn plan_write(
        &self,
        element: &Element,
        node: &Node,
        value: &str,
    ) -> Result<Option<Action>> {
        let name = &element.description;
        let invalid =
            |needs: String| Err(Code::InvalidInput.because(format!("{name} takes {needs}.")));
        let is_numeric =
            matches!(node.role, Role::Slider | Role::SpinButton) && node.number.is_some();
        if node.is(State::CHECKABLE) {
            return match parse_switch(value) {
                Some(false) if node.role == Role::RadioButton && node.is(State::CHECKED) => {
                    invalid("only \"true\"; check another of its group instead".into())
                }
                Some(_) => Ok(Some(Action::Press)),
                None => invalid("\"true\" or \"false\"".into()),
            };
        }
        if matches!(node.role, Role::PopUpButton | Role::List | Role::TabList) {
            return Ok(None);
        }
        if !node.is(State::SETTABLE) {
            let hint = if node.grid.is_some() {
                " Name its cells with range."
            } else if is_field(node) {
                " It is read-only."
            } else {
                ""
            };
            return Err(Code::NotSettable.because(format!("{name} is not settable.{hint}")));
        }
        match (
            parse_number(value).filter(|_| is_numeric),
            node.number.and_then(|number| number.limits),
        ) {
            (Some(number), Some((least, most)))
                if least < most && !(least..=most).contains(&number) =>
            {
                invalid(format!("a number from {least} to {most}"))
            }
            (Some(number), _) => Ok(Some(Action::SetNumber(number))),
            (None, _) if is_numeric && (node.role == Role::Slider || !value.is_empty()) => {
                invalid("a number, such as 12 or 0.5".into())
            }
            (None, _) => Ok(Some(Action::SetText(value.to_owned()))),
        }
    }

    /// Waits until the element is as wanted; otherwise the error shows both values.
    pub fn read_back(
        &mut self,
        element: &Element,
        wanted: &str,
        is_right: impl Fn(&Node) -> bool,
    ) -> Result<()> {
        let mut last = None;
        let backlog = TIME_PER_KEY.saturating_mul(std::mem::take(&mut self.keys_typed) as u32);
        let right = self.wait_until(READ_BACK_TIME + backlog, |actor| {
            last = actor.fetch(element, WHOLE)?;
            Ok(last.as_ref().is_none_or(&is_right))
        })?;
        match last {
            Some(_) if right => Ok(()),
            Some(node) => Err(self.mismatch(element, wanted, &node)),
            None => Err(Code::Gone.because(format!(
                "{} went away before it could be read back.",
                element.description
            ))),
        }
    }

    /// A protected value is never compared, but a mask of the wrong length shows a clipped write.
    pub(super) fn await_hidden_write(
        &mut self,
        element: &Element,
        length: usize,
    ) -> Result<Outcome> {
        let name = &element.description;
        self.beyond_tree = true;
        let fits = |actor: &mut Self| {
            let total =
                actor.fetch(element, 0..0)?.and_then(|node| node.text).map(|text| text.total);
            Ok(total.is_none_or(|total| total == 0 || total >= length))
        };
        self.settle(|seen| seen.anything)?;
        match self.wait_until(READ_BACK_TIME, fits)? {
            true => {
                Ok(self.delivered(format!("Wrote to {name}; a protected value is not read back.")))
            }
            false => {
                Err(Code::ValueMismatch.because(format!("{name} took only a part of the value.")))
            }
        }
    }

    pub fn mismatch(&self, element: &Element, wanted: &str, node: &Node) -> Error {
        let (name, redactor) = (&element.description, &self.reader.redactor);
        let message = match reading(node) {
            None => format!("{name} was written, but its value cannot be read back."),
            // A clipped secret no longer looks like one.
            Some(_) if looks_secret(wanted) || redactor.finds(wanted) => {
                format!("{name} was written, but holds something else. Both values are withheld.")
            }
            Some(held) => {
                let same = wanted.chars().zip(held.chars()).take_while(|(a, b)| a == b).count();
                let from = if same > 80 { same - 20 } else { 0 };
                let part =
                    |text: &str| redactor.quote(&redactor.redact_part(text, from..from + 121));
                let place =
                    if from > 0 { format!("from character {from} on, ") } else { String::new() };
                format!(
                    "{name} was written, but {place}it holds {} instead of {}.",
                    part(&held),
                    part(wanted)
                )
            }
        };
        Code::ValueMismatch.because(message)
    }
}
