//! Real apps and pages that are not among the targets, to show that the lead is not tuned to those.

use std::fs;

use testkit::{Headless, Toolkit};

use crate::scenes::{Scene, Window};

/// From Debian's `python3-doc`.
const LONG_PAGE: &str = "file:///usr/share/doc/python3-doc/html/library/stdtypes.html";
const ON_LONG_PAGE: &[&str] = &["Truth Value Testing", "The following sections describe"];

const APP: Scene = Scene {
    name: "thunar",
    title: "Thunar, 2,000 files",
    open: open_folder,
    landmarks: &["File"],
    our_landmarks: &["note 1.txt"],
    has_form: false,
    has_floor: false,
    button: None,
    targets: [2.0; 6],
};

pub const OTHER_APPS: &[Scene] = &[
    APP,
    Scene {
        name: "inkscape",
        title: "Inkscape",
        open: |desktop| {
            write(desktop, "box.svg", r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#);
            Window::Real(desktop.open(&["inkscape", "box.svg"], "box.svg - Inkscape"))
        },
        landmarks: &[],
        our_landmarks: &["File", "Extensions"],
        ..APP
    },
    Scene {
        name: "widgets4",
        title: "gtk4-widget-factory",
        open: |desktop| Window::Real(desktop.open(&["gtk4-widget-factory"], "Widget Factory")),
        landmarks: &["checkbutton"],
        our_landmarks: &["Page 2", "togglebutton", "Lorem"],
        ..APP
    },
    Scene {
        name: "kate",
        title: "Kate",
        open: |desktop| {
            write(desktop, "log.txt", &paragraphs());
            Window::Real(desktop.open(&["kate", "--block", "log.txt"], "log.txt"))
        },
        our_landmarks: &["Parcel 3 left"],
        ..APP
    },
    Scene {
        name: "writer",
        title: "Writer",
        open: |desktop| {
            write(desktop, "log.txt", &paragraphs());
            Window::Real(desktop.open_office(&["log.txt"], "log.txt.*LibreOffice Writer"))
        },
        our_landmarks: &["Parcel 3 left"],
        ..APP
    },
    Scene {
        name: "manual-chromium",
        title: "Chromium, Python manual",
        open: |desktop| open_manual(desktop, Toolkit::Chromium),
        landmarks: &["Built-in Types"],
        our_landmarks: ON_LONG_PAGE,
        ..APP
    },
    Scene {
        name: "manual-firefox",
        title: "Firefox, Python manual",
        open: |desktop| open_manual(desktop, Toolkit::Firefox),
        landmarks: &["Built-in Types"],
        our_landmarks: ON_LONG_PAGE,
        ..APP
    },
];

fn write(desktop: &Headless, name: &str, text: &str) {
    fs::write(desktop.home().join(name), text).expect("a scratch home");
}

fn paragraphs() -> String {
    (1..=2000).map(|n| format!("Parcel {n} left the depot and was signed for.\n")).collect()
}

fn open_folder(desktop: &Headless) -> Window {
    fs::create_dir(desktop.home().join("notes")).expect("a scratch home");
    (1..=2000).for_each(|n| write(desktop, &format!("notes/note {n}.txt"), "x"));
    let app = desktop.open(&["thunar", "notes"], "notes");
    // Only its list view tells of the files.
    desktop.run(&[
        "xdotool",
        "search",
        "--onlyvisible",
        "--name",
        "notes",
        "windowactivate",
        "--sync",
    ]);
    desktop.run(&["xdotool", "key", "ctrl+2"]);
    Window::Real(app)
}

fn open_manual(desktop: &Headless, browser: Toolkit) -> Window {
    let line =
        browser.command_line(&format!("table --url {LONG_PAGE}"), &desktop.home().join("log"));
    Window::Real(
        desktop.open(&line.iter().map(String::as_str).collect::<Vec<_>>(), "Built-in Types"),
    )
}
