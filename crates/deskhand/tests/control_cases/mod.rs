//! One case for each row of the table in docs/controls.md, judged by the app's own log.

use std::fs;
use std::time::Duration;

use testkit::{Agent, Fixture, Headless, Picture, Reply, Toolkit, eventually, json};

/// Fields drop in this order, the desktop last.
struct Stage {
    agent: Agent,
    app: Fixture,
    _desktop: Headless,
}

/// Firefox goes on starting for seconds after its page is up, and may count as frozen meanwhile.
pub fn start(desktop: &Headless, toolkit: Toolkit, scene: &str) -> Fixture {
    const IDLE: Duration = Duration::from_millis(400);
    let app = desktop.fixture(toolkit, scene);
    let work = || fs::read_to_string(format!("/proc/{}/schedstat", app.id())).unwrap();
    // The time that its main thread has run, and has waited to run.
    let demand = || {
        Duration::from_nanos(
            work().split(' ').take(2).map(|part| part.parse::<u64>().unwrap()).sum(),
        )
    };
    if toolkit == Toolkit::Firefox {
        eventually(|| {
            let before = demand();
            std::thread::sleep(IDLE);
            (demand() - before < IDLE / 10).then_some(()).ok_or("Firefox is still busy".into())
        });
    }
    app
}

fn stage(toolkit: Toolkit, scene: &str) -> Stage {
    let desktop = testkit::headless!();
    let app = start(&desktop, toolkit, scene);
    Stage { agent: desktop.agent(&app), app, _desktop: desktop }
}

#[track_caller]
fn set(agent: &mut Agent, element: &str, value: &str) -> Reply {
    let index = agent.index(element);
    agent.set_value(&index, value)
}

#[track_caller]
fn click(agent: &mut Agent, element: &str) -> Reply {
    let index = agent.index(element);
    agent.click(&index)
}

#[track_caller]
fn perform(agent: &mut Agent, element: &str, action: &str) -> Reply {
    let index = agent.index(element);
    agent.call("perform_secondary_action", json!({"element_index": index, "action": action}))
}

pub fn text_field(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, "text field Name", "Ada").outcome("verified");
    set(agent, "text field Name", "Zoë 東京 🙂").outcome("verified");
    set(agent, "text field Password", "plum-tree").ok();
    agent.look().lacks("plum");
    app.assert_effects(&["change Name Zoë 東京 🙂", "change Password plum-tree"]);
}

pub fn text_area(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    let notes = agent.index("text entry area Notes");
    agent.set_value(&notes, "🙂 one\ntwo three").outcome("verified");
    agent.call("select_text", json!({"element_index": notes, "text": "two"})).outcome("verified");
    agent.type_text("zwölf").outcome("verified");
    app.assert_effects(&["change Notes 🙂 one\nzwölf three"]);
}

pub fn spin_button(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, "spin button Quantity", "42").outcome("verified");
    app.wait_for_value("Quantity", "42");
    perform(agent, "spin button Quantity", "Increment").ok();
    app.assert_effects(&["change Quantity 43"]);
}

pub fn slider(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, "slider Volume", "101").error("invalid_input");
    set(agent, "slider Volume", "75").outcome("verified");
    app.assert_effects(&["change Volume 75"]);
}

pub fn checkbox(toolkit: Toolkit) {
    turn_on_and_off(toolkit, "Subscribe");
}

pub fn switch(toolkit: Toolkit) {
    turn_on_and_off(toolkit, "Alerts");
}

fn turn_on_and_off(toolkit: Toolkit, label: &str) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, label, "true").outcome("verified");
    app.wait_for_value(label, "on");
    click(agent, label).outcome("verified");
    app.assert_effects(&[&format!("change {label} off")]);
}

pub fn radio_button(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    let state = click(agent, "Large").outcome("verified");
    assert!(!state.line("Small").has_trait("checked"), "{state}");
    app.assert_effects(&["change Size Large"]);
}

pub fn drop_down(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    assert_eq!(agent.look().line("pop up button Colour").value(), Some("Red"));
    set(agent, "pop up button Colour", "Mauve").error("target_missing").has("Green");
    set(agent, "pop up button Colour", "Blue").outcome("verified");
    agent.look().lacks("Green");
    click(agent, "text field Name").outcome("verified");
    app.assert_effects(&["change Colour Blue"]);
}

pub fn combo_box(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, "combo box Fruit", "Quince").outcome("verified");
    app.assert_effects(&["change Fruit Quince"]);
}

pub fn date(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    set(agent, "date field Date", "9 March").refused();
    for date in ["2031-01-31", "2028-02-09", "2028-11-09"] {
        set(agent, "date field Date", date).outcome("verified");
        app.wait_for_value("Date", date);
    }
}

pub fn tab(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "views");
    agent.look().has("General page").lacks("Advanced page");
    click(agent, "tab Advanced").outcome("verified");
    agent.look().has("Advanced page").lacks("General page");
    app.assert_effects(&["change Sections Advanced"]);
}

pub fn list_item(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "views");
    agent.look().lacks("Parcel 90");
    let far = agent.query("Parcel 90").index("Parcel 90");
    agent.click(&far).outcome("verified");
    app.assert_effects(&["change Parcels Parcel 90"]);
}

pub fn tree_row(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "views");
    perform(agent, "France", "Expand").outcome("verified");
    app.wait_for("expand France");
    click(agent, "Paris").outcome("verified");
    app.wait_for_value("Routes", "Paris");
    perform(agent, "France", "Collapse").outcome("verified");
    app.wait_for("collapse France");
}

pub fn cell(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "views");
    // A cell of a grid goes by its text, and any other is a field with an index.
    match agent.look().lines().into_iter().find(|line| line.value() == Some("20")) {
        Some(field) => agent.set_value(&field.index, "25").outcome("verified"),
        None => agent.complete(json!([{"operation": "fill", "label": "20", "value": "25"}])),
    };
    app.wait_for_value("Stock/1/1", "25");
}

pub fn menu(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "controls");
    agent.complete(json!([
        {"operation": "menu", "label": "View > Word wrap"},
        {"operation": "menu", "label": "File > Export > CSV"},
    ]));
    agent.look().lacks("Save As");
    click(agent, "menu File").ok();
    click(agent, "New").ok();
    agent.look().lacks("Save As");
    app.assert_effects(&["change Word wrap on", "menu CSV", "menu New"]);
}

pub fn context_menu(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "views");
    let picture = agent.call("get_app_state", json!({})).ok().picture();
    let (x, y) = picture.find(Picture::CANVAS).expect("the canvas shows").centre();
    agent.call("click", json!({"x": x, "y": y, "mouse_button": "right"})).ok();
    click(agent, "Rename").ok();
    app.wait_for("menu Rename");
    agent.look().lacks("Duplicate");
}

pub fn scrolling(toolkit: Toolkit) {
    let Stage { agent, app, .. } = &mut stage(toolkit, "fields 60");
    let label = agent.look().lacks("Field 50").index("text field Field 2");
    agent.call("scroll", json!({"element_index": label, "direction": "down", "pages": 1})).ok();
    app.wait_for("scroll page");
    eventually(|| match agent.look() {
        state if state.all("text field Field 1").is_empty() => Ok(()),
        state => Err(format!("nothing moved in:\n{state}")),
    });
    let fields =
        agent.query("Field").lines().into_iter().filter(|line| line.text.starts_with("text field"));
    let numbers: Vec<u32> =
        fields.filter_map(|line| line.text.split(' ').find_map(|word| word.parse().ok())).collect();
    assert!(numbers.len() > 30 && numbers.is_sorted(), "{numbers:?}");
    agent.complete(json!([{"operation": "press", "label": "Submit"}]));
    app.assert_effects(&["click Submit", "submit"]);
}

pub fn long_table(toolkit: Toolkit) {
    let is_virtual = !toolkit.is_web();
    let Stage { agent, app, .. } =
        &mut stage(toolkit, if is_virtual { "table 100000" } else { "table 300" });
    let state = agent.look().has("Order 3 | Customer 3 | 21").lacks("Order 250");
    if toolkit == Toolkit::Gtk4 {
        // It has rows only near those in sight.
        agent.complete(json!([{"operation": "press", "label": "Order 150"}]));
        app.assert_effects(&["change Orders Order 150"]);
        agent.call("scroll", json!({"element_index": state.index("table Orders"), "direction": "down", "pages": 50})).ok();
        agent.look().has("Customer 1").lacks("Order 150 |");
    } else if is_virtual {
        let range = json!({"element_index": state.index("table Orders"), "range": "A90000:C90000"});
        let row = agent.call("get_app_state", range).ok().has("630000").index("Order 90000");
        agent.click(&row).ok();
        app.assert_effects(&["change Orders Order 90000"]);
        agent.look().has("Order 90000");
    } else {
        agent.complete(json!([{"operation": "press", "label": "Open", "within": "Order 250"}]));
        app.assert_effects(&["click Open/Order 250"]);
    }
}

pub fn long_text(toolkit: Toolkit) {
    let Stage { agent, .. } = &mut stage(toolkit, "text 1000000");
    let state = agent.look().has("Line 000001").lacks("Line 019000");
    let range = json!({"element_index": state.index("Text"), "range": "949000:952000", "screenshot": false});
    agent.call("get_app_state", range).ok().has("Line 019000");
}

/// Real clicks land on their controls, in the window and in a popup.
pub fn scaled(toolkit: Toolkit) {
    let scales: &[&str] =
        if matches!(toolkit, Toolkit::Gtk3 | Toolkit::Gtk4) { &["2"] } else { &["1.5", "2"] };
    for scale in scales {
        let mut desktop = testkit::headless!();
        desktop.set_variable("QT_SCALE_FACTOR", scale);
        if toolkit == Toolkit::Chromium && *scale == "1.5" {
            desktop.run(&["sh", "-c", "echo Xft.dpi: 144 | xrdb -nocpp -merge"]);
        }
        desktop.set_variable("GDK_SCALE", &scale[..1]);
        desktop.set_variable("GDK_DPI_SCALE", if scale.len() > 1 { scale } else { "1" });
        let app = start(&desktop, toolkit, "controls");
        let agent = &mut desktop.agent_for(&app.id(), "Colour");
        let height = agent.call("get_app_state", json!({})).ok().picture().height;
        assert!(height > 700, "the window is not scaled by {scale}: its image is {height} high");
        let name = agent.index("text field Name");
        agent.set_value(&name, "Ada").ok();
        agent.call("click", json!({"element_index": name, "click_count": 3})).ok();
        agent.press_key("x").ok();
        click(agent, "pop up button Colour").ok();
        click(agent, "Green").ok();
        app.assert_effects(&["change Name x", "change Colour Green"]);
    }
}
