//! Follows an app's changes, and reads what the person's input has made of its values.

use std::time::{Duration, Instant};

use desktop::{Change, NodeId, State};

use super::{HOLD_BACK, REACTION, Recorder};
use crate::Result;
use crate::record::event::{Event, Kind, stop};
use crate::record::naming;
use crate::record::picture::{Picture, is_item};
use crate::steps::Ability;

const QUIET: Duration = Duration::from_millis(30);
/// Reading the whole window between two letters would miss the last ones.
const QUIET_AFTER_TYPING: Duration = Duration::from_millis(300);

impl Recorder {
    /// Looks at an app's waiting changes, and reads the values that they may have touched.
    pub(super) fn absorb(&mut self, app: usize) {
        let mut has_news = false;
        while let Some(change) = self.apps[app].waiting.pop_front() {
            self.note(app, &change);
            has_news = true;
        }
        if has_news
            && self.current.is_some_and(|(current, _)| current == app)
            && self.edits.owed > 0
        {
            self.read_values();
        }
    }

    pub(super) fn note(&mut self, app: usize, change: &Change) {
        self.apps[app].stir();
        let mut touched = None;
        for (window, picture) in &mut self.apps[app].pictures {
            let field = |picture: &Picture, id: Option<NodeId>| {
                picture.field_at(id?).map(|field| (*window, field))
            };
            match change {
                Change::Structure | Change::Window => picture.moved = true,
                Change::Focus(key) => {
                    picture.focus = picture.tree().find(key);
                    picture.has_lost_focus = picture.focus.is_none();
                    // A radio button changes before it takes the focus.
                    let switch =
                        picture.focus.filter(|id| picture.tree()[*id].is(State::CHECKABLE));
                    touched = touched.or(field(picture, switch));
                }
                Change::Node(key) => {
                    let changed = field(picture, picture.tree().find(key));
                    touched =
                        touched.or(changed.filter(|_| changed == field(picture, picture.focus)));
                }
                Change::Cosmetic => {}
            }
        }
        let Some((window, field)) = touched else { return };
        if self.listener.is_none() && self.enter(app, window) {
            self.edits.expect_unseen();
            self.is_typing = true;
        }
        if self.current == Some((app, window)) && self.edits.is_armed() {
            self.touch(field, self.edits.owed > 0 && matches!(change, Change::Node(_)));
        }
    }

    pub(super) fn read_values(&mut self) {
        if let (Some((app, _)), Some(picture)) = (self.current, self.picture()) {
            let nodes = self.edits.fetch(&self.apps[app].reader, &picture.snapshot.window);
            self.edits.take_in(nodes, false, &mut self.journal);
        }
    }

    /// Reads the app again if it has come to rest.
    pub(super) fn rest(&mut self, app: usize) -> Result<()> {
        let current = self.current.filter(|(current, _)| *current == app).map(|(_, window)| window);
        let is_typing = self.is_typing && current.is_some();
        if !self.apps[app].is_due(if is_typing { QUIET_AFTER_TYPING } else { QUIET }) {
            return Ok(());
        }
        // Silence is also what a busy app sounds like.
        self.apps[app].catch_up();
        self.absorb(app);
        if !self.apps[app].is_due(QUIET) || self.listen(Duration::ZERO)? {
            return Ok(());
        }
        let followed = &mut self.apps[app];
        let window = current
            .and_then(|window| followed.pictures.get(&window))
            .map(|old| old.snapshot.window.clone());
        let pictures = followed.read(current);
        let values = window.map(|window| self.edits.fetch(&followed.reader, &window));
        // Input during the read may show in it.
        if self.listen(HOLD_BACK)? {
            return Ok(());
        }
        pictures.iter().for_each(|picture| self.edits.review(picture, &mut self.journal));
        self.apps[app].keep(pictures);
        self.edits.take_in(values.unwrap_or_default(), true, &mut self.journal);
        if current.is_some() {
            self.record_at_rest();
        }
        Ok(())
    }

    fn record_at_rest(&mut self) {
        let Some(picture) =
            self.current.and_then(|(app, window)| self.apps[app].pictures.get(&window))
        else {
            return self.close_edits();
        };
        self.edits.know_secrets_of(picture);
        let focus = picture.focus;
        // Keys can go to a field that no event has named.
        let field = focus
            .and_then(|focus| picture.field_at(focus))
            .filter(|field| !self.edits.has(picture.key(*field)));
        if let Some(field) = field.filter(|_| self.is_typing && self.edits.owed > 0) {
            self.edits.touch(picture, field, true, false);
            self.read_values();
        }
        self.edits.record(&mut self.journal);
        if self.is_typing {
            self.edits.write_off();
        }
        self.is_typing = false;
        let selection = self.picture().filter(|_| self.is_selecting).and_then(|picture| {
            let item = picture.tree().lineage(focus?).find(|id| is_item(&picture.tree()[*id]))?;
            let list = picture.tree().lineage(item).find(|id| !is_item(&picture.tree()[*id]))?;
            let step = naming::step(&picture.snapshot, item, "press", Ability::Press);
            Some((
                picture.key(list).clone(),
                picture.place(Event::new(Kind::Value, "").replayed_as(step), Some(item)),
            ))
        });
        if let Some((list, event)) = selection {
            self.journal.set_value(&list, event, true);
            self.is_selecting = false;
        }
    }

    /// Waits for the app's next changes; false if it stays silent.
    pub(super) fn await_changes(&mut self) -> bool {
        let Some((app, _)) = self.current else { return false };
        let followed = &mut self.apps[app];
        if followed.waiting.is_empty() && !followed.collect(REACTION) {
            followed.catch_up();
        }
        !followed.waiting.is_empty()
    }

    /// Lets the app handle the edits that came before a command, and writes their values.
    pub(super) fn close_edits(&mut self) {
        if let Some((app, _)) = self.current.filter(|_| self.edits.owed > 0) {
            let started = Instant::now();
            self.read_values();
            while self.edits.is_waiting()
                && started.elapsed() < 4 * REACTION
                && self.await_changes()
            {
                self.absorb(app);
            }
        }
        self.edits.close(&mut self.journal);
        if std::mem::take(&mut self.is_selecting) {
            self.add(
                Event::default().replayed_as(stop(
                    "Keys moved the selection to an item that could not be read in time.",
                )),
                None,
            );
        }
    }
}
