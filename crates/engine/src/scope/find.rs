//! Turns a caller's word for an app into one running app that is in scope.

use std::time::Duration;

use desktop::{App, Deadline, Desktop, Identity, Installed, Launch, Process};

use super::{
    AppInScope, Entry, MAX_APPS, Scope, Standing, has_id, has_name, is_alive, is_deskhand,
};
use crate::secrets::quote;
use crate::text::escape;
use crate::{Code, Error, Result};

pub(super) const LAUNCH_TIME: Duration = Duration::from_secs(30);
/// A program without a window has nothing to be watched through.
pub const LAUNCH_POLL: Duration = Duration::from_millis(15);

/// What may be started when the app is not running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launching {
    Nothing,
    /// The program after `--`.
    Command,
}

/// Those that the word names best: by pid or id, else by exact name, else by any name in any case.
fn best<T>(
    wanted: &str,
    candidates: Vec<T>,
    describe: impl Fn(&T) -> (&Identity, Option<Process>),
) -> Vec<T> {
    let rank = |candidate: &T| {
        let (identity, process) = describe(candidate);
        [
            process.is_some_and(|process| wanted.parse() == Ok(process.pid))
                || has_id(identity, wanted),
            identity.name == wanted,
            identity.name.eq_ignore_ascii_case(wanted),
            has_name(identity, wanted),
        ]
        .iter()
        .position(|holds| *holds)
    };
    let top = candidates.iter().filter_map(&rank).min();
    candidates.into_iter().filter(|candidate| top.is_some() && rank(candidate) == top).collect()
}

fn only<T>(wanted: &str, mut found: Vec<T>, describe: impl Fn(&T) -> String) -> Result<Option<T>> {
    if found.len() <= 1 {
        return Ok(found.pop());
    }
    let each: Vec<_> = found.iter().take(MAX_APPS).map(describe).collect();
    Err(Code::AmbiguousApp.because(format!(
        "{} apps are called {}: {}. Use one of these ids.",
        found.len(),
        quote(wanted),
        each.join(", ")
    )))
}

impl Scope {
    /// Starts the program after `--`, the first time that this is called.
    pub fn launch_command(&mut self, desktop: &dyn Desktop, deadline: &Deadline) -> Result<()> {
        let waiting = self.command.as_mut().filter(|command| !command.was_launched);
        waiting.map_or(Ok(()), |command| command.launch(desktop, deadline))
    }

    /// The running apps in scope, once a program that is starting has shown its window.
    pub fn running(
        &mut self,
        desktop: &dyn Desktop,
        deadline: &Deadline,
    ) -> Result<Vec<AppInScope>> {
        self.launch_command(desktop, deadline)?;
        let apps = match &mut self.command {
            Some(command) => command.await_window(desktop, deadline)?,
            None => desktop.running_apps(deadline)?,
        };
        Ok(apps.into_iter().filter_map(|app| self.admit(desktop, app)).collect())
    }

    /// Installed apps in scope, running or not.
    pub fn installed(&self, desktop: &dyn Desktop, deadline: &Deadline) -> Result<Vec<Installed>> {
        if !self.all_apps && self.entries.iter().all(|entry| matches!(entry, Entry::Running(_))) {
            return Ok(Vec::new());
        }
        let mut installed = desktop.installed_apps(deadline)?;
        installed.retain(|app| {
            matches!(self.standing(desktop, &app.identity, None), Standing::Named | Standing::Swept)
        });
        Ok(installed)
    }

    /// Whether the app is the program after `--`.
    pub fn launched(&self, desktop: &dyn Desktop, app: &App) -> bool {
        self.command
            .as_ref()
            .is_some_and(|command| command.covers(desktop, app.process, &app.identity))
    }

    /// What the program after `--` is called, if it has ended.
    pub fn stopped_command(&self, desktop: &dyn Desktop) -> Option<&Identity> {
        self.command
            .as_ref()
            .filter(|command| !command.is_alive(desktop))
            .map(|command| &command.identity)
    }

    fn find_running(
        &mut self,
        desktop: &dyn Desktop,
        wanted: &str,
        deadline: &Deadline,
    ) -> Result<Option<AppInScope>> {
        let running = self.running(desktop, deadline)?;
        let mut found = best(wanted, running.clone(), |app| (&app.identity, Some(app.process)));
        if found.is_empty()
            && self.command.as_ref().is_some_and(|command| command.is_program(wanted))
        {
            found.extend(running.into_iter().filter(|app| self.launched(desktop, app)));
        }
        only(wanted, found, |app| format!("{} ({})", app.process.pid, escape(&app.identity.name)))
    }

    pub fn find(
        &mut self,
        desktop: &dyn Desktop,
        wanted: &str,
        launching: Launching,
        deadline: &Deadline,
    ) -> Result<AppInScope> {
        if let Some(app) = self.find_running(desktop, wanted, deadline)? {
            return Ok(app);
        }
        let stopped = self
            .command
            .as_mut()
            .filter(|command| command.answers_to(wanted) && !command.is_alive(desktop));
        let Some(command) = stopped.filter(|_| launching == Launching::Command) else {
            return Err(self.not_found(desktop, wanted, deadline));
        };
        command.launch(desktop, deadline)?;
        let running = self.running(desktop, deadline)?;
        running.into_iter().find(|app| self.launched(desktop, app)).ok_or_else(|| {
            match &self.command {
                Some(command) => command.failure(desktop, deadline),
                None => self.not_found(desktop, wanted, deadline),
            }
        })
    }

    pub fn find_installed(
        &self,
        desktop: &dyn Desktop,
        wanted: &str,
        deadline: &Deadline,
    ) -> Result<Option<Identity>> {
        let found = best(wanted, self.installed(desktop, deadline)?, |app| (&app.identity, None));
        let id = |app: &Installed| escape(app.identity.id.as_deref().unwrap_or_default());
        Ok(only(wanted, found, id)?.map(|app| app.identity))
    }

    /// Starts an app that `find_installed` gave, and waits for its window.
    pub fn launch(
        &mut self,
        desktop: &dyn Desktop,
        identity: &Identity,
        deadline: &Deadline,
    ) -> Result<AppInScope> {
        let id = identity.id.clone().unwrap_or_default();
        let launched = desktop.launch(&Launch::Installed(id.clone()), deadline)?;
        let is_it = |app: &App| {
            has_id(&app.identity, &id)
                || launched
                    .is_some_and(|process| desktop.lineage(app.process.pid).contains(&process))
        };
        let with_window = || {
            desktop.running_apps(deadline).map(|apps| {
                let mut own =
                    apps.into_iter().filter(is_it).filter_map(|app| self.admit(desktop, app));
                own.find(|app| app.windows(desktop, deadline).is_ok())
            })
        };
        let found =
            deadline.repeat(LAUNCH_TIME, LAUNCH_POLL, with_window, |app| matches!(app, Ok(None)));
        found.flatten()?.ok_or_else(|| {
            let name = quote(&identity.name);
            Code::NoWindow
                .because(format!("{name} was started, but shows no window yet (cgWindowNotFound)."))
        })
    }

    /// Says nothing of apps outside the scope, not even whether they exist.
    fn not_found(&self, desktop: &dyn Desktop, wanted: &str, deadline: &Deadline) -> Error {
        let quoted = quote(wanted);
        if self.open {
            return Code::NoScope.because(format!(
                "appNotFound({quoted}) in the scope: the person has not allowed this app. They can add --app-name {quoted}, or --all-apps, to deskhand's command line."
            ));
        }
        if self.all_apps
            && let Ok(Some((identity, process))) = self.identify(desktop, wanted, deadline)
            && let Standing::Excluded(kind) = self.standing(desktop, &identity, process)
        {
            return Code::OutOfScope.because(format!(
                "appNotFound({quoted}): deskhand is not allowed to use the app '{}' for safety reasons: it is {kind}. The person can let it in with --app-name.",
                quoted.trim_matches('"')
            ));
        }
        let is_starting = |entry: &Entry| matches!(entry, Entry::Running(process) if wanted.parse() == Ok(process.pid) && is_alive(desktop, *process));
        let cause = match self.entries.iter().any(is_starting) {
            true => {
                "this process is in scope, but has no window yet. get_app_state with wait_for waits for one."
            }
            false => {
                "no running app in scope has this name or id. list_apps shows the scope; --app-name adds to it, with a name that `deskhand list-apps` prints."
            }
        };
        Code::AppNotFound.because(format!("appNotFound({quoted}): {cause}"))
    }

    /// The one running or installed app that the word names, in scope or not.
    pub(super) fn identify(
        &self,
        desktop: &dyn Desktop,
        wanted: &str,
        deadline: &Deadline,
    ) -> Result<Option<(Identity, Option<Process>)>> {
        let running = desktop
            .running_apps(deadline)?
            .into_iter()
            .map(|app| (app.identity, Some(app.process)));
        let mut found = best(wanted, running.collect(), |(identity, process)| (identity, *process));
        if found.is_empty() {
            let installed =
                desktop.installed_apps(deadline)?.into_iter().map(|app| (app.identity, None));
            found = best(wanted, installed.collect(), |(identity, _)| (identity, None));
        }
        found.retain(|(identity, process)| !is_deskhand(identity, *process));
        only(wanted, found, |(identity, process)| match process {
            Some(process) => process.pid.to_string(),
            None => escape(identity.id.as_deref().unwrap_or_default()),
        })
    }
}
