//! What the RemoteDesktop portal offers. Asking raises no prompt.

use desktop::{Deadline, Error, Result};

use super::Shell;
use super::consent::{KEYBOARD, POINTER, REMOTE_DESKTOP};
use super::layout::Xkb;
use crate::session::Session;
use crate::session::bus::Bus;

pub fn version(session: &Session, deadline: &Deadline) -> Option<u32> {
    started(session, deadline)?.property(REMOTE_DESKTOP, "version")
}

/// Fails unless consent is all that keys and clicks still need.
pub fn check_input(session: &Session, deadline: &Deadline) -> Result<()> {
    let lacking = |what: &str| {
        Err(Error::Unsupported(format!(
            "{what} Reading, and actions that need no real input, still work."
        )))
    };
    let offer = started(session, deadline)
        .and_then(|bus| Some((bus.property::<u32>(REMOTE_DESKTOP, "AvailableDeviceTypes")?, bus)));
    match offer {
        None => lacking("This desktop is not sway, and no RemoteDesktop portal answers."),
        Some((devices, _)) if devices & KEYBOARD == 0 => lacking("The portal offers no keyboard."),
        Some((devices, _)) if devices & POINTER == 0 => lacking("The portal offers no pointer."),
        Some((_, bus)) if matches!(Shell::on(&bus), Shell::Other) => {
            lacking("This desktop does not tell where its windows are, so clicks cannot be aimed.")
        }
        Some(_) => Xkb::get().map(drop),
    }
}

/// The session bus, with the portal running.
fn started(session: &Session, deadline: &Deadline) -> Option<Bus> {
    let [name, path, _] = REMOTE_DESKTOP;
    let bus = Bus::connect(session.bus_address()?, deadline.remaining(), deadline).ok()?;
    bus.call([name, path, "org.freedesktop.DBus.Peer"], "Ping", &()).ok()?;
    Some(bus)
}
