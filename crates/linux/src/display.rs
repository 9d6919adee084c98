//! What the display server knows and does: windows, real input and pixels.
//!
//! **Window space** on Linux starts at the top left corner of a window's *content*: inside the
//! window manager's frame, and inside any shadow that the app draws around itself. Its unit is the
//! device pixel on X11 and the logical pixel on Wayland. **Screen space** has the same unit.

mod hang_up;
pub mod idle;
pub mod keysym;
pub mod pace;
mod patience;
mod refusal;
mod typing;

use desktop::{
    Deadline, Gestures, Grant, Image, Input, Interrupted, Listen, Rect, Result, WindowId,
};

pub use self::hang_up::HangUp;
pub use self::patience::{Clear, LOOK_AGAIN, Patience};
pub use self::refusal::Refusal;
pub use self::typing::Typing;
use crate::session::Session;
use crate::wayland::Wayland;
use crate::x11::X11;

/// The session's display server. Only with `may_prompt` does it ever ask the person for consent.
pub fn open(session: &Session, may_prompt: bool) -> Box<dyn Display> {
    match session.wayland_socket() {
        Some(_) => Box::new(Wayland::new(session, may_prompt)),
        None => Box::new(X11::new(session)),
    }
}

/// A window or dialog, as the display server lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Toplevel {
    /// Fits in 48 bits, so ids that are made up elsewhere can stay clear of it.
    pub id: WindowId,
    pub pid: u32,
    pub title: String,
    /// The names that tie it to a desktop entry, best first: app id, class, instance.
    pub classes: Vec<String>,
    pub transient_for: Option<WindowId>,
    pub modal: bool,
    /// It has the keyboard focus.
    pub active: bool,
    /// Minimized, or on another workspace.
    pub hidden: bool,
    /// Its content, in screen space.
    pub content: Rect,
    /// The content with the app's own shadow, in screen space. X11 toolkits count from its corner.
    pub surface: Rect,
    /// A native Wayland window: its toolkit knows no screen position and counts in logical pixels.
    pub wayland: bool,
}

/// The window that input or a capture is meant for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub pid: u32,
    /// Its id in [`Display::toplevels`]; `None` for a window that only accessibility knows.
    pub id: Option<WindowId>,
    /// Asks accessibility about the window, afresh. Called only when there is no `id`.
    pub describe: &'a dyn Fn(&Deadline) -> Result<Described>,
}

/// A window as its app describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Described {
    /// The same for as long as the window lives.
    pub key: u64,
    pub title: String,
    /// Width and height of the accessible frame, in logical pixels.
    pub size: (i32, i32),
    /// The app says that this window has the keyboard focus.
    pub active: bool,
}

/// Keeps a subscription alive until it is dropped.
pub type Subscription = Box<dyn Send>;

/// A display server. Making one touches nothing; it connects on first use, and again after a loss.
pub trait Display: Send + Sync {
    /// The `Input` and `Screen Recording` grants. Asks the person if `prompt` is set.
    fn access(&self, prompt: bool, deadline: &Deadline) -> Result<Vec<Grant>>;

    /// The windows of all apps, topmost first, without panels and the desktop. Waits on no app.
    fn toplevels(&self, deadline: &Deadline) -> Result<Vec<Toplevel>>;

    /// Whether [`Self::toplevels`] has every window. If not (GNOME and KDE on Wayland, where it has
    /// only XWayland's), accessibility has to supply the rest.
    fn lists_all_windows(&self) -> bool;

    /// Where a window's open menus and drop-down lists are, with their shadows, in screen space.
    /// Empty for a native Wayland window, whose popups only accessibility knows.
    fn popups(&self, window: &Toplevel, deadline: &Deadline) -> Result<Vec<Rect>>;

    /// See [`desktop::Desktop::send`]. An empty text only gives the window the focus.
    fn send(&self, target: Target, input: &Input, deadline: &Deadline) -> Result<(), Interrupted>;

    /// See [`desktop::Desktop::put_back`].
    fn put_back(&self, deadline: &Deadline);

    /// See [`desktop::Desktop::capture`].
    fn capture(&self, target: Target, deadline: &Deadline) -> Result<Image>;

    /// Calls `changed`, on another thread, when a window or popup of `pid` opens or closes.
    fn watch(
        &self,
        pid: u32,
        changed: Box<dyn Fn() + Send + Sync>,
        deadline: &Deadline,
    ) -> Result<Subscription>;

    /// See [`desktop::Desktop::listen`].
    fn listen(&self, listen: Listen, deadline: &Deadline) -> Result<Box<dyn Gestures>>;
}
