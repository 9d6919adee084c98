//! Each status and each reason to stop, against an app in memory.

use desktop::{Change, State, Text};
use serde_json::{Value, json};

use super::{fill, on};
use crate::fake::{APP, Fake, World, soon};
use crate::fields::Field;
use crate::steps::{Receipt, Rules, Status, Workflow};
use crate::{Code, Result};

const PARCEL: &str = r#"
standard window "Parcel"
  text field "Town" settable value=""
  text field "Zip" settable value=""
  text field "Street" settable value="Kouter"
  text field "Locked" disabled value="x"
  text field "Total" value="12"
  text field "Find" settable value=""
  button "Find" pressable
  button "Book" pressable
  text "Ready"
  text field "Door" settable protected value="plum-tree"
"#;
const TOWN: &str = r#"1 SetText("Ghent")"#;

fn run_until(app: &Fake, input: Value, deadline: &desktop::Deadline) -> Result<Receipt> {
    let workflow = Workflow::parse(&Field::root(&input), Rules::Forms)?;
    app.engine(true).run_steps(APP, &workflow, Rules::Forms, deadline)
}

fn run(app: &Fake, input: Value) -> Receipt {
    run_until(app, input, &soon()).unwrap()
}

fn town_and_zip() -> Value {
    json!({ "steps": [fill("Town", "Ghent"), fill("Zip", "9000")], "expected": "filled_values" })
}

fn set(world: &mut World, line: usize, value: &str) {
    world.node(line).text = Some(Text::whole(value));
}

#[test]
fn a_receipt_tells_verified_from_completed_and_counts_only_real_writes() {
    let app = Fake::new(PARCEL);
    let receipt = run(&app, json!({ "steps": [fill("town:", "Ghent"), fill("Street", "Kouter")] }));
    assert_eq!(
        (receipt.status, receipt.actions, receipt.completed_steps),
        (Status::Completed, 1, 2)
    );
    let receipt = Receipt { elapsed_ms: 0, ..run(&app, town_and_zip()) };
    let checks =
        ["Town", "Zip"].map(|label| json!({ "kind": "value", "label": label, "matched": true }));
    assert_eq!(
        json!(receipt),
        json!({ "status": "verified", "actions": 1, "completedSteps": 2, "checks": checks, "modelCalls": 0, "elapsedMs": 0, "observations": 2 })
    );
    assert_eq!(app.effects(), [TOWN, r#"2 SetText("9000")"#]);
}

#[test]
fn one_bad_target_among_fills_stops_before_any_write() {
    for (label, code) in [
        ("Twon", Code::TargetMissing),
        ("Door", Code::TargetMissing),
        ("Find", Code::TargetAmbiguous),
        ("TOWN", Code::RepeatedField),
        ("Locked", Code::Disabled),
        ("Total", Code::NotSettable),
        ("Book", Code::NotSettable),
        ("Street", Code::Unsupported),
    ] {
        let app = Fake::new(PARCEL);
        set(&mut app.world(), 3, &"x".repeat(2_001));
        let receipt = run(&app, json!({ "steps": [fill("Town", "Ghent"), fill(label, "1")] }));
        assert_eq!((receipt.stopped_by, receipt.uncertain_action), (Some(code), false), "{label}");
        assert_eq!((receipt.status, app.effects().len()), (Status::Stopped, 0));
    }
}

#[test]
fn an_unresolved_label_says_how_it_failed() {
    let (whole, partial, bare) =
        (Fake::new(PARCEL), Fake::new(PARCEL), Fake::new("standard window\n  canvas"));
    partial.world().partial = true;
    for (app, label, code, count, coverage) in [
        (&whole, "Twon", "target_missing", json!(0), "complete"),
        (&whole, "Find", "target_ambiguous", json!(2), "complete"),
        (&partial, "Town", "incomplete_observation", json!(null), "partial"),
        (&bare, "Town", "incomplete_observation", json!(null), "unknown"),
    ] {
        assert_eq!(
            json!(run(app, json!({ "steps": [fill(label, "1")] })).target_resolution),
            json!({ "code": code, "matchCount": count, "controlsOmitted": 0, "truncatedIdentity": false, "controlCoverage": coverage })
        );
    }
    let reason = run(&whole, json!({ "steps": [fill("Twon", "1")] })).reason.unwrap();
    assert!(reason.contains(r#"nearest labels are "Town""#), "{reason}");
}

#[test]
fn a_form_that_changes_gets_no_further_write() {
    type Disturbance = fn(&mut World);
    let cases: [(Disturbance, Code, bool); 13] = [
        (|world| set(world, 1, "Ghe"), Code::ValueMismatch, true),
        (|world| world.remove(1), Code::Gone, true),
        (|world| world.process = None, Code::Gone, true),
        (|world| set(world, 2, "1000"), Code::FormChanged, false),
        (|world| world.add(0, r#"text field "County" settable"#), Code::FormChanged, false),
        (|world| world.remove(3), Code::FormChanged, false),
        (|world| world.node(2).name = "Floor".into(), Code::FormChanged, false),
        (|world| world.node(2).state |= State::DISABLED, Code::FormChanged, false),
        (
            |world| (world.title, world.node(0).name) = ("Bill".into(), "Bill".into()),
            Code::FormChanged,
            false,
        ),
        // Without an event, the check before each write has to notice.
        (|world| world.title = "Bill".into(), Code::FormChanged, false),
        (
            |world| {
                world.add(0, r#"text field "County" settable"#);
                world.node(0).silent_children = Some(11);
                world.changes.clear()
            },
            Code::FormChanged,
            false,
        ),
        (
            |world| {
                set(world, 2, "1000");
                world.changes.clear()
            },
            Code::FormChanged,
            false,
        ),
        (
            |world| {
                world.node(2).name = "Floor".into();
                world.changes.clear()
            },
            Code::StaleElement,
            false,
        ),
    ];
    for (case, (disturb, code, uncertain)) in cases.into_iter().enumerate() {
        let app = Fake::new(PARCEL);
        app.world().node(0).silent_children = Some(10);
        app.on_write(move |world, _| disturb(world));
        let receipt = run(&app, town_and_zip());
        assert_eq!(
            (receipt.stopped_by, receipt.uncertain_action),
            (Some(code), uncertain),
            "{case}"
        );
        assert_eq!((receipt.actions, receipt.completed_steps), (1, usize::from(!uncertain)));
        assert_eq!(app.effects(), [TOWN]);
    }
}

#[test]
fn a_page_that_takes_another_title_stops_it_before_the_window_does() {
    let app = Fake::new(&format!("{}\n  document \"Parcel\"", PARCEL.trim_end()));
    app.world().node(11).url = Some("https://example.org/".into());
    app.on_write(|world, _| world.node(11).name = "Bill".into());
    assert_eq!(run(&app, town_and_zip()).stopped_by, Some(Code::FormChanged));
    assert_eq!(app.effects(), [TOWN]);
}

#[test]
fn a_window_may_catch_up_with_the_title_of_its_page() {
    let app = Fake::new(&format!("{}\n  document \"Bill\"", PARCEL.trim_end()));
    app.world().node(11).url = Some("https://example.org/".into());
    app.on_write(|world, _| world.title = "Bill - Browser".into());
    assert_eq!(run(&app, town_and_zip()).status, Status::Verified);
}

#[test]
fn a_value_that_is_undone_in_silence_is_neither_verified_nor_submitted() {
    let submitting =
        json!({ "steps": [fill("Town", "Ghent"), fill("Zip", "9000"), on("press", "Book")] });
    for input in [town_and_zip(), submitting] {
        let app = Fake::new(PARCEL);
        app.on_write(|world, line| {
            if line == 2 {
                set(world, 1, "");
                world.changes.clear();
            }
        });
        assert_eq!(run(&app, input).stopped_by, Some(Code::FormChanged));
        assert_eq!(app.effects().len(), 2);
    }
}

#[test]
fn a_value_that_is_undone_as_the_app_comes_to_rest_is_not_verified() {
    let app = Fake::new(PARCEL);
    app.on_write(|world, _| {
        world.on_read = Some(|world| {
            world.changes.push_back(Change::Structure);
            world.on_read = Some(|world| set(world, 1, ""));
        });
    });
    let input = json!({ "steps": [fill("Town", "Ghent")], "expected": "filled_values" });
    assert_eq!(run(&app, input).stopped_by, Some(Code::FormChanged));
}

#[test]
fn a_mixed_list_resolves_step_by_step() {
    let app = Fake::new(PARCEL);
    app.on_write(|world, line| {
        if line == 8 {
            world.add(0, r#"text field "Reason" settable value="""#);
        }
    });
    let steps = [
        on("press", "Book"),
        fill("Reason", "Late"),
        on("scrollDown", "Book"),
        on("press", "Book"),
    ];
    let receipt = run(&app, json!({ "steps": steps }));
    assert_eq!((receipt.stopped_by, receipt.completed_steps), (Some(Code::Unsupported), 2));
    assert_eq!(app.effects(), ["8 Press", r#"11 SetText("Late")"#]);
}

#[test]
fn a_check_needs_the_whole_value_of_one_field_and_unredacted_text() {
    let app = Fake::new(PARCEL);
    let values = json!({ "Street": "Kou", "Find": "", "Ready": "Ready", "Door": "plum-tree", "Total": "12" });
    let input = json!({ "steps": [fill("Town", "")], "expected": { "values": values, "textIncludes": ["Read", "Done"] } });
    let matched = || {
        let receipt = run(&app, input.clone());
        assert_eq!((receipt.stopped_by, receipt.completed_steps), (Some(Code::ChecksFailed), 1));
        receipt.checks.into_iter().filter(|it| it.matched).map(|it| it.label).collect::<Vec<_>>()
    };
    assert_eq!(matched(), ["Find", "Total", "Read"]);
    app.world().add(0, r#"text "The door says plum-tree""#);
    assert_eq!(matched(), ["Find", "Total"]);
}

#[test]
fn a_cancel_stops_between_writes() {
    let (app, deadline) = (Fake::new(PARCEL), soon());
    let switch = deadline.cancel_switch().clone();
    app.on_write(move |_, _| switch.cancel());
    let receipt = run_until(&app, town_and_zip(), &deadline).unwrap();
    assert_eq!((receipt.stopped_by, app.effects()), (Some(Code::Cancelled), vec![TOWN.into()]));
}

#[test]
fn an_app_that_only_reports_our_writes_is_read_twice_however_many_there_are() {
    let fields: String =
        (0..300).map(|n| format!("\n  text field \"F{n}\" settable value=\"\"")).collect();
    let app = Fake::new(&format!("standard window{fields}"));
    let steps: Value = (284..300).map(|n| fill(&format!("F{n}"), "x")).collect();
    let receipt = run(&app, json!({ "steps": steps, "expected": "filled_values" }));
    assert_eq!((receipt.status, receipt.actions, receipt.observations), (Status::Verified, 16, 2));
}

fn stop_under_window_rules(app: &Fake, step: Value) -> Option<Code> {
    let workflow =
        Workflow::parse(&Field::root(&json!({ "steps": [step] })), Rules::Window).unwrap();
    app.engine(true).run_steps(APP, &workflow, Rules::Window, &soon()).unwrap().stopped_by
}

#[test]
fn a_closed_menus_item_does_not_stand_in_for_a_missing_button() {
    let app =
        Fake::new("standard window\n  menu \"Edit\"\n    menu item \"Delete\" pressable offscreen");
    assert_eq!(stop_under_window_rules(&app, on("press", "Delete")), Some(Code::TargetMissing));
    assert!(app.effects().is_empty());
    let named = json!({ "operation": "press", "label": "Delete", "role": "menu item" });
    assert_eq!(stop_under_window_rules(&app, named), None);
    assert_eq!(app.effects(), ["2 Press"]);
}

#[test]
fn typing_cannot_tab_its_way_into_a_protected_field() {
    let app = Fake::new(PARCEL);
    let step = json!({ "operation": "type", "label": "Town", "value": "Ghent\tplum" });
    assert_eq!(stop_under_window_rules(&app, step), Some(Code::Secret));
    assert!(app.effects().is_empty());
}

#[test]
fn a_check_tells_an_option_from_one_that_resembles_it() {
    let app = Fake::new(
        r#"
standard window "Marks"
  pop up button "Grade" value="A"
    item "A" offscreen
    item "A*" offscreen
  text field "Name" settable value="Ada"
"#,
    );
    for (grade, status) in [("A*", Status::Stopped), ("A", Status::Verified)] {
        let expected = json!({ "values": { "Grade": grade } });
        let receipt = run(&app, json!({ "steps": [fill("Name", "Ada")], "expected": expected }));
        assert_eq!(receipt.status, status);
    }
}

#[test]
fn a_radio_button_may_give_way_to_a_later_step_only_within_its_group() {
    let form = r#"
standard window "Parcel"
  container "Size"
    radio button "Small" checkable
    radio button "Large" checkable
  container "Payment"
    radio button "Cash" checkable
"#;
    for (later, status) in [("Large", Status::Completed), ("Cash", Status::Stopped)] {
        let app = Fake::new(form);
        app.on_write(|world, line| {
            if line != 2 {
                world.node(2).state -= State::CHECKED;
                world.node(3).state |= State::CHECKED;
            }
        });
        let input = json!({ "steps": [on("check", "Small"), on("check", later)] });
        let workflow = Workflow::parse(&Field::root(&input), Rules::Window).unwrap();
        let receipt = app.engine(true).run_steps(APP, &workflow, Rules::Window, &soon()).unwrap();
        assert_eq!(receipt.status, status, "{receipt:?}");
    }
}
