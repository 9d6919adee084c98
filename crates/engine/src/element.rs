//! What was shown of an element, kept so that an action reaches that element or nothing.

use desktop::{CellAt, Node, NodeId, NodeKey, Rect, Role, State, TextLine, Window, WindowId};

use crate::cells::address;
use crate::snapshot::{Snapshot, is_field, own_text};

/// Only this much of a text is compared, since reads cut texts at different lengths.
pub const COMPARED_CHARS: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Node(NodeKey),
    /// Toolkits make and drop cell objects at will, so a cell goes by its address.
    Cell {
        grid: NodeKey,
        at: CellAt,
    },
    /// A line that OCR read.
    Pixels {
        window: WindowId,
        text: String,
        bounds: Rect,
    },
}

#[derive(Clone, Debug)]
pub struct Element {
    pub window: Window,
    pub place: Place,
    pub role: Role,
    /// `None` where the name is no part of what the element is.
    pub name: Option<String>,
    /// Other nodes that gave it its meaning, with their text: its label, and its row's first text,
    /// since lists reuse a row's widgets for other rows.
    pub witnesses: Vec<(NodeKey, String)>,
    pub row: Option<RowMark>,
    pub protected: bool,
    /// `button "Save"`, safe to print.
    pub description: String,
}

/// The first cell with text in the grid row that an element is in. Sorting moves rows between
/// addresses, and a checkbox or a button is the same in all of them.
#[derive(Clone, Debug)]
pub struct RowMark {
    pub grid: NodeKey,
    pub at: CellAt,
    text: String,
}

impl RowMark {
    fn of(snapshot: &Snapshot, id: NodeId) -> Option<Self> {
        let tree = &snapshot.tree;
        let mut around = tree.lineage(id);
        let (cell, own) = around.find_map(|cell| Some((cell, tree[cell].cell?)))?;
        let grid = tree.parent(cell).filter(|grid| tree[*grid].grid.is_some_and(|it| !it.sheet))?;
        let (at, lead) = (tree.children(grid).iter())
            .filter_map(|cell| Some((tree[*cell].cell?, *cell)))
            .filter(|(at, cell)| at.row == own.row && !snapshot.label(*cell).is_empty())
            .min()?;
        let is_own_name = lead == id && snapshot.label_source(id).is_none();
        let is_own_value = lead == cell && is_field(&tree[id]);
        let text = compared(snapshot.label(lead));
        (!is_own_name && !is_own_value).then(|| Self { grid: tree[grid].key.clone(), at, text })
    }

    pub fn is_still(&self, snapshot: &Snapshot, cell: NodeId) -> bool {
        self.text == compared(snapshot.label(cell))
    }
}

fn compared(text: &str) -> String {
    text.chars().take(COMPARED_CHARS).collect()
}

fn compared_name(node: &Node) -> String {
    compared(if is_field(node) { &node.name } else { own_text(node) })
}

impl Element {
    pub fn of(snapshot: &Snapshot, id: NodeId) -> Self {
        let (tree, node) = (&snapshot.tree, &snapshot.tree[id]);
        let grid = tree.parent(id).map(|parent| &tree[parent]);
        let in_sheet = grid.and_then(|table| table.grid).is_some_and(|grid| grid.sheet);
        if let (Some(at), Some(grid)) = (node.cell, grid) {
            let name = (!in_sheet).then(|| compared_name(node));
            let (role, row) = (node.role, RowMark::of(snapshot, id));
            return Self { role, name, row, ..Self::cell(&snapshot.window, &grid.key, at) };
        }
        let row =
            tree.lineage(id).find(|row| matches!(tree[*row].role, Role::Row | Role::ListItem));
        let row_text = row.and_then(|row| snapshot.texts_within(row).first().copied());
        let witnesses = (snapshot.label_source(id).into_iter().chain(row_text))
            .filter(|witness| *witness != id)
            .map(|witness| (tree[witness].key.clone(), compared_name(&tree[witness])));
        // Titles change with every edit, and the window stays the same window.
        let is_titled = matches!(node.role, Role::Window | Role::Dialog | Role::Document);
        Self {
            window: snapshot.window.clone(),
            place: Place::Node(node.key.clone()),
            role: node.role,
            name: (!is_titled).then(|| compared_name(node)),
            witnesses: witnesses.collect(),
            row: RowMark::of(snapshot, id),
            protected: node.is(State::PROTECTED),
            description: snapshot.describe(id),
        }
    }

    /// Whatever is at an address.
    pub fn cell(window: &Window, grid: &NodeKey, at: CellAt) -> Self {
        let place = Place::Cell { grid: grid.clone(), at };
        Self { role: Role::Cell, ..Self::unnamed(window, place, format!("cell {}", address(at))) }
    }

    pub fn pixels(snapshot: &Snapshot, line: &TextLine) -> Self {
        let place = Place::Pixels {
            window: snapshot.window.id,
            text: line.text.clone(),
            bounds: line.bounds,
        };
        Self::unnamed(
            &snapshot.window,
            place,
            format!("OCR text {}", snapshot.redactor.quote(&line.text)),
        )
    }

    fn unnamed(window: &Window, place: Place, description: String) -> Self {
        let window = window.clone();
        Self {
            window,
            place,
            role: Role::Text,
            name: None,
            witnesses: Vec::new(),
            row: None,
            protected: false,
            description,
        }
    }

    /// Whether a fresh read of its node and of its witnesses shows the same element.
    pub fn is_still(&self, node: &Node, witnesses: &[Option<Node>]) -> bool {
        let said = self.witnesses.iter().map(|(_, text)| Some(text.clone()));
        (node.role == self.role || node.cell.is_some())
            && self.name.as_ref().is_none_or(|name| *name == compared_name(node))
            && witnesses.iter().map(|now| now.as_ref().map(compared_name)).eq(said)
    }

    pub fn means_the_same(&self, other: &Self) -> bool {
        let texts = |element: &Self| {
            let row = element.row.iter().map(|row| &row.text);
            element.witnesses.iter().map(|(_, text)| text).chain(row).cloned().collect::<Vec<_>>()
        };
        (&self.place, self.role, &self.name) == (&other.place, other.role, &other.name)
            && texts(self) == texts(other)
    }
}
