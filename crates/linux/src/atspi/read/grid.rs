//! Reads tables, lists and trees by row and column, so that their size costs nothing.

use std::ops::RangeInclusive;
use std::sync::Arc;

use desktop::{CellAt, Grid, Node, Rect, Role, State};

use super::lines::Line;
use super::place::{Place, Scope};
use super::steady::Parts;
use super::{Branch, Visit, Walk};
use crate::atspi::bus::interface::TABLE;
use crate::atspi::bus::{all, both, when};
use crate::atspi::handle::{Fit, Handle, Slot};

/// How many headers an empty table shows.
const MAX_BARE_HEADERS: u32 = 16;
/// A table of one column is a list, whose rows can all be searched, unless it is longer than this.
const MAX_LIST_ROWS: u32 = 2_000;
/// A row or column to read, with its extents if it is in sight.
type Chosen = (u32, Option<Rect>);

impl Walk<'_> {
    async fn size(&self, table: &Handle) -> Option<Grid> {
        let remote = self.link.at(&table.object);
        let (rows, columns) =
            both(remote.count(TABLE, "NRows"), remote.count(TABLE, "NColumns")).await;
        let (rows, columns) = (rows? as u32, columns? as u32);
        let sheet = table.parent.as_ref().is_some_and(|parent| parent.role == Role::Document)
            && columns >= 256;
        Some(Grid { rows, columns, sheet })
    }

    pub(super) async fn finish_table(&self, visit: &Visit, branch: &mut Branch) {
        branch.node.grid = self.grids.borrow_mut().remove(&visit.handle.object);
    }

    /// A table's headers and cells, and how many rows of a list are out of sight.
    pub(super) async fn table(&self, table: &Arc<Handle>, place: Place) -> (Vec<Branch>, usize) {
        let remote = self.link.at(&table.object);
        let area = when(!place.offscreen, || remote.extents(self.toolkit.coordinates()));
        let Some(grid) = self.size(table).await else {
            self.partial.set(true);
            return (Vec::new(), 0);
        };
        let is_list = grid.columns == 1 && grid.rows <= MAX_LIST_ROWS;
        if !is_list {
            self.grids.borrow_mut().insert(table.object.clone(), grid);
        }
        if place.scope == Scope::Alone || grid.columns == 0 {
            return (Vec::new(), 0);
        }
        let lines = when(grid.rows > 0, async || {
            Some(self.lines_in_sight(remote, grid, area.await?).await)
        });
        let (lines, earlier) = both(lines, self.earlier_parts(table)).await;
        let (mut rows, columns) = lines.unwrap_or_default();
        let (wanted_rows, wanted_columns) = match place.scope {
            Scope::Cells(range) => (
                Some(range.first.row..=range.last.row),
                Some(range.first.column..=range.last.column),
            ),
            Scope::Everything if is_list => (Some(0..=grid.rows), Some(0..=0)),
            _ => (None, (grid.rows == 0).then_some(0..=MAX_BARE_HEADERS)),
        };
        let columns = self.chosen(wanted_columns, &columns, grid.columns);

        let has_headers = !grid.sheet && table.role != Role::List;
        let headers = columns
            .iter()
            .filter(|_| has_headers)
            .map(|(column, _)| self.header(table, *column, &earlier, place));
        let mut children: Vec<_> = all(headers).await.into_iter().flatten().collect();
        if let Some(covered) =
            children.iter().filter_map(|header| header.node.bounds).map(Rect::bottom).max()
        {
            rows.retain(|(_, extents)| {
                place.space.to_window(*extents).bottom() > covered.saturating_add(2)
            });
        }
        let rows = self.chosen(wanted_rows, &rows, grid.rows);

        let role = match table.role {
            _ if !is_list => Role::Cell,
            Role::Tree => Role::Row,
            _ => Role::ListItem,
        };
        let is_single = rows.len() * columns.len() == 1;
        let cell = async |((row, in_row), (column, in_column)): (Chosen, Chosen)| {
            let at = CellAt { row, column };
            let extents = in_row.zip(in_column).map(|(row, column)| match grid.columns {
                1 => row,
                _ => Rect { y: row.y, height: row.height, ..column },
            });
            let read = async |object| {
                let (slot, handle) = (
                    Some(Slot { at, sheet: grid.sheet }),
                    Handle::new(table.app, object, role, Some(table)),
                );
                let place = Place { offscreen: extents.is_none(), ..place };
                self.cell(
                    &Arc::new(Handle { slot, fit: Fit::Overflows, ..handle }),
                    place,
                    extents,
                    is_single,
                )
                .await
            };
            let fresh = async || {
                read(self.steady(&earlier, Role::Cell, remote.cell(at).await?).await).await
            };
            match grid.sheet && !matches!(place.scope, Scope::Cells(_)) {
                true => self.sheet_cell((&table.object, at), &read, fresh).await,
                false => fresh().await,
            }
        };
        let addresses =
            rows.iter().flat_map(|row| columns.iter().map(move |column| (*row, *column)));
        let cells = all(addresses.take_while(|_| self.has_room()).map(cell)).await;
        self.partial.set(self.partial.get() || cells.iter().any(Option::is_none));
        self.keep_parts(table, earlier);
        let cells = cells.into_iter().flatten();
        children.extend(if role == Role::Row {
            nested(cells)
        } else {
            cells.map(Branch::leaf).collect()
        });
        (children, if is_list { (grid.rows as usize).saturating_sub(rows.len()) } else { 0 })
    }

    /// The wanted lines, or else those in sight.
    fn chosen(
        &self,
        wanted: Option<RangeInclusive<u32>>,
        in_sight: &[Line],
        count: u32,
    ) -> Vec<Chosen> {
        let extents = |index| in_sight.iter().find(|line| line.0 == index).map(|line| line.1);
        match wanted {
            Some(wanted) => wanted
                .take_while(|index| *index < count)
                .take(self.room.get().saturating_add(1))
                .map(|index| (index, extents(index)))
                .collect(),
            None => in_sight.iter().map(|(index, extents)| (*index, Some(*extents))).collect(),
        }
    }

    async fn header(
        &self,
        table: &Arc<Handle>,
        column: u32,
        earlier: &Parts,
        place: Place,
    ) -> Option<Branch> {
        let header = self
            .link
            .at(&table.object)
            .related(TABLE, "GetColumnHeader", &column.cast_signed())
            .await?;
        let header = self.steady(earlier, Role::ColumnHeader, header).await;
        let named = place.scope != Scope::Visible;
        self.branch(header, Some(table), Place { scope: Scope::Visible, named, ..place }).await.ok()
    }
}

/// Puts each row of a tree below the open row before it that is indented less.
fn nested(rows: impl Iterator<Item = Node>) -> Vec<Branch> {
    const MAX_LEVELS: usize = 32;
    let mut top: Vec<Branch> = Vec::new();
    for row in rows {
        let holds = |parent: &Branch| {
            let indents = parent.node.bounds.zip(row.bounds);
            parent.node.is(State::EXPANDED) && indents.is_some_and(|(parent, row)| parent.x < row.x)
        };
        let mut siblings = &mut top;
        for _ in 0..MAX_LEVELS {
            let Some(last) = siblings.len().checked_sub(1).filter(|last| holds(&siblings[*last]))
            else {
                break;
            };
            siblings = &mut siblings[last].children;
        }
        siblings.push(Branch::leaf(row));
    }
    top
}
