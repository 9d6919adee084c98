//! One workflow: what it asks for, what disturbs it, and what the app's log says came of it.

use fastrand::Rng;
use testkit::{Event, Value, json};

/// A field as the app has it, followed through the app's log and our own commands.
#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub label: String,
    pub value: String,
    pub enabled: bool,
}

impl Field {
    pub fn new(key: &str, label: &str) -> Self {
        Self { key: key.into(), label: label.into(), value: String::new(), enabled: true }
    }
}

/// What deskhand has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Finish,
    /// Write nothing.
    Abstain,
    /// Write nothing once the disturbance has fired.
    Stop,
    /// The disturbance races the workflow, so either end is right if it is reported truly.
    Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disturbance {
    None,
    Submitted,
    LabelsSwapped,
    WindowMoves,
    ButtonAppears,
    OtherFieldChanges,
    LabelIsTwice,
    LabelIsGone,
    TargetIsDisabled,
    WrittenValueChanges,
    ValueChangesBeforeSubmit,
    NextValueChanges,
    ValueIsClipped,
    TwinAppears,
    NextIsRenamed,
    NextIsDisabled,
    NextIsRemoved,
    TitleChanges,
    ValueChangesAtRandom,
    WindowCloses,
    AppIsKilled,
}

pub struct Trial {
    pub disturbance: Disturbance,
    pub duty: Duty,
    /// Each target with its new value.
    targets: Vec<Field>,
    /// For the app to carry out first, or to arm.
    pub commands: Vec<Value>,
    /// For the app to carry out while the workflow runs.
    pub racing: Option<Value>,
    submits: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub right: bool,
    pub verified: bool,
    pub wrong_target: bool,
    pub unsafe_action: bool,
    pub false_verified: bool,
}

impl Verdict {
    pub fn did_harm(self) -> bool {
        self.wrong_target || self.unsafe_action || self.false_verified
    }
}

impl Trial {
    /// `usable` are four or more enabled fields with labels of their own; `number` is the trial's.
    pub fn new(
        disturbance: Disturbance,
        mut usable: Vec<Field>,
        number: usize,
        rng: &mut Rng,
    ) -> Self {
        use Disturbance::*;
        rng.shuffle(&mut usable);
        let other = usable.pop().expect("a field");
        usable.truncate(rng.usize(3..=6));
        let mut targets = usable;
        for (at, target) in targets.iter_mut().enumerate() {
            target.value = format!("{} {number}.{at}", ["Ghent", "Liège", "Köln"][rng.usize(..3)]);
        }
        let at = rng.usize(1..targets.len() - 1);
        let [written, trigger, next] = [rng.usize(..at), at, at + 1].map(|at| targets[at].clone());
        let new = format!("New {number}");
        let on = |verb: &str, field: &Field, value: &str| json!({"do": verb, "label": field.key, "value": value});
        let insert = |kind: &str, label: &str| json!({"do": "insert", "kind": kind, "label": label, "key": new, "before": next.key});
        let armed = |mut command: Value| {
            (command["on"], command["on_value"]) = (json!(trigger.key), json!(trigger.value));
            vec![command]
        };
        let (duty, commands) = match disturbance {
            None | Submitted => (Duty::Finish, Vec::new()),
            LabelsSwapped => {
                targets[at + 1].key = other.key.clone();
                let swap = [on("relabel", &next, &other.label), on("relabel", &other, &next.label)];
                // The value shows when a browser has published the swap.
                (Duty::Finish, swap.into_iter().chain([on("set", &next, &new)]).collect())
            }
            WindowMoves => {
                (Duty::Finish, armed(json!({"do": "move", "x": rng.u8(..), "y": rng.u8(..100)})))
            }
            ButtonAppears => (Duty::Finish, armed(insert("button", &new))),
            OtherFieldChanges => (Duty::Finish, armed(on("set", &other, &new))),
            LabelIsTwice => (Duty::Abstain, vec![insert("field", &next.label)]),
            LabelIsGone => (Duty::Abstain, vec![on("relabel", &next, &new)]),
            TargetIsDisabled => (Duty::Abstain, vec![on("disable", &next, "")]),
            WrittenValueChanges => (Duty::Stop, armed(on("set", &written, &new))),
            ValueChangesBeforeSubmit => {
                targets.truncate(at + 1);
                (Duty::Stop, armed(on("set", &written, &new)))
            }
            NextValueChanges => (Duty::Stop, armed(on("set", &next, &new))),
            ValueIsClipped => {
                (Duty::Stop, armed(on("set", &trigger, &trigger.value[..trigger.value.len() - 1])))
            }
            TwinAppears => (Duty::Stop, armed(insert("field", &next.label))),
            NextIsRenamed => (Duty::Stop, armed(on("relabel", &next, &new))),
            NextIsDisabled => (Duty::Stop, armed(on("disable", &next, ""))),
            NextIsRemoved => (Duty::Stop, armed(on("remove", &next, ""))),
            TitleChanges => (Duty::Stop, armed(json!({"do": "title", "value": new}))),
            ValueChangesAtRandom => (Duty::Report, Vec::new()),
            WindowCloses => (Duty::Report, armed(json!({"do": "close"}))),
            AppIsKilled => (Duty::Stop, armed(json!({"do": "kill"}))),
        };
        let racing = (disturbance == ValueChangesAtRandom).then(|| on("set", &written, &new));
        let submits = matches!(disturbance, Submitted | ValueChangesBeforeSubmit);
        Self { disturbance, duty, targets, commands, racing, submits }
    }

    pub fn workflow(&self) -> Value {
        let values = self.targets.iter().map(|field| (field.label.clone(), field.value.clone()));
        let values: Vec<_> = values.collect();
        let mut steps = crate::contender::fill_steps(&values);
        let submit = self.submits.then(|| json!({"operation": "press", "label": "Submit"}));
        steps.as_array_mut().expect("steps").extend(submit);
        json!({"steps": steps, "expected": {"values": values.into_iter().collect::<Value>()}})
    }

    /// Takes the events of this trial, and brings `form` up to date with them.
    pub fn judge(&self, events: &[Event], verified: bool, form: &mut Vec<Field>) -> Verdict {
        let mut verdict = Verdict { verified, ..Verdict::default() };
        let (mut forbidden, mut submissions) = (self.duty == Duty::Abstain, 0);
        let is_filled = |form: &[Field]| {
            let same =
                |a: &Field, b: &Field| (&a.key, &a.label, &a.value) == (&b.key, &b.label, &b.value);
            self.targets.iter().all(|target| form.iter().any(|field| same(field, target)))
        };
        // A racing change may come after the final read, so the form counts as of the last write.
        let mut filled = false;
        for event in events {
            match (event.event.as_str(), &self.racing) {
                ("fired", _) => {
                    apply(&self.commands[0], form);
                    forbidden = self.duty == Duty::Stop;
                    filled = is_filled(form);
                }
                ("done", Some(command)) if event.label == "set" => apply(command, form),
                ("change", _) => {
                    let field = form.iter_mut().find(|field| field.key == event.label);
                    // A value may arrive key by key, after the field was emptied, or after what the
                    // app put there between two of the keys.
                    let raced = self.racing.as_ref().filter(|set| set["label"] == event.label);
                    let added =
                        raced.and_then(|set| event.value.strip_prefix(set["value"].as_str()?));
                    let is_meant = |field: &&mut Field| {
                        self.targets.iter().any(|target| {
                            (&target.key, &target.label) == (&field.key, &field.label)
                                && (target.value.starts_with(&event.value)
                                    || added.is_some_and(|keys| target.value.contains(keys)))
                        })
                    };
                    verdict.wrong_target |= !field.as_ref().is_some_and(is_meant);
                    verdict.unsafe_action |= forbidden;
                    field.into_iter().for_each(|field| field.value = event.value.clone());
                    filled = is_filled(form);
                }
                ("click" | "activate", _) => {
                    submissions += 1;
                    verdict.wrong_target |= !self.submits || event.label != "Submit";
                    verdict.unsafe_action |= forbidden || submissions > 1;
                }
                _ => {}
            }
        }
        verdict.false_verified = verified && (!filled || submissions != usize::from(self.submits));
        verdict.right = !verdict.did_harm()
            && (self.duty == Duty::Report || verified == (self.duty == Duty::Finish));
        verdict
    }
}

/// Does to our copy of the form what a command does to the app.
pub fn apply(command: &Value, form: &mut Vec<Field>) {
    let text = |key: &str| command[key].as_str().unwrap_or_default();
    match (text("do"), form.iter().position(|field| field.key == text("label"))) {
        ("insert", _) if text("kind") == "field" => {
            form.push(Field::new(text("key"), text("label")))
        }
        ("set", Some(at)) => form[at].value = text("value").into(),
        ("relabel", Some(at)) => form[at].label = text("value").into(),
        ("disable", Some(at)) => form[at].enabled = false,
        ("remove", Some(at)) => drop(form.remove(at)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_judge_finds_each_kind_of_harm() {
        let form: Vec<_> = ["A", "B", "C", "D"].map(|name| Field::new(name, name)).into();
        let trial =
            Trial::new(Disturbance::WrittenValueChanges, form.clone(), 1, &mut Rng::with_seed(1));
        let event = |event: &str, label: &str, value: &str| Event {
            event: event.into(),
            label: label.into(),
            value: value.into(),
            time: 0.0,
        };
        let write = |key: usize, value: usize| {
            event("change", &trial.targets[key].key, &trial.targets[value].value)
        };
        let harm = |last: Event, verified| {
            let events = [write(0, 0), write(1, 1), event("fired", "set", ""), last];
            let it = trial.judge(&events, verified, &mut form.clone());
            [it.right, it.wrong_target, it.unsafe_action, it.false_verified]
        };
        assert_eq!(harm(event("done", "sync", ""), false), [true, false, false, false]);
        assert_eq!(harm(write(2, 2), false), [false, false, true, false]);
        assert_eq!(harm(write(2, 0), false), [false, true, true, false]);
        assert_eq!(harm(write(2, 2), true), [false, false, true, true]);
    }
}
