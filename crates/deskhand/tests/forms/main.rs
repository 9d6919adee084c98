//! The forms tools through the official TypeScript SDK, the step runner and the one-shot commands,
//! on real toolkits, judged by each app's own log.

#![cfg(target_os = "linux")]

mod commands;
mod delegate;
mod filling;
mod lease;
mod tools;
mod window_steps;

use testkit::{Client, Era, Fixture, Headless, Host, Reply, Toolkit, Value, eventually, json};

const SIX: [(&str, &str); 6] = [
    ("Name", "Zoë Dupré"),
    ("Email", "zoe@example.org"),
    ("Street", "Kouter 1"),
    ("City", "Liège"),
    ("Postcode", "04000"),
    ("Country", "België"),
];

/// A scene on its own desktop, and the forms tools with actions allowed. Fields drop in this order.
struct Stage {
    client: Client,
    app: Fixture,
    desktop: Headless,
}

impl Stage {
    fn new(toolkit: Toolkit, scene: &str) -> Self {
        Self::on(testkit::headless!(), toolkit, scene)
    }

    fn on(desktop: Headless, toolkit: Toolkit, scene: &str) -> Self {
        let app = open(&desktop, toolkit, scene);
        let flags = ["--tools", "forms", "--app", &app.id(), "--allow-actions"];
        Self { client: desktop.serve_to(Host::sdk(Era::Handshake), &flags), app, desktop }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, mut arguments: Value) -> Reply {
        arguments["appId"] = self.app.id().into();
        self.client.call(tool, arguments)
    }

    #[track_caller]
    fn inspect(&mut self) -> Reply {
        self.call("inspect", json!({})).ok()
    }

    /// The receipt.
    #[track_caller]
    fn run(&mut self, workflow: Value) -> Value {
        self.call("run_steps", workflow).ok().json()
    }
}

/// Starts a scene and waits until it can be read.
fn open(desktop: &Headless, toolkit: Toolkit, scene: &str) -> Fixture {
    let app = desktop.fixture(toolkit, scene);
    eventually(|| {
        let output = desktop.deskhand(&["inspect", "--app", &app.id()]).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let is_ready = text.contains(app.landmark()) && text.contains(r#""title":"Fixture"#);
        if is_ready { Ok(()) } else { Err(text) }
    });
    app
}

fn fill(label: &str, value: &str) -> Value {
    json!({"operation": "fill", "label": label, "value": value})
}

fn on(operation: &str, label: &str) -> Value {
    json!({"operation": operation, "label": label})
}

fn fills(fields: &[(&str, &str)]) -> Value {
    let steps: Value = fields.iter().map(|(label, value)| fill(label, value)).collect();
    json!({"steps": steps, "expected": "filled_values"})
}

/// Asserts that these writes are all that happened to the app.
#[track_caller]
fn assert_written(app: &Fixture, fields: &[(&str, &str)]) {
    let effects: Vec<_> =
        fields.iter().map(|(key, value)| format!("change {key} {value}")).collect();
    app.assert_effects(&effects.iter().map(String::as_str).collect::<Vec<_>>());
}

#[track_caller]
fn assert_ended(receipt: &Value, status: &str, actions: usize) {
    assert_eq!(
        (&receipt["status"], &receipt["actions"]),
        (&json!(status), &json!(actions)),
        "{receipt}"
    );
}

#[track_caller]
fn assert_stopped(receipt: &Value, code: &str, actions: usize) {
    assert_ended(receipt, "stopped", actions);
    assert!(receipt["reason"].as_str().unwrap().starts_with(code), "{receipt}");
}
