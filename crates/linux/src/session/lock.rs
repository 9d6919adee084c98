//! Whether the screen is locked, as its screen saver or the login manager tells it.

use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use desktop::{Deadline, Error, Result};

use super::Session;
use super::bus::{Bus, DAEMON};
use crate::lock;

const PATIENCE: Duration = Duration::from_secs(2);

/// Each is also the name of its interface and, with slashes, of its object.
const SCREEN_SAVERS: [&str; 5] = [
    "org.freedesktop.ScreenSaver",
    "org.gnome.ScreenSaver",
    "org.cinnamon.ScreenSaver",
    "org.mate.ScreenSaver",
    "org.xfce.ScreenSaver",
];

const LOGIN: [&str; 3] = [
    "org.freedesktop.login1",
    "/org/freedesktop/login1/session/auto",
    "org.freedesktop.login1.Session",
];

/// Asks only services that are already running. With none to ask, the screen is not locked.
pub struct ScreenLock {
    session: Session,
    session_bus: Mutex<Option<Bus>>,
    /// The system bus, if the login session there is this desktop.
    login: OnceLock<Option<Bus>>,
}

impl ScreenLock {
    pub fn new(session: &Session) -> Self {
        Self { session: session.clone(), session_bus: Mutex::default(), login: OnceLock::new() }
    }

    pub fn is_locked(&self, deadline: &Deadline) -> Result<bool> {
        deadline.check()?;
        let login = self.login.get_or_init(|| self.find_login());
        let hint = login.as_ref().and_then(|bus| bus.property(LOGIN, "LockedHint"));
        Ok(hint == Some(true) || self.saver_is_active(deadline)?)
    }

    fn find_login(&self) -> Option<Bus> {
        if self.session.seat().private {
            return None;
        }
        let address = self.session.var("DBUS_SYSTEM_BUS_ADDRESS");
        let address = address.unwrap_or("unix:path=/var/run/dbus/system_bus_socket");
        let bus = Bus::connect(address, PATIENCE, &Deadline::after(PATIENCE)).ok()?;
        let is_this_desktop = match bus.property::<String>(LOGIN, "Type")?.as_str() {
            "wayland" => self.session.wayland_socket().is_some(),
            "x11" => {
                let display: String = bus.property(LOGIN, "Display")?;
                let login = Session::from_vars([("DISPLAY", display)]);
                login.display().is_none() || login.has_display_of(&self.session)
            }
            _ => false,
        };
        is_this_desktop.then_some(bus)
    }

    fn saver_is_active(&self, deadline: &Deadline) -> Result<bool> {
        let Some(address) = self.session.bus_address() else { return Ok(false) };
        let mut kept = lock(&self.session_bus);
        let bus = match kept.take().map_or_else(|| Bus::connect(address, PATIENCE, deadline), Ok) {
            Err(Error::NoDesktop(_)) => return Ok(false),
            other => other?,
        };
        let active = any_active(&bus).map_err(|cause| {
            Error::Failed(format!("The desktop did not say whether the screen is locked: {cause}."))
        })?;
        *kept = Some(bus);
        Ok(active)
    }
}

fn any_active(bus: &Bus) -> zbus::Result<bool> {
    let names = bus.call(DAEMON, "ListNames", &())?.body();
    let running: Vec<&str> = names.deserialize()?;
    for name in SCREEN_SAVERS.into_iter().filter(|name| running.contains(name)) {
        let path = format!("/{}", name.replace('.', "/"));
        match bus.call_running([name, &path, name], "GetActive", &()) {
            Ok(reply) if reply.body().deserialize()? => return Ok(true),
            // GNOME owns the first name only to take requests against idling.
            Ok(_) | Err(zbus::Error::MethodError(..)) => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(false)
}
