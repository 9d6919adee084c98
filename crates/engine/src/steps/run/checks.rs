//! Judges a workflow's expectations on a fresh read.

use std::time::{Duration, Instant};

use desktop::Node;
use unicode_normalization::UnicodeNormalization;

use super::{FORM_TEXT, Runner};
use crate::Result;
use crate::act::{WHOLE, holds, is_other_option};
use crate::element::Place;
use crate::reader::MAX_TEXT;
use crate::snapshot::{Snapshot, is_field};
use crate::steps::resolve::{Ability, resolve};
use crate::steps::{Check, Expected, Rules, Target};

/// The app may still be working on the last step.
const CHECK_TIME: Duration = Duration::from_secs(1);

impl Runner {
    pub fn await_checks(&mut self, expected: &Expected) -> Result<Vec<Check>> {
        let end = Instant::now() + if self.actions > 0 { CHECK_TIME } else { Duration::ZERO };
        loop {
            let checks = self.judge(expected)?;
            if checks.iter().all(|check| check.matched) || Instant::now() >= end {
                return Ok(checks);
            }
            self.actor.pause()?;
            self.snapshot = None;
        }
    }

    /// Call it when no write has happened since the last read.
    pub fn judge(&mut self, expected: &Expected) -> Result<Vec<Check>> {
        if self.snapshot.is_none() || !expected.text_includes.is_empty() {
            self.read(if expected.text_includes.is_empty() { FORM_TEXT } else { MAX_TEXT })?;
        }
        let Some(snapshot) = &self.snapshot else { unreachable!("it was just read") };
        self.judge_on(snapshot, expected)
    }

    pub fn judge_on(&self, snapshot: &Snapshot, expected: &Expected) -> Result<Vec<Check>> {
        let mut checks = Vec::new();
        for (target, value) in &expected.values {
            let label = target
                .label
                .clone()
                .or(target.role.clone())
                .or(target.element.map(|index| index.to_string()));
            checks.push(Check {
                kind: "value",
                label: label.unwrap_or_default(),
                matched: self.has_value(snapshot, target, value)?,
            });
        }
        if !expected.text_includes.is_empty() {
            let text = searchable_text(snapshot, self.rules);
            let includes = |wanted: &str| {
                text.as_ref().is_some_and(|text| text.contains(&wanted.nfc().collect::<String>()))
            };
            checks.extend(expected.text_includes.iter().map(|wanted| Check {
                kind: "text",
                label: wanted.clone(),
                matched: includes(wanted),
            }));
        }
        Ok(checks)
    }

    fn has_value(&self, snapshot: &Snapshot, target: &Target, value: &str) -> Result<bool> {
        let indexed = self
            .indexed
            .iter()
            .find(|(index, _)| Some(*index) == target.element)
            .map(|(_, element)| element.clone());
        // Only a field has a value, so a button with the same label is no rival.
        let Some(element) =
            indexed.or_else(|| resolve(snapshot, target, Ability::Fill, Rules::Window).ok())
        else {
            return Ok(false);
        };
        // A match would confirm a guess at a protected value that the app repeats.
        let is_right = |node: &Node| {
            let has_a_value = Ability::Fill.fits(node) || is_field(node) || node.cell.is_some();
            has_a_value && holds(node, value) && !snapshot.redactor.finds(value)
        };
        Ok(match &element.place {
            Place::Node(key) => snapshot.tree.find(key).is_some_and(|id| {
                is_right(&snapshot.tree[id]) && !is_other_option(snapshot, id, value)
            }),
            _ => self.actor.fetch(&element, WHOLE)?.is_some_and(|node| is_right(&node)),
        })
    }
}

/// Under the forms rules, a text with anything redacted in it proves nothing.
fn searchable_text(snapshot: &Snapshot, rules: Rules) -> Option<String> {
    let text = snapshot.texts(true).collect::<Vec<_>>().join("\n");
    let redactor = &snapshot.redactor;
    (rules == Rules::Window || !redactor.finds(&text))
        .then(|| redactor.blank(&text).nfc().collect())
}
