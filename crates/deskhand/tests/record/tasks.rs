//! What a person does is recorded as a few steps, and those do the same again.

use std::fs;

use desktop::Role;
use testkit::{Fixture, Headless, Toolkit, json, test_on, wait_for_file};

use crate::person::{Person, replay};

test_on!([gtk3, gtk4, qt6, chromium]: a_form_replays_after_its_window_moved_and_a_row_was_inserted);
test_on!([gtk3, qt6, chromium]: each_kind_of_control_replays, menus_and_dialogs_replay_although_a_click_closes_them);
test_on!([gtk3, qt6]: tabs_and_list_items_replay);

fn fresh(desktop: &Headless, old: Fixture, scene: &str) -> Fixture {
    let toolkit = old.toolkit;
    drop(old);
    let app = desktop.fixture(toolkit, scene);
    desktop.agent(&app);
    app
}

fn a_form_replays_after_its_window_moved_and_a_row_was_inserted(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = desktop.fixture(toolkit, "form");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.fill("Name", "Adx");
    person.press("BackSpace Tab");
    person.types("ada@example.org");
    person.fill("City", "Ghent");
    person.click(Role::TextField, "Name");
    person.press("End");
    person.types("a Lovelace");
    person.click(Role::Checkbox, "Subscribe");
    app.wait_for("change Subscribe on");
    person.click(Role::Button, "Submit");
    app.wait_for("submit");
    let recorded = person.stop();
    recorded.assert_steps(&[
        "fill Name Ada Lovelace",
        "fill Email ada@example.org",
        "fill City Ghent",
        "check Subscribe",
        "press Submit",
    ]);
    recorded.assert_lacks(&["Adx", "backspace"]);
    let submit = recorded.events().into_iter().rfind(|event| event["kind"] == "click").unwrap();
    assert_eq!([&submit["role"], &submit["label"], &submit["input"]], ["button", "Submit", "left"]);
    assert!(
        submit["window"].as_str().unwrap().starts_with("Fixture form") && submit["app"].is_string()
    );

    let app = fresh(&desktop, app, "form");
    // A browser's window gets its title some time after the page can be read.
    testkit::eventually(|| {
        let search = ["search", "--onlyvisible", "--name", "Fixture form"];
        let moved = desktop
            .command("xdotool")
            .args(search)
            .args(["windowmove", "--sync", "333", "77"])
            .status()
            .unwrap();
        moved.success().then_some(()).ok_or("no window to move".into())
    });
    app.command(json!({"do": "insert", "kind": "field", "label": "Title", "before": "Name"}));
    let receipt = replay(&desktop, &app.id(), &recorded.steps, &["--set", "city=Liège = Luik"], 0);
    assert_eq!(receipt["completedSteps"], 5);
    app.assert_effects(&[
        "change Name Ada Lovelace",
        "change Email ada@example.org",
        "change City Liège = Luik",
        "change Subscribe on",
        "click Submit",
        "submit",
    ]);
}

fn each_kind_of_control_replays(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = desktop.fixture(toolkit, "controls");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::TextArea, "Notes");
    person.types("one\ntwo");
    person.click(Role::RadioButton, "Large");
    person.click(Role::PopUpButton, "*");
    person.press("Down Down Return");
    app.wait_for_value("Colour", "Blue");
    person.over(Role::TextField, "City", 1, &["click", "1"]);
    person.types("Lyon");
    person.press("Return");
    app.wait_for("activate Delivery/City");
    person.over(Role::Button, "Count", 0, &["click", "--repeat", "2", "--delay", "60", "1"]);
    let recorded = person.stop();
    recorded.assert_steps(&[
        "fill Notes one\ntwo",
        "check Large",
        "select Colour Blue",
        "fill City Delivery Lyon",
        "key City Delivery enter",
        "press Count",
        "press Count",
    ]);

    let app = fresh(&desktop, app, "controls");
    replay(&desktop, &app.id(), &recorded.steps, &[], 0);
    let values =
        [("Notes", "one\ntwo"), ("Size", "Large"), ("Colour", "Blue"), ("Delivery/City", "Lyon")];
    values.into_iter().for_each(|(label, value)| app.wait_for_value(label, value));
    app.wait_for("activate Delivery/City");
    desktop.agent(&app).wait_for("Count: 2");
    assert_eq!(app.value("Billing/City"), None);
}

fn menus_and_dialogs_replay_although_a_click_closes_them(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = desktop.fixture(toolkit, "controls");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::Menu, "File");
    // A native submenu opens under the pointer.
    let opening: &[_] = if toolkit.is_web() { &["click", "1"] } else { &["getmouselocation"] };
    person.over(Role::Menu, "Export", 0, opening);
    person.click(Role::MenuItem, "CSV");
    app.wait_for("menu CSV");
    person.click(Role::PopUpButton, "*");
    person.click(Role::ListItem, "Green");
    app.wait_for_value("Colour", "Green");
    person.click(Role::Button, "Open later");
    person.fill("Reason", "late");
    person.click(Role::Button, "OK");
    app.wait_for("dialog OK");
    person.fill("Name", "Ada");
    app.wait_for_value("Name", "Ada");
    let (recorded, effects) = (person.stop(), app.effects());
    let mut steps = vec![
        "menu File > Export > CSV",
        "select Colour Green",
        "press Open later",
        "wait_for Confirm",
        "fill Reason late",
        "press OK",
        "fill Name Ada",
    ];
    // A page's dialog is no window.
    steps.retain(|step| !toolkit.is_web() || !step.starts_with("wait_for"));
    recorded.assert_steps(&steps);

    let app = fresh(&desktop, app, "controls");
    replay(&desktop, &app.id(), &recorded.events, &[], 0);
    app.assert_effects(&effects.iter().map(String::as_str).collect::<Vec<_>>());
}

fn tabs_and_list_items_replay(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = desktop.fixture(toolkit, "views");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::Tab, "Advanced");
    person.click(Role::ListItem, "Parcel 2");
    person.press("Down Down");
    app.wait_for_value("Parcels", "Parcel 4");
    person.over(Role::ListItem, "Parcel 3", 0, &["click", "--repeat", "3", "5"]);
    let recorded = person.stop();
    recorded.assert_steps(&["press Advanced", "press Parcel 2", "press Parcel 4"]);
    assert_eq!(recorded.events().iter().filter(|event| event["kind"] == "scroll").count(), 1);

    let app = fresh(&desktop, app, "views");
    app.command(json!({"do": "insert_row", "label": "Parcels", "row": 0, "value": "Parcel 0"}));
    replay(&desktop, &app.id(), &recorded.steps, &[], 0);
    app.wait_for_value("Sections", "Advanced");
    app.wait_for_value("Parcels", "Parcel 4");
}

#[test]
fn a_button_in_a_row_goes_by_its_row() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Chromium, "table 8");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.over(Role::Button, "Open", 2, &["click", "1"]);
    app.wait_for("click Open/Order 3");
    let recorded = person.stop();
    recorded.assert_steps(&["press Open Order 3"]);

    app.command(json!({"do": "insert_row", "label": "Orders", "row": 0, "value": "Order 0"}));
    replay(&desktop, &app.id(), &recorded.steps, &[], 0);
    app.assert_effects(&["click Open/Order 3", "click Open/Order 3"]);
}

#[test]
fn what_the_app_changes_is_not_taken_for_the_persons() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    app.command(json!({"do": "set", "label": "City", "value": "Ghent", "on": "Postcode", "on_value": "9000"}));
    app.command(json!({"do": "set", "label": "Postcode", "value": "", "on": "Submit"}));
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.fill("Postcode", "9000");
    person.click(Role::Button, "Submit");
    app.wait_for("submit");
    person.stop().assert_steps(&["fill Postcode 9000", "press Submit"]);
}

#[test]
fn keys_that_come_faster_than_the_app_takes_them_reach_the_right_fields() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::TextField, "Name");
    person.pause();
    app.command(json!({"do": "freeze", "ms": 150, "on": "Name"}));
    desktop.run(&["xdotool", "type", "--delay", "1", "Ada\tada@example.org\tMain Street\r"]);
    app.wait_for("activate Street");
    person.stop().assert_steps(&[
        "fill Name Ada",
        "fill Email ada@example.org",
        "fill Street Main Street",
        "key Street enter",
    ]);
}

#[test]
fn input_without_a_label_becomes_a_stop() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "views");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.over(Role::Canvas, "*", 0, &["click", "3"]);
    person.click(Role::MenuItem, "Rename");
    app.wait_for("menu Rename");
    person.click(Role::Canvas, "*");
    person.click(Role::Tab, "Advanced");
    person.types("plum");
    let recorded = person.stop();
    recorded.assert_steps(&[
        "rightClick Canvas",
        "menu Rename",
        "stop A point in canvas \"Canvas\" was clicked.",
        "press Advanced",
        "stop Keys were typed outside any field. Which ones is never recorded.",
    ]);

    let app = fresh(&desktop, app, "views");
    assert_eq!(replay(&desktop, &app.id(), &recorded.steps, &[], 2)["completedSteps"], 2);
    app.wait_for("menu Rename");
    assert_eq!(app.value("Sections"), None);
}

#[test]
fn a_note_is_written_and_saved_in_mousepad() {
    let desktop = testkit::headless!();
    let mousepad = || desktop.open(&["mousepad", "--disable-server"], "Mousepad$");
    let app = mousepad();
    let mut person = Person::recorded(&desktop, &app.id, "File");
    person.click(Role::TextArea, "*");
    person.types("Milk\nEggs");
    person.click(Role::Menu, "File");
    person.click(Role::MenuItem, "Save As...");
    person.over(Role::Button, "Cancel", 0, &["key", "ctrl+a"]);
    person.types(desktop.home().join("list.txt").to_str().unwrap());
    person.click(Role::Button, "Save");
    wait_for_file(&desktop.home().join("list.txt"), "Milk\nEggs");
    let recorded = person.stop();
    let name = format!("fill Name {}", desktop.home().join("list.txt").display());
    recorded.assert_steps(&[
        "fill text entry area Milk\nEggs",
        "menu File > Save As",
        "wait_for Save As",
        &name,
        "press Save",
    ]);
    drop(app);

    // The file dialog drops an Enter that comes right after the name.
    let by_key = desktop.home().join("by-key.json");
    let (press, key) = (r#""press", "label": "Save""#, r#""key", "value": "enter""#);
    fs::write(&by_key, fs::read_to_string(&recorded.steps).unwrap().replace(press, key)).unwrap();
    for steps in [&recorded.steps, &by_key] {
        // It would offer to restore the session that was just killed.
        fs::remove_dir_all(desktop.home().join(".local/share/Mousepad")).ok();
        let (app, copy) = (mousepad(), steps.with_extension("txt"));
        desktop.agent_for(&app.id, "File");
        replay(&desktop, &app.id, steps, &["--set", &format!("Name={}", copy.display())], 0);
        wait_for_file(&copy, "Milk\nEggs");
    }
}

#[test]
fn a_dismissed_menu_leaves_no_step_and_escape_and_a_double_click_do() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "views");
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.click(Role::Menu, "File");
    person.over(Role::MenuItem, "New", 0, &["getmouselocation"]);
    person.click(Role::Canvas, "*");
    person.click(Role::Menu, "File");
    person.click(Role::MenuItem, "Save As…");
    person.over(Role::Button, "OK", 0, &["key", "Escape"]);
    app.wait_for("dialog Cancel");
    person.over(Role::ListItem, "Parcel 2", 0, &["click", "--repeat", "2", "--delay", "20", "1"]);
    let recorded = person.stop();
    recorded.assert_steps(&[
        "menu File > Save As",
        "wait_for Confirm",
        "key escape",
        "doubleClick Parcel 2",
    ]);

    let app = fresh(&desktop, app, "views");
    replay(&desktop, &app.id(), &recorded.steps, &[], 0);
    app.wait_for("dialog Cancel");
    app.wait_for_value("Parcels", "Parcel 2");
}

#[test]
fn a_value_that_is_gone_before_it_is_read_becomes_a_stop() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    app.command(
        json!({"do": "set", "label": "City", "value": "", "on": "City", "on_value": "Ghent"}),
    );
    let mut person = Person::recorded(&desktop, &app.id(), app.landmark());
    person.fill("City", "Gh");
    person.types("ent\n");
    app.wait_for("activate City");
    let lost = "stop text field \"City\" was edited, and its value could not be read in time.";
    person.stop().assert_steps(&[lost, "key City enter"]);
}
