//! The windows that are timed, and what an answer about each must hold to count.

use std::sync::atomic::{AtomicUsize, Ordering};

use testkit::{App, Fixture, Headless, Reply, Toolkit, json};

use crate::samples::{Sample, milliseconds};

pub fn form_labels() -> [&'static str; 6] {
    testkit::tasks::ADDRESS.map(|(label, _)| label)
}

pub struct Scene {
    /// On the command line.
    pub name: &'static str,
    pub title: &'static str,
    pub open: fn(&Headless) -> Window,
    pub landmarks: &'static [&'static str],
    /// What only deskhand has to show, because the peer cannot.
    pub our_landmarks: &'static [&'static str],
    pub has_form: bool,
    pub has_floor: bool,
    /// A button, and the word of the counter that it advances.
    pub button: Option<(&'static str, &'static str)>,
    /// The ratio aimed at, for each of the race's columns.
    pub targets: [f64; 6],
}

const FORM: Scene = Scene {
    name: "gtk3",
    title: "GTK 3 form",
    open: |desktop| Window::Fixture(desktop.fixture(Toolkit::Gtk3, "form")),
    landmarks: &["Name", "Email", "Street", "City", "Postcode", "Country", "Subscribe", "Submit"],
    our_landmarks: &[],
    has_form: true,
    has_floor: true,
    button: Some(("Submit", "Submitted")),
    targets: [2.0, 4.0, 2.0, 2.0, 3.0, 2.0],
};

pub const SCENES: &[Scene] = &[
    FORM,
    Scene {
        name: "gtk4",
        title: "GTK 4 form",
        open: |desktop| Window::Fixture(desktop.fixture(Toolkit::Gtk4, "form")),
        targets: [2.0, 2.0, 2.0, 2.0, 1.1, 2.0],
        ..FORM
    },
    Scene {
        name: "qt6",
        title: "Qt 6 form",
        open: |desktop| Window::Fixture(desktop.fixture(Toolkit::Qt6, "form")),
        targets: [2.0; 6],
        ..FORM
    },
    Scene {
        name: "widgets",
        title: "gtk3-widget-factory",
        open: |desktop| Window::Real(desktop.open(&["gtk3-widget-factory"], "widget-factory")),
        landmarks: &["Page 2", "comboboxentry", "checkbutton", "togglebutton", "Andrea", "Lorem"],
        our_landmarks: &[],
        has_form: false,
        has_floor: true,
        button: None,
        targets: [4.0, 8.0, 4.0, 0.0, 0.0, 2.0],
    },
    Scene {
        name: "chromium",
        title: "Chromium, 300-row table",
        open: |desktop| Window::Fixture(desktop.fixture(Toolkit::Chromium, "table 300")),
        landmarks: &["Count: ", "Total", "Order 1", "Customer 15", "Open"],
        our_landmarks: &[],
        has_form: false,
        has_floor: true,
        button: Some(("Open", "Count")),
        targets: [5.0, 10.0, 8.0, 0.0, 6.0, 3.0],
    },
    Scene {
        name: "calc",
        title: "Calc",
        open: open_sheet,
        landmarks: &["File", "Save"],
        our_landmarks: &["Amount", "Part 1", "Part 12", "1212"],
        has_form: false,
        has_floor: true,
        button: None,
        targets: [2.0, 4.0, 4.0, 0.0, 0.0, 2.0],
    },
];

pub enum Window {
    Fixture(Fixture),
    Real(App),
}

impl Window {
    pub fn app(&self) -> String {
        match self {
            Self::Fixture(fixture) => fixture.id(),
            Self::Real(app) => app.id.clone(),
        }
    }
}

fn open_sheet(desktop: &Headless) -> Window {
    let rows = (1..=12).map(|n| format!("Part {n},{},Shelf {}\n", n * 101, n % 4));
    let sheet = format!("Item,Amount,Place\n{}", rows.collect::<String>());
    std::fs::write(desktop.home().join("stock.csv"), sheet).expect("a scratch home");
    let arguments = ["--infilter=Text - txt - csv (StarCalc):44,34,76", "stock.csv"];
    Window::Real(desktop.open_office(&arguments, "stock.csv.*LibreOffice Calc"))
}

/// The reply's time, if it is no error and holds every landmark.
pub fn time_if_it_holds(reply: &Reply, landmarks: &[&str]) -> Sample {
    match landmarks.iter().find(|landmark| !reply.text.contains(*landmark)) {
        _ if reply.is_error => Err(format!("an error:\n{reply}")),
        Some(missing) => Err(format!("no {missing:?} in:\n{reply}")),
        None => Ok(milliseconds(reply.elapsed)),
    }
}

/// A value for each label that no field has held before, so that no write can be skipped.
pub fn new_values<T: ToString>(labels: impl IntoIterator<Item = T>) -> Vec<(String, String)> {
    static NEXT: AtomicUsize = AtomicUsize::new(1000);
    let value = || format!("Value {}", NEXT.fetch_add(1, Ordering::Relaxed));
    labels.into_iter().map(|label| (label.to_string(), value())).collect()
}

/// Has the form clear itself, and gives new values for it. Once a GTK 3 field holds text, the peer
/// no longer shows its label.
pub fn empty_form(app: &Fixture) -> Vec<(String, String)> {
    for label in form_labels() {
        app.command(json!({"do": "set", "label": label, "value": ""}));
    }
    new_values(form_labels())
}

/// Whether the app's own log has all these values.
pub fn was_filled(app: &Fixture, fields: &[(String, String)]) -> Result<(), String> {
    app.sync();
    match fields.iter().find(|(label, value)| app.value(label).as_ref() != Some(value)) {
        Some((label, value)) => Err(format!("the app never saw {value:?} in {label}")),
        None => Ok(()),
    }
}
