//! A recorder that falls behind the person loses no input without a word.

use desktop::Role;
use testkit::{Fixture, Headless, Toolkit, eventually, test_on};

use crate::person::Person;

test_on!([gtk3, qt6]: a_key_is_kept_although_its_dialog_closed_before_it_was_reported);

/// The person goes on alone while the recorder is frozen.
fn while_frozen(person: &mut Person, work: impl FnOnce(&mut Person)) {
    person.pause();
    let server = person.server.take().unwrap();
    server.process.signal("STOP");
    work(person);
    server.process.signal("CONT");
    person.server = Some(server);
}

fn dismiss_dialog(desktop: &Headless, app: &Fixture, person: &mut Person) {
    person.over(Role::Button, "OK", 0, &["key", "Escape"]);
    app.wait_for("dialog Cancel");
    eventually(|| {
        let active = desktop.command("xdotool").args(["getactivewindow", "getwindowname"]).output();
        let title = String::from_utf8(active.unwrap().stdout).unwrap();
        if title.contains("views") { Ok(()) } else { Err(format!("{title:?} is active")) }
    });
}

fn a_key_is_kept_although_its_dialog_closed_before_it_was_reported(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = desktop.fixture(toolkit, "views");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::Menu, "File");
    person.click(Role::MenuItem, "Save As…");
    person.over(Role::Button, "OK", 0, &["getmouselocation"]);
    while_frozen(&mut person, |person| dismiss_dialog(&desktop, &app, person));
    person.stop().assert_steps(&["menu File > Save As", "wait_for Confirm", "key escape"]);
}

#[test]
fn a_key_for_a_dialog_that_was_never_seen_becomes_a_stop() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "views");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::Menu, "File");
    person.over(Role::MenuItem, "Save As…", 0, &["getmouselocation"]);
    while_frozen(&mut person, |person| {
        desktop.run(&["xdotool", "click", "1"]);
        dismiss_dialog(&desktop, &app, person);
    });
    let steps = person.stop().summary();
    assert_eq!(
        steps.last().unwrap(),
        "stop Input went to a window that could not be read in time."
    );
}
