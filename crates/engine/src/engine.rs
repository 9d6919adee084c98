//! One caller's dealings with a desktop: what it may do, and what it has been shown.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use desktop::{App, Cancel, Deadline, Desktop, Process};

use crate::forms::Observation;
use crate::indexes::Indexes;
use crate::lease::Lease;
use crate::ocr::Ocr;
use crate::reader::Reader;
use crate::scope::{AppInScope, Consent, Launching, Scope, ScopeSpec, is_deskhand};
use crate::secrets::Redactor;
use crate::window::Shown;
use crate::{Code, Result};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub scope: ScopeSpec,
    pub allow_actions: bool,
    /// What others are told while this engine holds the lease, such as `deskhand mcp`.
    pub owner: String,
}

/// Called with an action's switch as it begins on a desktop that a person is at. What it returns is
/// dropped when the action is over.
pub type Attendant = Box<dyn Fn(&Cancel) -> Box<dyn Send> + Send>;

pub struct Engine {
    pub(crate) desktop: Arc<dyn Desktop>,
    pub(crate) scope: Scope,
    pub(crate) allow_actions: bool,
    owner: String,
    lease: Option<Lease>,
    attendant: Option<Attendant>,
    /// Knows the secrets that were typed through this engine.
    pub(crate) redactor: Redactor,
    pub(crate) ocr: Ocr,
    pub(crate) indexes: Indexes,
    pub(crate) shown: HashMap<Process, Shown>,
    pub(crate) observation: Option<Observation>,
}

impl Engine {
    pub fn new(desktop: Arc<dyn Desktop>, settings: Settings) -> Result<Self> {
        Ok(Self {
            scope: Scope::new(settings.scope, &*desktop)?,
            desktop,
            allow_actions: settings.allow_actions,
            owner: settings.owner,
            lease: None,
            attendant: None,
            redactor: Redactor::default(),
            ocr: Ocr::default(),
            indexes: Indexes::default(),
            shown: HashMap::new(),
            observation: None,
        })
    }

    pub fn attended_by(self, attendant: Attendant) -> Self {
        Self { attendant: Some(attendant), ..self }
    }

    pub fn allows_actions(&self) -> bool {
        self.allow_actions
    }

    /// Starts the scope's program ahead of the first call, which would otherwise do it.
    pub fn launch_command(&mut self, deadline: &Deadline) -> Result<()> {
        self.scope.launch_command(&*self.desktop, deadline)
    }

    /// Every running app, for the person who is choosing a scope.
    pub fn all_running_apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        let mut apps = self.desktop.running_apps(deadline)?;
        apps.retain(|app| !is_deskhand(&app.identity, Some(app.process)));
        Ok(apps)
    }

    /// The app to ask the person about before `app` can be used, if there is one.
    pub fn consent_needed(&self, app: &str, deadline: &Deadline) -> Result<Option<Consent>> {
        self.scope.consent_needed(&*self.desktop, app, deadline)
    }

    /// Call this only with the person's own yes.
    pub fn allow(&mut self, consent: Consent) {
        self.scope.allow(consent);
    }

    /// Frees the lease, and with it the references that it vouched for.
    pub fn release(&mut self) {
        self.lease = None;
        self.observation = None;
    }

    /// How long until `release` is due for idleness; `None` without a lease.
    pub fn lease_time_left(&self) -> Option<Duration> {
        self.lease.as_ref().map(Lease::time_left)
    }

    /// The caller never got the last reply, so nothing may build on it.
    pub fn reply_was_lost(&mut self) {
        self.release();
        self.shown.clear();
    }

    pub(crate) fn open(&mut self, app: &str, deadline: &Deadline) -> Result<Reader> {
        let found = self.find(app, Launching::Nothing, deadline);
        let is_installed =
            || matches!(self.scope.find_installed(&*self.desktop, app, deadline), Ok(Some(_)));
        match found {
            Err(error) if error.code == Code::AppNotFound && is_installed() => {
                Err(error.and("It is installed; start it first, as get_app_state does."))
            }
            found => Ok(self.reader(found?, deadline)),
        }
    }

    pub(crate) fn find(
        &mut self,
        app: &str,
        launching: Launching,
        deadline: &Deadline,
    ) -> Result<AppInScope> {
        if self.desktop.is_locked(deadline)? {
            return Err(
                Code::ScreenLocked.because("The screen is locked. Ask the person to unlock it.")
            );
        }
        self.scope.find(&*self.desktop, app, launching, deadline)
    }

    pub(crate) fn reader(&self, app: AppInScope, deadline: &Deadline) -> Reader {
        let redactor = match self.shown.get(&app.process) {
            Some(shown) => self.redactor.for_window_of(&shown.redactor),
            None => self.redactor.clone(),
        };
        Reader::new(self.desktop.clone(), app, redactor, deadline.clone())
    }

    /// The one gate to every effect.
    pub(crate) fn with_lease<T>(
        &mut self,
        deadline: &Deadline,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.holding_lease(deadline, |engine| {
            let _watch = engine.attendant.as_ref().map(|attend| attend(deadline.cancel_switch()));
            work(engine).map_err(|error| error.or_interrupted(deadline))
        })
    }

    /// The lease is kept after a success and freed after an error.
    pub(crate) fn holding_lease<T>(
        &mut self,
        deadline: &Deadline,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if !self.allow_actions {
            return Err(Code::ActionsOff.because(
                "This deskhand only reads. The person can add --allow-actions to its command line.",
            ));
        }
        if self.lease.is_none() {
            let seat = self.desktop.seat(deadline)?;
            self.attendant.take_if(|_| seat.private);
            self.lease = Some(Lease::take(&seat.lease_file, &self.owner)?);
        }
        let result = work(self);
        match (&result, &mut self.lease) {
            (Ok(_), Some(lease)) => lease.renew(),
            _ => self.release(),
        }
        result
    }
}
