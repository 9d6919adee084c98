//! `delegate`: a model picks the next of the caller's own actions; this code checks it and runs it.
//!
//! The model can neither invent an action nor declare success: only the caller's checks do that.

use std::time::Instant;

use desktop::{Deadline, NodeId, State};
use serde::Serialize;
use serde_json::{Value, json};

use super::act::{change, looks_the_same};
use super::report::summary;
use crate::act::{holds, is_other_option};
use crate::element::Place;
use crate::fields::{Field, Parsed};
use crate::snapshot::Snapshot;
use crate::steps::{
    Ability, Check, Expected, FORM_TEXT, MAX_VALUE, Receipt, Rules, Runner, Status, Step,
    harmless_word, is_replaceable, resolve,
};
use crate::{Code, Engine, Error, Result};

/// The id by which a chooser declines every action.
pub const STOP: &str = "stop";
const LEAST_CONFIDENCE: f64 = 0.7;

pub trait Chooser {
    /// Asks once, and returns by the deadline.
    fn choose(&self, situation: &Situation, deadline: &Deadline) -> Answer;
}

/// All that a chooser is told. It is redacted like any result.
pub struct Situation<'a> {
    pub goal: &'a str,
    pub observation: Value,
    /// The actions that have run.
    pub history: &'a [Value],
    /// The actions that could run now, each with its id.
    pub offers: Vec<(String, &'a Value)>,
}

pub struct Answer {
    pub choice: Result<Choice, Failure>,
    /// Input and output tokens, where the chooser was told.
    pub tokens: Option<(u64, u64)>,
}

pub struct Choice {
    pub id: String,
    pub confidence: f64,
}

pub struct Failure {
    pub error: Error,
    /// The rule that an answer broke, if there was an answer.
    pub validation_code: Option<&'static str>,
}

pub struct Delegation {
    goal: String,
    /// Each with the words in which a chooser is told of it.
    allowed: Vec<(Step, Value)>,
    expected: Expected,
    max_steps: usize,
}

impl Delegation {
    pub fn parse(input: &Field) -> Parsed<Self> {
        let actions = input.get("allowedActions");
        let steps = Step::parse_all(&actions, Rules::Forms)?;
        let words = actions.value().and_then(Value::as_array).into_iter().flatten().cloned();
        let max_steps = |most: &Field| most.integer(1..=Rules::Forms.max_steps());
        Ok(Self {
            goal: harmless_word(&input.get("goal"), MAX_VALUE)?,
            allowed: steps.into_iter().zip(words).collect(),
            expected: Expected::parse(&input.get("expected"), Rules::Forms)?,
            max_steps: input.get("maxSteps").optional(max_steps)?.unwrap_or(8),
        })
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DelegationReceipt {
    #[serde(flatten)]
    pub receipt: Receipt,
    pub usage: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validation_code: Option<&'static str>,
}

/// A sum that lacks a request is no sum, so the tokens are then unknown.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub unknown_usage_requests: usize,
    pub request_latency_ms: u64,
}

impl Usage {
    fn of(requests: &[Request]) -> Self {
        let sum = |part: fn((u64, u64)) -> u64| {
            requests.iter().try_fold(0_u64, |sum, it| sum.checked_add(part(it.tokens?)))
        };
        Self {
            input_tokens: sum(|tokens| tokens.0),
            output_tokens: sum(|tokens| tokens.1),
            unknown_usage_requests: requests.iter().filter(|it| it.tokens.is_none()).count(),
            request_latency_ms: requests.iter().map(|it| it.milliseconds).sum(),
        }
    }
}

struct Request {
    tokens: Option<(u64, u64)>,
    milliseconds: u64,
}

/// An allowed action that could run now.
#[derive(Clone, Copy)]
struct Offer {
    position: usize,
    /// A key has none.
    control: Option<NodeId>,
}

impl Offer {
    fn of(snapshot: &Snapshot, position: usize, step: &Step) -> Option<Self> {
        let (target, ability) = match step {
            Step::Fill(target, _) => (target, Ability::Fill),
            Step::Press(target) => (target, Ability::Press),
            Step::ScrollUp(target) | Step::ScrollDown(target) => (target, Ability::Scroll),
            _ => return Some(Self { position, control: None }),
        };
        let id = match resolve(snapshot, target, ability, Rules::Forms).ok()?.place {
            Place::Node(key) => snapshot.tree.find(&key)?,
            Place::Cell { grid, at } => {
                let cells = snapshot.tree.children(snapshot.tree.find(&grid)?);
                *cells.iter().find(|cell| snapshot.tree[**cell].cell == Some(at))?
            }
            Place::Pixels { .. } => return None,
        };
        let node = &snapshot.tree[id];
        let is_needed = match step {
            Step::Fill(_, value) => {
                is_replaceable(node)
                    && (!holds(node, value) || is_other_option(snapshot, id, value))
            }
            _ => true,
        };
        (is_needed && ability.fits(node) && !node.is(State::DISABLED))
            .then_some(Self { position, control: Some(id) })
    }

    fn id(self) -> String {
        format!("a{}", self.position + 1)
    }
}

struct Errand<'a> {
    task: &'a Delegation,
    chooser: &'a dyn Chooser,
    runner: &'a mut Runner,
    /// Positions among the allowed actions, in the order that they ran.
    used: Vec<usize>,
    checks: Vec<Check>,
    requests: Vec<Request>,
    validation_code: Option<&'static str>,
}

impl Errand<'_> {
    fn run(&mut self) -> Result<Status> {
        let mut before = None;
        loop {
            let seen = self.runner.take_read()?;
            self.checks = self.runner.judge_on(&seen, &self.task.expected)?;
            if self.is_done() {
                return self.confirm();
            }
            let unused = self.task.allowed.iter().enumerate();
            let offers: Vec<_> = (unused.filter(|(position, _)| !self.used.contains(position)))
                .filter_map(|(position, (step, _))| Offer::of(&seen, position, step))
                .collect();
            if let Some(dead_end) = self.dead_end(before.as_ref(), &seen, &offers) {
                // The app may still be working on the last action.
                self.checks = self.runner.await_checks(&self.task.expected)?;
                return if self.is_done() { self.confirm() } else { Err(dead_end) };
            }
            let offer = self.ask(&seen, &offers)?;
            // What has been judged no longer holds once something has run.
            self.checks.clear();
            if let Some(change) = change(&seen, self.runner.read(FORM_TEXT)?, offer.control) {
                return Err(Code::FormChanged.because(format!("{change} since the model saw it.")));
            }
            self.runner.step(&self.task.allowed[offer.position].0)?;
            self.used.push(offer.position);
            before = Some(seen);
        }
    }

    fn is_done(&self) -> bool {
        self.checks.iter().all(|check| check.matched)
    }

    /// Checks that pass after an action have to pass again once the app is at rest.
    fn confirm(&mut self) -> Result<Status> {
        if !self.used.is_empty() {
            self.checks.clear();
            self.runner.confirm_writes()?;
            self.runner.actor.rest()?;
            let again = self.runner.take_read()?;
            self.checks = self.runner.judge_on(&again, &self.task.expected)?;
        }
        match self.is_done() {
            true => Ok(Status::Verified),
            false => Err(Code::ChecksFailed
                .because("The checks passed, but a second read did not confirm them.")),
        }
    }

    fn dead_end(
        &self,
        before: Option<&Snapshot>,
        now: &Snapshot,
        offers: &[Offer],
    ) -> Option<Error> {
        Some(if before.is_some_and(|before| looks_the_same(before, now)) {
            Code::NoProgress.because("The last action changed nothing that can be seen.")
        } else if self.used.len() == self.task.max_steps {
            Code::BudgetSpent.because("maxSteps actions have run, and the checks do not pass.")
        } else if offers.is_empty() {
            Code::NoProgress
                .because("The checks do not pass, and no allowed action is left that could run.")
        } else {
            return None;
        })
    }

    fn ask(&mut self, seen: &Snapshot, offers: &[Offer]) -> Result<Offer> {
        let words = |position: usize| &self.task.allowed[position].1;
        let history = self.used.iter().map(|position| words(*position)).map(|action| {
            json!({ "operation": action["operation"], "target": action.get("label").or(action.get("value")) })
        });
        let situation = Situation {
            goal: &self.task.goal,
            observation: summary(seen),
            history: &history.collect::<Vec<_>>(),
            offers: offers.iter().map(|offer| (offer.id(), words(offer.position))).collect(),
        };
        let deadline = &self.runner.actor.reader.deadline;
        deadline.check()?;
        let started = Instant::now();
        let answer = self.chooser.choose(&situation, deadline);
        let milliseconds = started.elapsed().as_millis() as u64;
        self.requests.push(Request { tokens: answer.tokens, milliseconds });
        let choice = answer.choice.map_err(|failure| {
            self.validation_code = failure.validation_code;
            failure.error
        })?;
        match offers.iter().find(|offer| offer.id() == choice.id) {
            None if choice.id == STOP => Err(Code::Declined.because("The model chose to stop.")),
            None => Err(Code::InvalidResponse.because("The model chose what was not offered.")),
            Some(offer) if choice.confidence >= LEAST_CONFIDENCE => Ok(*offer),
            Some(_) => Err(Code::Declined
                .because(format!("The model's confidence was under {LEAST_CONFIDENCE}."))),
        }
    }
}

impl Engine {
    /// Hides a text in all that is read from now on, should an app show it.
    pub fn keep_secret(&mut self, secret: &str) {
        self.redactor.remember(secret);
    }

    /// A stop is a receipt, not an error.
    pub fn delegate(
        &mut self,
        app: &str,
        task: &Delegation,
        chooser: &dyn Chooser,
        deadline: &Deadline,
    ) -> Result<DelegationReceipt> {
        self.with_runner(app, Rules::Forms, deadline, |runner| {
            let (used, checks, requests) = Default::default();
            let mut errand =
                Errand { task, chooser, runner, used, checks, requests, validation_code: None };
            let result = errand.run();
            DelegationReceipt {
                receipt: Receipt {
                    checks: errand.checks,
                    model_calls: errand.requests.len(),
                    target_resolution: None,
                    ..errand.runner.finish(result)
                },
                usage: Usage::of(&errand.requests),
                validation_code: errand.validation_code,
            }
        })
    }
}
