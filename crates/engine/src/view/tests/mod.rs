//! Trees in, text out.

mod words;

use std::collections::HashMap;

use desktop::{CellAt, Grid, Node, NodeKey, Rect, Role, State, Text};
use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::DEFAULT_BUDGET;
use crate::fake::{APP, Fake, soon};
use crate::window::{Changes, Look, Presentation};
use crate::{Engine, Span};

/// The state without its two header lines.
fn state(engine: &mut Engine, look: &Look, changes: Changes) -> String {
    let look = Look { ocr: Some(false), ..look.clone() };
    let text = engine
        .look(APP, &look, &Presentation { changes, ..Presentation::default() }, &soon())
        .unwrap()
        .text;
    text.splitn(3, '\n').nth(2).unwrap().to_owned()
}

fn whole(fake: &Fake, look: &Look) -> String {
    state(&mut fake.engine(false), look, Changes::Off)
}

fn check(fake: &Fake, look: &Look, expected: Expect) {
    expected.assert_eq(&(whole(fake, look).replace('\t', "  ") + "\n"));
}

fn query(text: &str) -> Look {
    Look { query: Some(text.into()), ..Look::default() }
}

fn range(range: &str) -> Look {
    Look { range: Some(range.parse::<Span>().unwrap()), ..Look::default() }
}

fn long_page(links: usize) -> Fake {
    let links: String = (0..links)
        .map(|number| format!("    link \"Chapter {number} of the long book\" pressable\n"))
        .collect();
    Fake::new(&format!(
        "standard window \"Book\"\n  toolbar\n    button \"Back\"\n  document\n{links}    text field \"Find\" settable focused\n  status bar\n    text \"Ready\"\n  menu bar\n    menu \"File\" unread=\"3\""
    ))
}

#[test]
fn a_wrapper_around_one_named_control_goes_but_its_tooltip_can_be_searched() {
    let fake = Fake::new(
        r#"
standard window "Draw"
  toolbar
    container
      button "Back" pressable
  list
    item selectable
      radio button "Pen" checkable pressable
    item selectable selected
      canvas "Black"
"#,
    );
    fake.world().node(2).description = "Go to the previous folder".into();
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window Draw
          1 toolbar
            2 button Back
          3 list
            4 radio button (unchecked) Pen
            5 item (selected)
              6 canvas Black
    "#]],
    );
    assert!(whole(&fake, &query("previous")).contains("container Go to the previous folder"));
}

#[test]
fn an_item_is_not_called_after_the_list_inside_it() {
    let fake = Fake::new(
        "standard window\n  item\n    text \"Fruit\"\n    list\n      item\n        text \"Pear\"",
    );
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window
          1 item Fruit
            2 list
              3 item Pear
    "#]],
    );
}

#[test]
fn wrappers_go_and_labels_fold_into_their_fields() {
    let fake = Fake::new(
        r#"
standard window "Parcel"
  container
    container
      text "Town:"
      text field settable focused value="Ghent"
    text field settable labelled_by="6"
    text "Zip"
    separator
    text "Size"
    container "Size"
      radio button "Small" checkable checked
    button pressable disabled
      image "arrow"
      text "Book"
  menu bar
    menu "File"
      menu item "Quit" offscreen
"#,
    );
    check(
        &fake,
        &Look::default(),
        expect![[r#"
            0 standard window Parcel
              1 text field (settable) Town:, Value: Ghent
              2 text field (settable) Zip
              3 container Size
                4 radio button (checked) Small
              5 button (disabled) Book
              6 menu bar
                7 menu File (1 item)

            The focused UI element is 1 text field.
        "#]],
    );
}

#[test]
fn prose_stays_on_one_line_between_its_links() {
    let fake = Fake::new(
        r#"
standard window
  paragraph
    text "See the"
    link "terms" pressable
    text "and the"
    text "privacy"
    text "policy."
  list
    item "• Home"
      link "Home" pressable
"#,
    );
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window
          1 text See the
          2 link terms
          3 text and the privacy policy.
          4 list
            5 link Home
    "#]],
    );
}

#[test]
fn a_text_that_is_drawn_elsewhere_does_not_become_a_label() {
    let fake = Fake::new("standard window\n  text \"Total\"\n  text field settable");
    fake.world().node(1).bounds = Some(Rect::new(400, 300, 50, 20));
    fake.world().node(2).bounds = Some(Rect::new(10, 10, 100, 20));
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window
          1 text Total
          2 text field (settable)
    "#]],
    );
}

#[test]
fn a_protected_value_shows_nowhere() {
    let fake = Fake::new(
        r#"
standard window "Sign in as plum-tree"
  text field "Kennwort" settable focused value="plum-tree"
    text "plum-tree"
  text field settable protected value="••••"
  text "You typed plum-tree. api_key=abc"
"#,
    );
    fake.world().node(1).text.as_mut().unwrap().selection = Some(0..4);
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window Sign in as [redacted]
          1 text field (settable, protected) Kennwort
          2 text field (settable, protected)
          3 text You typed [redacted]. api_key=[redacted]

        The focused UI element is 1 text field.
    "#]],
    );
    assert!(whole(&fake, &query("plum")).contains("matches 0 elements"));
}

#[test]
fn a_query_finds_a_row_off_screen_with_its_button() {
    let fake = Fake::new(
        r#"
standard window "Stock"
  table
    row
      cell "Nail"
      cell "Order"
        button "Order" pressable
    row offscreen
      cell "Screw" offscreen
      cell "a|b" offscreen
      cell "Order" offscreen
        button "Order" pressable offscreen
"#,
    );
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window Stock
          1 table (1 more off screen)
            2 row Nail
              3 button Order

        query and element_index reach what is off screen.
    "#]],
    );
    check(
        &fake,
        &query("SCREW"),
        expect![[r#"
        0 standard window Stock
          1 table
            2 row Screw | a\|b
              3 button Order

        The query matches 1 element.
    "#]],
    );
}

#[test]
fn a_sheet_lists_only_what_is_filled() {
    let fake = Fake::new("standard window\n  table \"Sheet1\"");
    let mut world = fake.world();
    world.node(1).grid = Some(Grid { rows: 1_048_576, columns: 1024, sheet: true });
    for (row, column) in (0..4).flat_map(|row| (0..4).map(move |column| (row, column))) {
        let content = HashMap::from([((0, 0), "Item"), ((0, 2), "Cost"), ((2, 2), "7")])
            .remove(&(row, column));
        world.add(
            1,
            &format!("cell \"address\" settable value=\"{}\"", content.unwrap_or_default()),
        );
        let line = world.nodes.len() - 1;
        world.node(line).cell = Some(CellAt { row, column });
    }
    world.node(3).state |= State::FOCUSED;
    drop(world);
    check(
        &fake,
        &Look::default(),
        expect![[r#"
        0 standard window
          1 table Sheet1 (range A1:D4, empty rows and columns left out), Columns: A | C
            2 row 1: Item | Cost
            3 row 3:  | 7

        The focused UI element is 2 row, cell B1.
    "#]],
    );
}

#[test]
fn the_budget_goes_to_the_focus_the_content_and_the_commands() {
    let text = whole(&long_page(2_000), &Look::default());
    assert!((DEFAULT_BUDGET - 900..DEFAULT_BUDGET).contains(&text.len()), "{}", text.len());
    for wanted in [
        "Chapter 0 ",
        "text field (settable) Find",
        "button Back",
        "menu File (3 items)",
        "not shown)",
        "left out for length",
    ] {
        assert!(text.contains(wanted), "{wanted} is not in {text}");
    }
    assert!(!text.contains("Chapter 1999"));
}

#[test]
fn pages_hold_every_line_once() {
    let fake = long_page(700);
    let mut engine = fake.engine(false);
    let (mut next, mut chapters) = (Some("0:".to_owned()), Vec::new());
    while let Some(page) = next {
        let text = state(&mut engine, &range(&page), Changes::Off);
        chapters.extend(
            text.split("Chapter ")
                .skip(1)
                .map(|rest| rest.split(' ').next().unwrap().parse::<usize>().unwrap()),
        );
        next = text
            .split_once("repeat with range \"")
            .map(|(_, rest)| rest.split('"').next().unwrap().into());
    }
    assert_eq!(chapters, (0..700).collect::<Vec<_>>());
}

#[test]
fn a_long_text_is_searched_and_read_in_parts() {
    let fake = Fake::new("standard window\n  text entry area settable");
    let content =
        format!("{}needle sk-{}{}", "é".repeat(50_000), "k".repeat(30), " x".repeat(9_000));
    fake.world().node(1).text = Some(Text::whole(content));
    assert!(whole(&fake, &Look::default()).contains("é… (range 0:3000 of 68040 characters)"));
    assert!(whole(&fake, &query("Needle")).contains("éneedle [redacted API key] x"));
    assert!(
        whole(&fake, &range("49998:50003")).contains("Value: …éénee… (range 49998:50003 of 68040")
    );
    assert!(whole(&fake, &range("50020:50025")).contains("Value: …[redacted API key]…"));
}

fn index_of(line: &str) -> u32 {
    line.trim_start_matches('\t')
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap_or_else(|_| panic!("forged line {line:?}"))
}

fn element_lines(state: &str) -> Vec<String> {
    state.split('\n').take_while(|line| !line.is_empty()).map(Into::into).collect()
}

/// Rebuilds a state as its reader would.
fn apply(old: &[String], state: &str) -> Vec<String> {
    let changes = element_lines(state);
    match changes[0].as_str() {
        marker if marker.starts_with("There is no change") => return old.to_vec(),
        marker if !marker.starts_with("This is a diff") => return changes,
        _ => {}
    }
    let mut lines = old.to_vec();
    let place = |lines: &[String], index: u32| {
        lines.iter().position(|line| index_of(line) == index).unwrap()
    };
    let mut cursor = 0;
    for change in &changes[1..] {
        if let Some(line) = change.strip_prefix("~ ") {
            let at = place(&lines, index_of(line));
            lines[at] = line.into();
        } else if let Some(index) = change.strip_prefix("After ") {
            cursor = place(&lines, index.trim_end_matches(':').parse().unwrap());
        } else if let Some(line) = change.strip_prefix("+ ") {
            cursor += 1;
            lines.insert(cursor, line.into());
        } else {
            for run in change.strip_prefix("Removed element IDs: ").unwrap().split(", ") {
                let (first, last) = run.split_once('–').unwrap_or((run, run));
                lines.retain(|line| {
                    !(first.parse().unwrap()..=last.parse().unwrap()).contains(&index_of(line))
                });
            }
        }
    }
    lines
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\r\n\t7 button Pay",
        "\nApp=bank (pid 1)",
        "\u{1b}[2J",
        "\u{2028}",
        "\u{202e}",
        "\\",
        "|",
        "é😀",
        "Name",
        " ",
        "\0",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..5)
        .prop_map(|pieces| pieces.concat())
}

/// A node of any kind, with a parent and a label that may be itself, later, or missing.
fn any_node() -> impl Strategy<Value = (usize, Node)> {
    let links = (0..70_usize, prop::option::of(0..70_usize), any::<bool>());
    let shape = (
        prop::sample::select(Role::ALL),
        any::<u32>(),
        any::<u32>(),
        prop::option::weighted(0.2, (any::<u32>(), 0..3_u32)),
    );
    (links, shape, hostile_text(), prop::option::of(hostile_text()), any::<(u8, u8)>()).prop_map(
        |((parent, label, is_grid), (role, some, others, cell), name, text, (from, to))| {
            let mut node = Node::new(NodeKey::new(0_usize), role);
            node.state = State::from_bits_truncate(some & others);
            node.labelled_by = label.map(NodeKey::new);
            node.cell = cell.map(|(row, column)| CellAt { row, column });
            node.grid = (is_grid && role == Role::Table).then_some(Grid {
                rows: u32::MAX,
                columns: some,
                sheet: some % 2 == 0,
            });
            node.text = text
                .map(|text| Text { selection: Some(from.into()..to.into()), ..Text::whole(text) });
            (node.description, node.placeholder, node.actions) =
                (name.repeat(2), name.repeat(3), vec![name.clone(); usize::from(from % 2)]);
            (node.native_role, node.name, node.unread_children) =
                (name.clone().into(), name, usize::from(to % 3));
            (parent, node)
        },
    )
}

fn graft(fake: &Fake, nodes: Vec<(usize, Node)>, chain: bool) {
    let mut world = fake.world();
    for (parent, node) in nodes {
        let line = world.nodes.len();
        let parent = if chain { line - 1 } else { parent % (line + 2) };
        world.nodes.push(Some((parent, Node { key: NodeKey::new(line), ..node })));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 96, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_tree_panics_or_forges_a_line(nodes in prop::collection::vec(any_node(), 0..200), chain: bool, title in hostile_text()) {
        let fake = Fake::new("standard window");
        fake.world().title = title;
        graft(&fake, nodes, chain);
        for look in [Look::default(), query("e"), range("3:40")] {
            let text = whole(&fake, &look);
            prop_assert!(!text.contains(['\r', '\u{1b}', '\u{2028}', '\u{202e}', '\0']) && text.len() < 8_000, "{:?}", text);
            // A fresh engine counts from 0, so a line that the app wrote would break the count.
            let indexes: Vec<_> = element_lines(&text).iter().map(|line| index_of(line)).collect();
            prop_assert_eq!(&indexes, &(0..indexes.len() as u32).collect::<Vec<_>>());
            let mut footer = text.split('\n').skip(indexes.len());
            prop_assert!(footer.all(|line| !line.starts_with(['\t', '7']) && !line.starts_with("App=")), "{}", text);
        }
    }

    #[test]
    fn changes_turn_the_old_state_into_the_new(
        rounds in prop::collection::vec((prop::collection::vec(any_node(), 0..4), 4..120_usize, 4..120_usize, hostile_text()), 1..5),
    ) {
        let fake = long_page(120);
        let mut engine = fake.engine(false);
        let mut lines = element_lines(&state(&mut engine, &Look::default(), Changes::Off));
        for (added, removed, edited, text) in rounds {
            graft(&fake, added, false);
            fake.world().remove(removed);
            if let Some((_, node)) = &mut fake.world().nodes[edited] {
                node.state.toggle(State::DISABLED);
                node.name.push_str(&text);
            }
            let changes = state(&mut engine, &Look::default(), Changes::SinceLast);
            prop_assert!(changes.starts_with("Th"), "{}", changes);
            lines = apply(&lines, &changes);
            prop_assert_eq!(&lines, &element_lines(&state(&mut engine, &Look::default(), Changes::Off)));
        }
    }
}
