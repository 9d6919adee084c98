//! Writes an approved plan, provided that the form is still the one that was reviewed.

use std::time::Duration;

use desktop::Deadline;

use super::{Field, FieldStatus, Plan, Receipt, Status};
use crate::act::{WHOLE, holds, reading};
use crate::steps::{self, Rules, Runner};
use crate::{Code, Engine, Result};

const LAST_READ_TIME: Duration = Duration::from_secs(2);

impl Engine {
    /// Call this only with the person's own approval. `progress` is told after each field.
    pub fn write_plan(
        &mut self,
        mut plan: Plan,
        deadline: &Deadline,
        mut progress: impl FnMut(&[Field]),
    ) -> Receipt {
        if plan.time_left().is_zero() || plan.problems() > 0 {
            return plan.abandon();
        }
        let (app, mut actions) = (plan.process.pid.to_string(), 0);
        let written = self.with_runner(&app, Rules::Forms, deadline, |runner| {
            let result = plan.check(runner).and_then(|()| plan.write(runner, &mut progress));
            actions = runner.finish(Ok(steps::Status::Completed)).actions;
            let read_back = plan.read_back(runner);
            plan.observations += runner.actor.reader.reads();
            result.and(read_back)
        });
        let mut receipt = match written.flatten() {
            Ok(()) => plan.close(Status::Completed, None),
            Err(_) if deadline.cancel_switch().is_cancelled() => {
                plan.close(Status::Stopped, Some("The fill was interrupted by the user.".into()))
            }
            Err(error) => plan.close(Status::Failed, Some(error.message)),
        };
        receipt.metrics.native_actions = actions;
        receipt
    }
}

impl Plan {
    fn check(&self, runner: &mut Runner) -> Result<()> {
        if runner.actor.reader.app.process != self.process {
            return Err(desktop::Error::Gone.into());
        }
        self.shape.check(runner.observe()?)?;
        let pairs = self.writes.iter().map(|write| (write.element.clone(), write.value.clone()));
        // From here on the runner holds every field to the value that it has now.
        runner.begin_form(&pairs.collect::<Vec<_>>())?;
        for write in &self.writes {
            if reading(&runner.actor.check(&write.element, WHOLE)?) != write.before {
                return Err(Code::FormChanged.because(format!(
                    "The value of {} changed after the review.",
                    write.element.description
                )));
            }
        }
        Ok(())
    }

    fn write(&mut self, runner: &mut Runner, progress: &mut impl FnMut(&[Field])) -> Result<()> {
        for (at, write) in self.writes.iter().enumerate() {
            let sent = runner.actor.sent;
            let result = runner.count_step(|runner| runner.fill(&write.element, &write.value));
            if runner.actor.sent > sent {
                match result.clone() {
                    Ok(()) => self.fields[at].status = FieldStatus::Verified,
                    Err(error) if error.code == Code::ValueMismatch => {
                        self.fields[at].fail(error.message);
                    }
                    Err(_) => self.fields[at].fail("Written, but not confirmed.".into()),
                }
            } else if result.is_ok() {
                self.fields[at].status = FieldStatus::Skipped;
            }
            result?;
            progress(&self.fields);
        }
        runner.confirm_writes()
    }

    /// Notes what each field holds in the end, also after a stop. An app can undo a write.
    fn read_back(&mut self, runner: &mut Runner) -> Result<()> {
        runner.actor.reader.deadline = Deadline::after(LAST_READ_TIME);
        let redactor = runner.observe().map(|snapshot| snapshot.redactor.clone())?;
        let mut result = Ok(());
        for (write, field) in self.writes.iter().zip(&mut self.fields) {
            let node = runner.actor.confirm(&write.element, WHOLE).ok();
            field.after = node.as_ref().and_then(reading).map(|it| redactor.redact(&it).into());
            let was_right = matches!(field.status, FieldStatus::Verified | FieldStatus::Skipped);
            if was_right && !node.is_some_and(|node| holds(&node, &write.value)) {
                field.fail("It no longer reads back as approved.".into());
                result = Err(Code::FormChanged.because(format!(
                    "{} no longer reads back as approved.",
                    write.element.description
                )));
            }
        }
        result
    }
}
