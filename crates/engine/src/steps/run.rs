//! Runs a workflow. It stops at the first doubt, never repeats an effect and never adds one.

mod checks;
mod find;
mod form;
mod menu;
mod survey;

use std::time::{Duration, Instant};

use desktop::{Direction, Key, Node, Process, Role, State};

use super::guard::{Held, Shape};
use super::resolve::Ability;
use super::{Receipt, Resolution, Rules, Status, Step, Target, Workflow};
use crate::act::{Actor, BRIEF, Outcome, WHOLE, already_holds, reading};
use crate::element::Element;
use crate::reader::{Attention, MAX_TEXT};
use crate::snapshot::Snapshot;
use crate::window::WAIT_TIME;
use crate::{Code, Error, Result};
use form::protected;

/// How much of each text a workflow reads: the longest value that a step may write.
pub const FORM_TEXT: usize = super::MAX_TOTAL;
/// How long a step of the window rules waits for its target to turn up.
const TARGET_TIME: Duration = Duration::from_secs(2);

pub struct Runner {
    pub actor: Actor,
    pub attention: Attention,
    rules: Rules,
    /// The window as last read, for as long as only our own verified writes have touched it.
    snapshot: Option<Snapshot>,
    /// The fields that have been written, or are about to be, since the last other step.
    held: Vec<Held>,
    /// Something has changed that no step changed, and the form has not been checked since.
    unconfirmed: bool,
    /// The last write could be read back as soon as it was sent.
    answers_at_once: bool,
    /// The last step was a fill, or typed.
    entered_a_value: bool,
    /// Set while every step is a fill.
    shape: Option<Shape>,
    /// Elements that steps named by index.
    indexed: Vec<(u32, Element)>,
    resolution: Option<Resolution>,
    actions: usize,
    completed: usize,
    uncertain: bool,
    started: Instant,
}

impl Runner {
    pub fn new(actor: Actor, rules: Rules, attention: Attention) -> Self {
        Self {
            actor,
            attention,
            rules,
            snapshot: None,
            held: Vec::new(),
            unconfirmed: false,
            answers_at_once: false,
            entered_a_value: false,
            shape: None,
            indexed: Vec::new(),
            resolution: None,
            actions: 0,
            completed: 0,
            uncertain: false,
            started: Instant::now(),
        }
    }

    pub fn run(
        &mut self,
        workflow: &Workflow,
        indexed: impl Fn(u32, Process) -> Result<Element>,
    ) -> Receipt {
        let mut checks = Vec::new();
        let result = self
            .take_indexes(workflow, indexed)
            .and_then(|()| self.run_steps(&workflow.steps))
            .and_then(|()| {
                let Some(expected) = &workflow.expected else { return Ok(Status::Completed) };
                checks = self.await_checks(expected)?;
                match checks.iter().filter(|check| !check.matched).count() {
                    0 => Ok(Status::Verified),
                    failed => Err(Code::ChecksFailed.because(format!(
                        "Every step ran, but {failed} of {} checks failed.",
                        checks.len()
                    ))),
                }
            });
        Receipt { checks, ..self.finish(result) }
    }

    /// Puts the pointer and the active window back, and writes the receipt.
    pub fn finish(&mut self, result: Result<Status>) -> Receipt {
        self.actor.put_back();
        let result = result.map_err(|error| error.or_interrupted(&self.actor.reader.deadline));
        let stop = result.as_ref().err();
        Receipt {
            status: *result.as_ref().unwrap_or(&Status::Stopped),
            actions: self.actions,
            completed_steps: self.completed,
            checks: Vec::new(),
            model_calls: 0,
            elapsed_ms: self.started.elapsed().as_millis() as u64,
            observations: self.actor.reader.reads(),
            reason: stop.map(Error::to_string),
            uncertain_action: self.uncertain,
            target_resolution: self
                .resolution
                .take()
                .filter(|resolution| stop.is_some_and(|stop| stop.code.word() == resolution.code)),
            stopped_by: stop.map(|stop| stop.code),
        }
    }

    /// One step, whose target is `element` under the index 0.
    pub fn run_one(&mut self, step: &Step, element: Option<Element>) -> Result<()> {
        self.indexed.extend(element.map(|element| (0, element)));
        self.step(step)?;
        self.confirm_writes()
    }

    fn take_indexes(
        &mut self,
        workflow: &Workflow,
        indexed: impl Fn(u32, Process) -> Result<Element>,
    ) -> Result<()> {
        for index in workflow.steps.iter().filter_map(|step| step.target()?.element) {
            self.indexed.push((index, indexed(index, self.actor.reader.app.process)?));
        }
        Ok(())
    }

    fn run_steps(&mut self, steps: &[Step]) -> Result<()> {
        let fills: Option<Vec<_>> =
            steps
                .iter()
                .map(|step| {
                    if let Step::Fill(target, value) = step { Some((target, value)) } else { None }
                })
                .collect();
        match fills {
            Some(fills) => {
                let mut plan = Vec::new();
                for (target, value) in fills {
                    plan.push((self.find(target, Ability::Fill)?, value.clone()));
                }
                self.begin_form(&plan)?;
                self.fill_all(&plan)?;
            }
            None => steps.iter().try_for_each(|step| self.step(step))?,
        }
        self.confirm_writes()
    }

    pub fn count_step(&mut self, work: impl FnOnce(&mut Self) -> Result<Outcome>) -> Result<()> {
        let sent = self.actor.sent;
        let result = match work(self) {
            Ok(Outcome::Uncertain(detail)) => Err(Code::NotResponding.because(detail)),
            result => result.map(drop),
        };
        let acted = self.actor.sent > sent;
        self.actions += usize::from(acted);
        self.completed += usize::from(result.is_ok());
        self.uncertain = acted && result.is_err();
        result
    }

    pub fn step(&mut self, step: &Step) -> Result<()> {
        self.note_changes(None);
        let enters_a_value = matches!(step, Step::Fill(..) | Step::Type(..));
        if std::mem::replace(&mut self.entered_a_value, enters_a_value)
            && *step == Step::Key(Key::Enter.into())
        {
            self.await_default_button()?;
        }
        self.count_step(|runner| match step {
            Step::Fill(target, value) => {
                let element = runner.find(target, Ability::Fill)?;
                runner.fill(&element, value)
            }
            Step::Check(target, wanted) => {
                let element = runner.find(target, Ability::Check)?;
                runner.require(&element, Ability::Check, "cannot be checked")?;
                runner.fill(&element, &wanted.to_string())
            }
            _ => {
                // What comes next may submit the form, so what was written has to be there still.
                runner.confirm_writes()?;
                let outcome = runner.command(step);
                runner.snapshot = None;
                outcome
            }
        })
    }

    /// What `step` does before an Enter that follows a value, for a caller that needs it elsewhere.
    pub fn prepare_for_key(&mut self) -> Result<()> {
        self.entered_a_value = false;
        self.await_default_button()
    }

    /// A step that [`Step`] has no word for, on a target that has just been checked.
    pub fn command_at(
        &mut self,
        target: &Target,
        ability: Ability,
        act: impl FnOnce(&mut Actor, &Element, &desktop::Node) -> Result<Outcome>,
    ) -> Result<()> {
        self.count_step(|runner| {
            runner.confirm_writes()?;
            let element = runner.find(target, ability)?;
            runner.snapshot = None;
            let node = runner.actor.check(&element, BRIEF)?;
            act(&mut runner.actor, &element, &node)
        })
    }

    fn command(&mut self, step: &Step) -> Result<Outcome> {
        match step {
            Step::Press(target) => {
                let element = self.find(target, Ability::Press)?;
                self.require_of_forms(&element, Ability::Press, "cannot be pressed")?;
                self.actor.press(&element)
            }
            Step::ScrollUp(target) | Step::ScrollDown(target) => {
                let element = self.find(target, Ability::Scroll)?;
                self.require_of_forms(&element, Ability::Scroll, "does not scroll")?;
                self.actor.scroll(
                    &element,
                    if matches!(step, Step::ScrollUp(_)) { Direction::Up } else { Direction::Down },
                    1.0,
                )
            }
            Step::Select(target, option) => {
                let element = self.find(target, Ability::Select)?;
                let node = self.require(&element, Ability::Select, "has no options")?;
                let outcome = match already_holds(&node, option) {
                    true => Outcome::Verified(String::new()),
                    false => self.actor.choose(&element, &node, option)?,
                };
                // An app may take a choice and undo it a moment later.
                let chosen = self.actor.fetch(&element, BRIEF)?.as_ref().and_then(reading);
                self.actor.rest()?;
                match self.actor.fetch(&element, BRIEF)? {
                    Some(now) if chosen.is_some() && reading(&now) != chosen => {
                        Err(self.actor.mismatch(&element, option, &now))
                    }
                    _ => Ok(outcome),
                }
            }
            Step::Key(chord) => {
                let window = self.window()?;
                self.actor.press_key(&window, *chord)
            }
            Step::Type(target, text) => self.type_text(target.as_ref(), text),
            Step::Menu(path) => self.menu(path),
            Step::WaitFor(target) => self
                .find_within(target, Ability::Any, WAIT_TIME)
                .map(|_| Outcome::Verified(String::new())),
            Step::WaitForText(text) => match self
                .watch(WAIT_TIME, MAX_TEXT, |snapshot| snapshot.mentions(text).then_some(()))?
            {
                Some(()) => Ok(Outcome::Verified(String::new())),
                None => Err(Code::Timeout.because(format!(
                    "{} did not appear within {} s.",
                    crate::quote(text),
                    WAIT_TIME.as_secs()
                ))),
            },
            Step::Fill(..) | Step::Check(..) => unreachable!("`step` runs the writes"),
        }
    }

    /// At the end of a target's text, or else at the caret.
    fn type_text(&mut self, target: Option<&Target>, text: &str) -> Result<Outcome> {
        let field = target.map(|target| self.find(target, Ability::Fill)).transpose()?;
        let window = field.as_ref().map_or_else(|| self.window(), |it| Ok(it.window.clone()))?;
        let field = if field.is_some() { field } else { self.actor.focused_field(&window)? };
        let moves_on = text.trim_end_matches(['\t', '\n']).contains(['\t', '\n'])
            && field.as_ref().is_none_or(|field| field.role != Role::TextArea);
        if moves_on
            && let tree = &self.observe()?.tree
            && tree.all().any(|id| tree[id].is(State::PROTECTED))
        {
            return Err(Code::Secret.because(
                "After a Tab or Enter the text could reach this window's protected field. Use one step for each field.",
            ));
        }
        match &field {
            Some(field) if field.protected => return Err(protected(field)),
            Some(field) if target.is_some() => self.actor.put_caret_at_end(field)?,
            _ => {}
        }
        self.actor.type_text(&window, field.as_ref(), text)
    }

    fn require(&self, element: &Element, ability: Ability, otherwise: &str) -> Result<Node> {
        let node = self.actor.check(element, WHOLE)?;
        if ability.fits(&node) {
            Ok(node)
        } else {
            Err(Code::Unsupported.because(format!("{} {otherwise}.", element.description)))
        }
    }

    /// The forms rules offer only the actions that `inspect` lists.
    fn require_of_forms(&self, element: &Element, ability: Ability, otherwise: &str) -> Result<()> {
        if self.rules == Rules::Forms {
            self.require(element, ability, otherwise).map(drop)
        } else {
            Ok(())
        }
    }
}
