//! Puts the person's input and the apps' events together.
//!
//! Input to anything but a followed window is dropped unseen. Input whose meaning is in doubt
//! becomes a stop, never a guess.

mod clicks;
mod keys;
mod values;

use std::collections::VecDeque;
use std::time::Duration;

use desktop::{Deadline, Gesture, GestureKind, Gestures, NodeId, WindowId};
use serde_json::json;

use super::edits::Edits;
use super::event::{Event, Kind, stop};
use super::followed::Followed;
use super::journal::Journal;
use super::picture::Picture;
use crate::{Code, Result};

const TICK: Duration = Duration::from_millis(20);
/// While a value is on its way, every moment before the next command counts.
const QUICK_TICK: Duration = Duration::from_millis(2);
/// An app's reaction can overtake the report of the input that caused it.
const HOLD_BACK: Duration = Duration::from_millis(3);
/// How long an app may stay silent before an input counts as having had no effect.
const REACTION: Duration = Duration::from_millis(250);

pub struct Recorder {
    pub journal: Journal,
    apps: Vec<Followed>,
    /// `None` where only values are recorded.
    listener: Option<Box<dyn Gestures>>,
    gestures: VecDeque<Gesture>,
    /// The app and window that had the last input.
    current: Option<(usize, WindowId)>,
    edits: Edits,
    is_typing: bool,
    /// Keys have moved the selection in a list, to an item that is not known yet.
    is_selecting: bool,
    last_click: Option<clicks::Click>,
}

impl Recorder {
    pub fn new(
        mut journal: Journal,
        apps: Vec<Followed>,
        listener: Option<Box<dyn Gestures>>,
    ) -> Self {
        let mut edits = Edits::default();
        for picture in apps.iter().flat_map(|app| app.pictures.values()) {
            edits.review(picture, &mut journal);
        }
        Self {
            journal,
            apps,
            listener,
            gestures: VecDeque::new(),
            current: None,
            edits,
            is_typing: false,
            is_selecting: false,
            last_click: None,
        }
    }

    /// Deals with what has happened, or waits a moment. True if there was nothing to do.
    pub fn turn(&mut self) -> Result<bool> {
        self.apps.iter_mut().for_each(Followed::renew_deadline);
        let has_changes = self
            .apps
            .iter_mut()
            .fold(false, |any, app| app.collect(Duration::ZERO) | any | !app.waiting.is_empty());
        let patience = match (has_changes, self.edits.owed) {
            (true, _) => HOLD_BACK,
            (false, 1..) if self.edits.is_armed() => QUICK_TICK,
            (false, _) => TICK,
        };
        let has_input = self.listen(patience)?;
        if let Some(gesture) = self.gestures.pop_front() {
            self.handle(gesture);
        } else {
            for app in 0..self.apps.len() {
                self.absorb(app);
                self.rest(app)?;
            }
        }
        self.journal.save()?;
        Ok(!has_input
            && !has_changes
            && self.gestures.is_empty()
            && !self.apps.iter().any(Followed::is_stirred))
    }

    pub fn has_apps(&mut self) -> Result<bool> {
        if self.apps.iter().any(|app| !app.pictures.is_empty() || app.reader.is_alive()) {
            return Ok(true);
        }
        // When the desktop goes, the apps go with it, and that is no orderly end.
        self.listen(REACTION).map(|_| false)
    }

    /// Deals with the input that has come, and writes the last values.
    pub fn finish(&mut self, reason: &str) -> Result<()> {
        let _ = self.listen(TICK);
        while let Some(gesture) = self.gestures.pop_front() {
            self.handle(gesture);
        }
        self.close_edits();
        self.journal.add(Event::new(Kind::End, reason));
        self.journal.save()
    }

    /// Whether input to a followed app is waiting.
    fn listen(&mut self, patience: Duration) -> Result<bool> {
        let Some(listener) = &mut self.listener else {
            std::thread::sleep(patience);
            return Ok(false);
        };
        let failed = |cause| {
            Code::Failed
                .because(format!("The listener failed, so the recording has ended. {cause}"))
        };
        let mut wait =
            Deadline::after(if self.gestures.is_empty() { patience } else { Duration::ZERO });
        while let Some(gesture) = listener.next(&wait).map_err(failed)? {
            let is_followed =
                |(pid, _)| self.apps.iter().any(|app| app.reader.app.process.pid == pid);
            if gesture.target.is_none_or(is_followed) {
                self.gestures.push_back(gesture);
                wait = Deadline::after(Duration::ZERO);
            }
        }
        Ok(!self.gestures.is_empty())
    }

    fn picture(&self) -> Option<&Picture> {
        self.current.and_then(|(app, window)| self.apps[app].pictures.get(&window))
    }

    fn picture_mut(&mut self) -> Option<&mut Picture> {
        self.current.and_then(|(app, window)| self.apps[app].pictures.get_mut(&window))
    }

    fn add(&mut self, event: Event, target: Option<NodeId>) {
        if let Some(event) = self.picture().map(|picture| picture.place(event, target)) {
            self.journal.add(event);
        }
    }

    /// Adds an event after which the window may be another.
    fn command(&mut self, event: Event, target: Option<NodeId>) {
        self.close_edits();
        self.add(event, target);
        if let Some(picture) = self.picture_mut() {
            picture.commanded = true;
        }
    }

    fn touch(&mut self, field: NodeId, edited: bool) {
        if let Some(picture) =
            self.current.and_then(|(app, window)| self.apps[app].pictures.get(&window))
        {
            self.edits.touch(picture, field, edited, true);
        }
    }

    fn handle(&mut self, gesture: Gesture) {
        let Some((pid, window)) = gesture.target else { return self.unplaced(&gesture.kind) };
        let Some(app) = self.apps.iter().position(|app| app.reader.app.process.pid == pid) else {
            return;
        };
        let is_key = matches!(gesture.kind, GestureKind::Command(_) | GestureKind::Typed);
        let window = if is_key { self.apps[app].taker_of_keys(window) } else { window };
        // A screen locker takes the keys and leaves the focus where it was.
        let reader = &self.apps[app].reader;
        let Ok(is_locked) = reader.desktop.is_locked(&reader.deadline) else {
            self.close_edits();
            return self.add_unread_window(app);
        };
        if is_locked || !self.enter(app, window) {
            return;
        }
        self.is_typing = false;
        match gesture.kind {
            GestureKind::Click { at, button } => self.click(at, button),
            GestureKind::Scroll { at, direction } => self.scroll(at, direction),
            GestureKind::Command(chord) if !chord.is_printable() => self.key(chord),
            GestureKind::Command(_) | GestureKind::Typed => self.typed(),
        }
        self.apps[app].note_input();
    }

    /// Input whose window may have been gone before the system could be asked.
    fn unplaced(&mut self, kind: &GestureKind) {
        let is_click = matches!(kind, GestureKind::Click { .. });
        if is_click && self.picture().is_some_and(|picture| picture.open_popup().is_some()) {
            let step = stop("A menu was closed by a click that could not be placed.");
            self.command(Event::default().replayed_as(step), None);
        } else if let Some(app) = self.apps.iter_mut().position(Followed::has_window_news) {
            self.close_edits();
            self.add_unread_window(app);
        }
    }

    fn add_unread_window(&mut self, app: usize) {
        let step = stop("Input went to a window that could not be read in time.");
        let app = self.apps[app].reader.app.identity.name.clone();
        self.journal.add(Event { app, ..Event::default().replayed_as(step) });
    }

    /// Makes a window the current one. False if it has no picture.
    fn enter(&mut self, app: usize, window: WindowId) -> bool {
        let has_picture = self.apps[app].pictures.contains_key(&window);
        if has_picture && self.current == Some((app, window)) {
            return true;
        }
        self.close_edits();
        if !has_picture && let Err(code) = self.read_late(app, window) {
            if code != Code::OutOfScope {
                self.add_unread_window(app);
            }
            return false;
        }
        // The steps file marks a change of app by its name, which two copies of one app share.
        let name = |app: usize| &self.apps[app].reader.app.identity.name;
        let left = self.current.replace((app, window));
        let is_twin = left.is_some_and(|(left, _)| left != app && name(left) == name(app));
        let left = left.filter(|left| left.0 == app && left.1 != window);
        self.last_click = None;
        let is_new = self.apps[app].familiar.insert(window);
        let Some(picture) = self.picture() else { return false };
        let mut event = picture.place(Event::new(Kind::Window, ""), None);
        if is_new && !is_twin {
            let can_wait = picture.snapshot.window.modal
                && event.window == picture.snapshot.window.title
                && !event.window.trim().is_empty();
            event.step =
                can_wait.then(|| json!({ "operation": "wait_for", "value": event.window }));
            self.journal.add(event);
        } else if is_twin || left.is_some_and(|(_, left)| self.apps[app].window(left).is_some()) {
            event.step = Some(stop(format!(
                "The next steps are in the window {}.",
                crate::quote(&event.window)
            )));
            self.journal.add(event);
        }
        true
    }

    /// Reads a window to which input has gone already.
    fn read_late(&mut self, app: usize, window: WindowId) -> Result<(), Code> {
        let followed = &mut self.apps[app];
        let in_scope = followed.reader.windows().map_err(|error| error.code)?;
        let Some(window) = in_scope.into_iter().find(|open| open.id == window) else {
            return Err(followed.window(window).map_or(Code::Gone, |_| Code::OutOfScope));
        };
        let picture = Picture::take(&followed.reader, &window).map_err(|error| error.code)?;
        self.edits.review(&picture, &mut self.journal);
        followed.pictures.insert(window.id, Picture { late: true, ..picture });
        Ok(())
    }
}
