//! How a recording begins and ends, and what is on disk by then.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use desktop::Role;
use testkit::{Fixture, Headless, Process, Toolkit, Value, eventually, json};

use crate::person::{Person, Recorded, replay};

/// Runs `deskhand record` in a folder until it says that it is recording.
fn record(desktop: &Headless, app: &Fixture, folder: &Path, flags: &[&str]) -> (Process, Recorded) {
    desktop.agent(app);
    let mut command = desktop.deskhand(&["record", "--app", &app.id(), "--out", "task.json"]);
    let [output, errors] =
        ["stdout", "stderr"].map(|name| File::create(folder.join(name)).unwrap());
    let recorder =
        Process::spawn(command.args(flags).current_dir(folder).stdout(output).stderr(errors));
    await_text(&folder.join("stderr"), "Ctrl-C ends it");
    (
        recorder,
        Recorded { events: folder.join("task.events.jsonl"), steps: folder.join("task.json") },
    )
}

#[track_caller]
fn await_text(file: &Path, words: &str) -> String {
    eventually(|| match fs::read_to_string(file).unwrap_or_default() {
        text if text.contains(words) => Ok(text),
        text => Err(format!("no {words:?} in {text:?}")),
    })
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn ctrl_c_ends_it_with_status_0_and_files_that_only_the_owner_reads() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &[]);
    Person::at(&desktop, &app.id()).fill("Name", "Ada");
    recorder.signal("INT");
    assert_eq!(recorder.wait().code(), Some(0));
    recorded.assert_steps(&["fill Name Ada"]);
    assert_eq!([mode(&recorded.events), mode(&recorded.steps)], [0o600; 2]);
    await_text(&desktop.home().join("stdout"), r#""ended":"stopped""#);

    let (before, again) = (recorded.text(), ["record", "--app", &app.id(), "--out", "task.json"]);
    let refusal = desktop.deskhand(&again).output().unwrap();
    assert_eq!(refusal.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("steps file exists already"));
    assert_eq!(recorded.text(), before);
}

#[test]
fn a_killed_recorder_leaves_files_that_replay_and_no_half_of_a_key() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &[]);
    let mut person = Person::at(&desktop, &app.id());
    person.fill("Name", "Ada");
    await_text(&recorded.steps, "Ada");
    person.types("\tsk-q7w8\tMain Street");
    await_text(&recorded.steps, "Main Street");
    recorder.kill();
    recorded.assert_lacks(&["q7w"]);

    for file in [&recorded.steps, &recorded.events] {
        let copy = desktop.fixture(Toolkit::Gtk3, "form");
        replay(&desktop, &copy.id(), file, &[], 0);
        copy.assert_effects(&["change Name Ada", "change Street Main Street"]);
    }
}

#[test]
fn it_ends_itself_at_its_limit_which_is_30_minutes_at_most() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &["--limit", "1"]);
    assert_eq!(recorder.wait().code(), Some(0));
    let end = recorded.events().pop().unwrap();
    assert!(end["input"] == "time_limit" && end["time"].as_f64() >= Some(1.0), "{end}");

    let longer = ["record", "--app", &app.id(), "--out", "long.json", "--limit", "1801"];
    assert_eq!(desktop.deskhand(&longer).output().unwrap().status.code(), Some(1));
}

#[test]
fn it_ends_with_its_app() {
    let desktop = testkit::headless!();
    let mut app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &[]);
    app.process.kill();
    assert_eq!(recorder.wait().code(), Some(0));
    assert_eq!(recorded.events().pop().unwrap()["input"], "apps_closed");
}

#[test]
fn a_listener_that_fails_is_an_error() {
    let (desktop, folder) = (testkit::headless!(), tempfile::tempdir().unwrap());
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, folder.path(), &[]);
    Person::at(&desktop, &app.id()).fill("Name", "Ada");
    await_text(&recorded.steps, "Ada");
    // Stopped, the app outlives its display.
    app.process.signal("STOP");
    drop(desktop);
    assert_eq!(recorder.wait().code(), Some(2));
    await_text(&folder.path().join("stdout"), "failed: The listener failed");
    recorded.assert_steps(&["fill Name Ada"]);
}

#[test]
fn without_a_listener_values_are_recorded_and_the_steps_say_what_is_missing() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "controls");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &["--values-only"]);
    await_text(&desktop.home().join("stderr"), "Only values are recorded");
    let mut person = Person::at(&desktop, &app.id());
    person.fill("Name", "Ada");
    await_text(&recorded.steps, "Ada");
    person.click(Role::Checkbox, "Subscribe");
    await_text(&recorded.steps, "Subscribe");
    person.fill("Password", "plum-tree");
    await_text(&recorded.steps, "secret");
    recorder.signal("INT");
    assert_eq!(recorder.wait().code(), Some(0));
    recorded.assert_steps(&[
        "fill Name Ada",
        "check Subscribe",
        "stop A secret was typed into text field \"Password\".",
        "stop Only values were recorded. Add the clicks and keys, and remove this step.",
    ]);
}

#[test]
fn the_tools_report_each_state() {
    let mut desktop = testkit::headless!();
    desktop.set_variable("TMPDIR", &desktop.home().display().to_string());
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    desktop.serve(&["--app", &app.id()]).call("event_stream_start", json!({})).error("actions_off");
    desktop
        .serve(&["--allow-actions"])
        .call("event_stream_start", json!({}))
        .error("app_not_found");

    let mut agent = desktop.agent(&app);
    let name = agent.index("text field Name");
    let call = |agent: &mut testkit::Agent, tool: &str| -> Value {
        agent.client.call(&format!("event_stream_{tool}"), json!({})).ok().json()
    };
    let never = json!({"recording": false, "maxDurationSec": 1800});
    assert_eq!([call(&mut agent, "status"), call(&mut agent, "stop")], [never.clone(), never]);
    let started = call(&mut agent, "start");
    assert_eq!(call(&mut agent, "start")["startTime"], started["startTime"]);
    agent.set_value(&name, "the agent's own").ok();
    agent.press_key("F7").ok();
    let running = call(&mut agent, "status");
    assert!(
        running["recording"] == true
            && running["eventCount"] == 0
            && running["elapsedSec"].is_f64()
    );
    let ended = call(&mut agent, "stop");
    assert_eq!(call(&mut agent, "status"), ended);
    let path = Path::new(ended["path"].as_str().unwrap());
    assert_eq!([mode(path.parent().unwrap()), mode(path)], [0o700, 0o600]);
    assert_ne!(call(&mut agent, "start")["startTime"], started["startTime"]);
}

#[test]
fn on_a_persons_desktop_they_agree_first_and_a_banner_shows_throughout() {
    let mut desktop = testkit::headless!();
    desktop.pass_for_the_persons_own();
    desktop.set_variable("TMPDIR", &desktop.home().display().to_string());
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let mut server = desktop.agent(&app).client;
    let window = |title| {
        eventually(|| {
            let found = desktop
                .command("xdotool")
                .args(["search", "--onlyvisible", "--name", title])
                .output();
            let found = String::from_utf8(found.unwrap().stdout).unwrap();
            found.lines().last().map(str::to_owned).ok_or(format!("no window is called {title}"))
        })
    };
    let answer = |keys: &[&str]| {
        let question = window("^Let the agent record you");
        // The window ignores a yes in its first half second.
        let activate = [
            "xdotool",
            "windowactivate",
            "--sync",
            &question,
            "sleep",
            "2",
            "key",
            "--delay",
            "200",
        ];
        desktop.run(&[&activate, keys].concat());
    };
    let call = server.begin("event_stream_start", json!({}));
    answer(&["Escape"]);
    server.finish(call).error("refused");
    assert_eq!(server.call("event_stream_status", json!({})).json()["recording"], false);

    let call = server.begin("event_stream_start", json!({}));
    answer(&["Tab", "space"]);
    assert_eq!(server.finish(call).ok().json()["recording"], true);
    let banner = window("^deskhand banner$");
    desktop.run(&["xdotool", "windowkill", &banner]);
    eventually(|| match server.call("event_stream_status", json!({})) {
        status if status.text.contains("The sign that shows the recording is gone") => {
            Ok(status.error("failed"))
        }
        status => Err(status.text),
    });
}

#[cfg(feature = "full")]
#[test]
fn on_wayland_it_says_what_it_cannot_see_and_records_values() {
    let mut desktop = testkit::headless!();
    let session = testkit::Wayland::start(&mut desktop, testkit::Compositor::Mutter, 1);
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let (mut recorder, recorded) = record(&desktop, &app, desktop.home(), &[]);
    await_text(
        &desktop.home().join("stderr"),
        "Only values are recorded, not clicks or keys. Wayland",
    );
    // The only keyboard of this session is the portal's.
    let mut typist = desktop.agent(&app);
    session.consent(&desktop, || {
        !typist.client.call("request_access", json!({})).text.contains("not granted")
    });
    typist.press_key("Tab").ok();
    typist.press_key("x").ok();
    app.wait_for("change");
    await_text(&recorded.steps, "fill");
    recorder.signal("INT");
    assert_eq!(recorder.wait().code(), Some(0));
    assert_eq!(recorded.summary()[0], app.effects()[0].replace("change", "fill"));
}
