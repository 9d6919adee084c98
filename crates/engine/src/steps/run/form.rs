//! Writes fields, and stops as soon as the form does anything that no step asked for.

use std::time::Instant;

use desktop::{Action, Node, State};

use super::{FORM_TEXT, Runner};
use crate::act::{Outcome, WHOLE, already_holds, holds, reading};
use crate::element::{Element, Place};
use crate::steps::guard::{Held, Shape};
use crate::steps::resolve::{Ability, is_replaceable};
use crate::steps::{MAX_VALUE, Rules};
use crate::{Code, Error, Result};

impl Runner {
    /// Makes sure that every field can take its value before the first is written.
    pub fn begin_form(&mut self, plan: &[(Element, String)]) -> Result<()> {
        self.shape = Some(Shape::of(self.observe()?));
        for (at, (element, value)) in plan.iter().enumerate() {
            if plan[..at].iter().any(|(earlier, _)| earlier.place == element.place) {
                return Err(
                    Code::RepeatedField.because(format!("Two steps fill {}.", element.description))
                );
            }
            let node = self.plain_field(element).map_or_else(|| self.writable(element), Ok)?;
            if !holds(&node, value) {
                self.actor.plan_write(element, &node, value)?;
            }
            self.held.push(Held::new(element.clone(), &node));
        }
        Ok(())
    }

    /// The field, if the read that has just been made tells all that planning needs. It is read
    /// once more before it is written.
    fn plain_field(&self, element: &Element) -> Option<Node> {
        let (Place::Node(key), Some(snapshot)) = (&element.place, &self.snapshot) else {
            return None;
        };
        let id = snapshot.tree.find(key)?;
        let node = &snapshot.tree[id];
        (is_plain(node) && Element::of(snapshot, id).means_the_same(element)).then(|| node.clone())
    }

    /// The field as it is now, if a step may replace its value.
    fn writable(&self, element: &Element) -> Result<Node> {
        let node = self.actor.check(element, WHOLE)?;
        if node.is(State::PROTECTED) {
            return Err(protected(element));
        }
        if self.rules == Rules::Forms && Ability::Fill.fits(&node) && !is_replaceable(&node) {
            return Err(Code::Unsupported.because(format!(
                "The value of {} is unreadable or over {MAX_VALUE} characters, so it is not replaced.",
                element.description
            )));
        }
        Ok(node)
    }

    /// The field as it is now, once nothing suggests that the form has changed.
    fn ready(&mut self, element: &Element) -> Result<Node> {
        // Events are heard last, so that the app has had the longest time to object.
        let node = self.writable(element);
        if node.is_ok() && self.actions > 0 && self.changed_in_silence(element)? {
            (self.snapshot, self.unconfirmed) = (None, true);
        }
        self.note_changes(None);
        if self.unconfirmed && node.as_ref().err().is_none_or(|e| e.code != Code::NotResponding) {
            self.check_form()?;
            return self.writable(element);
        }
        node
    }

    pub fn fill(&mut self, element: &Element, value: &str) -> Result<Outcome> {
        self.fill_and_survey(element, value, None, None).map(|(outcome, _)| outcome)
    }

    /// Fills the fields that `begin_form` has taken. One read serves as the read-back of a write
    /// and as the check before the next.
    pub(super) fn fill_all(&mut self, plan: &[(Element, String)]) -> Result<()> {
        let mut ahead = None;
        for (at, (element, value)) in plan.iter().enumerate() {
            let next = plan.get(at + 1).map(|(next, _)| next);
            self.count_step(|runner| {
                let outcome;
                (outcome, ahead) = runner.fill_and_survey(element, value, ahead.take(), next)?;
                Ok(outcome)
            })?;
        }
        Ok(())
    }

    /// `surveyed` is the field as the step before has just read it. Gives `next` likewise.
    fn fill_and_survey(
        &mut self,
        element: &Element,
        value: &str,
        surveyed: Option<Node>,
        next: Option<&Element>,
    ) -> Result<(Outcome, Option<Node>)> {
        self.note_changes(None);
        let node =
            surveyed.filter(|_| !self.unconfirmed).map_or_else(|| self.ready(element), Ok)?;
        if let Some(at) = self.held.iter().position(|held| held.element.place == element.place) {
            self.held.remove(at).check_node(Some(&node))?;
        }
        let verified = Outcome::Verified(String::new());
        if already_holds(&node, value) {
            self.held.push(Held::new(element.clone(), &node));
            return Ok((verified, None));
        }
        self.answers_at_once = false;
        let outcome = match self.actor.plan_write(element, &node, value)? {
            Some(action @ Action::SetText(_)) if node.cell.is_none() => {
                self.actor.start_afresh();
                self.actor.perform(&element.window, &node, &action)?;
                self.pass_over_own_changes(element)?;
                let (now, ahead) = self.survey(element, next)?;
                if let Some(now) = now.filter(|now| holds(now, value)) {
                    self.held.push(Held::new(element.clone(), &now));
                    self.answers_at_once = true;
                    return Ok((verified, ahead));
                }
                self.actor.read_back(element, value, |now| holds(now, value))?;
                verified
            }
            _ => self.actor.write(element, &node, value)?,
        };
        self.hold(element, value, &outcome)?;
        Ok((outcome, None))
    }

    /// A field has to be read after the last of the events that are passed over as its own.
    fn pass_over_own_changes(&mut self, element: &Element) -> Result<()> {
        self.actor.catch_up()?;
        self.note_changes(Some(element));
        Ok(())
    }

    /// From now on the field has to keep what was written.
    fn hold(&mut self, element: &Element, value: &str, outcome: &Outcome) -> Result<()> {
        self.pass_over_own_changes(element)?;
        match self.actor.fetch(element, WHOLE)?.filter(|_| matches!(outcome, Outcome::Verified(_)))
        {
            Some(now) if reading(&now).is_some() && !holds(&now, value) => {
                return Err(self.actor.mismatch(element, value, &now));
            }
            Some(now) => self.held.push(Held::new(element.clone(), &now)),
            None if self.rules == Rules::Forms => {
                return Err(Code::ValueMismatch.because(format!(
                    "{} was written, but does not read back as written.",
                    element.description
                )));
            }
            None => self.snapshot = None,
        }
        Ok(())
    }

    /// Drops the snapshot once events tell of anything but a change to `own`.
    pub(super) fn note_changes(&mut self, own: Option<&Element>) {
        let seen = self.actor.take_seen();
        let is_own =
            |key| own.is_some_and(|own| matches!(&own.place, Place::Node(own) if own == key));
        if seen.structure || seen.window || !seen.nodes.iter().all(is_own) {
            self.snapshot = None;
            self.unconfirmed = self.shape.is_some() || !self.held.is_empty();
        }
    }

    /// Reads the window and makes sure that the form and every held value are as they should be.
    fn check_form(&mut self) -> Result<()> {
        self.observe()?;
        // A new child does not show until the toolkit has laid it out, and it may be a field.
        if let (Some(shape), Some(snapshot)) = (&mut self.shape, &self.snapshot)
            && shape.has_grown(snapshot)
        {
            shape.check(snapshot)?;
            self.actor.start_afresh();
            self.actor.settle(|seen| seen.structure)?;
            self.read(FORM_TEXT)?;
        }
        self.unconfirmed = false;
        let Some(snapshot) = &self.snapshot else { return Ok(()) };
        self.shape.as_ref().map_or(Ok(()), |shape| shape.check(snapshot))?;
        // A workflow of fills alone promises every one of its values.
        for at in (0..self.held.len()).rev().filter(|_| self.shape.is_none()) {
            if self.held[at].gave_way_to(&self.held[at + 1..], snapshot) {
                self.held.remove(at);
            }
        }
        for held in &self.held {
            if !held.check_in(snapshot)? {
                held.check_node(self.actor.fetch(&held.element, WHOLE)?.as_ref())?;
            }
        }
        Ok(())
    }

    fn read_at_rest(&mut self) -> Result<()> {
        // An app that took the last write at once is most likely done, so the wait can go to reading.
        if self.answers_at_once {
            let start = Instant::now();
            self.read(FORM_TEXT)?;
            if self.actor.stayed_quiet(start)? {
                return Ok(());
            }
        }
        if self.actions > 0 {
            self.actor.rest()?;
        }
        self.read(FORM_TEXT).map(drop)
    }

    /// Once the app is at rest, a fresh read has to show every write.
    pub fn confirm_writes(&mut self) -> Result<()> {
        if !self.held.is_empty() {
            self.read_at_rest()?;
            self.check_form()?;
            self.held.clear();
        }
        Ok(())
    }
}

/// Whether it is an enabled field with nothing but a short text to it.
pub(super) fn is_plain(node: &Node) -> bool {
    node.is(State::SETTABLE)
        && !node.is(State::DISABLED)
        && node.number.is_none()
        && is_replaceable(node)
}

pub(super) fn protected(field: &Element) -> Error {
    Code::Secret.because(format!(
        "{} is protected, and steps never write to such a field.",
        field.description
    ))
}
