//! Keeps app text inert and short.

use std::fmt::Write;
use std::ops::Range;

/// Line breaks, terminal controls and the marks that reorder or hide text.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Makes text safe to print within one line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '\n' | '\r' | '\t' => escaped.extend(character.escape_default()),
            _ if is_active(character) => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// One line of JSON that is as inert as `escape` makes text.
pub fn json_line(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).expect("results have string keys only");
    let mut line = String::with_capacity(json.len());
    for character in json.chars() {
        if is_active(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(line, "\\u{unit:04x}");
            }
        } else {
            line.push(character);
        }
    }
    line
}

/// The byte at which a character starts, or the end.
fn byte_offset(text: &str, chars: usize) -> usize {
    text.char_indices().nth(chars).map_or(text.len(), |(offset, _)| offset)
}

pub fn byte_range(text: &str, chars: Range<usize>) -> Range<usize> {
    let start = byte_offset(text, chars.start);
    start..start + byte_offset(&text[start..], chars.len())
}

/// At most `limit` characters, with a mark if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    let end = byte_offset(text, limit);
    if end == text.len() { text.to_owned() } else { format!("{}…", &text[..end]) }
}

/// The forms tools count lengths in UTF-16 units.
pub fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn clip_units(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let over = text.char_indices().find(|(_, character)| {
        used += character.len_utf16();
        used > limit
    });
    over.map_or(text, |(offset, _)| &text[..offset])
}

/// `1 item`, `2 items`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_break_a_line_or_drive_a_terminal() {
        assert_eq!(
            escape("a\n\t1 button\u{1b}[2J\u{202e}\\n é"),
            r"a\n\t1 button\u{1b}[2J\u{202e}\\n é"
        );
        assert_eq!(json_line(&"\u{9b}\u{2028}é"), r#""\u009b\u2028é""#);
    }

    #[test]
    fn clipping_never_splits_a_character() {
        assert_eq!(clip("é😀x", 2), "é😀…");
        assert_eq!(clip_units("a😀", 2), "a");
        assert_eq!(byte_range("é😀x", 1..9), 2..7);
    }
}
