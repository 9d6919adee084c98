//! Writes texts and numbers, and selects text.

use std::ops::Range;

use desktop::{Chord, Key, Modifiers, Move, Performed, Result, Role, utf16};

use super::effect::Effect;
use super::{Hand, unsupported};
use crate::atspi::bus::Object;
use crate::atspi::bus::interface::TEXT;
use crate::atspi::read::{RichText, selection};
use crate::display::keysym;

impl Hand<'_> {
    fn can_edit(&self) -> Result<bool> {
        Ok(self.toolkit.edits_text && !self.is_risky()?)
    }

    pub(super) fn set_text(&self, text: &str) -> Result<Performed> {
        match self.node.role {
            Role::DateField => self.set_date(text),
            Role::Cell if self.handle.slot.is_some() => self.set_cell(text),
            Role::SpinButton => self.retype(text, &[Key::Tab]),
            _ if self.can_edit()? => self.send(&self.editor()?.object, Effect::SetText(text)),
            _ => self.retype(text, &[]),
        }
    }

    fn retype(&self, text: &str, then: &[Key]) -> Result<Performed> {
        let mut moves =
            vec![Move::Focus(self.node.key.clone()), chord(Modifiers::CONTROL, Key::Char('a'))];
        moves.extend(if text.is_empty() {
            vec![Move::Key(Key::Backspace.into())]
        } else {
            self.typing(text)?
        });
        moves.extend(then.iter().map(|key| Move::Key((*key).into())));
        Ok(Performed::Instead(moves))
    }

    pub(super) fn typing(&self, text: &str) -> Result<Vec<Move>> {
        keys_for(text, self.node.role)
    }

    pub(super) fn set_number(&self, number: f64) -> Result<Performed> {
        if self.node.role == Role::SpinButton
            && self.node.text.is_some()
            && (self.toolkit.web || self.is_risky()?)
        {
            return self
                .retype(&number.to_string(), if self.toolkit.web { &[] } else { &[Key::Tab] });
        }
        self.send(&self.handle.object, Effect::SetNumber(number))
    }

    pub(super) fn insert_text(&self, text: &str) -> Result<Performed> {
        if self.handle.slot.is_some() {
            return self.fill_cell_editor(text);
        }
        if !self.can_edit()? {
            return Ok(Performed::Instead(
                [vec![Move::Focus(self.node.key.clone())], self.typing(text)?].concat(),
            ));
        }
        let object = &self.editor()?.object;
        let selected = self.ask(selection(self.at(object), self.toolkit))?;
        let selected =
            selected.ok_or_else(|| unsupported("The field has no caret. Click it first."))?;
        let at = selected.start as i32;
        let units =
            if self.toolkit.utf16 { text.encode_utf16().count() } else { text.chars().count() }
                as i32;
        if !selected.is_empty() {
            self.send(object, Effect::Delete(at, selected.end as i32))?;
        }
        let length = if self.toolkit.inserts_bytes { text.len() as i32 } else { units };
        self.send(object, Effect::Insert { at, text, length })?;
        self.offer(object, Effect::SetCaret(at.saturating_add(units)))?;
        Ok(Performed::SENT)
    }

    pub(super) fn select_text(&self, range: Range<usize>) -> Result<Performed> {
        let (mut object, mut range) = (self.editor()?.object.clone(), range);
        if self.toolkit.web {
            let rich = self.ask(RichText::read(&self.stage.peer.link, self.toolkit, &object))?;
            (object, range) = rich.holder_of(&range).ok_or_else(|| unsupported("This text spans paragraphs or links. Select a part of it, and extend that with shift and the arrow keys."))?;
        }
        let object = &object;
        let range = self.in_units(object, range)?;
        let (start, end) = (range.start as i32, range.end as i32);
        if start == end {
            return self.send(object, Effect::SetCaret(start));
        }
        let has_selection =
            self.ask(self.at(object).call::<i32>(TEXT, "GetNSelections", &()))? > Some(0);
        self.send(
            object,
            if has_selection {
                Effect::SetSelection(start, end)
            } else {
                Effect::AddSelection(start, end)
            },
        )
    }

    fn in_units(&self, object: &Object, range: Range<usize>) -> Result<Range<usize>> {
        if !self.toolkit.utf16 {
            return Ok(range);
        }
        let text = self
            .ask(self.at(object).text(0, -1))?
            .ok_or_else(|| unsupported("The element has no text to select."))?;
        Ok(utf16::range_to_units(&self.toolkit.unpadded(text), range))
    }
}

pub fn chord(modifiers: Modifiers, key: Key) -> Move {
    Move::Key(Chord { modifiers, key })
}

/// Keys that enter a text without leaving the field or submitting it.
fn keys_for(text: &str, field: Role) -> Result<Vec<Move>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\t') || (text.contains('\n') && field != Role::TextArea) {
        return Err(unsupported(
            "This field takes only keys, and a tab or a line break would leave or submit it.",
        ));
    }
    // Or the route would stop halfway, with the old text selected or erased.
    keysym::of_text(&text)?;
    let line = |line: &str| [chord(Modifiers::SHIFT, Key::Enter), Move::Type(line.to_owned())];
    let moves = text.split('\n').flat_map(line).skip(1);
    Ok(moves.filter(|each| *each != Move::Type(String::new())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_kind_of_line_break_is_typed_as_a_plain_enter() {
        let new_line = chord(Modifiers::SHIFT, Key::Enter);
        let lines = vec![Move::Type("a".into()), new_line, Move::Type("b".into())];
        for text in ["a\nb", "a\r\nb", "a\rb"] {
            assert_eq!(keys_for(text, Role::TextArea).as_ref(), Ok(&lines), "{text:?}");
            assert!(keys_for(text, Role::TextField).is_err(), "{text:?}");
        }
        assert!(keys_for("a\u{1b}", Role::TextField).is_err());
    }
}
