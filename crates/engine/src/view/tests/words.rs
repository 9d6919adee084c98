//! Pruning drops no word that a person can see.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fake::{APP, Fake, soon};
use crate::window::{Look, Presentation};

const HOLDERS: [&str; 12] = [
    "container",
    "paragraph",
    "text",
    "list",
    "table",
    "row",
    "scroll area",
    "item",
    "heading",
    "cell",
    "link",
    "button",
];
/// Browsers name these by the words inside them.
const NAMED_FROM: usize = 7;
const LEAVES: [&str; 4] = ["text", "text", "link", "image"];

#[derive(Clone, Debug)]
enum Markup {
    Word(usize),
    Field,
    Holder { kind: usize, is_named: bool, parts: Vec<Markup> },
}

fn markup() -> impl Strategy<Value = Markup> {
    let leaf = prop_oneof![9 => (0..LEAVES.len()).prop_map(Markup::Word), 1 => Just(Markup::Field)];
    leaf.prop_recursive(4, 40, 5, |inner| {
        (0..HOLDERS.len(), any::<bool>(), prop::collection::vec(inner, 1..5))
            .prop_map(|(kind, is_named, parts)| Markup::Holder { kind, is_named, parts })
    })
}

/// The fake's lines for it. Each word is new, and goes into `words` unless it is an icon's.
fn lines(markup: &Markup, depth: usize, words: &mut Vec<String>) -> String {
    let line = |role: &str, name: &str| {
        let pressable = if ["link", "button"].contains(&role) { " pressable" } else { "" };
        format!("{}{role} \"{name}\"{pressable}\n", "  ".repeat(depth))
    };
    match markup {
        Markup::Field => line("text field", "").replace('\n', " settable\n"),
        Markup::Word(kind) if LEAVES[*kind] == "image" => line("image", "icon"),
        Markup::Word(kind) => {
            words.push(format!("w{}x", words.len()));
            line(LEAVES[*kind], &words[words.len() - 1])
        }
        Markup::Holder { kind, is_named, parts } => {
            let first = words.len();
            let inside: String = parts.iter().map(|part| lines(part, depth + 1, words)).collect();
            let own = if *is_named && *kind >= NAMED_FROM { &words[first..] } else { &[] };
            line(HOLDERS[*kind], &own.join(" ")) + &inside
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_word_of_a_page_is_in_its_state(page in markup()) {
        let mut words = Vec::new();
        let tree = format!("standard window\n  document\n{}", lines(&page, 2, &mut words));
        let look = Look { ocr: Some(false), ..Look::default() };
        let state = Fake::new(&tree).engine(false).look(APP, &look, &Presentation::default(), &soon());
        let state = state.unwrap().text;
        words.retain(|word| !state.contains(word));
        prop_assert!(words.is_empty(), "{words:?} of\n{tree}are not in\n{state}");
    }
}
