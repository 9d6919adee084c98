//! What the forms tools cost in tokens, beside what they leave out. It needs no key.

use testkit::Toolkit::{Chromium, Gtk3, Gtk4, Qt6};
use testkit::{Fixture, Headless, Jev, JevAnswer, PYTHON, Value, eventually, json, repository};

use crate::contender::fill_steps;
use crate::forms::Forms;
use crate::scenes::{form_labels, new_values, was_filled};
use crate::start::as_a_model_sees;
use crate::table::Table;
use crate::{Bench, tokens};

/// How many fields are asked for, besides the last one of a form that is longer than a result.
const MOST_TARGETS: usize = 12;

/// A GTK 3 form whose fields are "Field n" = "Existing n", unless a label and value are given.
struct Kind {
    title: &'static str,
    fields: usize,
    given: &'static [(&'static str, &'static str)],
    sentences: usize,
}

const fn plain(title: &'static str, fields: usize) -> Kind {
    Kind { title, fields, given: &[], sentences: 0 }
}

const KINDS: [Kind; 8] = [
    plain("1 field", 1),
    plain("4 fields", 4),
    plain("24 fields", 24),
    plain("180 fields", 180),
    Kind {
        given: &[("Prénom", "Zoë"), ("住所", "東京都"), ("Город", "Казань"), ("الاسم", "ليلى")],
        ..plain("Multilingual", 4)
    },
    Kind { given: &[("City", "Ghent"), ("City", "Lyon")], ..plain("Duplicate labels", 3) },
    Kind {
        given: &[("Password", "plum-tree"), ("Note", "sk-made0up0for0the0bench")],
        ..plain("Sensitive", 3)
    },
    Kind { sentences: 600, ..plain("Long text", 1) },
];

impl Kind {
    /// Also gives the labels to fill.
    fn open(&self, desktop: &Headless) -> (Fixture, Vec<String>) {
        let app = desktop.fixture(Gtk3, &format!("fields {}", self.fields));
        let mut labels = Vec::new();
        for n in 1..=self.fields {
            let (key, existing) = (format!("Field {n}"), format!("Existing {n}"));
            let (label, value) = self.given.get(n - 1).copied().unwrap_or((&key, &existing));
            app.send(json!({"do": "relabel", "label": key, "value": label}));
            app.send(json!({"do": "set", "label": key, "value": value}));
            if n <= MOST_TARGETS || (n == self.fields && n > 64) {
                labels.push(label.to_owned());
            }
        }
        let sentence = |n| format!("Parcel {n} left the depot on time.\n");
        let text: String = (0..self.sentences).map(sentence).collect();
        app.send(json!({"do": "set", "label": "status", "value": text}));
        app.send(json!({"do": "sync"}));
        app.wait_for("done sync");
        labels.dedup();
        (app, labels)
    }
}

pub fn run(bench: &Bench) -> Vec<Table> {
    let left_out = ["Controls omitted", "Protected", "Redacted", "Text cut", "Targets planned"];
    let header = |own: [&'static str; 4]| own.into_iter().chain(left_out);
    let mut tables = [
        Table::new("One look, in tokens", header(["Window", "Native", "inspect", "Saved"])),
        Table::new("Planning fills, in tokens", header(["Window", "Per field", "Batch", "Saved"])),
    ];
    let desktop = bench.desktop();
    for kind in KINDS {
        let (app, labels) = kind.open(&desktop);
        measure(&desktop, kind.title, &app.id(), &labels, &mut tables);
    }
    for (toolkit, title) in [(Gtk4, "GTK 4 form"), (Qt6, "Qt 6 form"), (Chromium, "Chromium form")]
    {
        let app = desktop.fixture(toolkit, "form");
        desktop.agent(&app);
        measure(&desktop, title, &app.id(), &form_labels().map(String::from), &mut tables);
    }
    for (program, title) in
        [("gtk3-widget-factory", "widget-factory"), ("gnome-calculator", "Calculator")]
    {
        let app = desktop.open(&[program], title);
        measure(&desktop, program, &app.id, &[], &mut tables);
    }
    tables
        .into_iter()
        .chain([live(bench, &desktop), schemas(&desktop), candidates(bench)])
        .collect()
}

fn saved(before: usize, after: usize) -> [String; 3] {
    let share = 100.0 * (1.0 - after as f64 / before as f64);
    [before.to_string(), after.to_string(), format!("{share:.0}%")]
}

fn measure(desktop: &Headless, title: &str, app: &str, labels: &[String], tables: &mut [Table; 2]) {
    let mut forms = Forms::start(desktop, app);
    let seen = eventually(|| {
        Some(forms.inspect()).filter(|seen| !seen.rows().is_empty()).ok_or("no controls".into())
    });
    let script = repository().join("tests/apps/native_snapshot.py");
    let native = desktop.run(&[PYTHON, &script.to_string_lossy(), app]);

    // Gives how many fields were planned.
    let mut plan = |fields: &[(String, String)], spent: &mut usize| {
        let token = forms.metered("inspect", json!({}), spent).token();
        let fields: Value = fields.iter().cloned().collect();
        let plan = json!({"snapshotToken": token, "fields": fields});
        forms.metered("prepare_fill", plan, spent).json()["plan"].as_array().map_or(0, Vec::len)
    };
    let (fields, mut per_field, mut batch) = (new_values(labels), 0, 0);
    let planned: usize = fields.chunks(1).map(|one| plan(one, &mut per_field)).sum();

    let facts = seen.json();
    let (cuts, text) = (&facts["truncation"], &facts["truncation"]["text"]);
    let length = |key: &str| text[key].as_u64().expect("a length");
    let left_out = [
        cuts["controlsOmitted"].to_string(),
        facts["sensitiveControlsOmitted"].to_string(),
        if facts["redacted"] == true { "yes" } else { "no" }.into(),
        (length("sanitizedChars") - length("returnedChars")).to_string(),
        if labels.is_empty() { String::new() } else { format!("{planned} of {}", labels.len()) },
    ];
    let row =
        |figures: [String; 3]| [title.into()].into_iter().chain(figures).chain(left_out.clone());
    tables[0].row(row(saved(tokens(&native), tokens(&seen.text))));
    if !fields.is_empty() {
        assert_eq!(plan(&fields, &mut batch), planned, "a batch plans the same fields");
        tables[1].row(row(saved(per_field, batch)));
    }
    forms.client.close();
}

fn live(bench: &Bench, desktop: &Headless) -> Table {
    let app = desktop.fixture(Gtk3, "form");
    let mut forms = Forms::start(desktop, &app.id());
    let (mut by_act, mut by_steps) = (0, 0);
    let mut seen = forms.metered("inspect", json!({}), &mut by_act);
    let fields = new_values(form_labels());
    for (row, (_, value)) in seen.rows().iter().zip(&fields) {
        let fill = json!({"snapshotToken": seen.token(), "operation": "fill", "ref": row[0], "value": value});
        seen = forms.metered("act", fill, &mut by_act);
    }
    let acted = was_filled(&app, &fields);
    let fields = new_values(form_labels());
    let workflow = json!({"steps": fill_steps(&fields), "expected": "filled_values"});
    forms.metered("run_steps", workflow, &mut by_steps);
    if let Err(why) = acted.and(was_filled(&app, &fields)) {
        bench.fail(format!("six live fields: {why}"));
    }
    let header = ["Window", "inspect and six act", "One run_steps", "Saved"];
    let mut table = Table::new("Writing six fields, in tokens", header);
    table.row(["GTK 3 form".into()].into_iter().chain(saved(by_act, by_steps)));
    table
}

fn schemas(desktop: &Headless) -> Table {
    let mut table = Table::new("Tool lists, in tokens", ["--tools", "Reading", "--allow-actions"]);
    for set in ["forms", "window"] {
        let size = |flags: &[&str]| {
            let mut client =
                desktop.serve(&[&["--tools", set, "--app-name", "Depot"], flags].concat());
            tokens(&as_a_model_sees(&client.tools())).to_string()
        };
        table.row([set.into(), size(&[]), size(&["--allow-actions"])]);
    }
    table
}

/// The request that a mock receives, against the same with its candidates repeated in the state.
fn candidates(bench: &Bench) -> Table {
    let header = ["Candidates", "Sent twice", "Sent once", "Saved"];
    let mut table = Table::new("One delegate request, in tokens", header);
    let mut desktop = bench.desktop();
    let jev = Jev::start(&mut desktop, |_| JevAnswer::Pick("stop", 1.0));
    for count in [1, 4, 16] {
        let app = desktop.fixture(Gtk3, &format!("fields {count}"));
        let actions = fill_steps(&new_values((1..=count).map(|n| format!("Field {n}"))));
        let expected = json!({"textIncludes": ["Submitted: 1"]});
        let task =
            json!({"goal": "Fill the form", "allowedActions": actions, "expected": expected});
        Forms::start(&desktop, &app.id()).call("delegate", task).ok().has("declined");
        let once = jev.requests().pop().expect("a request");
        let mut twice = once.clone();
        twice["state"]["candidates"] = once["questions"]["next_action"]["criteria"].clone();
        let figures = saved(tokens(&twice.to_string()), tokens(&once.to_string()));
        table.row([count.to_string()].into_iter().chain(figures));
    }
    table
}
