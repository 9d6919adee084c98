//! `--receipt`: a record of how far a command got, which survives a crash and holds no content.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Instant, SystemTime};

use anyhow::{Result, anyhow};
use engine::steps::Receipt;
use serde_json::{Value, json};

pub struct Journal {
    file: Option<File>,
    /// The next record, as far as it is known.
    record: Value,
    started: Instant,
}

impl Journal {
    /// Without a path it records nothing.
    pub fn create(path: Option<&Path>, command: &str) -> Result<Self> {
        let file = path.map(engine::files::create_private).transpose();
        let file = file.map_err(|cause| {
            anyhow!("The receipt has to be a new file, and cannot be made: {}.", cause.kind())
        })?;
        let record = json!({
            "sequence": 0,
            "schemaVersion": 2,
            "command": command,
            "phase": "started",
            "status": "incomplete",
            "startedAt": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "elapsedMs": 0,
            "toolCallAttempts": 0,
            "toolResultsReceived": 0,
            "manifestRequests": 0,
            "discoveryAttempts": 0,
            "pendingOperation": null,
            "workflow": null,
            "returnedTextBytes": 0,
            "actualHostUsage": null,
            "comparisonBaseline": null,
            "claimedSavings": null,
        });
        let mut journal = Self { file, record, started: Instant::now() };
        journal.write("started")?;
        Ok(journal)
    }

    /// On disk before the operation starts, so that its absence proves that nothing ran.
    pub fn intend(&mut self, operation: &str) -> Result<()> {
        let counter =
            if operation == "list_apps" { "discoveryAttempts" } else { "toolCallAttempts" };
        self.record[counter] = 1.into();
        self.record["pendingOperation"] = operation.into();
        self.write("intent")
    }

    pub fn result(&mut self, text: &str, receipt: Option<&Receipt>) -> Result<()> {
        self.record["toolResultsReceived"] = self.record["toolCallAttempts"].clone();
        self.record["pendingOperation"] = Value::Null;
        self.record["returnedTextBytes"] = text.len().into();
        self.record["workflow"] = json!(receipt.map(|receipt| json!({
            "status": receipt.status,
            "actions": receipt.actions,
            "completedSteps": receipt.completed_steps,
            "checks": receipt.checks.len(),
            "checksMatched": receipt.checks.iter().filter(|check| check.matched).count(),
            "observations": receipt.observations,
            "modelCalls": receipt.model_calls,
            "uncertainAction": receipt.uncertain_action,
        })));
        self.write("result")
    }

    pub fn finish(&mut self, exit_status: u8) -> Result<()> {
        self.record["status"] =
            ["finished", "error", "stopped_or_error"][usize::from(exit_status)].into();
        self.record["exitCode"] = exit_status.into();
        self.write("final")
    }

    fn write(&mut self, phase: &str) -> Result<()> {
        let Some(file) = &mut self.file else { return Ok(()) };
        self.record["sequence"] = (self.record["sequence"].as_u64().unwrap_or(0) + 1).into();
        self.record["phase"] = phase.into();
        self.record["elapsedMs"] = (self.started.elapsed().as_millis() as u64).into();
        let written =
            file.write_all(format!("{}\n", self.record).as_bytes()).and_then(|()| file.sync_data());
        written.map_err(|cause| anyhow!("The receipt cannot be written: {}.", cause.kind()))
    }
}
