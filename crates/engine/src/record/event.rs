//! The stored form of a recording: a header, then one event a line.
//!
//! Every later release has to open these files, so a field may be added but never changed.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::script::Line;
use crate::fields::Field;
use crate::steps::decode;
use crate::{Code, Result};

const FORMAT: &str = "deskhand-recording";
const VERSION: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub format: String,
    pub version: u64,
    /// Seconds since the Unix epoch.
    pub start_time: f64,
    pub apps: Vec<String>,
    /// Clicks and keys were not seen.
    pub values_only: bool,
}

impl Header {
    /// For a recording that starts now.
    pub fn new(apps: Vec<String>, values_only: bool) -> Self {
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let start_time = since_epoch.as_millis() as f64 / 1000.0;
        Self { format: FORMAT.into(), version: VERSION, start_time, apps, values_only }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Click,
    Scroll,
    Key,
    /// What a control held after the person had edited it.
    Value,
    /// A value that is withheld.
    Secret,
    /// The person went to another window.
    Window,
    End,
    /// Input whose meaning is not known.
    #[default]
    #[serde(other)]
    Gap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Seconds since the start.
    pub time: f64,
    pub kind: Kind,
    /// The button, direction or chord; at the end, the reason.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub app: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub window: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// What replay does for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Value>,
}

/// The step that hands over to the person.
pub fn stop(reason: impl Into<String>) -> Value {
    json!({ "operation": "stop", "value": reason.into() })
}

impl Event {
    pub fn new(kind: Kind, input: impl ToString) -> Self {
        Self { kind, input: input.to_string(), ..Self::default() }
    }

    pub fn replayed_as(self, step: Value) -> Self {
        Self { step: Some(step), ..self }
    }

    /// `text field "Name"`
    pub fn subject(&self) -> String {
        match self.label.as_str() {
            "" => format!("an unlabelled {}", self.role),
            label => format!("{} {}", self.role, crate::quote(label)),
        }
    }

    pub fn has_bad_step(&self) -> bool {
        self.step.as_ref().is_some_and(|step| Line::parse(&Field::root(step)).is_err())
    }

    pub fn withhold(&mut self) {
        self.step = Some(stop(format!("A secret was typed into {}.", self.subject())));
        (self.kind, self.value) = (Kind::Secret, None);
    }
}

/// `None` if the file is no recording.
pub fn read(bytes: &[u8]) -> Option<Result<(Header, Vec<Event>)>> {
    // An editor may have saved it anew. One that is cut within a character stays as it is.
    let text = decode(bytes);
    let bytes = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n');
    let first: Value = serde_json::from_slice(lines.next()?).ok()?;
    let damaged =
        |line| Code::InvalidInput.because(format!("Line {line}: the recording is damaged."));
    (first["format"] == FORMAT).then(|| {
        if first["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(Code::InvalidInput
                .because("A newer deskhand made this recording. Update this one."));
        }
        let header = serde_json::from_value(first.clone()).map_err(|_| damaged(1))?;
        let mut events = Vec::new();
        for (number, line) in (2..).zip(lines).filter(|(_, line)| !line.trim_ascii().is_empty()) {
            match serde_json::from_slice::<Event>(line) {
                Ok(event) if event.has_bad_step() => return Err(damaged(number)),
                Ok(event) => events.push(event),
                // A crash may cut the last line short.
                Err(_) if !line.ends_with(b"\n") => {}
                Err(_) => return Err(damaged(number)),
            }
        }
        Ok((header, events))
    })
}
