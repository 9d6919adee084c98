//! Makes text look like what it is, so that what is approved is what is written.

use eframe::egui::{Label, Response, RichText, Ui};
use unicode_bidi::{BidiInfo, ParagraphBidiInfo};

/// Wider than most letters, in points.
const LETTER_WIDTH: f32 = 8.5;

/// A wrapping label for text that came from a person or an app.
pub fn label(ui: &mut Ui, text: &str, style: impl FnOnce(RichText) -> RichText) -> Response {
    let text = legible(text);
    let letters = (ui.available_width() / LETTER_WIDTH) as usize;
    let lines: Vec<_> = text.split('\n').map(|line| in_visual_order(line, letters)).collect();
    let response = ui.add(Label::new(style(RichText::new(lines.join("\n")))).wrap());
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(text));
    response
}

/// Shows what would otherwise be invisible, or hide or reorder its neighbours.
fn legible(text: &str) -> String {
    let unpadded =
        text.len() - text.trim_start_matches(' ').len()..text.trim_end_matches(' ').len();
    let show = |(at, character): (usize, char)| match character {
        _ if !unpadded.contains(&at) => "·".into(),
        '\n' => "¶\n".into(),
        // As `\t`, the tab that JSON makes of "C:\temp" would look like the path that was meant.
        _ if is_hidden(character) => character.escape_unicode().to_string(),
        _ => character.into(),
    };
    text.char_indices().map(show).collect()
}

/// Joiners and variation selectors are left alone, since they show in how their neighbours look.
fn is_hidden(character: char) -> bool {
    engine::text::is_active(character)
        || (character.is_whitespace() && character != ' ')
        || matches!(
            character,
            '\u{ad}'
                | '\u{34f}'
                | '\u{61c}'
                | '\u{115f}'
                | '\u{1160}'
                | '\u{180e}'
                | '\u{200b}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
        )
}

/// The toolkit shapes an Arabic or Hebrew word rightly, but sets all words from left to right.
/// Their order depends on where lines break, so such text is broken here.
fn in_visual_order(text: &str, letters: usize) -> String {
    let bidi = ParagraphBidiInfo::new(text, None);
    if !bidi.has_rtl() {
        return text.into();
    }
    let (mut lines, mut start, mut used) = (vec![Vec::new()], 0, 0);
    for word in text.split(' ') {
        let length = word.chars().count();
        if used > 0 && used + length > letters {
            lines.push(Vec::new());
            used = 0;
        }
        let level = bidi.levels.get(start).copied().unwrap_or(bidi.paragraph_level);
        let space = bidi.levels.get(start + word.len()).copied();
        let last = lines.len() - 1;
        lines[last].extend([(word, level)].into_iter().chain(space.map(|level| (" ", level))));
        (start, used) = (start + word.len() + 1, used + length + 1);
    }
    let reorder = |line: &Vec<(&str, _)>| {
        let levels: Vec<_> = line.iter().map(|(_, level)| *level).collect();
        let pieces = BidiInfo::reorder_visual(&levels).into_iter().map(|at| line[at].0);
        pieces.collect::<String>().trim().to_owned()
    };
    lines.iter().map(reorder).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_value_is_invisible() {
        assert_eq!(legible(r"C:\Ada L"), r"C:\Ada L");
        assert_eq!(legible(" a\tb\nc\u{202e}d\u{200b}  "), "·a\\u{9}b¶\nc\\u{202e}d\\u{200b}··");
        assert_ne!(legible("C:\temp"), legible(r"C:\temp"));
        assert_eq!(legible("1\u{a0}0\u{ad}0\u{200e}0"), r"1\u{a0}0\u{ad}0\u{200e}0");
    }

    #[test]
    fn right_to_left_words_read_from_the_right_on_each_line() {
        let [one, two, three] = ["אחת", "שתיים", "שלוש"];
        let order = |words: &[&str], letters| in_visual_order(&words.join(" "), letters);
        assert_eq!(order(&[one, two, "12"], 40), ["12", two, one].join(" "));
        assert_eq!(order(&["at", one, two, "now"], 40), ["at", two, one, "now"].join(" "));
        assert_eq!(order(&[one, two, three], 10), format!("{two} {one}\n{three}"));
        assert_eq!(order(&["left", "to", "right"], 3), "left to right");
    }
}
