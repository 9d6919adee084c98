//! Acts on an element that was shown, once, and reads back what came of it.
//!
//! Checks may be repeated; an effect never is.

mod cells;
mod choose;
mod press;
mod route;
mod settle;
mod typing;
mod write;

use std::ops::Range;
use std::time::{Duration, Instant};

use desktop::{Changes, Deadline, Node, NodeKey, Reach, State, Window};

use crate::element::{COMPARED_CHARS, Element, Place, RowMark};
use crate::reader::{MAX_TEXT, Reader};
use crate::snapshot::is_protected;
use crate::{Code, Error, Result};
pub use route::notches;
pub use settle::Seen;
pub use typing::Selection;
pub use write::{already_holds, holds, is_other_option, reading};

pub const NOTHING_DONE: &str = "Nothing was done.";
pub const BRIEF: Range<usize> = 0..COMPARED_CHARS;
pub const WHOLE: Range<usize> = 0..MAX_TEXT;

/// Each comes with a sentence that says what was done or seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A fresh read showed the requested state.
    Verified(String),
    /// The app accepted the action, and there was nothing to read back.
    Delivered(String),
    /// The app accepted the action, and nothing visibly happened.
    Unchanged(String),
    /// The action may have happened.
    Uncertain(String),
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Verified(detail) => write!(f, "verified: {detail}"),
            Self::Delivered(detail) => write!(f, "delivered: {detail}"),
            Self::Unchanged(detail) => write!(f, "unchanged: {detail} Nothing visibly happened."),
            Self::Uncertain(detail) => {
                write!(f, "uncertain: {detail} It may have happened; look before you repeat it.")
            }
        }
    }
}

pub struct Actor {
    pub reader: Reader,
    changes: Box<dyn Changes>,
    /// What the app has reported since the current action began.
    pub seen: Seen,
    unreviewed: Seen,
    /// How many effects have gone out. Taking the focus and scrolling into view are none.
    pub sent: usize,
    /// Whether real input may stand in for an accessibility action.
    pub may_use_input: bool,
    /// An effect went out and the app did not acknowledge it.
    unanswered: bool,
    /// The toolkit holds the last effect back until then.
    effect_due: Instant,
    /// Real keys that no read-back has waited for yet.
    keys_typed: usize,
    /// When something was last sent or heard.
    last_stir: Instant,
    /// The focus or the pointer may have moved, so putting them back may change the window.
    pub took_focus: bool,
    /// The effect is of a kind that no tree shows, so an unchanged tree says nothing of it.
    pub beyond_tree: bool,
    /// The field that has to keep the focus while keys go in.
    typing_into: Option<NodeKey>,
}

impl Actor {
    /// Call it under the lease.
    pub fn new(reader: Reader) -> Result<Self> {
        let changes = reader.desktop.watch(&reader.app.process, &reader.deadline)?;
        Ok(Self {
            reader,
            changes,
            seen: Seen::default(),
            unreviewed: Seen::default(),
            sent: 0,
            may_use_input: true,
            unanswered: false,
            effect_due: Instant::now(),
            keys_typed: 0,
            last_stir: Instant::now(),
            took_focus: false,
            beyond_tree: false,
            typing_into: None,
        })
    }

    /// Returns the pointer and the active window, also after a cancel.
    pub fn put_back(&self) {
        self.reader.desktop.put_back(&Deadline::after(Duration::from_millis(500)));
    }

    /// Adds to an error whether anything happened.
    pub fn account_for(&self, error: Error) -> Error {
        match error.code {
            _ if self.sent == 0 => error.and(NOTHING_DONE),
            Code::ValueMismatch | Code::Interrupted => error,
            // These codes tell a caller that nothing was touched.
            Code::Permission | Code::NoDesktop | Code::InvalidInput => {
                self.account_for(Error { code: Code::Failed, ..error })
            }
            _ => error.and("The action may have happened; look before you repeat it."),
        }
    }

    /// Accessibility reaches behind a modal dialog, where a person could not.
    pub fn check_window(&self, window: &Window) -> Result<()> {
        let windows = self.reader.windows()?;
        if windows.iter().all(|open| open.id != window.id) {
            let title = self.reader.redactor.quote(&window.title);
            return Err(Code::StaleElement.because(format!("The window {title} has closed.")));
        }
        match &windows[0] {
            front if front.modal && front.id != window.id => Err(Code::Blocked.because(format!(
                "The dialog {} blocks this window; deal with it first.",
                self.reader.redactor.quote(&front.title)
            ))),
            _ => Ok(()),
        }
    }

    /// A widget on a page that the app has left is still alive, and would still obey.
    pub fn check_not_hidden(&self, element: &Element) -> Result<()> {
        let Place::Node(key) = &element.place else { return Ok(()) };
        self.check_window(&element.window)?;
        let is_out_of_sight =
            self.fetch(element, 0..0)?.is_some_and(|node| node.is(State::OFFSCREEN));
        if is_out_of_sight
            && self.reader.tree(&element.window, Reach::Everything, 0)?.find(key).is_none()
        {
            return Err(Code::StaleElement.because(format!(
                "The app has hidden {} since it was shown. Look again.",
                element.description
            )));
        }
        Ok(())
    }

    /// The element as it is now, whatever it has become.
    pub fn fetch(&self, element: &Element, text: Range<usize>) -> Result<Option<Node>> {
        match &element.place {
            Place::Node(key) => self.reader.node(&element.window, key, text),
            Place::Cell { grid, at } => {
                let Some((tree, cell)) = self.reader.cell(&element.window, grid, *at, 0)? else {
                    return Ok(None);
                };
                let node = self.reader.node(&element.window, &tree[cell].key, text)?;
                Ok(node.map(|node| Node { cell: Some(*at), ..node }))
            }
            Place::Pixels { .. } => Err(Code::NotSettable.because(format!(
                "{} was read from pixels, so it is not settable. Click it, then use type_text.",
                element.description
            ))),
        }
    }

    /// The element as it is now, provided that it still is what was shown.
    pub fn confirm(&self, element: &Element, text: Range<usize>) -> Result<Node> {
        self.check_window(&element.window)?;
        let stale = |what: &str| {
            Code::StaleElement
                .because(format!("{} {what} since it was shown. Look again.", element.description))
        };
        if let Some(row) = &element.row
            && !self.is_same_row(&element.window, row)?
        {
            return Err(stale("has changed its row"));
        }
        let mut node = self.fetch(element, text)?.ok_or_else(|| stale("has gone"))?;
        let keys: Vec<_> = element.witnesses.iter().map(|(key, _)| key.clone()).collect();
        let witnesses = if keys.is_empty() {
            Vec::new()
        } else {
            self.reader.refresh(&element.window, &keys, BRIEF)?
        };
        if !element.is_still(&node, &witnesses) {
            return Err(stale("has changed"));
        }
        if element.protected || is_protected(&node, &node.name) {
            node.state |= State::PROTECTED;
        }
        Ok(node)
    }

    fn is_same_row(&self, window: &Window, row: &RowMark) -> Result<bool> {
        let lead = self.reader.cell(window, &row.grid, row.at, COMPARED_CHARS * 2)?;
        Ok(lead
            .is_some_and(|(tree, cell)| row.is_still(&self.reader.interpret(window, tree), cell)))
    }

    /// As `confirm`, and a person could use it. Toolkits obey accessibility even when disabled.
    pub fn check(&self, element: &Element, text: Range<usize>) -> Result<Node> {
        let node = self.confirm(element, text)?;
        if node.is(State::DISABLED) {
            return Err(Code::Disabled.because(format!("{} is disabled.", element.description)));
        }
        Ok(node)
    }

    /// For an action that has nothing to read back.
    fn delivered(&self, detail: String) -> Outcome {
        // A handler that opens a modal dialog answers only when the dialog closes.
        if self.unanswered && !self.seen.window {
            Outcome::Uncertain(format!("{detail} The app has not answered."))
        } else {
            Outcome::Delivered(detail)
        }
    }
}
