//! Waits for an app on its events: for its first reaction, then for a short quiet spell.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use desktop::{Change, Deadline, NodeKey};

use super::Actor;
use crate::Result;

pub const FIRST_CHANGE: Duration = Duration::from_millis(500);
const QUIET: Duration = Duration::from_millis(10);
/// An app that showed a write at once has run its handlers; only its idle work is left.
const QUIET_AFTER_ANSWER: Duration = Duration::from_millis(5);
/// A new window is mapped before it is filled and painted.
const QUIET_AFTER_WINDOW: Duration = Duration::from_millis(60);
/// For apps that never rest.
const RESTLESS: Duration = Duration::from_millis(500);
/// For apps that are still at work when nothing is left to do.
const LINGERING: Duration = Duration::from_secs(3);
/// Some toolkits change some things without an event, so a wait looks again this often.
const RECHECK: Duration = Duration::from_millis(50);
const MAX_NODES: usize = 256;

/// What the app has reported.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub anything: bool,
    pub nodes: HashSet<NodeKey>,
    pub focus: Option<NodeKey>,
    pub structure: bool,
    pub window: bool,
}

impl Seen {
    fn note(&mut self, change: Change) {
        self.anything = true;
        match change {
            Change::Node(key) if self.nodes.len() < MAX_NODES => drop(self.nodes.insert(key)),
            Change::Node(_) | Change::Structure => self.structure = true,
            Change::Focus(key) => self.focus = Some(key),
            Change::Window => self.window = true,
            Change::Cosmetic => {}
        }
    }

    /// More than the focus or the looks changed.
    pub fn substance(&self) -> bool {
        self.structure || self.window || !self.nodes.is_empty()
    }
}

impl Actor {
    /// Notes the next change and all that are waiting behind it; false if none came.
    fn await_change(&mut self, until: &Deadline) -> bool {
        let Some(first) = self.changes.next(until) else { return false };
        self.last_stir = Instant::now();
        let now = Deadline::after(Duration::ZERO);
        for change in
            [first].into_iter().chain(std::iter::from_fn(|| self.changes.next(&now)).take(100_000))
        {
            self.unreviewed.note(change.clone());
            self.seen.note(change);
        }
        true
    }

    fn listen_until(&mut self, end: Instant) {
        let end = self.reader.deadline.within(end.saturating_duration_since(Instant::now()));
        while self.await_change(&end) && !end.remaining().is_zero() {}
    }

    /// Notes all that the app has reported so far.
    pub fn catch_up(&mut self) -> Result<()> {
        self.changes.catch_up(&self.reader.deadline)?;
        self.await_change(&Deadline::after(Duration::ZERO));
        Ok(())
    }

    /// Asks `probe` now and after each change, until it has an answer or `patience` runs out.
    pub fn wait_for<T>(
        &mut self,
        patience: Duration,
        mut probe: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let end = self
            .reader
            .deadline
            .within(patience + self.effect_due.saturating_duration_since(Instant::now()));
        loop {
            if let Some(answer) = probe(self)? {
                return Ok(Some(answer));
            }
            self.reader.deadline.check()?;
            if end.remaining().is_zero() {
                return Ok(None);
            }
            self.await_change(&end.within(RECHECK));
        }
    }

    pub fn wait_until(
        &mut self,
        patience: Duration,
        mut holds: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<bool> {
        Ok(self.wait_for(patience, |actor| Ok(holds(actor)?.then_some(())))?.is_some())
    }

    /// Waits for the app's reaction to an effect, and then until it rests.
    pub fn settle(&mut self, reacted: impl Fn(&Seen) -> bool) -> Result<()> {
        self.wait_until(FIRST_CHANGE, |actor| Ok(reacted(&actor.seen)))?;
        // An earlier change may have been a clock or a progress bar, not the effect.
        self.listen_until(self.effect_due);
        self.rest()
    }

    /// Waits until the app has stopped reacting. What was done stays done if it ends or freezes.
    pub fn linger(&mut self) {
        let end = self.reader.deadline.within(LINGERING);
        self.start_afresh();
        while self.settle(Seen::substance).is_ok() && self.seen.substance() && end.check().is_ok() {
            self.start_afresh();
        }
    }

    /// Waits until the app is idle and has been quiet for a moment.
    pub fn rest(&mut self) -> Result<()> {
        let end = self.reader.deadline.within(RESTLESS);
        loop {
            self.catch_up()?;
            let quiet = if self.seen.window { QUIET_AFTER_WINDOW } else { QUIET };
            if !self.await_change(&end.within(quiet.saturating_sub(self.last_stir.elapsed()))) {
                // Silence is also what a busy app sounds like.
                self.changes.catch_up(&self.reader.deadline)?;
                if !self.await_change(&Deadline::after(Duration::ZERO)) {
                    return Ok(());
                }
            }
            if end.remaining().is_zero() {
                return Ok(self.reader.deadline.check()?);
            }
        }
    }

    /// Waits out the quiet spell that began at `start`; false if the app reported a change in it.
    pub fn stayed_quiet(&mut self, start: Instant) -> Result<bool> {
        self.listen_until(start + QUIET_AFTER_ANSWER);
        self.catch_up()?;
        Ok(!self.unreviewed.substance())
    }

    /// Waits for the next change, or until it is time to look again anyway.
    pub fn pause(&mut self) -> Result<()> {
        self.await_change(&self.reader.deadline.within(RECHECK));
        Ok(self.reader.deadline.check()?)
    }

    /// All that the app has reported since this was last asked.
    pub fn take_seen(&mut self) -> Seen {
        self.start_afresh();
        std::mem::take(&mut self.unreviewed)
    }

    /// Sets aside what came before, so that what is seen next is a reaction.
    pub fn start_afresh(&mut self) {
        self.await_change(&Deadline::after(Duration::ZERO));
        self.seen = Seen::default();
        self.unanswered = false;
    }
}
