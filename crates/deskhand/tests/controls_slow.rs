//! Each kind of control on the remaining toolkits, and content that is slow to make.

#![cfg(target_os = "linux")]

mod control_cases;

use control_cases::*;
use testkit::{Toolkit, eventually, json, test_on};

test_on!([qt5, chromium, firefox]:
    text_field, text_area, spin_button, slider, checkbox, switch, radio_button, drop_down, combo_box,
    tab, list_item, tree_row, cell, menu, context_menu, scrolling, scaled,
);
test_on!([chromium, firefox]: date);
test_on!([gtk3, gtk4, qt5, qt6, chromium, firefox]: long_table, long_text);

test_on!([chromium, firefox]: rich_text, prose_is_shown_as_far_as_it_is_on_screen);

fn prose_is_shown_as_far_as_it_is_on_screen(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let far = "<ul><li><pre><b>far</b>\n<b>away</b>\n</pre></ul>".repeat(30);
    let page = format!(
        "<title>Prose</title><section><p>Plain words.<p>Some <code>code</code> too.</section>\
         <table><tr><th>Part<th>Note<tr><td><p>Bolt<td>Order <a href=#>more</a> soon</table>\
         <div style='height:3000px'></div>{far}"
    );
    let file = desktop.home().join("prose.html");
    std::fs::write(&file, page).unwrap();
    let scene = format!("form --url file://{}", file.display());
    let line = toolkit.command_line(&scene, &desktop.home().join("log"));
    let app = desktop.open(&line.iter().map(String::as_str).collect::<Vec<_>>(), "Prose");
    let state =
        desktop.agent_for(&app.id, "link more").call("get_app_state", json!({"disableDiff": true}));
    for words in ["Plain words.", "Some code too.", "Bolt", "Order", "link more", "soon"] {
        assert!(state.text.contains(words), "no {words:?} in {state}");
    }
    assert!(state.lines().iter().all(|line| !line.is("list")), "{state}");
}

/// Firefox shows copies of the options of any drop-down in one list of its own.
#[test]
fn firefox_picks_no_namesake_of_an_option() {
    let desktop = testkit::headless!();
    let app = start(&desktop, Toolkit::Firefox, "controls");
    let mut agent = desktop.agent(&app);
    let record = "document.title += ' ' + this.ariaLabel + this.selectedIndex";
    let options = "<option>Maybe<option>No<option>Yes<option>Yes";
    let select = |name| {
        format!(
            "<select contenteditable=false aria-label={name} onchange=\"{record}\">{options}</select>"
        )
    };
    app.command(
        json!({"do": "rich", "label": "Notes", "value": select("First") + &select("Second")}),
    );
    agent.wait_for("Second");
    let found = agent.query("Yes").lines();
    agent.click(&found.iter().rfind(|line| line.text == "item Yes").unwrap().index).ok();
    agent.wait_for("controls Second3");
    let [first, second] = ["First", "Second"].map(|it| agent.index(&format!("pop up button {it}")));
    agent.click(&first).ok();
    agent.wait_for("expanded");
    agent.set_value(&second, "No").outcome("verified");
    agent.wait_for("controls Second3 Second1 ");
}

/// The words of a rich text field lie in its paragraphs and their parts.
fn rich_text(toolkit: Toolkit) {
    let desktop = testkit::headless!();
    let app = start(&desktop, toolkit, "controls");
    let mut agent = desktop.agent(&app);
    app.command(json!({"do": "rich", "label": "Notes", "value": "<p>🙂 one</p><p>two <b>bold</b> three</p>"}));
    let state = agent.wait_for("bold");
    let field = state.lines().into_iter().find(|line| line.text.contains("bold")).unwrap();
    assert_eq!(field.value(), Some("🙂 one\\ntwo bold three"));
    agent
        .call("select_text", json!({"element_index": field.index, "text": "three"}))
        .outcome("verified");
    agent.type_text("four").ok().has("two bold four");
    eventually(|| match app.value("Notes").map(|html| html.replace("&nbsp;", " ")) {
        Some(html) if html == "<p>🙂 one</p><p>two <b>bold</b> four</p>" => Ok(()),
        other => Err(format!("the page holds {other:?}")),
    });
}

mod office {
    use std::fs;

    use testkit::{Agent, App, Headless, Value, eventually, json, wait_for_file};

    fn step(operation: &str, label: &str) -> Value {
        json!({"operation": operation, "label": label})
    }

    fn with_value(operation: &str, label: &str, value: &str) -> Value {
        json!({"operation": operation, "label": label, "value": value})
    }

    fn save_as_it_is(agent: &mut Agent) {
        agent.complete(json!([step("menu", "File > Save")]));
        let buttons = agent.wait_for("Use Text").lines();
        let keep = buttons.iter().find(|line| line.text.starts_with("button Use Text")).unwrap();
        agent.click(&keep.index).ok();
    }

    fn calc(desktop: &Headless) -> (App, Agent) {
        fs::write(desktop.home().join("fruit.csv"), "apple,1\npear,2\n").unwrap();
        let arguments = ["--infilter=Text - txt - csv (StarCalc):44,34,76", "fruit.csv"];
        let calc = desktop.open_office(&arguments, "fruit.csv.*LibreOffice Calc");
        let agent = desktop.agent_for(&calc.id, "pear | 2");
        (calc, agent)
    }

    #[test]
    fn cell() {
        let desktop = testkit::headless!();
        let (_calc, mut agent) = calc(&desktop);
        let fills = [("A3", "app"), ("B1", "1.5"), ("B3", "=SUM(B1:B2)"), ("A2", "")];
        agent
            .complete(fills.map(|(cell, value)| with_value("fill", cell, value)).into())
            .has("app | 3.5");
        save_as_it_is(&mut agent);
        wait_for_file(&desktop.home().join("fruit.csv"), "apple,1.5\n,2\napp,3.5\n");
    }

    /// The list of templates manages its items, so no search finds them.
    #[test]
    fn templates_in_sight_are_listed() {
        let desktop = testkit::headless!();
        let writer = desktop.open_office(&["--writer"], "LibreOffice Writer");
        let mut agent = desktop.agent_for(&writer.id, "paragraph");
        agent.press_key("ctrl+shift+n").ok();
        agent.wait_for("Template List");
        eventually(|| match agent.look() {
            state if state.text.contains("item Modern business letter") => Ok(()),
            state => Err(state.text),
        });
    }

    /// Looks reuse the objects of empty cells, and Calc keeps that of its active cell.
    #[test]
    fn a_look_follows_every_change_to_a_sheet() {
        let desktop = testkit::headless!();
        let (_calc, mut agent) = calc(&desktop);
        let mut after = |keys: &[&str], present: &str, absent: &str| {
            for key in keys {
                agent.press_key(key).ok();
            }
            eventually(|| match agent.look() {
                state if state.text.contains(present) && !state.text.contains(absent) => Ok(()),
                state => Err(format!("after {keys:?}:\n{state}")),
            });
        };
        after(&["Delete"], "pear | 2", "apple");
        after(&["ctrl+z"], "row 1: apple | 1", "row 3");
        after(&["shift+space", "ctrl+KP_Add"], "row 3: pear | 2", "row 1:");
        after(&["ctrl+z"], "row 2: pear | 2", "row 3");
    }

    #[test]
    fn no_cell_is_written_while_another_is_being_edited() {
        let desktop = testkit::headless!();
        let (_calc, mut agent) = calc(&desktop);
        agent.type_text("plum").ok();
        agent.run_steps(json!([with_value("fill", "A2", "fig")])).has("A cell is being edited");
        agent.press_key("Return").ok();
        save_as_it_is(&mut agent);
        wait_for_file(&desktop.home().join("fruit.csv"), "plum,1\npear,2\n");
    }

    #[test]
    fn scrolling() {
        let desktop = testkit::headless!();
        let (_calc, mut agent) = calc(&desktop);
        let sheet = agent
            .look()
            .lines()
            .into_iter()
            .find(|line| line.text.starts_with("table"))
            .unwrap()
            .index;
        let scroll =
            |direction| json!({"element_index": sheet, "direction": direction, "pages": 1});
        agent.call("scroll", scroll("down")).ok();
        agent.look().lacks("pear");
        agent.call("scroll", scroll("up")).ok();
        agent.look().has("pear");
    }

    /// The dialog's tab, spin button and checkbox, and the menu that leads to it.
    #[test]
    fn dialog() {
        let desktop = testkit::headless!();
        let (_calc, mut agent) = calc(&desktop);
        agent.complete(json!([
            with_value("fill", "B1", "1234"),
            step("press", "B1"),
            step("menu", "Format > Cells"),
            step("press", "Font"),
            step("press", "Numbers"),
            with_value("fill", "Decimal places", "2"),
            step("check", "Thousands separator"),
            step("press", "OK"),
        ]));
        save_as_it_is(&mut agent);
        wait_for_file(&desktop.home().join("fruit.csv"), "apple,\"1,234.00\"\npear,2\n");
    }

    #[test]
    fn paragraph() {
        let desktop = testkit::headless!();
        let file = desktop.home().join("note.txt");
        fs::write(&file, "first\nsecond line\n").unwrap();
        let writer = desktop.open_office(
            &["--infilter=Text (encoded):UTF8", "note.txt"],
            "note.txt.*LibreOffice Writer",
        );
        let mut agent = desktop.agent_for(&writer.id, "second line");
        let lines = agent.look().lines();
        let index =
            |text| lines.iter().find(|line| line.value() == Some(text)).unwrap().index.clone();
        agent.set_value(&index("first"), "🙂 erste").outcome("verified");
        agent
            .call("select_text", json!({"element_index": index("second line"), "text": "line"}))
            .outcome("verified");
        agent.type_text("Zeile").outcome("verified");
        save_as_it_is(&mut agent);
        eventually(|| match fs::read_to_string(&file).unwrap() {
            saved if saved.ends_with("🙂 erste\nsecond Zeile\n") => Ok(()),
            saved => Err(saved),
        });
    }
}
