//! `list-apps`, `inspect` and `run-steps`: one forms operation, then exit.
//!
//! Results and the errors of an operation go to stdout. stderr holds no app text and no path.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use desktop::Deadline;
use engine::forms::app_json;
use engine::steps::{MAX_FILE_BYTES, Receipt, Rules, Workflow, read_saved_json};
use engine::text::json_line;
use engine::{Engine, Settings};
use serde_json::{Value, json};

use super::journal::Journal;
use super::scope::OneApp;
use super::{BAD_INPUT, STOPPED, exit_status, print};
use crate::tools::{ToolSet, error_text};

pub const CALL_TIME: Duration = Duration::from_secs(150);

#[derive(clap::Args)]
pub struct Journaled {
    /// Record the command's progress, without content, in this new file
    #[arg(long, value_name = "PATH")]
    receipt: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  deskhand list-apps")]
pub struct ListApps {
    #[command(flatten)]
    journaled: Journaled,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  deskhand inspect --app-name Chromium --max-controls 128")]
pub struct Inspect {
    #[command(flatten)]
    app: OneApp,
    /// How many controls to list
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=128))]
    max_controls: u16,
    /// How much of the window's text to print
    #[arg(long, value_name = "N", default_value_t = 4_000, value_parser = clap::value_parser!(u16).range(0..=16_000))]
    max_text_chars: u16,
    #[command(flatten)]
    journaled: Journaled,
}

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  echo '{"steps":[{"operation":"fill","label":"City","value":"Ghent"}],"expected":"filled_values"}' > steps.json
  deskhand run-steps --app-name Chromium --file steps.json"#)]
pub struct RunSteps {
    #[command(flatten)]
    app: OneApp,
    /// A JSON file with "steps" and, if wanted, "expected"
    #[arg(long, value_name = "FILE")]
    file: PathBuf,
    #[command(flatten)]
    journaled: Journaled,
}

/// What an operation prints, and its receipt if it is a workflow.
pub type Answer = (String, Option<Receipt>);

impl Journaled {
    /// `prepare` checks all input and touches nothing; only what it returns meets the desktop.
    pub fn run<F>(&self, command: &str, prepare: impl FnOnce() -> Result<F>) -> Result<ExitCode>
    where
        F: FnOnce(&Deadline) -> engine::Result<Answer>,
    {
        let deadline = Deadline::new(CALL_TIME, crate::system::cancel_on_interrupt()?);
        let mut journal = Journal::create(self.receipt.as_deref(), command)?;
        let operation = match prepare() {
            Ok(operation) => operation,
            Err(error) => return journal.finish(BAD_INPUT).and(Err(error)),
        };
        journal.intend(&command.replace('-', "_"))?;
        let result = super::progress::during(command, || operation(&deadline));
        let (text, receipt, status) = match result {
            Ok((text, Some(receipt))) if receipt.stopped_by.is_some() => {
                (text, Some(receipt), STOPPED)
            }
            Ok((text, receipt)) => (text, receipt, 0),
            Err(error) => (error_text(&error, ToolSet::Forms), None, exit_status(&error)),
        };
        if let Err(error) =
            print(&text).and(journal.result(&text, receipt.as_ref())).and(journal.finish(status))
        {
            return Ok(super::unreported(&error));
        }
        if status != 0 {
            eprintln!("deskhand: {command} did not finish; stdout has the reason.");
        }
        Ok(status.into())
    }
}

pub fn all_apps(engine: &Engine, deadline: &Deadline) -> engine::Result<Value> {
    Ok(
        json!({ "apps": engine.all_running_apps(deadline)?.iter().map(app_json).collect::<Vec<_>>() }),
    )
}

impl ListApps {
    pub fn run(&self) -> Result<ExitCode> {
        self.journaled.run("list-apps", || {
            let engine = Engine::new(crate::system::desktop(false), Settings::default())?;
            Ok(move |deadline: &Deadline| Ok((json_line(&all_apps(&engine, deadline)?), None)))
        })
    }
}

impl Inspect {
    pub fn run(&self) -> Result<ExitCode> {
        let request = engine::forms::Inspect {
            max_controls: self.max_controls.into(),
            max_text: self.max_text_chars.into(),
            query: None,
        };
        self.journaled.run("inspect", || {
            let mut engine = self.app.engine(false, "deskhand inspect")?;
            Ok(move |deadline: &Deadline| {
                Ok((engine.inspect(self.app.word(), &request, deadline)?, None))
            })
        })
    }
}

impl RunSteps {
    pub fn run(&self) -> Result<ExitCode> {
        self.journaled.run("run-steps", || {
            let workflow = read_saved_json(&read_file(&self.file, MAX_FILE_BYTES)?, |file| {
                if file.get("version").is_given() {
                    return file
                        .get("version")
                        .wrong("marks a recording, which `deskhand replay` runs");
                }
                file.only(&["steps", "expected"])?;
                Workflow::parse(file, Rules::Forms)
            })?;
            let mut engine = self.app.engine(true, "deskhand run-steps")?;
            Ok(move |deadline: &Deadline| {
                let receipt =
                    engine.run_steps(self.app.word(), &workflow, Rules::Forms, deadline)?;
                Ok((json_line(&receipt), Some(receipt)))
            })
        })
    }
}

/// A link could lead to a file that nobody meant to send.
pub fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    ensure!(!path.is_symlink(), "The file has to be a regular file, not a symbolic link.");
    engine::files::read_limited(path, limit).map_err(|error| anyhow!(error.message))
}
