//! The stored formats. The samples are of the release that brought their version in, and must
//! never change.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::{Toolkit, Value, json};

use crate::person::replay;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/record/samples").join(name)
}

/// The listing, or the message of a refusal. No desktop is within reach.
fn dry_run(content: impl AsRef<[u8]>, flags: &[&str]) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_deskhand"));
    command.env_clear().env("DISPLAY", "not a display").args([
        "replay",
        "--app-name",
        "Depot",
        "--dry-run",
    ]);
    let output = command.arg(file.path()).args(flags).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

fn steps(steps: Value) -> String {
    json!({"version": 1, "steps": steps}).to_string()
}

const VERSION_1: &str = r#"1 fill "Name" "Ada \"A\""
2 stop "A secret was typed into text field \"Password\"."
3 check "Subscribe"
4 select "Colour" "Green"
5 fill "Delivery > City" "Lyon"
6 key "Delivery > City" "enter"
7 key "ctrl+s"
8 fill "Volume" "30"
9 rightClick "Count"
10 menu "File > Save As"
11 wait_for "Confirm"
12 fill "Reason" "007"
13 press "OK"
"#;

const VERSION_1_EDITED: &str = r#"1 fill "text entry area" "Zoë\n2026-03-04"
2 type "Notes" "1.50"
3 uncheck "Paid#2"
4 doubleClick "Parcel 2"
5 scrollDown "Parcels"
6 scrollUp "Parcels"
7 wait_for "Done"
8 stop ""
"#;

#[test]
fn files_of_version_1_keep_opening() {
    for name in ["v1.json", "v1.events.jsonl"] {
        assert_eq!(dry_run(fs::read(sample(name)).unwrap(), &[]).unwrap(), VERSION_1, "{name}");
    }
    assert_eq!(
        dry_run(fs::read(sample("v1-edited.json")).unwrap(), &[]).unwrap(),
        VERSION_1_EDITED
    );
}

#[test]
fn a_recording_that_an_editor_saved_anew_opens() {
    let text = format!("\u{feff}{}", fs::read_to_string(sample("v1.events.jsonl")).unwrap());
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([dry_run(&text, &[]).unwrap(), dry_run(utf16, &[]).unwrap()], [VERSION_1; 2]);
}

#[test]
fn a_recording_cut_short_opens_and_a_damaged_or_newer_one_is_refused() {
    let recording = fs::read_to_string(sample("v1.events.jsonl")).unwrap();
    assert_eq!(dry_run(&recording[..recording.len() - 9], &[]).unwrap(), VERSION_1);
    assert!(
        dry_run(recording.replacen("{\"time\"", "\"time\"", 1), &[])
            .unwrap_err()
            .contains("Line 2")
    );
    for newer in
        [recording.replace("\"version\":1", "\"version\":2"), r#"{"version": 2, "new": 1}"#.into()]
    {
        assert!(dry_run(newer, &[]).unwrap_err().contains("newer deskhand"));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (step, message) in [
        (r#"{"operation": "click", "label": "OK"}"#, "steps[0].operation must be one of"),
        (r#"{"operation": "rightClick"}"#, "steps[0].label is missing"),
        (
            r#"{"operation": "key", "label": "Name", "value": "entr"}"#,
            "steps[0].value is not a key",
        ),
        (r#"{"operation": "press", "element_index": 3}"#, "is not a known key"),
        (r#"{"operation": "fill", "label": "Password", "value": "x"}"#, "protected"),
    ] {
        let refusal = dry_run(format!("{{\"steps\": [\n{step}]}}"), &[]).unwrap_err();
        assert!(refusal.contains("Line 2") && refusal.contains(message), "{refusal}");
    }
    assert!(
        dry_run(r#"{"app": "Terminal", "steps": []}"#, &[])
            .unwrap_err()
            .contains("app is not a known key")
    );
}

#[test]
fn set_reaches_one_control_or_is_refused() {
    let file = steps(json!([
        {"operation": "fill", "label": "City", "within": "Billing", "value": "a"},
        {"operation": "fill", "label": "City", "within": "Delivery", "value": "b"},
        {"operation": "fill", "label": "x=y", "value": "c"},
        {"operation": "check", "label": "Subscribe"},
    ]));
    let changes = ["--set", "Delivery > City=", "--set", "x=y=z=1", "--set", "subscribe=false"];
    let listing = "1 fill \"Billing > City\" \"a\"\n2 fill \"Delivery > City\" \"\"\n3 fill \"x=y\" \"z=1\"\n4 uncheck \"Subscribe\"\n";
    assert_eq!(dry_run(&file, &changes).unwrap(), listing);
    for (change, message) in [
        ("City=plum", "\"Billing > City\", \"Delivery > City\""),
        ("Password=plum", "no step gives a value"),
        ("Subscribe=plum", "must be true or false"),
        ("x=y=password: plum", "looks like a credential"),
        ("plum", "LABEL=VALUE"),
    ] {
        let refusal = dry_run(&file, &["--set", change]).unwrap_err();
        assert!(refusal.contains(message) && !refusal.contains("plum"), "{refusal}");
    }
}

#[test]
fn a_file_is_saved_by_the_time_that_replay_ends() {
    let desktop = testkit::headless!();
    let app = desktop.open(&["mousepad", "--disable-server"], "Mousepad$");
    desktop.agent_for(&app.id, "File");
    let (file, note) = (desktop.home().join("save.json"), desktop.home().join("note.txt"));
    let save = json!([
        {"operation": "fill", "role": "text entry area", "value": "Milk"},
        {"operation": "key", "value": "ctrl+shift+s"},
        {"operation": "wait_for", "value": "Save As"},
        {"operation": "fill", "label": "Name", "value": note},
        {"operation": "key", "label": "Name", "role": "text field", "value": "enter"},
    ]);
    fs::write(&file, steps(save)).unwrap();
    replay(&desktop, &app.id, &file, &[], 0);
    assert_eq!(fs::read_to_string(note).unwrap(), "Milk");
}

#[test]
fn more_steps_than_one_call_takes_are_run_and_a_value_that_does_not_hold_stops_them() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "fields 70");
    let fill = |number| json!({"operation": "fill", "label": format!("Field {number}"), "value": format!("v{number}")});
    let file = desktop.home().join("long.json");
    fs::write(
        &file,
        steps(
            (1..=70).map(fill).chain([json!({"operation": "press", "label": "Submit"})]).collect(),
        ),
    )
    .unwrap();

    app.command(json!({"do": "set", "label": "Field 2", "value": "undone", "on": "Field 69"}));
    let receipt = replay(&desktop, &app.id(), &file, &[], 2);
    assert!(receipt["reason"].as_str().unwrap().starts_with("form_changed"), "{receipt}");
    assert!(!app.effects().contains(&"submit".into()));

    assert_eq!(replay(&desktop, &app.id(), &file, &[], 0)["completedSteps"], 71);
    app.wait_for("submit");
    assert!(
        (1..=70).all(|number| app.value(&format!("Field {number}")) == Some(format!("v{number}")))
    );
}
