//! Which apps the person has let deskhand use. Nothing is in scope by implication.

mod app;
mod command;
mod consent;
mod find;
mod sensitive;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::sync::LazyLock;

use desktop::{App, Desktop, Identity, Process};

use crate::label::fold;
use crate::{Code, Result};
pub use app::AppInScope;
use command::Command;
pub use consent::Consent;
pub use find::{LAUNCH_POLL, Launching};

pub const MAX_APPS: usize = 16;

/// The name of our own file, which on macOS and Windows is all that names a renamed deskhand.
static PROGRAM: LazyLock<Option<String>> =
    LazyLock::new(|| Some(std::env::current_exe().ok()?.file_name()?.to_str()?.to_owned()));

/// The scope as the person gave it.
#[derive(Clone, Debug, Default)]
pub struct ScopeSpec {
    /// Pids, or ids of apps as such.
    pub ids: Vec<String>,
    pub names: Vec<String>,
    pub all_apps: bool,
    /// A program to launch, with its arguments.
    pub command: Vec<OsString>,
}

impl ScopeSpec {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && self.names.is_empty() && !self.all_apps && self.command.is_empty()
    }

    pub fn check(&self) -> Result<()> {
        if self.ids.len() + self.names.len() + usize::from(!self.command.is_empty()) > MAX_APPS {
            return Err(
                Code::InvalidInput.because(format!("The scope holds at most {MAX_APPS} apps."))
            );
        }
        let is_bad = |value: &String| {
            value.trim().is_empty()
                || crate::text::units(value) > 256
                || value.starts_with("--")
                || value.contains(char::is_control)
        };
        if self.ids.iter().chain(&self.names).any(is_bad) {
            return Err(Code::InvalidInput.because(
                "An app id or name has 1 to 256 characters, no control character and no leading \"--\".",
            ));
        }
        Ok(())
    }
}

enum Entry {
    /// One running copy. A reused pid is another `Process`.
    Running(Process),
    Id(String),
    Name(String),
}

pub struct Scope {
    entries: Vec<Entry>,
    all_apps: bool,
    /// The person gave no scope, so each app is theirs to allow when it is first asked for.
    open: bool,
    command: Option<Command>,
    /// deskhand and the processes that started it.
    hosts: OnceCell<Vec<Process>>,
}

enum Standing {
    /// The person named or launched this very app.
    Named,
    /// It is in through `--all-apps` or a yes.
    Swept,
    /// Those leave it out, for this reason.
    Excluded(&'static str),
    Outside,
}

impl Scope {
    pub fn new(spec: ScopeSpec, desktop: &dyn Desktop) -> Result<Self> {
        spec.check()?;
        let open = spec.is_empty();
        let ids = spec.ids.iter().filter_map(|id| match id.parse() {
            Ok(pid) => desktop.lineage(pid).first().copied().map(Entry::Running),
            Err(_) => Some(Entry::Id(id.clone())),
        });
        let entries = ids.chain(spec.names.into_iter().map(Entry::Name)).collect();
        let command = (!spec.command.is_empty()).then(|| Command::new(spec.command));
        Ok(Self { entries, all_apps: spec.all_apps, open, command, hosts: OnceCell::new() })
    }

    /// Whether the person gave no scope.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Whether the person named this app as such.
    pub fn names(&self, identity: &Identity) -> bool {
        self.has_entry(identity, None)
    }

    fn has_entry(&self, identity: &Identity, process: Option<Process>) -> bool {
        self.entries.iter().any(|entry| match entry {
            Entry::Running(running) => process == Some(*running),
            Entry::Id(id) => has_id(identity, id),
            Entry::Name(name) => has_name(identity, name),
        })
    }

    fn standing(
        &self,
        desktop: &dyn Desktop,
        identity: &Identity,
        process: Option<Process>,
    ) -> Standing {
        if is_deskhand(identity, process) {
            return Standing::Outside;
        }
        let named = self.has_entry(identity, process);
        let launched = || {
            process
                .zip(self.command.as_ref())
                .is_some_and(|(process, command)| command.covers(desktop, process, identity))
        };
        // With no scope given, an entry is only a yes to a question.
        if (named && !self.open) || launched() {
            Standing::Named
        } else if !named && !self.all_apps {
            Standing::Outside
        } else {
            self.exclusion(desktop, identity, process).map_or(Standing::Swept, Standing::Excluded)
        }
    }

    /// Why the app is in scope only where the person names it on the command line.
    fn exclusion(
        &self,
        desktop: &dyn Desktop,
        identity: &Identity,
        process: Option<Process>,
    ) -> Option<&'static str> {
        let hosts = self.hosts.get_or_init(|| desktop.lineage(std::process::id()));
        let is_host = process.is_some_and(|process| hosts.contains(&process));
        sensitive::kind(identity).or(is_host.then_some("the app that runs deskhand"))
    }

    fn admit(&self, desktop: &dyn Desktop, app: App) -> Option<AppInScope> {
        match self.standing(desktop, &app.identity, Some(app.process)) {
            Standing::Named => Some(AppInScope { app, named: true }),
            Standing::Swept => Some(AppInScope { app, named: false }),
            Standing::Excluded(_) | Standing::Outside => None,
        }
    }
}

/// deskhand's own windows are where the person approves things, so no tool may reach them.
pub fn is_deskhand(identity: &Identity, process: Option<Process>) -> bool {
    process.is_some_and(|process| process.pid == std::process::id())
        || has_name(identity, "deskhand")
        || PROGRAM.as_ref().is_some_and(|program| has_name(identity, program))
}

pub fn is_alive(desktop: &dyn Desktop, process: Process) -> bool {
    desktop.lineage(process.pid).first() == Some(&process)
}

fn has_id(identity: &Identity, id: &str) -> bool {
    let id = id.strip_suffix(".desktop").unwrap_or(id);
    identity.id.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(id))
}

fn has_name(identity: &Identity, name: &str) -> bool {
    let name = fold(name.trim());
    // A launcher script often has its program's name less the ending.
    let is_called = |own: &String| {
        fold(own).strip_prefix(&name).is_some_and(|rest| ["", ".bin", ".exe"].contains(&rest))
    };
    [&identity.name].into_iter().chain(&identity.aliases).chain(&identity.id).any(is_called)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_answers_to_its_name_id_and_program_but_to_no_part_of_one() {
        let calc = Identity {
            id: Some("libreoffice-calc".into()),
            name: "LibreOffice Calc".into(),
            aliases: vec!["soffice.bin".into()],
            terminal: false,
        };
        for name in ["libreoffice calc", "LibreOffice-Calc", "soffice", "soffice.bin"] {
            assert!(has_name(&calc, name), "{name}");
        }
        assert!(!["LibreOffice", "Calc", "soff"].iter().any(|name| has_name(&calc, name)));
    }
}
