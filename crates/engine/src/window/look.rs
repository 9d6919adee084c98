//! `get_app_state`: finds or launches the app, waits if asked to, and picks the window.

use std::time::Duration;

use desktop::{Deadline, Reach, Window};

use super::{Look, Presentation, Reply};
use crate::act::Actor;
use crate::label::{self, fold};
use crate::reader::{Attention, MAX_TEXT, Reader};
use crate::scope::{AppInScope, LAUNCH_POLL, Launching, is_alive};
use crate::secrets::quote;
use crate::{Code, Engine, Result};

pub const WAIT_TIME: Duration = Duration::from_secs(10);
const STARTING_TIME: Duration = Duration::from_secs(15);
/// A new window is on screen before its app answers for it.
const WAKING_TIME: Duration = Duration::from_millis(1500);

impl Engine {
    pub fn look(
        &mut self,
        app: &str,
        look: &Look,
        presentation: &Presentation,
        deadline: &Deadline,
    ) -> Result<Reply> {
        // A program that was started a moment ago is no app until it has a window.
        let patience = if look.wait_for.is_some() { WAIT_TIME } else { Duration::ZERO };
        let find = || self.find_or_launch(app, deadline);
        let (app, launched) = deadline.repeat(patience, LAUNCH_POLL, find, |found| {
            found.as_ref().is_err_and(|error| error.code == Code::AppNotFound)
        })??;
        let is_first = !self.shown.contains_key(&app.process);
        let is_young = launched || (is_first && self.scope.launched(&*self.desktop, &app));
        let mut reader = self.reader(app, deadline);
        let mut waited_in_vain = false;
        if is_young || look.wait_for.is_some() {
            let mut waiter = Actor::new(reader)?;
            // An app that has just started may be too busy to answer, and is not frozen for that.
            let starting = deadline.within(if is_young { STARTING_TIME } else { Duration::ZERO });
            waited_in_vain = !loop {
                let waited = match &look.wait_for {
                    Some(text) => self.await_text(&mut waiter, look, text),
                    None => await_content(&mut waiter).map(|()| true),
                };
                match waited {
                    Err(error) if error.code == Code::NotResponding && starting.check().is_ok() => {
                    }
                    waited => break waited?,
                }
            };
            reader = waiter.reader;
        }
        self.shown.retain(|process, _| !is_first || is_alive(&*self.desktop, *process));
        let windows = reader.windows()?;
        let window = match look.element {
            Some(index) => {
                let id = self.indexes.element(index, reader.app.process)?.window.id;
                let open = windows.iter().find(|window| window.id == id);
                open.ok_or(
                    Code::StaleElement
                        .because(format!("The window of element {index} has closed.")),
                )?
                .clone()
            }
            None => pick_window(&reader, &windows, look)?,
        };
        let attention = Attention { window: Some(window.id), known: windows };
        let before = std::mem::replace(&mut self.shown_of(&reader).attention, attention);
        let state = self.state(&reader, &window, look, None, presentation);
        // Keys go only to a window that was shown.
        let mut reply = state.inspect_err(|_| self.shown_of(&reader).attention = before)?.reply;
        if let Some(text) = look.wait_for.as_ref().filter(|_| waited_in_vain) {
            let mut error = Code::Timeout.because(format!(
                "{} did not appear within {} s.\n{}",
                quote(text),
                WAIT_TIME.as_secs(),
                reply.text
            ));
            error.jpeg = reply.jpeg.take();
            return Err(error);
        }
        Ok(reply)
    }

    fn find_or_launch(&mut self, app: &str, deadline: &Deadline) -> Result<(AppInScope, bool)> {
        let missing = match self.find(app, Launching::Command, deadline) {
            Err(error) if matches!(error.code, Code::AppNotFound | Code::NoScope) => error,
            found => return Ok((found?, false)),
        };
        match self.scope.find_installed(&*self.desktop, app, deadline) {
            Ok(Some(identity)) if self.allow_actions => self.with_lease(deadline, |engine| {
                Ok((engine.scope.launch(&*engine.desktop, &identity, deadline)?, true))
            }),
            Ok(Some(_)) => {
                Err(missing
                    .and("It is installed, but only --allow-actions lets deskhand launch it."))
            }
            Err(error) if error.code == Code::AmbiguousApp => Err(error),
            _ => Err(missing),
        }
    }

    fn await_text(&mut self, waiter: &mut Actor, look: &Look, text: &str) -> Result<bool> {
        let appeared = waiter.wait_until(WAIT_TIME, |waiter| {
            let reader = &waiter.reader;
            let Some(snapshot) = unless_passing(reader.windows().and_then(|windows| {
                reader.snapshot(&pick_window(reader, &windows, look)?, Reach::Everything, MAX_TEXT)
            }))?
            else {
                return Ok(false);
            };
            if snapshot.mentions(text) || !look.ocr.unwrap_or(snapshot.is_bare()) {
                return Ok(snapshot.mentions(text));
            }
            let lines = reader
                .desktop
                .capture(&snapshot.window, &reader.deadline)
                .map_err(Into::into)
                .and_then(|mut image| self.ocr.read_redacted(reader, &snapshot, &mut image));
            Ok(lines
                .is_ok_and(|lines| lines.iter().any(|line| fold(&line.text).contains(&fold(text)))))
        })?;
        waiter.rest()?;
        Ok(appeared)
    }
}

/// While waiting, a window that is not there yet, or has just closed, is no error.
fn unless_passing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.code, Code::NoWindow | Code::Gone) => Ok(None),
        result => result.map(Some),
    }
}

fn await_content(waiter: &mut Actor) -> Result<()> {
    let is_readable = |waiter: &mut Actor| {
        let snapshot = waiter
            .reader
            .key_window()
            .and_then(|window| waiter.reader.snapshot(&window, Reach::Visible, 0));
        Ok(unless_passing(snapshot)?.is_some_and(|snapshot| !snapshot.is_bare()))
    };
    waiter.wait_until(WAKING_TIME, is_readable)?;
    waiter.rest()
}

fn pick_window(reader: &Reader, windows: &[Window], look: &Look) -> Result<Window> {
    let Some(wanted) = &look.window else { return Ok(windows[0].clone()) };
    let titles: Vec<_> =
        windows.iter().map(|window| reader.redactor.redact(&window.title)).collect();
    let mut found = label::matching(wanted, titles.iter().map(AsRef::as_ref).enumerate());
    if found.is_empty() {
        found.extend((0..windows.len()).filter(|at| fold(&titles[*at]).contains(&fold(wanted))));
    }
    let all = reader.redactor.quote_all(titles.iter().map(AsRef::as_ref));
    match found[..] {
        [only] => Ok(windows[only].clone()),
        [] => Err(Code::NoWindow
            .because(format!("No window is titled {}. The app has {all}.", quote(wanted)))),
        _ => Err(Code::TargetAmbiguous
            .because(format!("Several windows match {}. The app has {all}.", quote(wanted)))),
    }
}
