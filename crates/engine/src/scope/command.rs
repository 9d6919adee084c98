//! The program after `--`: in scope with whatever it starts, and started again when it is asked for.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use desktop::{App, Deadline, Desktop, Identity, Launch, Process};

use super::find::{LAUNCH_POLL, LAUNCH_TIME};
use super::{has_id, has_name, sensitive};
use crate::{Code, Error, Result};

/// How long after its end a program's exit status may come.
const STATUS_TIME: Duration = Duration::from_secs(1);

pub struct Command {
    words: Vec<OsString>,
    process: Option<Process>,
    /// What it was called when it last had a window; its program's name until then.
    pub identity: Identity,
    last_pid: Option<u32>,
    pub was_launched: bool,
    /// It has been started and has shown no window yet.
    starting: bool,
}

impl Command {
    pub fn new(words: Vec<OsString>) -> Self {
        let identity = Identity { name: program_name(&words), ..Identity::default() };
        Self {
            words,
            process: None,
            identity,
            last_pid: None,
            was_launched: false,
            starting: false,
        }
    }

    pub fn launch(&mut self, desktop: &dyn Desktop, deadline: &Deadline) -> Result<()> {
        self.process = desktop.launch(&Launch::Command(self.words.clone()), deadline)?;
        (self.was_launched, self.starting) = (true, true);
        Ok(())
    }

    pub fn is_alive(&self, desktop: &dyn Desktop) -> bool {
        self.process.is_some_and(|process| super::is_alive(desktop, process))
    }

    /// Launchers and scripts put the window in a child process. A terminal or password manager
    /// that the program opens was not the person's choice, though.
    pub fn covers(&self, desktop: &dyn Desktop, process: Process, identity: &Identity) -> bool {
        self.process.is_some_and(|launched| {
            launched == process
                || (desktop.lineage(process.pid).contains(&launched)
                    && sensitive::kind(identity).is_none())
        })
    }

    /// The running apps, once a program that is starting has shown its window, ended or had its time.
    pub fn await_window(&mut self, desktop: &dyn Desktop, deadline: &Deadline) -> Result<Vec<App>> {
        let has_window =
            |app: &App| desktop.windows(&app.process, deadline).is_ok_and(|all| !all.is_empty());
        let is_own = |app: &App| {
            self.covers(desktop, app.process, &app.identity) && (!self.starting || has_window(app))
        };
        let list =
            || desktop.running_apps(deadline).map(|apps| (apps.iter().position(is_own), apps));
        let listed = deadline.repeat(LAUNCH_TIME, LAUNCH_POLL, list, |listed| {
            matches!(listed, Ok((None, _))) && self.starting && self.is_alive(desktop)
        });
        let (own, apps) = listed.flatten()?;
        if let Some(app) = own.map(|own| &apps[own]) {
            (self.identity, self.last_pid) = (app.identity.clone(), Some(app.process.pid));
        }
        self.starting = false;
        Ok(apps)
    }

    /// Why it has no window although it was started.
    pub fn failure(&self, desktop: &dyn Desktop, deadline: &Deadline) -> Error {
        let status = self.process.filter(|_| !self.is_alive(desktop)).and_then(|ended| {
            let ask = || desktop::children::exit_status(ended.pid);
            deadline.repeat(STATUS_TIME, LAUNCH_POLL, ask, Option::is_none).ok()?
        });
        Code::NoWindow.because(match status.filter(|status| !status.success()) {
            Some(status) => format!("The program was started, but it failed ({status}). Its output is dropped; run it yourself to see why."),
            None => "The program was started, but it ended or showed no window. If it hands over to a copy that is already running, name that copy with --app-name.".into(),
        })
    }

    pub fn is_program(&self, wanted: &str) -> bool {
        program_name(&self.words).eq_ignore_ascii_case(wanted)
    }

    pub fn answers_to(&self, wanted: &str) -> bool {
        self.is_program(wanted)
            || has_id(&self.identity, wanted)
            || has_name(&self.identity, wanted)
            || wanted.parse().is_ok_and(|pid| self.last_pid == Some(pid))
    }
}

fn program_name(words: &[OsString]) -> String {
    let program = words.first().and_then(|program| Path::new(program).file_name());
    program.unwrap_or_default().to_string_lossy().into_owned()
}
