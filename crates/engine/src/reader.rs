//! Reads one app that is in scope, for the length of one call.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use desktop::{
    CellAt, CellRange, Deadline, Desktop, Node, NodeId, NodeKey, Reach, Read, Tree, Window,
    WindowId,
};

use crate::Result;
use crate::cells::{MAX_CELLS, one_cell, unread_in};
use crate::scope::{AppInScope, is_alive};
use crate::secrets::Redactor;
use crate::snapshot::Snapshot;

pub const MAX_NODES: usize = 200_000;
/// The longest text that is searched or read back whole.
pub const MAX_TEXT: usize = 16_000_000;

pub struct Reader {
    pub desktop: Arc<dyn Desktop>,
    pub app: AppInScope,
    pub redactor: Redactor,
    pub deadline: Deadline,
    reads: Cell<usize>,
}

/// The window that a caller is working in, and the others that it knows of.
#[derive(Clone, Debug, Default)]
pub struct Attention {
    pub window: Option<WindowId>,
    pub known: Vec<Window>,
}

impl Attention {
    /// A window that has opened since, or that blocks the rest, takes over; otherwise it stays.
    pub fn choose<'a>(&self, windows: &'a [Window]) -> &'a Window {
        let is_new = |window: &&Window| self.known.iter().all(|known| known.id != window.id);
        let modal = windows.first().filter(|front| front.modal);
        let same = windows.iter().find(|window| Some(window.id) == self.window);
        modal.or(windows.iter().find(is_new)).or(same).unwrap_or(&windows[0])
    }

    pub fn follow(&mut self, windows: Vec<Window>) -> Window {
        let window = self.choose(&windows).clone();
        *self = Self { window: Some(window.id), known: windows };
        window
    }
}

impl Reader {
    pub fn new(
        desktop: Arc<dyn Desktop>,
        app: AppInScope,
        redactor: Redactor,
        deadline: Deadline,
    ) -> Self {
        Self { desktop, app, redactor, deadline, reads: Cell::new(0) }
    }

    /// How many times a window has been read.
    pub fn reads(&self) -> usize {
        self.reads.get()
    }

    pub fn is_alive(&self) -> bool {
        is_alive(&*self.desktop, self.app.process)
    }

    /// At least one, the key window first.
    pub fn windows(&self) -> Result<Vec<Window>> {
        self.app.windows(&*self.desktop, &self.deadline)
    }

    pub fn key_window(&self) -> Result<Window> {
        Ok(self.windows()?.swap_remove(0))
    }

    pub fn tree(&self, window: &Window, reach: Reach, text_chars: usize) -> Result<Tree> {
        self.reads.set(self.reads.get() + 1);
        let text_chars = text_chars.saturating_add(Redactor::MARGIN).min(MAX_TEXT);
        let read = Read { root: None, reach, max_nodes: MAX_NODES, text_chars };
        let mut tree = self.desktop.read(window, &read, &self.deadline)?;
        if reach == Reach::Everything {
            self.add_small_grids(window, &mut tree, text_chars)?;
        }
        Ok(tree)
    }

    pub fn snapshot(&self, window: &Window, reach: Reach, text_chars: usize) -> Result<Snapshot> {
        Ok(self.interpret(window, self.tree(window, reach, text_chars)?))
    }

    pub fn interpret(&self, window: &Window, tree: Tree) -> Snapshot {
        Snapshot::new(window.clone(), tree, &self.redactor)
    }

    /// A part of a window. Labels that lie outside it are missed, so it is for finding, not showing.
    pub fn subtree(
        &self,
        window: &Window,
        root: &NodeKey,
        reach: Reach,
        text_chars: usize,
    ) -> Result<Tree> {
        let read = Read { root: Some(root.clone()), reach, max_nodes: MAX_NODES, text_chars };
        Ok(self.desktop.read(window, &read, &self.deadline)?)
    }

    pub fn refresh(
        &self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
    ) -> Result<Vec<Option<Node>>> {
        Ok(self.desktop.refresh(window, keys, text, &self.deadline)?)
    }

    pub fn node(&self, window: &Window, key: &NodeKey, text: Range<usize>) -> Result<Option<Node>> {
        Ok(self.refresh(window, std::slice::from_ref(key), text)?.pop().flatten())
    }

    /// Adds these nodes' bounds, which a plain read may leave out.
    pub fn add_bounds(&self, snapshot: &mut Snapshot, ids: &[NodeId]) -> Result<()> {
        let keys: Vec<_> = ids.iter().map(|id| snapshot.tree[*id].key.clone()).collect();
        for (id, node) in ids.iter().zip(self.refresh(&snapshot.window, &keys, 0..0)?) {
            snapshot.tree[*id].bounds = node.and_then(|node| node.bounds);
        }
        Ok(())
    }

    /// The cell at an address, in a tree of its own.
    pub fn cell(
        &self,
        window: &Window,
        grid: &NodeKey,
        at: CellAt,
        text_chars: usize,
    ) -> Result<Option<(Tree, NodeId)>> {
        let tree = self.subtree(window, grid, Reach::Cells(one_cell(at)), text_chars)?;
        let cell = tree.children(Tree::ROOT).iter().copied().find(|id| tree[*id].cell == Some(at));
        Ok(cell.map(|cell| (tree, cell)))
    }

    /// Reads cells into a grid that already has those in sight.
    pub fn add_cells(
        &self,
        window: &Window,
        tree: &mut Tree,
        grid: NodeId,
        range: CellRange,
        text_chars: usize,
    ) -> Result<()> {
        let cells = self.subtree(window, &tree[grid].key, Reach::Cells(range), text_chars)?;
        let present: HashSet<_> =
            tree.children(grid).iter().filter_map(|cell| tree[*cell].cell).collect();
        let is_missing =
            |cell: &&NodeId| cells[**cell].cell.is_some_and(|at| !present.contains(&at));
        for cell in cells.children(Tree::ROOT).iter().filter(is_missing) {
            for id in cells.subtree(*cell) {
                let parent = cells.parent(id).filter(|_| id != *cell);
                if let Some(parent) =
                    parent.map_or(Some(grid), |parent| tree.find(&cells[parent].key))
                {
                    tree.push(parent, cells[id].clone());
                }
            }
        }
        tree.sort_children(grid, |node| node.cell);
        tree.partial |= cells.partial;
        Ok(())
    }

    /// Ordinary lists are grids too, and small enough to be read whole.
    fn add_small_grids(&self, window: &Window, tree: &mut Tree, text_chars: usize) -> Result<()> {
        for id in 0..tree.node_count() {
            let Some(grid) = tree[id].grid.filter(|grid| !grid.sheet) else { continue };
            let cells = u64::from(grid.rows) * u64::from(grid.columns);
            if unread_in(tree, id) > 0 && cells <= MAX_CELLS {
                let last = CellAt { row: grid.rows - 1, column: grid.columns - 1 };
                self.add_cells(
                    window,
                    tree,
                    id,
                    CellRange { first: CellAt { row: 0, column: 0 }, last },
                    text_chars,
                )?;
            }
        }
        Ok(())
    }
}
