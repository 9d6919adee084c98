//! Makes sure that input will reach one window, and no other, at the moment that it is sent.

use std::cell::Cell;

use desktop::{Deadline, Point, Rect};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, GetStateReply};
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, GrabMode,
    GrabStatus, InputFocus, KeyButMask, StackMode, Window, WindowClass,
};
use x11rb::protocol::xtest;
use x11rb::{CURRENT_TIME, NONE};

use super::link::{Link, Result};
use crate::display::{Clear, LOOK_AGAIN, Patience, Refusal};

/// Goes in a field that the server ignores for core events, so that a listener knows our input.
pub const OUR_INPUT: u8 = 0x5d;
/// Window managers obey a pager's request for the focus, and may ignore an app's.
const FROM_PAGER: u32 = 2;

pub const CORE_KEYBOARD: xkb::DeviceSpec = 0x100;

/// Returns at the deadline too.
pub fn wait_until(deadline: &Deadline, holds: impl Fn() -> Result<bool>) -> Result<()> {
    while !holds()? && deadline.check().is_ok() {
        std::thread::sleep(LOOK_AGAIN);
    }
    Ok(())
}

/// The connection that input goes through.
pub struct Sender {
    pub link: Link,
    /// Never mapped. Asking to grab it tells whether someone holds a grab, and disturbs no one.
    probe: Window,
    /// Where the pointer was last sent. It gets there later if a grab has frozen it.
    pub last_move: Cell<Option<Point>>,
}

impl Sender {
    pub fn new(link: Link) -> Result<Self> {
        xkb::use_extension(&link.conn, 1, 0)?.reply()?;
        xtest::get_version(&link.conn, 2, 2)?.reply()?;
        x11rb::protocol::xinput::xi_query_version(&link.conn, 2, 0)?.reply()?;
        let (probe, plain) = (link.conn.generate_id()?, CreateWindowAux::new());
        link.conn.create_window(
            0,
            probe,
            link.root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &plain,
        )?;
        Ok(Self { link, probe, last_move: Cell::default() })
    }

    pub fn fake(&self, event: u8, detail: u8, at: Point) -> Result<()> {
        let (conn, root, x, y) = (&self.link.conn, self.link.root, at.x as i16, at.y as i16);
        xtest::fake_input(conn, event, detail, CURRENT_TIME, root, x, y, OUR_INPUT)?;
        Ok(())
    }

    pub fn pointer(&self) -> Result<Point> {
        let pointer = self.link.conn.query_pointer(self.link.root)?.reply()?;
        Ok(Point { x: pointer.root_x.into(), y: pointer.root_y.into() })
    }

    /// Also while the window manager holds a click back to focus its window first: the release
    /// waits behind the press.
    pub fn button_is_down(&self) -> Result<bool> {
        let buttons = [
            KeyButMask::BUTTON1,
            KeyButMask::BUTTON2,
            KeyButMask::BUTTON3,
            KeyButMask::BUTTON4,
            KeyButMask::BUTTON5,
        ];
        let state = self.link.conn.query_pointer(self.link.root)?.reply()?.mask;
        Ok(buttons.into_iter().any(|button| state.contains(button)))
    }

    pub fn keyboard_state(&self) -> Result<GetStateReply> {
        Ok(xkb::get_state(&self.link.conn, CORE_KEYBOARD)?.reply()?)
    }

    pub fn keyboard_is_grabbed(&self) -> Result<bool> {
        let free = GrabMode::ASYNC;
        let grab = self.link.conn.grab_keyboard(false, self.probe, CURRENT_TIME, free, free)?;
        Ok(grab.reply()?.status != GrabStatus::NOT_VIEWABLE)
    }

    pub fn pointer_is_grabbed(&self) -> Result<bool> {
        let (conn, free, none) = (&self.link.conn, GrabMode::ASYNC, EventMask::NO_EVENT);
        let grab =
            conn.grab_pointer(false, self.probe, none, free, free, NONE, NONE, CURRENT_TIME)?;
        Ok(grab.reply()?.status != GrabStatus::NOT_VIEWABLE)
    }

    /// Asks for the window to be raised and focused, and does not wait.
    pub fn activate(&self, window: Window) -> Result<()> {
        let Link { conn, root, atoms, .. } = &self.link;
        if self.link.managed()?.is_some() {
            let data = [FROM_PAGER, CURRENT_TIME, 0, 0, 0];
            let message = ClientMessageEvent::new(32, window, atoms._NET_ACTIVE_WINDOW, data);
            let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            conn.send_event(false, *root, manager, message)?;
        } else {
            conn.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
            conn.set_input_focus(InputFocus::POINTER_ROOT, window, CURRENT_TIME)?;
        }
        Ok(conn.flush()?)
    }
}

/// One window, for the length of one piece of input.
pub struct Aim<'a> {
    pub sender: &'a Sender,
    pub window: Window,
    pub pid: u32,
    /// Where not all windows can be seen, only the one with the focus is known to be on top.
    pub clicks_need_focus: bool,
    pub deadline: &'a Deadline,
    /// The input goes on with an earlier text.
    pub continues: bool,
    /// Characters or presses that have gone in.
    pub sent: usize,
}

impl Aim<'_> {
    /// Repeats `attempt`, which checks and then acts with all other clients held still, until
    /// nothing is in its way.
    pub fn when_clear<T>(&self, mut attempt: impl FnMut() -> Result<Clear<T>>) -> Result<T> {
        let mut patience = Patience::new(self.deadline, self.sent == 0 && !self.continues)?;
        loop {
            match self.sender.link.atomically(&mut attempt)? {
                Ok(done) => return Ok(done),
                Err(obstacle) => patience.wait(obstacle, || self.sender.activate(self.window))?,
            }
        }
    }

    /// Waits until the app has read its input so far.
    pub fn catch_up(&self, deadline: &Deadline) -> Result<()> {
        self.sender.link.catch_up(self.window, self.pid, deadline, drop)
    }

    /// Whether a key pressed now would reach the window or its menu, with no modifier but ours.
    pub fn keys_arrive(&self) -> Result<Clear<()>> {
        let link = &self.sender.link;
        link.conn.get_geometry(self.window)?.reply()?;
        if self.sender.keyboard_is_grabbed()? {
            if !self.menu_is_open()? {
                return Ok(Err(Refusal::Grabbed));
            }
        } else if !self.owns(&link.focus_path()?)? {
            return Ok(Err(Refusal::NoFocus));
        }
        self.nothing_is_held()
    }

    /// Whether a button pressed now at this point of window space would reach the window or its
    /// menu, and where that is on screen.
    pub fn presses_arrive(&self, at: Point) -> Result<Clear<Point>> {
        if self.sender.pointer_is_grabbed()? && !self.menu_is_open()? {
            return Ok(self.nothing_is_held()?.and(Err(Refusal::Grabbed)));
        }
        if self.clicks_need_focus
            && let Err(obstacle) = self.keys_arrive()?
        {
            return Ok(Err(obstacle));
        }
        Ok(self.nothing_is_held()?.and(self.uncovered(at)?))
    }

    /// Where a point of window space is on screen, if the window or its popup shows there.
    pub fn uncovered(&self, at: Point) -> Result<Clear<Point>> {
        let link = &self.sender.link;
        let window = link.surface(self.window)?.about;
        let (x, y) = (at.x.saturating_add(window.content.x), at.y.saturating_add(window.content.y));
        let point = Point { x, y };
        let on_popup = || -> Result<bool> {
            Ok(link
                .popups_of(self.window, self.pid)?
                .iter()
                .any(|popup| popup.about.content.contains(point)))
        };
        let screen = link.conn.get_geometry(link.root)?.reply()?;
        Ok(if !window.content.contains(point) && !on_popup()? {
            Err(Refusal::Outside)
        } else if window.hidden {
            Err(Refusal::Covered)
        } else if !Rect::new(0, 0, screen.width.into(), screen.height.into()).contains(point) {
            Err(Refusal::OffScreen)
        } else if !self.shows_at(point)? {
            Err(Refusal::Covered)
        } else {
            Ok(point)
        })
    }

    /// Whether the window or its popup is topmost at a point on screen.
    pub fn shows_at(&self, point: Point) -> Result<bool> {
        self.owns(&self.sender.link.path_at(point)?)
    }

    /// Whether a window with these ancestors is part of the target or of one of its popups.
    fn owns(&self, path: &[Window]) -> Result<bool> {
        if path.contains(&self.window) {
            return Ok(true);
        }
        let Some(&top) = path.last() else { return Ok(false) };
        let link = &self.sender.link;
        let is_popup = link.conn.get_window_attributes(top)?.reply()?.override_redirect;
        Ok(is_popup && link.is_popup_of(&link.surface(top)?, self.window, self.pid)?)
    }

    /// The server does not say who holds a grab. It is the owner of the topmost popup.
    fn menu_is_open(&self) -> Result<bool> {
        let link = &self.sender.link;
        link.popups()?
            .first()
            .map_or(Ok(false), |popup| link.is_popup_of(popup, self.window, self.pid))
    }

    fn nothing_is_held(&self) -> Result<Clear<()>> {
        let state = self.sender.keyboard_state()?;
        let held = u16::from(state.base_mods) != 0
            || state.base_group != 0
            || self.sender.button_is_down()?;
        Ok(if held { Err(Refusal::Held) } else { Ok(()) })
    }
}
