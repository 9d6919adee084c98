//! Records what a person does in the apps in scope, and replays it by label.
//!
//! A recording keeps what input meant, never the keys that were typed: back ends do not report
//! them, and values are read from the controls.

mod boil;
mod edits;
mod event;
mod followed;
mod held;
mod journal;
mod naming;
mod picture;
mod recorder;
mod replay;
mod script;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use desktop::{Cancel, Deadline, Listen};

use crate::scope::{AppInScope, Launching, MAX_APPS};
use crate::secrets::Redactor;
use crate::{Code, Engine, Error, Result};
use event::Header;
use followed::Followed;
pub use journal::Files;
use journal::Journal;
use recorder::Recorder;
pub use script::Script;

pub const MAX_DURATION: Duration = Duration::from_secs(30 * 60);
const MAX_EVENTS: usize = 20_000;
/// How long a status waits for the recorder to catch up.
const CATCH_UP: Duration = Duration::from_secs(1);

/// The apps that a recording would cover.
pub struct Subjects {
    apps: Vec<AppInScope>,
    /// A person is at this desktop.
    pub is_attended: bool,
}

impl Subjects {
    /// Quoted, and safe to show.
    pub fn names(&self) -> String {
        let names: Vec<_> = self.apps.iter().map(|app| crate::quote(&app.identity.name)).collect();
        names.join(", ")
    }
}

pub struct Plan {
    pub files: Files,
    pub limit: Duration,
    /// Do not listen to clicks and keys, even where that is possible.
    pub values_only: bool,
    /// Whether the person can still see that they are being recorded. Dropped at the end.
    pub sign: Option<Box<dyn Fn() -> bool + Send>>,
    /// Ends the recording.
    pub stop: Cancel,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Stopped,
    TimeLimit,
    EventLimit,
    AppsClosed,
    Failed(Error),
}

impl Ending {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::TimeLimit => "time_limit",
            Self::EventLimit => "event_limit",
            Self::AppsClosed => "apps_closed",
            Self::Failed(_) => "failed",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub events: usize,
    pub steps: usize,
    pub ending: Option<Ending>,
    /// The last time at which the recorder had nothing left to do.
    idle_at: Option<Instant>,
}

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    changed: Condvar,
}

impl Shared {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A recording, running or over. Dropping it ends it.
pub struct Recording {
    pub files: Files,
    /// Seconds since the Unix epoch.
    pub start_time: f64,
    pub started: Instant,
    pub limit: Duration,
    /// Why clicks and keys are not seen, if they are not.
    pub blindness: Option<String>,
    shared: Arc<Shared>,
    stop: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Engine {
    /// One app, or else all that are running and in scope.
    pub fn subjects(&mut self, app: Option<&str>, deadline: &Deadline) -> Result<Subjects> {
        let apps = match app {
            Some(app) => vec![self.find(app, Launching::Nothing, deadline)?],
            None => self.scope.running(&*self.desktop, deadline)?,
        };
        if apps.is_empty() {
            return Err(Code::AppNotFound
                .because("No app in scope is running, so there is nothing to record."));
        }
        let apps: Vec<_> =
            apps.into_iter().filter_map(AppInScope::for_recording).take(MAX_APPS).collect();
        if apps.is_empty() {
            return Err(Code::OutOfScope.because("Terminals, password managers and the system's security prompts are never recorded."));
        }
        Ok(Subjects { apps, is_attended: !self.desktop.seat(deadline)?.private })
    }

    /// Call this only on the person's own word, where there is a person.
    pub fn record(&self, subjects: Subjects, plan: Plan, deadline: &Deadline) -> Result<Recording> {
        let redactor = Redactor::default();
        let names = subjects
            .apps
            .iter()
            .map(|app| redactor.redact(&app.identity.name).into_owned())
            .collect();
        let apps = subjects
            .apps
            .into_iter()
            .map(|app| Followed::start(self.reader(app, deadline)))
            .collect::<Result<_>>()?;
        let (listener, blindness) =
            match (!plan.values_only).then(|| self.desktop.listen(Listen::Gestures, deadline)) {
                Some(Ok(listener)) => (Some(listener), None),
                Some(Err(desktop::Error::Unsupported(why))) => {
                    (None, Some(format!("Only values are recorded, not clicks or keys. {why}")))
                }
                Some(Err(error)) => return Err(error.into()),
                None => (None, Some("Only values are recorded, not clicks or keys.".into())),
            };
        let header = Header::new(names, listener.is_none());
        let start_time = header.start_time;
        let recorder = Recorder::new(Journal::create(&plan.files, header)?, apps, listener);
        let (files, shared, stop) =
            (plan.files.clone(), Arc::<Shared>::default(), plan.stop.clone());
        let (own_shared, limit) = (shared.clone(), plan.limit);
        let thread = std::thread::spawn(move || run(recorder, plan, &own_shared));
        Ok(Recording {
            files,
            start_time,
            started: Instant::now(),
            limit,
            blindness,
            shared,
            stop,
            thread: Some(thread),
        })
    }
}

fn run(mut recorder: Recorder, plan: Plan, shared: &Shared) {
    let started = Instant::now();
    let mut turn = || -> Result<Option<Ending>> {
        let began = Instant::now();
        let is_idle = recorder.turn()?;
        let mut progress = shared.progress();
        (progress.events, progress.steps) =
            (recorder.journal.event_count(), recorder.journal.step_count());
        progress.idle_at = if is_idle { Some(began) } else { progress.idle_at };
        drop(progress);
        shared.changed.notify_all();
        Ok(match () {
            () if plan.stop.is_cancelled() => Some(Ending::Stopped),
            () if plan.sign.as_ref().is_some_and(|is_up| !is_up()) => {
                return Err(Code::Failed.because(
                    "The sign that shows the recording is gone, so the recording has ended.",
                ));
            }
            () if started.elapsed() >= plan.limit.min(MAX_DURATION) => Some(Ending::TimeLimit),
            () if recorder.journal.event_count() >= MAX_EVENTS => Some(Ending::EventLimit),
            () if !recorder.has_apps()? => Some(Ending::AppsClosed),
            () => None,
        })
    };
    let ending = loop {
        if let Some(ending) = turn().unwrap_or_else(|error| Some(Ending::Failed(error))) {
            break ending;
        }
    };
    let ending = recorder.finish(ending.word()).map_or_else(Ending::Failed, |()| ending);
    let (events, steps) = (recorder.journal.event_count(), recorder.journal.step_count());
    drop((recorder, plan));
    *shared.progress() = Progress { events, steps, ending: Some(ending), idle_at: None };
    shared.changed.notify_all();
}

impl Recording {
    /// Waits briefly until all that has happened is in the files, and says whether it is.
    pub fn progress(&self) -> (Progress, bool) {
        let asked = Some(Instant::now());
        let is_behind =
            |progress: &mut Progress| progress.ending.is_none() && progress.idle_at < asked;
        let waited =
            self.shared.changed.wait_timeout_while(self.shared.progress(), CATCH_UP, is_behind);
        let (progress, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        let mut progress = progress.clone();
        if progress.ending.is_none() && self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
            progress.ending = Some(Ending::Failed(
                Code::Failed.because("deskhand hit a bug of its own, so the recording has ended."),
            ));
        }
        (progress, !wait.timed_out())
    }

    /// Returns once it has ended and its files are complete.
    pub fn wait(&mut self) {
        // A panic there has been printed already, and shows in `progress`.
        let _ = self.thread.take().map(JoinHandle::join);
    }

    pub fn stop(&mut self) {
        self.stop.cancel();
        self.wait();
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.stop();
    }
}
