//! What is particular to a spreadsheet's cells.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use desktop::{CellAt, Node, Role, Text};

use super::{Branch, Walk};
use crate::atspi::bus::{Object, all};
use crate::atspi::handle::Handle;
use crate::atspi::states::States;

/// ATK keeps a cell's object for 15 seconds after handing it out.
const LEASE: Duration = Duration::from_secs(13);
const MAX_HELD: usize = 8_192;

/// The objects of cells that were empty, by table and address, and when each was made.
pub type EmptyCells = HashMap<(Object, CellAt), (Object, Instant)>;

impl Walk<'_> {
    /// Making a cell's object costs Calc more than reading it, so that of an empty cell is asked
    /// again. It is believed only while it is still empty, since it would keep an erased text.
    pub(super) async fn sheet_cell(
        &self,
        (table, at): (&Object, CellAt),
        read: impl AsyncFn(Object) -> Option<Node>,
        fresh: impl AsyncFnOnce() -> Option<Node>,
    ) -> Option<Node> {
        let is_empty = |cell: &Node| cell.text.as_ref().is_some_and(|text| text.total == 0);
        let key = (table.clone(), at);
        let held = self
            .peer
            .empty_cells
            .borrow()
            .get(&key)
            .filter(|(_, made)| made.elapsed() < LEASE)
            .cloned();
        if let Some((object, _)) = held
            && let Some(cell) = read(object).await.filter(is_empty)
        {
            return Some(cell);
        }
        let cell = fresh().await?;
        let held = &mut *self.peer.empty_cells.borrow_mut();
        if held.len() == MAX_HELD {
            held.clear();
        }
        match Handle::of(&cell.key).filter(|_| is_empty(&cell)) {
            Some(handle) => held.insert(key, (handle.object.clone(), Instant::now())),
            None => held.remove(&key),
        };
        Some(cell)
    }

    /// Calc keeps the object of its active cell, and that goes on giving its last text after it was
    /// emptied. The input line shows the same cell, and is right.
    pub(super) async fn mend_active_cell(&self, branch: &mut Branch) {
        let (mut filled, frame) = (
            Vec::new(),
            Handle::of(&branch.node.key).and_then(|handle| handle.lineage().last().cloned()),
        );
        let Some(line) =
            frame.and_then(|frame| self.peer.input_lines.borrow().get(&frame.object).cloned())
        else {
            return;
        };
        filled_cells(branch, &mut filled);
        if filled.is_empty()
            || self.link.at(&line).text(0, -1).await.is_none_or(|text| !text.is_empty())
        {
            return;
        }
        let mend = async |cell: &mut Node| {
            let remote = self.link.at(&Handle::of(&cell.key)?.object);
            remote.states().await.filter(|states| states.contains(States::FOCUSED))?;
            let value = remote.value("CurrentValue").await;
            // A protected sheet may hide a formula from the input line.
            if value == Some(0.0) {
                (cell.text, cell.number) = (Some(Text::default()), None);
            }
            Some(())
        };
        all(filled.into_iter().map(mend)).await;
    }

    /// The input line's paragraph keeps the focus once it has had it, and writing to it enters
    /// nothing, so the line becomes a field that only shows its text.
    pub(super) fn finish_input_line(&self, Branch { node, children }: &mut Branch) {
        const MAX_WINDOWS: usize = 64;
        let Some(paragraph) = children.drain(..).next().map(|paragraph| paragraph.node) else {
            return;
        };
        (node.role, node.text) =
            (Role::TextField, paragraph.text.map(|text| Text { selection: None, ..text }));
        let Some(paragraph) = Handle::of(&paragraph.key) else { return };
        let lines = &mut *self.peer.input_lines.borrow_mut();
        if lines.len() == MAX_WINDOWS {
            lines.clear();
        }
        lines.extend(
            paragraph
                .lineage()
                .last()
                .map(|frame| (frame.object.clone(), paragraph.object.clone())),
        );
    }
}

fn filled_cells<'a>(branch: &'a mut Branch, found: &mut Vec<&'a mut Node>) {
    let is_in_sheet =
        Handle::of(&branch.node.key).and_then(|handle| handle.slot).is_some_and(|slot| slot.sheet);
    if is_in_sheet && branch.node.text.as_ref().is_some_and(|text| text.total > 0) {
        found.push(&mut branch.node);
    }
    branch.children.iter_mut().for_each(|child| filled_cells(child, found));
}

/// The address in a name such as "B12" or "Cell B12".
pub fn address(name: &str) -> Option<CellAt> {
    name.split_whitespace().find_map(|word| {
        let (letters, digits) = word.split_at(word.find(|each: char| !each.is_ascii_uppercase())?);
        let step = |column: u32, letter: u8| {
            column.checked_mul(26)?.checked_add(u32::from(letter - b'A') + 1)
        };
        let column = letters.bytes().try_fold(0, step)?.checked_sub(1)?;
        Some(CellAt { row: digits.parse::<u32>().ok()?.checked_sub(1)?, column })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_cell_is_placed_by_its_name() {
        assert_eq!(address("Cell AB500001"), Some(CellAt { row: 500_000, column: 27 }));
        assert_eq!(address("A1"), Some(CellAt { row: 0, column: 0 }));
        assert_eq!(address("Sheet 1 A0 ZZZZZZZZ1 é"), None);
    }
}
