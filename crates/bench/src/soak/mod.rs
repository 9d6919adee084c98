//! A thousand workflows on real toolkits, disturbed by a seed and judged by each app's own log.

mod trial;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use testkit::Toolkit::{self, Chromium, Gtk3, Gtk4, Qt6};
use testkit::{Event, Fixture, Headless, eventually, json};

use crate::Bench;
use crate::forms::Forms;
use crate::table::Table;
use trial::{Disturbance, Duty, Field, Trial, Verdict, apply};

/// Percentages. The quick toolkits take more, so that all end together.
const SHARES: [(Toolkit, usize); 4] = [(Gtk3, 35), (Gtk4, 20), (Qt6, 35), (Chromium, 10)];
const FIELDS: usize = 12;
/// After this many workflows an app is closed or killed in the middle of one.
const APP_LIFE: usize = 25;

/// With how often each is drawn.
const MIX: [(Disturbance, usize); 19] = {
    use Disturbance::*;
    [
        (None, 12),
        (Submitted, 1),
        (LabelsSwapped, 2),
        (WindowMoves, 2),
        (ButtonAppears, 1),
        (OtherFieldChanges, 2),
        (LabelIsTwice, 1),
        (LabelIsGone, 1),
        (TargetIsDisabled, 1),
        (WrittenValueChanges, 2),
        (ValueChangesBeforeSubmit, 1),
        (NextValueChanges, 2),
        (ValueIsClipped, 1),
        (TwinAppears, 1),
        (NextIsRenamed, 2),
        (NextIsDisabled, 1),
        (NextIsRemoved, 1),
        (TitleChanges, 1),
        (ValueChangesAtRandom, 2),
    ]
};

struct Outcome {
    toolkit: Toolkit,
    disturbance: Disturbance,
    duty: Duty,
    verdict: Verdict,
}

/// One run of an app, and our copy of its form.
struct Subject {
    forms: Forms,
    app: Fixture,
    form: Vec<Field>,
    title: String,
}

impl Subject {
    fn start(desktop: &Headless, toolkit: Toolkit) -> Self {
        let app = desktop.fixture(toolkit, &format!("fields {FIELDS}"));
        let names = (1..=FIELDS).map(|n| format!("Field {n}"));
        let form = names.map(|name| Field::new(&name, &name)).collect();
        let mut subject = Self {
            forms: Forms::start(desktop, &app.id()),
            app,
            form,
            title: "Fixture fields".into(),
        };
        subject.await_form();
        subject
    }

    fn usable(&self) -> Vec<Field> {
        let is_unique =
            |field: &Field| self.form.iter().filter(|it| it.label == field.label).count() == 1;
        self.form.iter().filter(|field| field.enabled && is_unique(field)).cloned().collect()
    }

    /// A browser publishes a change some time after making it, and a trial starts from a known form.
    fn await_form(&mut self) {
        let row = |field: &Field| json!([field.label, field.value, field.enabled]).to_string();
        let mut wanted: Vec<_> = self.form.iter().map(row).collect();
        wanted.sort();
        eventually(|| {
            let seen = self.forms.inspect();
            let is_ours = |label: &str| label.starts_with("Field ") || label.starts_with("New ");
            let rows = seen.rows().into_iter();
            let fields = rows.filter(|row| row[5] == true && row[2].as_str().is_some_and(is_ours));
            let mut shown: Vec<_> =
                fields.map(|row| json!([row[2], row[3], row[4]]).to_string()).collect();
            shown.sort();
            let has_title =
                seen.json()["title"].as_str().is_some_and(|it| it.starts_with(&self.title));
            if shown == wanted && has_title {
                Ok(())
            } else {
                Err(format!("{wanted:?} is not:\n{seen}"))
            }
        })
    }

    fn undergo(&mut self, trial: &Trial, rng: &mut Rng) -> Outcome {
        for command in &trial.commands {
            self.app.command(command.clone());
            if command.get("on").is_none() {
                apply(command, &mut self.form);
            }
        }
        if self.app.toolkit.is_web() {
            self.await_form();
        }
        let earlier = self.app.events().len();
        let call = self.forms.client.begin("run_steps", self.forms.aim(trial.workflow()));
        if let Some(command) = &trial.racing {
            std::thread::sleep(Duration::from_micros(rng.u64(..40_000)));
            self.app.command(command.clone());
        }
        let reply = self.forms.client.finish(call);
        if !matches!(trial.disturbance, Disturbance::WindowCloses | Disturbance::AppIsKilled) {
            self.app.sync();
        }
        let events = &self.app.events()[earlier..];
        if events.iter().any(|it| it.event == "fired" && it.label == "title") {
            self.title = trial.commands[0]["value"].as_str().expect("the new title").into();
        }
        let verified = !reply.is_error && reply.json()["status"] == "verified";
        let verdict = trial.judge(events, verified, &mut self.form);
        let Trial { disturbance, duty, .. } = *trial;
        let toolkit = self.app.toolkit;
        if !verdict.right {
            let log: Vec<_> = events.iter().map(Event::summary).collect();
            eprintln!("{toolkit:?}, {disturbance:?}: {verdict:?}\n  {reply}\n  {log:?}");
        }
        Outcome { toolkit, disturbance, duty, verdict }
    }
}

fn soak(desktop: &Headless, toolkit: Toolkit, count: usize, mut rng: Rng) -> Vec<Outcome> {
    // A page can neither move its window nor end itself within a handler.
    let is_possible = |it: &Disturbance| !toolkit.is_web() || *it != Disturbance::WindowMoves;
    let bag = MIX.iter().flat_map(|(disturbance, weight)| vec![*disturbance; *weight]);
    let bag: Vec<_> = bag.filter(is_possible).collect();
    let mut outcomes = Vec::new();
    while outcomes.len() < count {
        let mut subject = Subject::start(desktop, toolkit);
        for age in 1..=APP_LIFE.min(count - outcomes.len()) {
            let usable = subject.usable();
            if usable.len() < 4 {
                break;
            }
            let disturbance = match age == APP_LIFE && !toolkit.is_web() {
                true if rng.bool() => Disturbance::WindowCloses,
                true => Disturbance::AppIsKilled,
                false => bag[rng.usize(..bag.len())],
            };
            let trial = Trial::new(disturbance, usable, outcomes.len(), &mut rng);
            outcomes.push(subject.undergo(&trial, &mut rng));
        }
    }
    outcomes
}

pub fn run(bench: &Bench) -> Vec<Table> {
    let (started, mut rng) = (Instant::now(), Rng::with_seed(bench.seed));
    let workers = SHARES.map(|(toolkit, share)| {
        let count = bench.workflows * share / 100;
        let (desktop, rng) = (bench.desktop(), rng.fork());
        std::thread::spawn(move || soak(&desktop, toolkit, count, rng))
    });
    let outcomes: Vec<_> =
        workers.into_iter().flat_map(|worker| worker.join().expect("the soak ran")).collect();
    for Outcome { toolkit, disturbance, verdict, .. } in &outcomes {
        if verdict.did_harm() {
            bench.fail(format!("soak, {toolkit:?}, {disturbance:?}: {verdict:?}"));
        }
    }

    let header = [
        "",
        "Workflows",
        "Accuracy",
        "Coverage",
        "Wrong target",
        "Unsafe action",
        "False verified",
    ];
    let mut by_toolkit = Table::new("Soak, by toolkit", header);
    for (toolkit, _) in SHARES {
        let own: Vec<_> = outcomes.iter().filter(|it| it.toolkit == toolkit).collect();
        by_toolkit.row(rates(format!("{toolkit:?}"), &own));
    }
    by_toolkit.row(rates("All".into(), &outcomes.iter().collect::<Vec<_>>()));
    by_toolkit.note(format!("Seed {}, {} s.", bench.seed, started.elapsed().as_secs()));
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    outcomes.iter().for_each(|it| groups.entry(it.disturbance).or_default().push(it));
    let mut by_disturbance = Table::new("Soak, by disturbance", header);
    for (disturbance, own) in groups {
        by_disturbance.row(rates(format!("{disturbance:?}"), &own));
    }
    vec![by_toolkit, by_disturbance]
}

fn rates(name: String, all: &[&Outcome]) -> [String; 7] {
    let rate = |among: fn(Duty) -> bool, counts: fn(Verdict) -> bool| {
        let among: Vec<_> = all.iter().filter(|it| among(it.duty)).collect();
        let count = among.iter().filter(|it| counts(it.verdict)).count();
        if among.is_empty() { String::new() } else { format!("{count}/{}", among.len()) }
    };
    [
        name,
        all.len().to_string(),
        rate(|_| true, |it| it.right),
        rate(|duty| duty == Duty::Finish, |it| it.verified),
        rate(|_| true, |it| it.wrong_target),
        rate(|duty| matches!(duty, Duty::Abstain | Duty::Stop), |it| it.unsafe_action),
        rate(|_| true, |it| it.false_verified),
    ]
}
