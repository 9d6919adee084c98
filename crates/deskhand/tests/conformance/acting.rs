//! Every `Action`, by whichever route the back end chooses.

use desktop::{Action, Direction, Node, Reach, Role, State};
use testkit::json;

use crate::stage::{Stage, asking, content, says, soon, wait_until};

#[test]
fn a_press_happens_once() {
    let stage = Stage::new();
    let scene = stage.open("controls");
    scene.perform(&scene.node(Role::Button, "Count").key, Action::Press);
    scene.node(Role::Text, "Count: 1");
    for (role, name) in [(Role::Checkbox, "Subscribe"), (Role::RadioButton, "Large")] {
        let key = scene.node(role, name).key;
        scene.perform(&key, Action::Press);
        scene.wait_for(&key, |node| node.is(State::CHECKED));
    }
    scene.app.assert_effects(&["click Count", "change Subscribe on", "change Size Large"]);
}

#[test]
fn text_is_replaced_and_emptied_without_submitting() {
    let stage = Stage::new();
    let scene = stage.open("controls");
    for (role, name, value) in [
        (Role::TextField, "Name", "Zoë 漢字 😀"),
        (Role::TextArea, "Notes", "one\ntwo"),
        (Role::TextField, "Name", ""),
    ] {
        let key = scene.node(role, name).key;
        scene.perform(&key, Action::SetText(value.into()));
        scene.wait_for(&key, |node| content(node) == Some(value));
    }
    scene.app.assert_effects(&["change Name Zoë 漢字 😀", "change Notes one\ntwo", "change Name"]);
}

#[test]
fn numbers_are_set() {
    let stage = Stage::new();
    let scene = stage.open("controls");
    for role in [Role::SpinButton, Role::Slider] {
        let key = scene.find(Reach::Visible, |node| node.role == role).key;
        scene.perform(&key, Action::SetNumber(42.0));
        scene.wait_for(&key, |node| node.number.is_some_and(|number| number.value == 42.0));
    }
    scene.app.assert_effects(&["change Quantity 42", "change Volume 42"]);
}

#[test]
fn a_selection_counts_characters_and_an_insertion_replaces_it() {
    let stage = Stage::new();
    let scene = stage.open("form");
    scene.app.command(json!({"do": "set", "label": "City", "value": "😀 old é"}));
    let city = scene.node(Role::TextField, "City").key;
    let selection = |node: &Node| node.text.as_ref().and_then(|text| text.selection.clone());
    scene.perform(&city, Action::Focus);
    scene.wait_for(&city, |node| node.is(State::FOCUSED));
    scene.perform(&city, Action::SelectText(2..5));
    scene.wait_for(&city, |node| selection(node) == Some(2..5));
    if cfg!(target_os = "linux") {
        let (field, unfit) = (scene.refresh(&city).unwrap(), Action::InsertText("a\0".into()));
        assert!(stage.desktop.perform(&scene.window, &field, &unfit, &soon()).is_err());
    }
    scene.perform(&city, Action::InsertText("né😀w".into()));
    scene.app.wait_for_value("City", "😀 né😀w é");
    scene.wait_for(&city, |node| selection(node) == Some(6..6));
    scene.perform(&city, Action::SelectText(1..1));
    scene.wait_for(&city, |node| selection(node) == Some(1..1));
}

#[test]
fn a_choice_is_committed_and_leaves_no_popup() {
    let stage = Stage::new();
    let scene = stage.open("controls");
    let colour =
        scene.find(Reach::Visible, |it| it.role.is_drop_down() && content(it) == Some("Red")).key;
    let is_blue =
        |node: &Node| matches!(node.role, Role::ListItem | Role::MenuItem) && node.name == "Blue";
    let has_blue = |reach| {
        let tree = scene.read(&asking(reach));
        tree.all().any(|id| is_blue(&tree[id]))
    };
    assert!(!has_blue(Reach::Visible));
    if !has_blue(Reach::Everything) {
        scene.perform(&colour, Action::Press);
    }
    let blue = scene.find(Reach::Everything, is_blue);
    if stage.is_wayland() {
        // Qt's options need a click, and a popup has no known place there.
        return assert_eq!(blue.bounds, None);
    }
    scene.perform(&colour, Action::Choose(blue.key));
    scene.app.assert_effects(&["change Colour Blue"]);
    scene.wait_for(&colour, |node| content(node) == Some("Blue"));
    wait_until("the list is open", || !has_blue(Reach::Visible));
}

#[test]
fn a_menu_opens_into_the_tree_and_its_item_is_pressed() {
    let stage = Stage::new();
    let scene = stage.open("controls");
    scene.perform(&scene.node(Role::Menu, "File").key, Action::Press);
    scene.perform(&scene.node(Role::MenuItem, "New").key, Action::Press);
    scene.app.assert_effects(&["menu New"]);
}

#[test]
fn a_named_action_is_one_that_the_node_lists() {
    let stage = Stage::new();
    let scene = stage.open("views");
    let row = scene.find(Reach::Visible, |it| says(it, "France"));
    assert!(row.actions.contains(&"Expand".into()), "{row:?}");
    let nonsense = Action::Named("Explode".into());
    assert!(stage.desktop.perform(&scene.window, &row, &nonsense, &soon()).is_err());
    scene.perform(&row.key, Action::Named("Expand".into()));
    scene.app.wait_for("expand France");
    scene.find(Reach::Visible, |it| says(it, "Lyon"));
}

#[test]
fn scrolling_moves_the_nearest_pane_and_brings_a_node_into_view() {
    let stage = Stage::new();
    let scene = stage.open("fields 60");
    let first = scene.node(Role::TextField, "Field 1").key;
    scene.perform(&first, Action::Scroll { direction: Direction::Down, pages: 1.0 });
    scene.app.wait_for("scroll page");
    scene.wait_for(&first, |node| node.is(State::OFFSCREEN));
    let last =
        scene.find(Reach::Everything, |it| it.role == Role::TextField && it.name == "Field 60").key;
    scene.perform(&last, Action::ScrollIntoView);
    scene.wait_for(&last, |node| !node.is(State::OFFSCREEN));
}
