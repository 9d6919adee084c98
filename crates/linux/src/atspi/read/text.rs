//! Reads the text of fields, with offsets in characters.

use std::ops::Range;

use desktop::{Node, Role, State, Text, utf16};

use super::place::Scope;
use super::rich::RichText;
use super::{Visit, Walk};
use crate::atspi::bus::interface::TEXT;
use crate::atspi::bus::{Object, Remote, both, when};
use crate::atspi::toolkit::Toolkit;

/// How many masked entries of one app are remembered.
const MAX_MASKED: usize = 256;

impl Walk<'_> {
    pub(super) async fn add_text(
        &self,
        Visit { handle, item, place, .. }: &Visit,
        node: &mut Node,
    ) {
        use Role::*;
        let remote = self.link.at(&handle.object);
        match node.role {
            TextField | TextArea | SpinButton | ComboBox | Terminal => {}
            Paragraph | Heading if !self.toolkit.web => {}
            Cell if node.is(State::SETTABLE) => node.name.clear(),
            Text if node.name.is_empty() && !self.toolkit.web && self.toolkit.finds_matches => {
                node.name = remote.text(0, -1).await.unwrap_or_default();
                return;
            }
            _ => return,
        }
        const LINE_START: u32 = 5;
        let may_be_masked = self.toolkit.unmarked_masks && node.role == TextField;
        let with_selection = place.scope == Scope::Alone || node.is(State::FOCUSED);
        let drawn = when(may_be_masked, || {
            remote.call::<(String, i32, i32)>(TEXT, "GetTextAtOffset", &(0, LINE_START))
        });
        let is_line = matches!(node.role, TextField | SpinButton | ComboBox);
        let selection = when(with_selection, || selection(remote, self.toolkit));
        let text = if is_line || self.toolkit.utf16 {
            let length = when(node.is(State::PROTECTED), || remote.count(TEXT, "CharacterCount"));
            let (whole, selection) = both(remote.text(0, self.toolkit.text_end), selection).await;
            let whole = whole.map(|whole| self.toolkit.unpadded(whole));
            if may_be_masked
                && let Some(whole) = &whole
                && self.is_masked(&handle.object, whole, drawn.await.map(|(drawn, ..)| drawn))
            {
                node.state |= State::PROTECTED;
            }
            let length = length.await;
            whole.map(|whole| self.part_of(&whole, selection, length))
        } else {
            self.slice_of(remote, selection).await
        };
        let Some(mut text) = text else {
            node.state.set(State::UNREADABLE, node.role.takes_text());
            return;
        };
        if self.toolkit.web && item.child_count > Some(0) {
            let rich = RichText::read(self.link, self.toolkit, &handle.object).await;
            if rich.has_gaps {
                return node.state.insert(State::UNREADABLE);
            }
            let selection = when(with_selection, || rich.selection(self.link, self.toolkit)).await;
            text =
                desktop::Text { selection, ..desktop::Text::part(&rich.text, self.text.clone()) };
        }
        if self.toolkit.pads_last_line
            && text.start + text.content.chars().count() == text.total
            && text.content.ends_with('\n')
        {
            text.content.pop();
            text.total -= 1;
        }
        node.text = Some(text);
    }

    /// Qt gives no text for a masked field, only its `length`.
    fn part_of(&self, whole: &str, selection: Option<Range<usize>>, length: Option<usize>) -> Text {
        let in_chars =
            |range| if self.toolkit.utf16 { utf16::range_to_chars(whole, range) } else { range };
        let text = Text::part(whole, self.text.clone());
        Text {
            selection: selection.map(in_chars),
            total: length.filter(|_| whole.is_empty()).unwrap_or(text.total),
            ..text
        }
    }

    /// Reads only the wanted part of what may be a long text.
    async fn slice_of(
        &self,
        remote: Remote<'_>,
        selection: impl Future<Output = Option<Range<usize>>>,
    ) -> Option<Text> {
        let (total, selection) = both(remote.count(TEXT, "CharacterCount"), selection).await;
        let (start, end) = (self.text.start.min(total?), self.text.end.min(total?));
        let content =
            if start < end { remote.text(start as i32, end as i32).await? } else { String::new() };
        Some(Text { content, start, total: total?, selection })
    }

    /// The text by lines comes from what is `drawn`, so for a masked entry it is not the text.
    fn is_masked(&self, entry: &Object, text: &str, drawn: Option<String>) -> bool {
        if text.is_empty() {
            return self.peer.masked.borrow().contains(entry);
        }
        // Someone may have typed on between the two calls. A mask repeats one character.
        let begins_alike = |drawn: &str| {
            let mut drawn = drawn.chars();
            drawn.next().is_some_and(|first| text.starts_with(first))
                && drawn.any(|next| !text.starts_with(next))
        };
        let is_masked = drawn.is_none_or(|drawn| drawn != text && !begins_alike(&drawn));
        let masked = &mut *self.peer.masked.borrow_mut();
        if !is_masked {
            masked.remove(entry);
        } else if masked.len() < MAX_MASKED {
            masked.insert(entry.clone());
        }
        is_masked
    }
}

/// The selection or else the caret, in the toolkit's units.
pub async fn selection(remote: Remote<'_>, toolkit: &Toolkit) -> Option<Range<usize>> {
    let (caret, count) =
        both(remote.count(TEXT, "CaretOffset"), remote.call::<i32>(TEXT, "GetNSelections", &()))
            .await;
    let selected =
        when(count > Some(0), || remote.call::<(i32, i32)>(TEXT, "GetSelection", &0)).await;
    let Some((start, end)) = selected.filter(|(start, end)| start != end) else {
        return caret.map(|caret| caret..caret);
    };
    let selected = start.min(end).try_into().ok()?..start.max(end).try_into().ok()?;
    let touches_caret =
        |range: &Range<usize>| caret == Some(range.start) || caret == Some(range.end);
    // Chromium converts a selection from UTF-16 twice, which shows against its caret.
    let text =
        when(toolkit.web && !toolkit.utf16 && !touches_caret(&selected), || remote.text(0, -1))
            .await;
    text.map(|text| utf16::range_to_units(&text, selected.clone()))
        .filter(touches_caret)
        .or(Some(selected))
}
