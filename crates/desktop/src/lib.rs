//! The vocabulary that back ends and the engine share, and the one trait between them.
//!
//! **Window space** is the one coordinate system here: its origin is the window's top left corner
//! and its unit is the back end's choice, the same for bounds, input and [`Image::area`].
//! **Text offsets** count Unicode scalar values, whatever the toolkit counts.

mod action;
mod app;
pub mod children;
mod deadline;
mod error;
mod geometry;
mod image;
mod input;
mod key;
mod node;
mod read;
mod role;
mod tree;
pub mod utf16;
mod waiting;
mod watch;

pub use action::{Action, Direction, Move, Performed};
pub use app::{App, Grant, Identity, Installed, Launch, Process, Seat, Window, WindowId};
pub use deadline::{Cancel, Deadline};
pub use error::{Error, Result};
pub use geometry::{Point, Rect};
pub use image::{Image, TextLine};
pub use input::{Button, Input, Interrupted};
pub use key::{Chord, Key, Keypad, Modifiers, UnknownKey};
pub use node::{CellAt, Grid, Node, NodeKey, Number, State, Text};
pub use read::{CellRange, Reach, Read};
pub use role::Role;
pub use tree::{NodeId, Tree};
pub use watch::{Change, Changes, Gesture, GestureKind, Gestures, Listen};

use std::ops::Range;

/// Holds a secret that is for deskhand alone: no program that a back end starts may inherit it.
pub const API_KEY_VARIABLE: &str = "TYPESAFE_API_KEY";

/// One person's desktop, or a private one.
///
/// Making one touches nothing; connections open on first use. Every call ends by its deadline, and
/// soon after a cancel. No answer comes from a cache that the app has not just confirmed. A call
/// about one app never waits on another. Scope, redaction, target checks and read-back belong to the
/// engine: a back end reports and obeys.
pub trait Desktop: Send + Sync {
    fn seat(&self, deadline: &Deadline) -> Result<Seat>;

    /// The state of each permission. Raises the system's prompts if `prompt` is set.
    fn access(&self, prompt: bool, deadline: &Deadline) -> Result<Vec<Grant>>;

    /// Asked before every look and action, so it has to be cheap.
    fn is_locked(&self, deadline: &Deadline) -> Result<bool>;

    /// Apps that have a window or could show one. Asked on every call, so it waits on no app.
    fn running_apps(&self, deadline: &Deadline) -> Result<Vec<App>>;

    fn installed_apps(&self, deadline: &Deadline) -> Result<Vec<Installed>>;

    /// The process, then its parent and so on. Empty if it has ended, reaped or not.
    fn lineage(&self, pid: u32) -> Vec<Process>;

    /// Starts an app with its accessibility on and none of our standard streams. Does not wait for
    /// a window. Gives the process where the system tells it.
    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Option<Process>>;

    /// The app's windows and dialogs, without menus and tooltips. The one that the app would give
    /// keys to comes first, so a modal dialog comes before the window it blocks.
    fn windows(&self, app: &Process, deadline: &Deadline) -> Result<Vec<Window>>;

    /// Reads a window, with its open menus and popups. A window without accessibility gives its
    /// root alone and a note.
    fn read(&self, window: &Window, read: &Read, deadline: &Deadline) -> Result<Tree>;

    /// Reads these nodes again with everything known about each, including bounds and the `text`
    /// part of their text. A node that is gone gives `None`.
    fn refresh(
        &self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Option<Node>>>;

    /// The topmost node under a point and its ancestors, innermost first. Empty if the toolkit
    /// cannot tell.
    fn nodes_at(&self, window: &Window, point: Point, deadline: &Deadline) -> Result<Vec<NodeKey>>;

    /// Sends an action once, through accessibility. `node` has just been refreshed. An error means
    /// that nothing happened.
    fn perform(
        &self,
        window: &Window,
        node: &Node,
        action: &Action,
        deadline: &Deadline,
    ) -> Result<Performed>;

    /// Sends real input to this window or its popups and to nothing else, activating it if that is
    /// needed. Stops as soon as another window has the focus or is under the pointer. However it
    /// ends, it leaves no key or button held.
    fn send(&self, window: &Window, input: &Input, deadline: &Deadline) -> Result<(), Interrupted>;

    /// Returns the pointer and the active window to where they were before the first `send` or
    /// `perform` that moved them, unless that would close a menu. Free when nothing moved.
    fn put_back(&self, deadline: &Deadline);

    /// The window's own pixels and those of its popups, also when it is covered.
    fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Image>;

    /// Reads the text in an image, on this machine.
    fn recognize(&self, image: &Image, deadline: &Deadline) -> Result<Vec<TextLine>>;

    /// Reports what changes in an app from now on, until the watch is dropped.
    fn watch(&self, app: &Process, deadline: &Deadline) -> Result<Box<dyn Changes>>;

    /// Reports the person's input from now on, until the listener is dropped. What `send` sends is
    /// left out.
    fn listen(&self, listen: Listen, deadline: &Deadline) -> Result<Box<dyn Gestures>>;
}
