//! Writes the recording as it goes, and keeps the steps file in line with it.
//!
//! It is no log of keystrokes: a field's new value overwrites its earlier one, and a value that
//! turns out to be part of a secret is taken out again.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use desktop::NodeKey;

use super::boil;
use super::event::{Event, Header, Kind, stop};
use crate::files::create_private;
use crate::secrets::Redactor;
use crate::text::json_line;
use crate::{Code, Error, Result};

#[derive(Clone, Debug)]
pub struct Files {
    pub events: PathBuf,
    pub steps: PathBuf,
}

impl Files {
    /// `task.json` has its events in `task.events.jsonl`.
    pub fn beside(steps: &Path) -> Self {
        Self { events: steps.with_extension("events.jsonl"), steps: steps.into() }
    }
}

struct Entry {
    event: Event,
    /// The control whose value it is.
    field: Option<NodeKey>,
}

pub struct Journal {
    header: Header,
    file: File,
    steps_path: PathBuf,
    started: Instant,
    entries: Vec<Entry>,
    /// Where the header and each entry that is on disk end.
    ends: Vec<u64>,
    /// The steps as last saved.
    steps: Option<Vec<serde_json::Value>>,
    secrets: Redactor,
}

fn unwritable(cause: io::Error) -> Error {
    Code::Failed.because(format!("The recording cannot be written: {}.", cause.kind()))
}

impl Journal {
    pub fn create(files: &Files, header: Header) -> Result<Self> {
        let refused = |name: &str, cause: io::Error| {
            Code::InvalidInput.because(match cause.kind() {
                io::ErrorKind::AlreadyExists => {
                    format!("The {name} exists already, and is never replaced. Choose a new name.")
                }
                kind => format!("The {name} cannot be made: {kind}."),
            })
        };
        create_private(&files.steps).map_err(|cause| refused("steps file", cause))?;
        let mut file = create_private(&files.events).map_err(|cause| {
            let _ = std::fs::remove_file(&files.steps);
            refused("recording (.events.jsonl)", cause)
        })?;
        let line = json_line(&header) + "\n";
        file.write_all(line.as_bytes()).map_err(unwritable)?;
        let mut journal = Self {
            header,
            file,
            steps_path: files.steps.clone(),
            started: Instant::now(),
            entries: Vec::new(),
            ends: vec![line.len() as u64],
            steps: None,
            secrets: Redactor::default(),
        };
        journal.save_steps()?;
        Ok(journal)
    }

    pub fn event_count(&self) -> usize {
        self.entries.iter().filter(|entry| entry.event.kind != Kind::End).count()
    }

    pub fn step_count(&self) -> usize {
        self.steps.as_ref().map_or(0, Vec::len)
    }

    pub fn add(&mut self, event: Event) {
        let entry = self.entry(event, None);
        // A wheel reports every notch.
        let repeats = |last: &Entry| {
            matches!(last.event.kind, Kind::Scroll | Kind::Gap)
                && last.event == Event { time: last.event.time, ..entry.event.clone() }
        };
        if !self.entries.last().is_some_and(repeats) {
            self.entries.push(entry);
        }
    }

    /// Replaces the field's earlier value unless a step has used that. A choice may have shown or
    /// hidden the fields after it, so it replaces only the very last value.
    pub fn set_value(&mut self, field: &NodeKey, event: Event, is_choice: bool) {
        let entry = self.entry(event, Some(field.clone()));
        let with_steps =
            self.entries.iter().enumerate().rev().filter(|(_, old)| old.event.step.is_some());
        let mut values = with_steps.take_while(|(_, old)| old.field.is_some()).take(if is_choice {
            1
        } else {
            usize::MAX
        });
        match values.find(|(_, old)| old.field == entry.field).map(|(at, _)| at) {
            Some(at) => self.revise(at, Event { time: self.entries[at].event.time, ..entry.event }),
            None => self.entries.push(entry),
        }
    }

    /// Takes out all that the field has held.
    pub fn withhold(&mut self, field: &NodeKey) {
        self.revise_all(|entry| {
            let mut event = entry.event.clone();
            if entry.field.as_ref() == Some(field) && event.kind == Kind::Value {
                event.withhold();
            }
            event
        });
    }

    /// Takes a secret out wherever it has shown, and keeps it out.
    pub fn learn(&mut self, secret: &str) {
        self.secrets.remember(secret);
        let secrets = self.secrets.clone();
        self.revise_all(|entry| scrubbed(entry.event.clone(), &secrets));
    }

    fn entry(&self, event: Event, field: Option<NodeKey>) -> Entry {
        let time = self.started.elapsed().as_millis() as f64 / 1000.0;
        Entry { event: scrubbed(Event { time, ..event }, &self.secrets), field }
    }

    fn revise_all(&mut self, revised: impl Fn(&Entry) -> Event) {
        for at in 0..self.entries.len() {
            self.revise(at, revised(&self.entries[at]));
        }
    }

    fn revise(&mut self, at: usize, event: Event) {
        if self.entries[at].event != event {
            self.entries[at].event = event;
            self.ends.truncate(at + 1);
        }
    }

    /// Brings both files up to date. Free when they are.
    pub fn save(&mut self) -> Result<()> {
        let saved = self.ends.len() - 1;
        if saved == self.entries.len() {
            return Ok(());
        }
        let (start, mut text, mut ends) = (self.ends[saved], String::new(), Vec::new());
        for entry in &self.entries[saved..] {
            text += &(json_line(&entry.event) + "\n");
            ends.push(start + text.len() as u64);
        }
        (self.file.set_len(start))
            .and_then(|()| self.file.seek(SeekFrom::Start(start)))
            .and_then(|_| self.file.write_all(text.as_bytes()))
            .map_err(unwritable)?;
        self.ends.extend(ends);
        self.save_steps()
    }

    fn save_steps(&mut self) -> Result<()> {
        let steps = boil::steps(&self.header, self.entries.iter().map(|entry| &entry.event));
        if self.steps.as_ref() != Some(&steps) {
            let draft = self.steps_path.with_extension(crate::new_token()?);
            create_private(&draft)
                .and_then(|mut file| file.write_all(boil::steps_file(&steps).as_bytes()))
                .and_then(|()| std::fs::rename(&draft, &self.steps_path))
                .inspect_err(|_| drop(std::fs::remove_file(&draft)))
                .map_err(unwritable)?;
            self.steps = Some(steps);
        }
        Ok(())
    }
}

fn scrubbed(mut event: Event, secrets: &Redactor) -> Event {
    for text in [&mut event.app, &mut event.window, &mut event.label] {
        *text = secrets.redact(text).into_owned();
    }
    let words = event.step.iter().filter_map(|step| step.as_object()).flatten();
    let mut words =
        words.filter(|(key, _)| *key != "operation").filter_map(|(_, word)| word.as_str());
    let step_tells = words.any(|word| secrets.finds(word));
    if event.value.as_ref().is_some_and(|value| secrets.finds(value)) {
        event.withhold();
    } else if event.has_bad_step() {
        event.step =
            Some(stop(format!("What was done to {} does not fit in a step.", event.subject())));
    } else if step_tells {
        event.step = Some(stop("This step would have shown a secret."));
    }
    event
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::event;

    #[test]
    fn a_failed_write_is_made_up_for_and_leaves_no_hole() {
        let folder = tempfile::tempdir().unwrap();
        let files = Files::beside(&folder.path().join("task.json"));
        let mut journal = Journal::create(&files, Header::new(Vec::new(), false)).unwrap();
        let writable = std::mem::replace(&mut journal.file, File::open(&files.events).unwrap());
        journal.add(Event::new(Kind::Key, "F5"));
        journal.save().unwrap_err();
        journal.file = writable;
        journal.add(Event::new(Kind::End, "failed"));
        journal.save().unwrap();
        let (_, events) = event::read(&std::fs::read(&files.events).unwrap()).unwrap().unwrap();
        assert_eq!(
            events.iter().map(|event| event.kind).collect::<Vec<_>>(),
            [Kind::Key, Kind::End]
        );
    }
}
