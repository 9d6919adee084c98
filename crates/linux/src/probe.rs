//! What `deskhand doctor` tries things on, so that it leaves the person's apps alone.

use desktop::{Deadline, Error, Rect, Result};
use x11rb::connection::Connection;
use x11rb::errors::ReplyOrIdError;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, CreateWindowAux, EventMask, PropMode, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::session::{Session, is_readable};
pub use crate::wayland::{portal_version, try_input as wayland_input};

/// A plain white X11 window. It closes when dropped.
pub struct Probe(RustConnection);

impl Probe {
    pub const AREA: Rect = Rect::new(0, 0, 240, 80);

    /// Returns once it is on the screen.
    pub fn open(session: &Session, deadline: &Deadline) -> Result<Self> {
        let (x11, screen) = session.connect_x11()?;
        show(&x11, screen).map_err(lost)?;
        let probe = Self(x11);
        probe.wait_for(|event| matches!(event, Event::MapNotify(_)), deadline)?;
        Ok(probe)
    }

    /// Waits for a click and then a key.
    pub fn wait_for_input(&self, deadline: &Deadline) -> Result<()> {
        self.wait_for(|event| matches!(event, Event::ButtonPress(_)), deadline)?;
        self.wait_for(|event| matches!(event, Event::KeyPress(_)), deadline)
    }

    fn wait_for(&self, is_wanted: fn(&Event) -> bool, deadline: &Deadline) -> Result<()> {
        loop {
            match self.0.poll_for_event().map_err(lost)? {
                Some(event) if is_wanted(&event) => return Ok(()),
                Some(_) => {}
                None => drop(is_readable(self.0.stream(), deadline)?),
            }
        }
    }
}

fn show(x11: &RustConnection, screen: usize) -> Result<(), ReplyOrIdError> {
    let (screen, window) = (&x11.setup().roots[screen], x11.generate_id()?);
    let events = EventMask::STRUCTURE_NOTIFY | EventMask::BUTTON_PRESS | EventMask::KEY_PRESS;
    let looks = CreateWindowAux::new().background_pixel(screen.white_pixel).event_mask(events);
    let (width, height) = (Probe::AREA.width as u16, Probe::AREA.height as u16);
    let class = WindowClass::INPUT_OUTPUT;
    x11.create_window(0, window, screen.root, 0, 0, width, height, 0, class, 0, &looks)?;
    let title = b"deskhand doctor";
    x11.change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, title)?;
    // A user time of zero asks the window manager to leave the focus where it is.
    let user_time = x11.intern_atom(false, b"_NET_WM_USER_TIME")?.reply()?.atom;
    x11.change_property32(PropMode::REPLACE, window, user_time, AtomEnum::CARDINAL, &[0])?;
    Ok(x11.map_window(window)?.check()?)
}

fn lost(cause: impl std::fmt::Display) -> Error {
    Error::Failed(format!("The X server failed: {cause}."))
}
