//! Prunes a tree to the lines that tell a reader something.
//!
//! Each node is kept, replaced by its children, or dropped. The focus is always kept.

use desktop::{NodeId, Role, State, TextLine};

use super::{Lens, line};
use crate::snapshot::{Snapshot, is_field, value_of};
use crate::text::{count, escape};

const BULLETS: [char; 4] = ['•', '◦', '▪', ' '];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Node(NodeId),
    /// A place in the OCR lines.
    Pixels(usize),
}

#[derive(Debug)]
pub struct Line {
    pub subject: Subject,
    pub body: String,
    pub depth: usize,
    /// Always an earlier line.
    pub parent: Option<usize>,
    /// How many elements below it are counted but not listed, and what they are.
    pub off_screen: usize,
    pub noun: &'static str,
}

impl Line {
    pub fn text(&self, index: impl std::fmt::Display, left_out: usize) -> String {
        let unlisted = match self.off_screen {
            0 => String::new(),
            number if self.noun == line::OFF_SCREEN => format!(" ({number} {})", self.noun),
            number => format!(" ({})", count(number, self.noun)),
        };
        let left_out =
            if left_out > 0 { format!(" ({left_out} not shown)") } else { String::new() };
        format!("{}{index} {}{unlisted}{left_out}", "\t".repeat(self.depth), self.body)
    }
}

pub struct Item {
    pub node: NodeId,
    pub body: String,
    pub below: Below,
}

#[derive(Default)]
pub struct Below {
    pub items: Vec<Item>,
    pub off_screen: usize,
}

impl Below {
    fn absorb(&mut self, other: Below) {
        self.items.extend(other.items);
        self.off_screen = self.off_screen.saturating_add(other.off_screen);
    }
}

pub struct Pruner<'a> {
    pub snapshot: &'a Snapshot,
    pub lens: &'a Lens,
}

pub fn lines(snapshot: &Snapshot, ocr: &[TextLine], lens: &Lens) -> Vec<Line> {
    let pruner = Pruner { snapshot, lens };
    let mut lines = Vec::new();
    pruner.flatten(pruner.item(lens.root), None, 0, &mut lines);
    lines.extend(ocr.iter().enumerate().map(|(number, line)| Line {
        subject: Subject::Pixels(number),
        body: format!("text (OCR) {}", escape(&crate::text::clip(&line.text, 500))),
        depth: 1,
        parent: Some(0),
        off_screen: 0,
        noun: line::OFF_SCREEN,
    }));
    lines
}

impl Pruner<'_> {
    fn flatten(&self, item: Item, parent: Option<usize>, depth: usize, lines: &mut Vec<Line>) {
        let noun = match self.snapshot.tree[item.node].role {
            Role::Menu | Role::MenuItem if item.below.items.is_empty() => "item",
            role if role.is_drop_down() => "option",
            _ => line::OFF_SCREEN,
        };
        let (at, off_screen) = (lines.len(), item.below.off_screen);
        lines.push(Line {
            subject: Subject::Node(item.node),
            body: item.body,
            depth,
            parent,
            off_screen,
            noun,
        });
        for child in item.below.items {
            if depth < self.lens.max_depth {
                self.flatten(child, Some(at), depth + 1, lines);
            } else {
                lines[at].off_screen = lines[at].off_screen.saturating_add(1);
            }
        }
    }

    pub fn below(&self, id: NodeId) -> Below {
        let tree = &self.snapshot.tree;
        let mut below = Below { items: Vec::new(), off_screen: tree[id].unread_children };
        for child in tree.children(id).iter().filter(|child| tree[**child].cell.is_none()) {
            if tree[*child].is(State::OFFSCREEN) && !self.lens.listing {
                below.off_screen = below.off_screen.saturating_add(1);
            } else {
                self.visit(*child, &mut below);
            }
        }
        below
    }

    fn visit(&self, id: NodeId, into: &mut Below) {
        let node = &self.snapshot.tree[id];
        if matches!(node.role, Role::Separator | Role::ScrollBar) {
            return;
        }
        let item = self.item(id);
        let (label, children) = (self.snapshot.label(id), &item.below.items);
        let only_repeats = matches!(&children[..], [only] if self.snapshot.label(only.node) == label.trim_start_matches(BULLETS));
        let has_controls = children.iter().any(|child| !self.is_plain(child));
        let wraps_one_control = has_controls
            && !self.lens.listing
            && matches!(&children[..], [only] if !self.snapshot.label(only.node).is_empty());
        let is_needless = match node.role {
            _ if is_field(node) || node.grid.is_some() || node.is(State::CHECKABLE) => false,
            _ if self.snapshot.is_folded(id) => true,
            Role::Text | Role::Paragraph | Role::Cell if has_controls => self.is_told_by_parts(id),
            Role::Text | Role::Paragraph | Role::Image | Role::Heading => {
                label.is_empty() && !item.body.contains(' ')
            }
            Role::ScrollArea => label.is_empty() && item.below.off_screen == 0,
            Role::Group | Role::Other => {
                let is_control =
                    node.is(State::PRESSABLE) && children.is_empty() || !node.actions.is_empty();
                // A toolbar item's only words are its control's tooltip.
                let is_tooltip = wraps_one_control
                    && node.name.is_empty()
                    && label == node.description.trim()
                    && self.snapshot.tree[children[0].node]
                        .state
                        .intersects(State::PRESSABLE | State::SETTABLE);
                !is_control && (label.is_empty() || only_repeats || is_tooltip)
            }
            Role::Toolbar | Role::StatusBar | Role::MenuBar | Role::TabList | Role::Tooltip => {
                label.is_empty() && children.is_empty() && item.below.off_screen == 0
            }
            // GTK and Qt put a drop-down's options in a menu or list of its own.
            Role::Menu | Role::List => self
                .snapshot
                .tree
                .parent(id)
                .is_some_and(|parent| self.snapshot.tree[parent].role.is_drop_down()),
            Role::Button | Role::ToggleButton => only_repeats && has_controls,
            Role::ListItem if label.is_empty() && wraps_one_control => {
                !node.state.intersects(State::SELECTED | State::EXPANDABLE)
            }
            Role::ListItem => only_repeats && has_controls && !node.is(State::SELECTABLE),
            _ => false,
        };
        if is_needless && !node.is(State::FOCUSED) {
            into.absorb(item.below);
        } else {
            into.items.push(item);
        }
    }

    pub fn item(&self, id: NodeId) -> Item {
        let (snapshot, node) = (self.snapshot, &self.snapshot.tree[id]);
        let mut below = self.below(id);
        if let Some(grid) = node.grid {
            return self.grid(id, grid, below);
        }
        let label = snapshot.label(id);
        if node.role == Role::Row
            || (node.role == Role::Paragraph && label.is_empty() && !is_field(node))
        {
            let all_plain = below.items.iter().all(|item| self.is_plain(item));
            if !below.items.is_empty() && (all_plain || node.role == Role::Row) {
                let (plain, controls) =
                    below.items.into_iter().partition(|item| self.is_plain(item));
                below.items = controls;
                return Item { node: id, body: self.joined(id, &plain), below };
            }
        }
        if node.role == Role::Paragraph {
            self.join_runs(&mut below.items);
        }
        if !self.is_told_by_parts(id) || below.items.iter().all(|item| self.is_plain(item)) {
            below.items.retain(|item| !self.adds_nothing(item, id));
        }
        Item { node: id, body: line::body(snapshot, id, self.lens), below }
    }

    /// Whether, with controls among its words, it gives way to its parts.
    fn is_told_by_parts(&self, id: NodeId) -> bool {
        let (snapshot, node) = (self.snapshot, &self.snapshot.tree[id]);
        let has_own_words = snapshot.label_source(id).is_none() && !snapshot.label(id).is_empty();
        !is_field(node)
            && !node.is(State::CHECKABLE)
            && (node.role == Role::Cell
                || (matches!(node.role, Role::Text | Role::Paragraph) && !has_own_words))
    }

    /// Whether an item only repeats its parent's line, or is its icon.
    fn adds_nothing(&self, item: &Item, parent: NodeId) -> bool {
        use Role::*;
        let (snapshot, tree) = (self.snapshot, &self.snapshot.tree);
        let (node, label) = (&tree[parent], snapshot.label(parent));
        // A paragraph has its words in its parts.
        let mut words = tree.subtree(item.node).map(|id| snapshot.label(id));
        self.is_plain(item)
            && match node.role {
                Window | Dialog | Document | Other | Alert => false,
                Group => !label.is_empty() && snapshot.label(item.node) == label,
                _ if tree[item.node].role == Image
                    && !label.is_empty()
                    && node.is(State::PRESSABLE) =>
                {
                    true
                }
                _ => {
                    let value = value_of(node).unwrap_or_default();
                    words.all(|text| label.contains(text) || value.contains(text))
                }
            }
    }

    pub fn is_plain(&self, item: &Item) -> bool {
        use Role::*;
        let node = &self.snapshot.tree[item.node];
        matches!(node.role, Text | Paragraph | Image | Cell | RowHeader | ColumnHeader)
            && !is_field(node)
            && !node.state.intersects(State::CHECKABLE | State::EXPANDABLE | State::FOCUSED)
            && item.below.items.is_empty()
    }

    /// Emphasis splits a sentence into runs. Between links, they go back on one line.
    fn join_runs(&self, items: &mut Vec<Item>) {
        let is_run =
            |item: &Item| self.is_plain(item) && self.snapshot.tree[item.node].role == Role::Text;
        items.dedup_by(|next, line| {
            let fits = line.body.len() + next.body.len() < self.lens.budget / 5;
            let words = next
                .body
                .strip_prefix(Role::Text.word())
                .filter(|_| fits && is_run(line) && is_run(next));
            words
                .map(|words| {
                    line.body =
                        self.snapshot.redactor.redact(&format!("{}{words}", line.body)).into()
                })
                .is_some()
        });
    }

    pub fn cell_text(&self, id: NodeId) -> String {
        line::title(self.snapshot, id, self.lens).replace('|', "\\|")
    }

    /// A row's plain cells, or a paragraph's runs, on one line.
    fn joined(&self, id: NodeId, parts: &[Item]) -> String {
        let node = &self.snapshot.tree[id];
        let texts = parts.iter().map(|part| {
            let words = part.body.split_once(' ').map_or("", |(_, words)| words);
            match (node.role, self.snapshot.tree[part.node].role) {
                (Role::Row, Role::Text | Role::Paragraph) => words.replace('|', "\\|"),
                (Role::Row, _) => self.cell_text(part.node),
                _ => words.to_owned(),
            }
        });
        let text = texts.collect::<Vec<_>>().join(if node.role == Role::Row { " | " } else { " " });
        let text = self.snapshot.redactor.redact(text.trim_end_matches([' ', '|'])).into_owned();
        let text = if text.is_empty() {
            line::title(self.snapshot, id, self.lens)
        } else {
            crate::text::clip(&text, self.lens.budget / 5)
        };
        line::compose(
            &line::role_word(node),
            &line::traits(node),
            [Some(text), line::actions(self.snapshot, node)],
        )
    }
}

/// The line that stands for a node: its own, its grid row's, or its nearest ancestor's.
pub fn line_of(snapshot: &Snapshot, lines: &[Line], id: NodeId) -> Option<usize> {
    let tree = &snapshot.tree;
    let stands_for = |line: &Line, id: NodeId| match line.subject {
        Subject::Node(own) => {
            let same_row = tree[own].cell.zip(tree[id].cell).is_some_and(|(a, b)| a.row == b.row);
            own == id || (same_row && tree.parent(own) == tree.parent(id))
        }
        Subject::Pixels(_) => false,
    };
    let mut candidates =
        [id].into_iter().chain(tree.ancestors(id).filter(|_| tree[id].cell.is_some()).take(1));
    candidates.find_map(|id| lines.iter().position(|line| stands_for(line, id)))
}
