//! Turns the person's editing into values, by reading the controls that they touched.
//!
//! Keys are reported before the app has handled them, and a command may clear a field or close its
//! dialog. So edits are counted, and until the app rests a new value is taken for the person's only
//! while edits are outstanding.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use desktop::{Node, NodeId, NodeKey, Role, State, Window};
use serde_json::Value;

use super::event::{Event, Kind, stop};
use super::held::{Held, edits_between};
use super::journal::Journal;
use super::naming;
use super::picture::Picture;
use crate::reader::Reader;
use crate::secrets::{Redactor, looks_secret};
use crate::steps::{Ability, FORM_TEXT};

/// For this long after an edit, a change to a touched control is the person's.
const ARMED: Duration = Duration::from_secs(2);
/// Completes the start of any key or token that the redactor knows.
const KEY_TAIL: &str = "A1A1A1A1A1A1A1A1A1A1";

struct Touched {
    key: NodeKey,
    role: Role,
    /// Its place, and its step without a value.
    event: Event,
    /// What it held at first, or when it was last recorded.
    recorded: Held,
    now: Held,
    selection: Option<Range<usize>>,
    /// Input went to it; otherwise it only had the focus.
    edited: bool,
    gone: bool,
    /// A mask that shows while keys go in may be a misreading, so it counts only while it lasts.
    masked: bool,
    /// The line breaks that are accounted for.
    lines: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// It adds a character.
    Adds,
    /// It changes the value in any way.
    Changes,
}

#[derive(Default)]
pub struct Edits {
    touched: Vec<Touched>,
    /// Edits that no read has shown yet.
    pub owed: usize,
    last: Option<(Edit, Instant)>,
    /// Keys went to something that holds no value, and nothing has come of them.
    pub stray: Option<Event>,
    /// Controls that have been protected or held a secret. They stay secret, since a password may be
    /// shown and a key may be edited until no rule knows it.
    secret: HashSet<NodeKey>,
    redactor: Redactor,
    is_blind: bool,
}

impl Edits {
    pub fn is_armed(&self) -> bool {
        self.last.is_some_and(|(_, at)| at.elapsed() < ARMED)
    }

    pub fn has(&self, key: &NodeKey) -> bool {
        self.touched.iter().any(|touched| touched.key == *key)
    }

    /// Input that may change a value.
    pub fn arm(&mut self) {
        self.last = Some((self.last.map_or(Edit::Changes, |(edit, _)| edit), Instant::now()));
    }

    /// Input that should change a value.
    pub fn expect(&mut self, edit: Edit) {
        self.owed += 1;
        self.last = Some((edit, Instant::now()));
    }

    pub fn adjust(&mut self, is_sure: bool) {
        if is_sure { self.expect(Edit::Changes) } else { self.arm() }
    }

    /// Whether `fetch` has shown a line break that no Enter has been counted for, and counts it.
    pub fn count_new_line(&mut self, key: &NodeKey, nodes: &[Option<Node>]) -> bool {
        let found = self.touched.iter_mut().zip(nodes).find(|(touched, _)| touched.key == *key);
        let Some((touched, Some(node))) = found else { return false };
        let now = Held::of(node);
        let is_new = now.lines() > touched.lines || matches!(now, Held::Long(_));
        touched.lines += usize::from(is_new);
        is_new
    }

    /// A change for which no input can be seen. Only an emptied field is not taken for the person's.
    pub fn expect_unseen(&mut self) {
        self.expect(Edit::Adds);
        (self.owed, self.is_blind) = (1, true);
    }

    /// Whether a value is still to come.
    pub fn is_waiting(&self) -> bool {
        self.owed > 0 && self.is_armed() && !self.is_blind && !self.is_lost()
    }

    fn is_lost(&self) -> bool {
        self.touched.iter().rfind(|touched| touched.edited).is_some_and(|last| last.gone)
    }

    /// The app is at rest, so the keys that have not shown were dead or refused.
    pub fn write_off(&mut self) {
        if !self.is_lost() {
            self.owed = 0;
        }
    }

    /// `is_before` says that the picture shows the control as it was before the input.
    pub fn touch(&mut self, picture: &Picture, id: NodeId, edited: bool, is_before: bool) {
        let node = &picture.tree()[id];
        if let Some(touched) = self.touched.iter_mut().find(|touched| touched.key == node.key) {
            return touched.edited |= edited;
        }
        self.know_secrets_of(picture);
        let (operation, ability) = match node.role {
            _ if node.is(State::CHECKABLE) => ("check", Ability::Check),
            Role::PopUpButton => ("select", Ability::Select),
            _ => ("fill", Ability::Fill),
        };
        // A table's editor lasts for one edit, and is like every other.
        let step =
            match picture.tree().lineage(id).any(|above| picture.tree()[above].grid.is_some()) {
                true => stop("A table's cell was edited."),
                false => naming::step(&picture.snapshot, id, operation, ability),
            };
        let held = if is_before && !picture.late { Held::of(node) } else { Held::Unknown };
        self.touched.push(Touched {
            key: node.key.clone(),
            role: node.role,
            event: picture.place(Event::new(Kind::Value, "").replayed_as(step), Some(id)),
            lines: held.lines(),
            recorded: held.clone(),
            now: held,
            selection: node.text.as_ref().and_then(|text| text.selection.clone()),
            edited,
            gone: false,
            masked: false,
        });
    }

    /// Learns what a picture shows to be secret. Every picture has to come here: the first input to
    /// a window may unmask its password, and one that was typed in the clear may be masked later.
    pub fn review(&mut self, picture: &Picture, journal: &mut Journal) {
        for id in picture.tree().all().filter(|id| picture.is_secret(*id)) {
            if self.secret.insert(picture.key(id).clone()) {
                journal.withhold(picture.key(id));
            }
        }
    }

    /// From now on, a value that repeats one of this window's protected ones is a secret too.
    pub fn know_secrets_of(&mut self, picture: &Picture) {
        self.redactor = picture.snapshot.redactor.clone();
    }

    /// The touched controls as they are now; empty if the app does not answer.
    pub fn fetch(&self, reader: &Reader, window: &Window) -> Vec<Option<Node>> {
        let keys: Vec<_> = self.touched.iter().map(|touched| touched.key.clone()).collect();
        match reader.refresh(window, &keys, 0..FORM_TEXT) {
            Err(_) if !reader.is_alive() => vec![None; keys.len()],
            nodes => nodes.unwrap_or_default(),
        }
    }

    /// Takes the values that `fetch` gave. `at_rest` says that no command can have made them.
    pub fn take_in(&mut self, nodes: Vec<Option<Node>>, at_rest: bool, journal: &mut Journal) {
        let is_trusted = at_rest && self.is_armed();
        let was_adding = self.last.is_some_and(|(edit, _)| edit == Edit::Adds);
        for (touched, node) in self.touched.iter_mut().zip(nodes) {
            let now = node.as_ref().map(Held::of);
            let selection = node.as_ref().and_then(|node| node.text.as_ref()?.selection.clone());
            touched.masked = node.map_or(touched.masked, |node| node.is(State::PROTECTED));
            let looks_secret = now.as_ref().is_some_and(|now| self.redactor.finds(now.text()));
            if (looks_secret || (touched.masked && at_rest))
                && self.secret.insert(touched.key.clone())
            {
                journal.withhold(&touched.key);
            }
            // Typing does not empty a field.
            let now = now.filter(|now| !(was_adding && now.is_empty() && !touched.now.is_empty()));
            touched.gone = now.is_none();
            let Some(now) = now.filter(|_| self.owed > 0 || is_trusted) else { continue };
            let edits = edits_between(
                (touched.now.text(), touched.selection.as_ref()),
                (now.text(), selection.as_ref()),
            );
            let edits = if touched.role.takes_text() && !matches!(now, Held::Long(_)) {
                edits
            } else {
                usize::from(now != touched.now)
            };
            self.owed = self.owed.saturating_sub(edits);
            // The caret is read apart from the text, and may be a key ahead of it.
            if now == touched.now && edits == 0 && self.owed > 0 {
                continue;
            }
            touched.selection = selection;
            if now != touched.now && (touched.now != Held::Unknown || !now.is_empty()) {
                self.last = self.last.map(|(edit, _)| (edit, Instant::now()));
                self.stray = None;
            }
            touched.lines = if was_adding { touched.lines.min(now.lines()) } else { now.lines() };
            touched.now = now;
        }
    }

    /// What a touched control was last seen to hold.
    pub fn text_of(&self, key: &NodeKey) -> &str {
        self.touched
            .iter()
            .find(|touched| touched.key == *key)
            .map_or("", |touched| touched.now.text())
    }

    /// Writes the values so far, but none that may be the start of a secret.
    pub fn record(&mut self, journal: &mut Journal) {
        self.record_where(journal, |value| !looks_secret(&format!("{value}{KEY_TAIL}")));
        if let Some(stray) = self.stray.take() {
            journal.add(stray);
        }
    }

    fn record_where(&mut self, journal: &mut Journal, is_ready: impl Fn(&str) -> bool) {
        for touched in &mut self.touched {
            let is_secret = touched.masked || self.secret.contains(&touched.key);
            let has_changed = match (&touched.recorded, &touched.now) {
                // Some toolkits show nothing at all of a masked text.
                _ if is_secret && touched.edited => true,
                // Its length is all that is known of it.
                (_, Held::Long(_)) if touched.edited => true,
                (Held::Unknown, now) => touched.edited && !now.is_empty(),
                (recorded, now) => recorded != now,
            };
            let is_unset_radio = touched.role == Role::RadioButton && touched.now.text() == "false";
            if has_changed && !is_unset_radio && (is_secret || is_ready(touched.now.text())) {
                journal.set_value(
                    &touched.key,
                    touched.value_event(is_secret),
                    !touched.role.takes_text(),
                );
                touched.recorded = touched.now.clone();
            }
        }
    }

    /// Writes what is left, before a command.
    pub fn close(&mut self, journal: &mut Journal) {
        let last = self.touched.iter().rposition(|touched| touched.edited);
        let was_adding = self.last.is_some_and(|(edit, _)| edit == Edit::Adds);
        let is_unread = |at: &usize| {
            let Touched { gone, now, .. } = &self.touched[*at];
            *gone || *now == Held::Unknown || (was_adding && now.is_empty())
        };
        let unread = last
            .filter(|at| self.owed > 0 && !self.is_blind && is_unread(at))
            .map(|at| self.touched.remove(at));
        self.record_where(journal, |_| true);
        if let Some(unread) = unread {
            let is_secret = unread.masked || self.secret.contains(&unread.key);
            let unread = Touched { now: Held::Unknown, ..unread };
            journal.set_value(&unread.key, unread.value_event(is_secret), false);
        }
        self.record(journal);
        let is_secret = |touched: &Touched| touched.masked || self.secret.contains(&touched.key);
        for touched in self.touched.drain(..).filter(is_secret) {
            journal.learn(touched.now.text());
        }
        (self.owed, self.last) = (0, None);
    }
}

impl Touched {
    fn value_event(&self, is_secret: bool) -> Event {
        let mut event = self.event.clone();
        let mut step = event.step.take().unwrap_or(Value::Null);
        let subject = event.subject();
        match &self.now {
            _ if is_secret => event.withhold(),
            Held::Text(value) => {
                event.step = Some(match step["operation"].as_str() {
                    Some("check") if value == "true" => step,
                    Some("check") if value == "false" => {
                        step["operation"] = "uncheck".into();
                        step
                    }
                    Some("check" | "select") if value.is_empty() || value == "mixed" => {
                        stop(format!("{subject} was left with no choice."))
                    }
                    _ => naming::with_value(step, value),
                });
                event.value = Some(value.clone());
            }
            Held::Long(_) => {
                event.step = Some(stop(format!(
                    "{subject} was edited, and holds over {FORM_TEXT} characters."
                )))
            }
            Held::Unknown => {
                event.step = Some(stop(format!(
                    "{subject} was edited, and its value could not be read in time."
                )))
            }
        }
        event
    }
}
