//! The reviewed fill: values are matched to a form and frozen, the person approves what they see,
//! and only that is written.
//!
//! No tool leads here. A [`Plan`] lives in the process that shows it, and writing it uses it up.

mod columns;
mod receipt;
mod values;
mod write;

use std::time::{Duration, Instant, SystemTime};

use desktop::{Deadline, Process, State};

use crate::act::{Actor, WHOLE, already_holds, reading};
use crate::element::Element;
use crate::reader::Attention;
use crate::snapshot::Snapshot;
use crate::steps::{Ability, Rules, Runner, Shape, Target, labelled};
use crate::{Code, Engine, Error, Result};
pub use receipt::{Field, FieldStatus, Metrics, Receipt, Status};
use values::{Entry, WITHHELD};
pub use values::{MAX_FIELDS, Values};

/// The longest that an approval can wait, and that the writes can take.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

/// A form as it was read, and what is to be written into it. Its texts are redacted, not escaped.
pub struct Plan {
    pub app_name: String,
    pub title: String,
    fields: Vec<Field>,
    /// One for each field, unless some field has a problem.
    writes: Vec<Write>,
    id: String,
    process: Process,
    shape: Shape,
    observations: usize,
    /// One clock stands still while the machine sleeps, and the other can be set back.
    expiry: (Instant, SystemTime),
}

struct Write {
    element: Element,
    before: Option<String>,
    value: String,
}

impl Plan {
    /// A field with a problem has an error, and one that needs no write is `Skipped`.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn problems(&self) -> usize {
        self.fields.len() - self.writes.len()
    }

    pub fn time_left(&self) -> Duration {
        let by_wall = self.expiry.1.duration_since(SystemTime::now()).unwrap_or_default();
        self.expiry.0.saturating_duration_since(Instant::now()).min(by_wall)
    }

    /// Ends it unwritten: the person said no, or its time ran out.
    pub fn abandon(self) -> Receipt {
        match self.time_left() {
            Duration::ZERO => self.close(Status::Expired, Some("The review expired.".into())),
            _ => self.close(Status::Stopped, Some("The fill was not approved.".into())),
        }
    }
}

impl Engine {
    /// Reads the app's key window and matches every value to its field. Writes nothing.
    pub fn plan_fill(
        &mut self,
        app: &str,
        values: &Values,
        lifetime: Duration,
        deadline: &Deadline,
    ) -> Result<Plan> {
        let actor = Actor::new(self.open(app, deadline)?)?;
        let app = actor.reader.app.clone();
        let mut runner = Runner::new(actor, Rules::Forms, Attention::default());
        let snapshot = runner.observe()?;
        let (shape, redactor) = (Shape::of(snapshot), snapshot.redactor.clone());
        let title = redactor.redact(&snapshot.window.title).into_owned();
        let (mut fields, mut writes) = (Vec::new(), Vec::new());
        for entry in values.entries() {
            let is_secret = redactor.finds(&entry.value);
            let mut field = Field::new(
                &redactor.redact(&entry.label),
                if is_secret || entry.problem.is_some() { WITHHELD } else { &entry.value },
            );
            let planned = match &entry.problem {
                Some(problem) => Err(Code::InvalidInput.because(problem)),
                None if is_secret => Err(Code::Secret.because("The value is a secret.")),
                None => plan_write(&mut runner, entry, &writes),
            };
            match planned {
                Ok((write, is_needed)) => {
                    field.before = write.before.as_ref().map(|it| redactor.redact(it).into());
                    field.status =
                        if is_needed { FieldStatus::Pending } else { FieldStatus::Skipped };
                    writes.push(write);
                }
                Err(error) => {
                    field.fail(problem_of_one_field(error)?);
                    if names_protected_field(runner.observe()?, &entry.label) {
                        field.proposed = WITHHELD.into();
                        field.fail("The field is protected. Type its value yourself.".into());
                    }
                }
            }
            fields.push(field);
        }
        let lifetime = lifetime.min(TIME_LIMIT);
        Ok(Plan {
            app_name: redactor.redact(&app.identity.name).into_owned(),
            title,
            fields,
            writes,
            id: crate::new_token()?,
            process: app.process,
            shape,
            observations: runner.actor.reader.reads(),
            expiry: (Instant::now() + lifetime, SystemTime::now() + lifetime),
        })
    }
}

/// The write, and whether the field needs it.
fn plan_write(runner: &mut Runner, entry: &Entry, earlier: &[Write]) -> Result<(Write, bool)> {
    let element = runner.find(&Target::labelled(&entry.label), Ability::Fill)?;
    if earlier.iter().any(|write| write.element.place == element.place) {
        return Err(Code::RepeatedField.because("An earlier row fills the same field."));
    }
    runner.begin_form(&[(element.clone(), entry.value.clone())])?;
    let node = runner.actor.check(&element, WHOLE)?;
    let write = Write { element, before: reading(&node), value: entry.value.clone() };
    Ok((write, !already_holds(&node, &entry.value)))
}

fn names_protected_field(snapshot: &Snapshot, label: &str) -> bool {
    let protected = snapshot.tree.all().filter(|id| snapshot.tree[*id].is(State::PROTECTED));
    !labelled(snapshot, label, protected).is_empty()
}

/// Any other error means that the form could not be read.
fn problem_of_one_field(error: Error) -> Result<String> {
    use Code::*;
    match error.code {
        TargetAmbiguous => Ok("More than one control has this label.".into()),
        TargetMissing | RepeatedField | Disabled | NotSettable | InvalidInput | Secret
        | Unsupported => Ok(error.message),
        _ => Err(error),
    }
}

#[cfg(test)]
mod tests;
