//! `list-apps`, `inspect` and `run-steps`, from a scratch folder outside the checkout.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use testkit::{Headless, Process, Toolkit, Value, json, test_on};

use crate::{SIX, assert_ended, assert_stopped, assert_written, fill, fills, open};

/// Files that earlier versions wrote or read. They are never edited.
const STEPS: &str = include_str!("../samples/steps.json");
const RECEIPT: &str = include_str!("../samples/receipt.jsonl");

test_on!([gtk3, gtk4, qt6, chromium]: a_stored_steps_file_fills_the_form_once);

/// Asserts the exit status, and gives stdout and stderr.
#[track_caller]
fn run(desktop: &Headless, line: &str, status: i32) -> (String, String) {
    let output = desktop.deskhand(&line.split_whitespace().collect::<Vec<_>>()).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
    let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(status != 0 || err.is_empty(), "{err}");
    (out, err)
}

#[track_caller]
fn run_json(desktop: &Headless, line: &str, status: i32) -> Value {
    serde_json::from_str(&run(desktop, line, status).0).unwrap()
}

fn save(desktop: &Headless, name: &str, content: impl AsRef<[u8]>) {
    fs::write(desktop.home().join(name), content).unwrap();
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn receipt(desktop: &Headless, name: &str) -> Vec<Value> {
    records(&fs::read_to_string(desktop.home().join(name)).unwrap())
}

fn a_stored_steps_file_fills_the_form_once(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = open(&desktop, toolkit, "form");
    let line = format!("run-steps --app {} --file steps.json", app.id());
    let from_windows = format!("\u{feff}{STEPS}").replace('\n', "\r\n").replace('è', "e\u{300}");
    save(
        &desktop,
        "steps.json",
        from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_ended(&run_json(&desktop, &line, 0), "verified", 6);
    save(&desktop, "steps.json", STEPS);
    assert_ended(&run_json(&desktop, &line, 0), "verified", 0);
    assert_written(&app, &SIX);
}

#[test]
fn a_receipt_keeps_its_stored_format_and_holds_no_content() {
    let desktop = testkit::headless!();
    let app = open(&desktop, Toolkit::Gtk3, "form");
    save(&desktop, "steps.json", STEPS);
    let line = format!("run-steps --app {} --file steps.json --receipt done.jsonl", app.id());
    let (out, _) = run(&desktop, &line, 0);
    let written = receipt(&desktop, "done.jsonl");
    assert_eq!(written[3]["returnedTextBytes"], out.trim_end().len());
    let timeless = |mut records: Vec<Value>| {
        for record in &mut records {
            for key in ["/startedAt", "/elapsedMs", "/returnedTextBytes", "/workflow/observations"]
            {
                record
                    .pointer_mut(key)
                    .into_iter()
                    .for_each(|value| *value = value.is_number().into());
            }
        }
        records
    };
    assert_eq!(timeless(written.clone()), timeless(records(RECEIPT)));
    let mode = fs::metadata(desktop.home().join("done.jsonl")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    save(&desktop, "steps.json", fills(&[("Name", "Other")]).to_string());
    run(&desktop, &line, 1);
    assert_eq!(receipt(&desktop, "done.jsonl"), written);
    assert_written(&app, &SIX);
}

#[test]
fn apps_are_listed_and_inspected_by_id_or_name() {
    let desktop = testkit::headless!();
    let app = open(&desktop, Toolkit::Gtk3, "form --name depot");
    let list = run_json(&desktop, "list-apps --receipt list.jsonl", 0);
    assert_eq!(list, json!({"apps": [{"id": app.id(), "name": "Depot"}]}));
    assert_eq!(receipt(&desktop, "list.jsonl")[3]["discoveryAttempts"], 1);
    let permissions = json!({"accessibility": true, "screenCapture": true, "platform": "linux"});
    assert_eq!(
        run_json(&desktop, "mcp --tools forms --list-apps", 0),
        json!({"apps": list["apps"], "permissions": permissions})
    );
    let (text, _) =
        run(&desktop, "inspect --app-name Depot --max-controls 2 --max-text-chars 4", 0);
    assert!(text.starts_with("deskhand inspect v1:") && text.lines().count() == 5, "{text}");
    assert!(text.contains(r#""text":"Name""#) && text.contains(r#""controlsOmitted":6"#), "{text}");

    assert!(run(&desktop, "inspect --app-name Nobody", 2).0.starts_with("app_not_found"));
    let _twin = open(&desktop, Toolkit::Gtk3, "form --name depot");
    let (out, err) = run(&desktop, "inspect --app-name Depot", 2);
    assert!(out.starts_with("ambiguous_app") && out.contains(&app.id()) && !err.contains("Depot"));
}

#[test]
fn usage_is_status_0_and_a_bad_flag_is_status_1() {
    let desktop = testkit::headless!();
    for line in ["", "-h", "--help", "inspect --help", "mcp --help"] {
        assert!(run(&desktop, line, 0).0.contains("Usage:"));
    }
    let apps = |count| format!("mcp --tools forms{}", " --app-name A".repeat(count));
    let named = |name: &str| format!("mcp --tools forms --app-name={name}");
    for line in [&apps(16), &named(&"x".repeat(256))] {
        run(&desktop, line, 0);
    }
    for line in [
        "inspect",
        "inspect --app 1 --app 2",
        "inspect --app 1 --app-name A",
        "inspect --app 1 --max-controls 0",
        "inspect --app 1 --max-controls 129",
        "inspect --app 1 --max-text-chars 16001",
        "run-steps --app 1",
        "list-apps --receipt a --receipt b",
        "list-apps --receipt missing/folder",
        "mcp --tools forms --list-apps --app 1",
        &apps(0),
        &apps(17),
        &named(&"x".repeat(257)),
        &named("--x"),
        &named("a\u{7}"),
    ] {
        let (out, err) = run(&desktop, line, 1);
        assert!(out.is_empty() && !err.is_empty(), "{line}");
    }
}

#[test]
fn a_bad_file_touches_nothing_and_a_stop_is_status_2() {
    let desktop = testkit::headless!();
    let app = open(&desktop, Toolkit::Gtk3, "form");
    let line =
        |file: &str| format!("run-steps --app {} --file {file} --receipt {file}.log", app.id());
    let end_of = |file: &str| {
        let last = receipt(&desktop, &format!("{file}.log")).pop().unwrap();
        json!([last["status"], last["exitCode"], last["toolCallAttempts"]])
    };
    let padded = |size: usize| {
        let steps = json!({"steps": [fill("Name", "Ada")]}).to_string();
        " ".repeat(size - steps.len()) + &steps
    };
    save(&desktop, "plum-largest", padded(64 << 10));
    save(&desktop, "plum-large", padded((64 << 10) + 1));
    save(&desktop, "plum-app", STEPS.replacen('{', "{\"appId\": \"1\",", 1));
    save(&desktop, "plum-recorded", STEPS.replacen('{', "{\"version\": 1,", 1));
    save(&desktop, "plum-secret", STEPS.replace("België", "password: plum"));
    symlink("plum-largest", desktop.home().join("plum-link")).unwrap();
    fs::create_dir(desktop.home().join("plum-folder")).unwrap();
    desktop.run(&["mkfifo", "plum-pipe"]);
    for (file, complaint) in [
        ("plum-large", "64 KiB"),
        ("plum-app", "Line 1: appId is not a known key"),
        ("plum-secret", "Line 8: steps[5].value looks like a credential"),
        ("plum-recorded", "deskhand replay"),
        ("plum-link", "regular file"),
        ("plum-folder", "regular file"),
        ("plum-pipe", "regular file"),
        ("plum-missing", "cannot be read"),
    ] {
        let (out, err) = run(&desktop, &line(file), 1);
        assert!(out.is_empty() && err.contains(complaint) && !err.contains("plum"), "{err}");
        assert_eq!(end_of(file), json!(["error", 1, 0]));
    }
    save(&desktop, "typo", STEPS.replace("Country", "Cuontry"));
    let (out, err) = run(&desktop, &line("typo"), 2);
    assert_stopped(&serde_json::from_str(&out).unwrap(), "target_missing", 0);
    assert!(!err.contains("ntry") && end_of("typo") == json!(["stopped_or_error", 2, 1]));
    app.assert_effects(&[]);
    assert_ended(&run_json(&desktop, &line("plum-largest"), 0), "completed", 1);
}

#[test]
fn a_receipt_shows_how_far_an_interrupted_run_got() {
    for (signal, status, phase) in [("INT", Some(2), "final"), ("KILL", None, "intent")] {
        let desktop = testkit::headless!();
        let app = open(&desktop, Toolkit::Gtk3, "form");
        save(&desktop, "steps.json", STEPS);
        app.command(json!({"do": "freeze", "ms": 3_000, "on": "Email"}));
        let line = ["run-steps", "--app", &app.id(), "--file", "steps.json", "--receipt", "log"];
        let mut command =
            Process::spawn(desktop.deskhand(&line).stdout(Stdio::null()).stderr(Stdio::null()));
        app.wait_for("fired");
        command.signal(signal);
        assert_eq!(command.wait().code(), status);
        let last = receipt(&desktop, "log").pop().unwrap();
        assert_eq!(last["phase"], phase);
        assert!(
            last["pendingOperation"] == "run_steps" || last["workflow"]["uncertainAction"] == true
        );
        assert_written(&app, &SIX[..2]);
    }
}
