//! The person chooses the apps and whether they may be operated.

use testkit::{Agent, Era, Host, Toolkit, Value, json};

/// A call of every tool that acts on an app.
fn every_action(field: &str) -> [(&'static str, Value); 9] {
    [
        ("click", json!({"x": 240, "y": 20})),
        ("perform_secondary_action", json!({"element_index": field, "action": "activate"})),
        ("scroll", json!({"element_index": field, "direction": "down"})),
        ("drag", json!({"from_x": 200, "from_y": 20, "to_x": 300, "to_y": 20})),
        ("type_text", json!({"text": "x"})),
        ("press_key", json!({"key": "Return"})),
        ("set_value", json!({"element_index": field, "value": "x"})),
        ("select_text", json!({"element_index": field, "text": "x"})),
        ("run_steps", json!({"steps": [{"operation": "press", "label": "Submit"}]})),
    ]
}

#[test]
fn without_allow_actions_no_acting_tool_is_listed_or_runs() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let mut agent = Agent::new(desktop.serve(&["--app", &app.id()]), &app.id());
    assert_eq!(agent.client.tool_names(), ["list_apps", "get_app_state", "request_access"]);
    let name = agent.wait_for("Postcode").index("text field Name");
    for (tool, arguments) in every_action(&name) {
        agent.call(tool, arguments).error("actions_off").has("--allow-actions");
    }
    app.assert_effects(&[]);
    assert!(app.keys().is_empty());
}

#[test]
fn an_app_outside_the_scope_is_not_listed_read_or_touched() {
    let desktop = testkit::headless!();
    let inside = desktop.fixture(Toolkit::Gtk3, "form --name app-inside");
    let outside = desktop.fixture(Toolkit::Gtk3, "form --name app-outside");
    let mut agent = desktop.agent(&inside);
    agent.client.call("list_apps", json!({})).ok().has("-inside").lacks("-outside");
    let name = agent.index("text field Name");
    for app in [outside.id(), "app-outside".into()] {
        agent.app = app;
        let look = agent.call("get_app_state", json!({})).refused().lacks("Postcode");
        assert!(look.image().is_none());
        for (tool, arguments) in every_action(&name) {
            agent.call(tool, arguments).refused();
        }
    }
    inside.assert_effects(&[]);

    // The other window lies on top and has the focus, yet real input goes only to ours.
    agent.app = inside.id();
    agent.press_key("x").ok();
    inside.assert_effects(&["change Name x"]);
    outside.assert_effects(&[]);
    assert!(outside.keys().is_empty());
}

#[test]
fn a_stopped_app_is_launched_only_in_scope_and_with_actions() {
    let desktop = testkit::headless!();
    let log = desktop.home().join("log");
    let folder = desktop.home().join(".local/share/applications");
    let command = Toolkit::Gtk3.command_line("form --name depot", &log).join("\" \"");
    let entry = format!("[Desktop Entry]\nType=Application\nName=Depot\nExec=\"{command}\"\n");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("depot.desktop"), entry).unwrap();

    let look = |flags: &[&str]| desktop.serve(flags).call("get_app_state", json!({"app": "Depot"}));
    look(&["--app", "depot"]).refused();
    look(&["--app-name", "Ledger", "--allow-actions"]).refused();
    let mut client = desktop.serve(&["--app-name", "Depot", "--allow-actions"]);
    let key = client.call("press_key", json!({"app": "Depot", "key": "x"}));
    key.error("app_not_found").has("It is installed");
    assert!(!log.exists());
    look(&["--app", "depot", "--allow-actions"]).ok().has("Fixture form");
}

#[test]
fn a_program_without_a_window_is_told_from_one_that_failed() {
    let desktop = testkit::headless!();
    let mut client = desktop.serve(&["--", "sh", "-c", "exit 3"]);
    client.call("get_app_state", json!({"app": "sh"})).error("no_window").has("exit status: 3");

    let windowless = desktop.spawn(&["sleep", "600"]);
    let pid = windowless.id();
    let look = desktop.serve(&["--app", &pid]).call("get_app_state", json!({"app": pid}));
    look.error("app_not_found").has("no window yet");
}

#[test]
fn with_no_scope_and_nobody_to_ask_the_answer_names_the_flag() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    let mut client = desktop.serve(&["--allow-actions"]);
    client.call("get_app_state", json!({"app": app.id()})).refused().has("--app").lacks("Postcode");
    client.call("press_key", json!({"app": app.id(), "key": "x"})).refused();
    app.assert_effects(&[]);
}

/// Says yes to whatever the form asks.
fn agree(question: &Value) -> Value {
    let fields = question["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let content: Value = fields.map(|(name, _)| (name.clone(), true)).collect();
    json!({"action": "accept", "content": content})
}

#[test]
fn with_no_scope_the_person_decides_for_each_app() {
    let desktop = testkit::headless!();
    let app = desktop.fixture(Toolkit::Gtk3, "form");
    desktop.agent(&app);
    let look = json!({"app": "fixture-gtk3"});
    for (era, sdk) in Era::BOTH.into_iter().flat_map(|era| [(era, false), (era, true)]) {
        let decline = |_: &Value| json!({"action": "decline"});
        let mut client = desktop.serve_to(Host { era, sdk, person: Some(decline) }, &[]);
        client.call("get_app_state", look.clone()).refused().lacks("Postcode");
        assert_eq!(client.questions.len(), 1);

        let mut client = desktop.serve_to(Host { era, sdk, person: Some(agree) }, &[]);
        client.call("get_app_state", look.clone()).ok().has("Postcode");
        client.call("get_app_state", look.clone()).ok();
        let [question] = &client.questions[..] else { panic!("{:?}", client.questions) };
        assert!(
            question["message"].as_str().unwrap().to_lowercase().contains("fixture-gtk3"),
            "{question}"
        );
    }
}
