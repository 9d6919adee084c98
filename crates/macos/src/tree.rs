//! Reads a window: all of it, some nodes again, or what lies under a point.

use std::ops::Range;

use desktop::{
    CellAt, CellRange, Deadline, Grid, Node, NodeId, NodeKey, Point, Reach, Read, Result, Role,
    State, Tree,
};

use crate::element::{Attributes, Element};
use crate::errors::{AxError, AxResult, optional};
use crate::node::{BATCH, Describer};
use crate::place::Place;
use crate::roles;
use crate::table::{self, Row};
use crate::windows::Target;

/// The most children of one element that are looked at.
const MOST_CHILDREN: usize = 10_000;

pub fn read<E: Element>(target: &Target<E>, read: &Read, deadline: &Deadline) -> Result<Tree> {
    let describer = describer(target, 0..read.text_chars, deadline)?;
    let (root, place) = match &read.root {
        Some(key) => (E::of(key)?, Place::of(&E::of(key)?.ancestry(deadline)?)),
        None => (&target.window, Place::default()),
    };
    let batch = root.attributes(BATCH, deadline)?;
    let tree = Tree::new(describer.describe(root, &batch, place)?);
    let mut walk = Walk { describer, read, tree };
    let whole_window = *root == target.window;
    let walked = match read.reach {
        Reach::Cells(cells) => walk.add_cells(root, cells, place.inside(&batch)),
        _ if whole_window => walk.add_window(target, &batch),
        _ => walk.add_children(Tree::ROOT, root, &batch, place),
    };
    let mut tree = walk.tree;
    match walked {
        Ok(()) => {}
        Err(AxError::CannotComplete | AxError::Expired) if tree.node_count() > 1 => {
            tree.partial = true;
            tree.notes.push("The app did not give the whole window in time.".into());
        }
        Err(error) => return Err(error.into()),
    }
    Ok(tree)
}

pub fn refresh<E: Element>(
    target: &Target<E>,
    keys: &[NodeKey],
    text: Range<usize>,
    deadline: &Deadline,
) -> Result<Vec<Option<Node>>> {
    let describer = describer(target, text, deadline)?;
    let again = |element: &E| -> AxResult<Node> {
        let ancestry = element.ancestry(deadline)?;
        let batch = element.attributes(BATCH, deadline)?;
        // Browsers keep a removed element for a while, with no role or no parent.
        if batch.role().is_empty() || batch.role() == "AXUnknown" && ancestry.len() == 1 {
            return Err(AxError::InvalidElement);
        }
        let mut node = describer.describe(element, &batch, Place::of(&ancestry))?;
        if let Some((row, grid)) = table::row_of(&ancestry, deadline)? {
            let row = Row::read(row, grid, deadline)?;
            let own = row.cells.iter().find(|(cell, _)| cell == element);
            row.mark(&mut node, own.and_then(|(_, at)| *at));
        } else if node.role == Role::Cell
            && let Some((table, _)) = ancestry.iter().find(|(_, above)| above.role() == "AXTable")
            && table::size(table, deadline)?.is_some_and(|grid| grid.sheet)
        {
            node.cell = table::address(element, deadline)?;
        }
        Ok(node)
    };
    let fresh = |key: &NodeKey| match key.native().map(again) {
        None | Some(Err(AxError::InvalidElement)) => Ok(None),
        Some(node) => Ok(Some(node?)),
    };
    keys.iter().map(fresh).collect()
}

pub fn nodes_at<E: Element>(
    target: &Target<E>,
    point: Point,
    deadline: &Deadline,
) -> Result<Vec<NodeKey>> {
    let point = point.moved(target.origin(deadline)?);
    let hit = optional(target.app.element_at(point, deadline).map(|hit| hit.element()))?;
    let Some(hit) = hit else { return Ok(Vec::new()) };
    // The app answers for whichever of its windows is on top there.
    let mut keys: Vec<_> = target.own_part(&hit, deadline)?.iter().map(E::key).collect();
    if keys.last().is_some_and(|top| *top != target.window.key()) {
        keys.push(target.window.key());
    }
    Ok(keys)
}

fn describer<'a, E: Element>(
    target: &Target<E>,
    text: Range<usize>,
    deadline: &'a Deadline,
) -> Result<Describer<'a, E>> {
    let app = target.app.attributes(&["AXFrontmost", "AXFocusedUIElement"], deadline)?;
    Ok(Describer {
        origin: target.origin(deadline)?,
        focus: app.get("AXFocusedUIElement").element(),
        app_is_active: app.get("AXFrontmost").is_true(),
        text,
        deadline,
    })
}

struct Walk<'a, E> {
    describer: Describer<'a, E>,
    read: &'a Read,
    tree: Tree,
}

impl<E: Element> Walk<'_, E> {
    fn add_window(&mut self, target: &Target<E>, window: &Attributes<E>) -> AxResult<()> {
        if self.is_full() {
            return Ok(());
        }
        let deadline = self.describer.deadline;
        // Menus belong to the app. They come first so that a long page cannot crowd them out.
        for part in optional(target.app.first("AXChildren", MOST_CHILDREN, deadline))? {
            let role = optional(part.get("AXRole", deadline).map(|role| role.text().to_owned()))?;
            if role == "AXMenu" {
                self.add(Tree::ROOT, &part, Place::default())?;
            }
        }
        if let Some(bar) = target.app.get("AXMenuBar", deadline)?.element() {
            self.add(Tree::ROOT, &bar, Place::default())?;
        }
        let (menus, unread) = (self.tree.node_count(), self.tree[Tree::ROOT].unread_children);
        self.add_children(Tree::ROOT, &target.window, window, Place::default())?;
        let is_all_read = !self.tree.partial && self.tree[Tree::ROOT].unread_children == unread;
        if is_all_read && self.is_only_a_frame(&target.window, menus)? {
            let is_open_menu =
                |node: &Node| node.native_role == "AXMenu" || node.is(State::EXPANDED);
            // The system's own parts would hide that the content needs an image. A query finds them.
            if self.read.reach == Reach::Visible
                && !self.tree.all().any(|id| is_open_menu(&self.tree[id]))
            {
                self.tree = Tree::new(self.tree[Tree::ROOT].clone());
            }
            self.tree.notes.push("The app gives no accessibility for this window.".into());
        }
        Ok(())
    }

    /// Whether the nodes from `first` on are just the title bar's parts and empty wrappers.
    fn is_only_a_frame(&self, window: &E, first: NodeId) -> AxResult<bool> {
        const FRAME: &[&str] = &[
            "AXCloseButton",
            "AXMinimizeButton",
            "AXZoomButton",
            "AXFullScreenButton",
            "AXTitleUIElement",
            "AXProxy",
        ];
        let is_empty = |node: &&Node| {
            node.role == Role::Group && node.name.is_empty() && node.unread_children == 0
        };
        let nodes = (first..self.tree.node_count()).map(|id| &self.tree[id]);
        let content: Vec<_> = nodes.filter(|node| !is_empty(node)).take(FRAME.len() + 1).collect();
        if content.len() > FRAME.len() {
            return Ok(false);
        }
        let frame = window.attributes(FRAME, self.describer.deadline)?;
        let parts: Vec<_> =
            FRAME.iter().filter_map(|name| Some(frame.get(name).element()?.key())).collect();
        Ok(content.iter().all(|node| parts.contains(&node.key)))
    }

    fn add_cells(&mut self, table: &E, cells: CellRange, place: Place) -> AxResult<()> {
        let deadline = self.describer.deadline;
        let grid = table::size(table, deadline)?.ok_or(AxError::Unsupported)?;
        self.tree[Tree::ROOT].grid = Some(grid);
        let Some(cells) = cells.within(grid) else { return Ok(()) };
        if !grid.sheet {
            let CellRange { first, last } = cells;
            let asked = (last.row - first.row) as usize + 1;
            let part = first.row as usize..first.row as usize + asked.min(MOST_CHILDREN);
            let rows = table.slice("AXRows", part, deadline)?;
            self.tree.partial |= rows.len() < asked;
            return self.add_rows(Tree::ROOT, &rows, grid, place, Some(cells));
        }
        for at in cells.cells() {
            if self.is_full() {
                break;
            }
            match optional(table.cell(at.column, at.row, deadline).map(|cell| cell.element()))? {
                Some(cell) => {
                    if let Some(id) = self.add(Tree::ROOT, &cell, place)? {
                        self.tree[id].cell = Some(at);
                    }
                }
                None => self.tree.partial = true,
            }
        }
        Ok(())
    }

    /// Adds the cells of a long table's rows right below it: all of them, or those in `range`.
    fn add_rows(
        &mut self,
        table: NodeId,
        rows: &[E],
        grid: Grid,
        place: Place,
        range: Option<CellRange>,
    ) -> AxResult<()> {
        for row in rows {
            let Some(row) = optional(Row::read(row, grid, self.describer.deadline).map(Some))?
            else {
                self.tree.partial = true;
                continue;
            };
            for (cell, at) in &row.cells {
                if let Some(CellRange { first, last }) = range {
                    let is_asked = |at: &CellAt| (first.row..=last.row).contains(&at.row);
                    let Some(at) = at.filter(is_asked) else {
                        self.tree.partial = true;
                        continue;
                    };
                    if !(first.column..=last.column).contains(&at.column) {
                        continue;
                    }
                }
                if self.is_full() {
                    return Ok(());
                }
                if let Some(id) = self.add(table, cell, place.inside(&row.facts))? {
                    row.mark(&mut self.tree[id], *at);
                }
            }
        }
        Ok(())
    }

    fn is_full(&mut self) -> bool {
        self.tree.is_full(self.read.max_nodes)
    }

    /// Adds an element and what is below it. One that fails leaves the rest of the walk alone.
    fn add(&mut self, parent: NodeId, element: &E, place: Place) -> AxResult<Option<NodeId>> {
        match self.try_add(parent, element, place) {
            Err(AxError::InvalidElement) => Ok(None),
            Err(error) if !error.is_fatal() => {
                self.tree.partial = true;
                Ok(None)
            }
            added => added,
        }
    }

    fn try_add(&mut self, parent: NodeId, element: &E, place: Place) -> AxResult<Option<NodeId>> {
        let deadline = self.describer.deadline;
        let batch = element.attributes(BATCH, deadline)?;
        // A sheet is a window of its own, and a column repeats the cells of the rows.
        if matches!(batch.role(), "AXSheet" | "AXWindow" | "AXApplication" | "AXColumn") {
            return Ok(None);
        }
        let is_menu = batch.role() == "AXMenu";
        let wanted = self.read.reach != Reach::Visible
            || place.shows(&batch)
            || self.describer.has_focus(element, &batch);
        if !wanted {
            let items = if is_menu { optional(element.count("AXChildren", deadline))? } else { 1 };
            self.tree[parent].unread_children += items;
            return Ok(None);
        }
        // A title or drop-down stands for its menu, so the items go right below it.
        let owner = &self.tree[parent];
        let is_title = owner.role == Role::Menu && owner.native_role != "AXMenu";
        if is_menu && (is_title || owner.role.is_drop_down()) && !place.parent_is_menu {
            if place.shows(&batch) {
                self.tree[parent].state |= State::EXPANDABLE | State::EXPANDED;
            }
            self.add_children(parent, element, &batch, place)?;
            return Ok(None);
        }
        if self.is_full() {
            return Ok(None);
        }
        let node = self.describer.describe(element, &batch, place)?;
        let Some(id) = self.tree.push(parent, node) else { return Ok(None) };
        self.add_children(id, element, &batch, place)?;
        Ok(Some(id))
    }

    fn add_children(
        &mut self,
        id: NodeId,
        element: &E,
        batch: &Attributes<E>,
        place: Place,
    ) -> AxResult<()> {
        let inside = place.inside(batch);
        if let Some(grid) = self.tree[id].grid.filter(|grid| !grid.sheet) {
            if let Some(header) = element.get("AXHeader", self.describer.deadline)?.element() {
                self.add(id, &header, inside)?;
            }
            let rows = self.list(element, "AXVisibleRows")?;
            let unread = (grid.rows as usize).saturating_sub(rows.len());
            self.tree[id].unread_children += unread.saturating_mul(grid.columns as usize);
            return self.add_rows(id, &rows, grid, inside, None);
        }
        let is_sheet = self.tree[id].grid.is_some();
        for child in self.children(id, element, batch, place)? {
            if self.is_full() {
                break;
            }
            if let Some(child_id) = self.add(id, &child, inside)?
                && is_sheet
            {
                let address = table::address(&child, self.describer.deadline);
                self.tree[child_id].cell = optional(address)?;
            }
        }
        Ok(())
    }

    /// The children that are worth a look. Counts those that the app says are out of sight.
    fn children(
        &mut self,
        id: NodeId,
        element: &E,
        batch: &Attributes<E>,
        place: Place,
    ) -> AxResult<Vec<E>> {
        let deadline = self.describer.deadline;
        let node = &self.tree[id];
        let is_leaf = matches!(node.role, Role::Text | Role::ScrollBar | Role::Separator)
            || node.is(State::PROTECTED)
            || roles::window_button(batch.subrole()).is_some();
        let (all, in_sight) = match node.role {
            _ if is_leaf => return Ok(Vec::new()),
            _ if node.grid.is_some() => return self.list(element, "AXVisibleCells"),
            _ if place.in_web => return self.list(element, "AXChildren"),
            // The Apple menu is the system's: it opens other apps and shuts the Mac down.
            Role::MenuBar => {
                return Ok(self.list(element, "AXChildren")?.into_iter().skip(1).collect());
            }
            Role::Table | Role::Tree => ("AXRows", "AXVisibleRows"),
            Role::List => ("AXChildren", "AXVisibleChildren"),
            _ => return self.list(element, "AXChildren"),
        };
        let mut items = Vec::new();
        if self.read.reach == Reach::Visible {
            items = optional(element.first(in_sight, MOST_CHILDREN, deadline))?;
        }
        if items.is_empty() {
            items = self.list(element, all)?;
        } else {
            let total = optional(element.count(all, deadline))?;
            self.tree[id].unread_children += total.saturating_sub(items.len());
        }
        if items.is_empty() {
            return self.list(element, "AXChildren");
        }
        Ok(element.get("AXHeader", deadline)?.element().into_iter().chain(items).collect())
    }

    fn list(&mut self, element: &E, name: &'static str) -> AxResult<Vec<E>> {
        let list = match element.first(name, MOST_CHILDREN, self.describer.deadline) {
            Err(AxError::Other(_)) => {
                self.tree.partial = true;
                Vec::new()
            }
            list => optional(list)?,
        };
        self.tree.partial |= list.len() >= MOST_CHILDREN;
        Ok(list)
    }
}

#[cfg(test)]
mod tests;
