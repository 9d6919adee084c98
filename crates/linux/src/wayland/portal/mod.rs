//! Desktops that give input and pixels with the person's consent: GNOME, KDE and the like.

mod consent;
mod gnome;
mod inbox;
mod kde;
mod kwin;
mod layout;
pub mod offer;
mod token;

use desktop::{Deadline, Direction, Error, Image, Modifiers, Point, Result};
use xkeysym::Keysym;
use zbus::DynamicType;
use zbus::export::serde::Serialize;

pub use self::consent::Ask;
use self::consent::{Consent, Granted, Options, PATIENCE, REMOTE_DESKTOP, failed};
use self::gnome::Gnome;
use self::kde::Kde;
use self::layout::Layout;
use super::input::{Compositor, Need};
use super::place::unplaced;
use super::wire::Wire;
use crate::display::{Clear, Refusal, Target};
use crate::session::Session;
use crate::session::bus::{Bus, DAEMON};

pub struct Portal {
    session: Session,
    ask: Ask,
    bus: Option<Bus>,
    consent: Consent,
    remote: Option<Remote>,
    shell: Shell,
    layout: Option<Layout>,
}

/// A session that the person has agreed to.
struct Remote {
    bus: Bus,
    granted: Granted,
}

/// Who can say where a window is.
enum Shell {
    Gnome(Gnome),
    Kde(Kde),
    Other,
}

impl Remote {
    fn call(&self, method: &str, body: &(impl Serialize + DynamicType)) -> Result<()> {
        self.bus.call(REMOTE_DESKTOP, method, body).map(drop).map_err(failed)
    }

    /// Where there is no keyboard, no window has the focus. GNOME adds ours with its first key.
    fn plug_in_keyboard(&self, session: &Session) -> Result<()> {
        const SHIFT: u32 = 42;
        self.granted.covers(Need::Keys)?;
        let (mut wire, _) = Wire::with_seat(session)?;
        if !wire.heard.has_keyboard {
            let pressed = self.press("NotifyKeyboardKeycode", SHIFT, true);
            self.press("NotifyKeyboardKeycode", SHIFT, false).and(pressed)?;
        }
        wire.wait(&Deadline::after(PATIENCE), |heard| heard.has_keyboard)
    }

    /// A key or a button.
    fn press(&self, method: &str, code: u32, down: bool) -> Result<()> {
        self.call(method, &(&self.granted.session, Options::new(), code as i32, u32::from(down)))
    }
}

impl Shell {
    fn on(bus: &Bus) -> Self {
        let runs = |name: &str| bus.call(DAEMON, "GetNameOwner", &name).is_ok();
        if runs(kwin::NAME) {
            Self::Kde(Kde::default())
        } else if runs(gnome::SCREEN_CAST) {
            Self::Gnome(Gnome::default())
        } else {
            Self::Other
        }
    }
}

impl Portal {
    pub fn new(session: &Session, ask: Ask) -> Self {
        let consent = Consent::new(session);
        Self {
            session: session.clone(),
            ask,
            bus: None,
            consent,
            remote: None,
            shell: Shell::Other,
            layout: None,
        }
    }

    fn bus(&mut self, deadline: &Deadline) -> Result<Bus> {
        if let Some(bus) = &self.bus {
            return Ok(bus.clone());
        }
        let missing = || {
            Error::NoDesktop("DBUS_SESSION_BUS_ADDRESS is not set, so there is no portal.".into())
        };
        let bus =
            Bus::connect(self.session.bus_address().ok_or_else(missing)?, PATIENCE, deadline)?;
        Ok(self.bus.insert(bus).clone())
    }

    fn parts(&mut self) -> Result<(&Remote, &mut Shell, &Session)> {
        Ok((self.remote.as_ref().ok_or(Error::Gone)?, &mut self.shell, &self.session))
    }

    fn layout(&self) -> Result<&Layout> {
        self.layout.as_ref().ok_or(Error::Gone)
    }

    /// Whether the person agrees, asking them if that is allowed.
    pub fn agree(&mut self, need: Need, ask: Ask, deadline: &Deadline) -> Result<()> {
        let bus = self.bus(deadline)?;
        if self.remote.is_none() {
            self.shell = Shell::on(&bus);
        }
        if need != Need::Keys && matches!(self.shell, Shell::Other) {
            return Err(unplaced());
        }
        let granted = self.consent.get(&bus, ask, deadline);
        let is_new = self.remote.as_ref().map(|remote| &remote.granted) != granted.as_ref().ok();
        if is_new {
            // Streams end with the consent that they were opened under.
            (self.remote, self.shell) = (None, Shell::on(&bus));
        }
        let remote = self.remote.insert(Remote { bus, granted: granted? });
        if is_new && let Err(error) = remote.plug_in_keyboard(&self.session) {
            tracing::debug!(%error, "the seat has no keyboard");
        }
        let granted = &remote.granted;
        // The pointer is aimed through a stream.
        granted.covers(need).and(if need == Need::Pointer {
            granted.covers(Need::Pixels)
        } else {
            Ok(())
        })
    }

    /// A portal that has restarted knows our session no more.
    fn checked(&mut self, result: Result<()>) -> Result<()> {
        result.inspect_err(|_| self.consent.forget())
    }
}

impl Compositor for Portal {
    fn prepare(&mut self, need: Need, deadline: &Deadline) -> Result<()> {
        self.agree(need, self.ask, deadline)?;
        if need == Need::Keys {
            self.layout = Some(Layout::read(&self.session)?);
        }
        Ok(())
    }

    fn has_focus(&mut self, target: Target, deadline: &Deadline) -> Result<bool> {
        Ok((target.describe)(deadline)?.active)
    }

    fn activate(&mut self, target: Target, deadline: &Deadline) -> Result<()> {
        match self.parts()? {
            (remote, Shell::Kde(_), _) => kde::activate(remote, target, deadline),
            _ => Ok(()),
        }
    }

    fn can_type(&self, keysyms: &[Keysym], modifiers: Modifiers) -> Result<()> {
        let is_letter = |keysym: &Keysym| keysym.key_char().is_some_and(char::is_alphabetic);
        if modifiers.is_empty() && keysyms.iter().any(is_letter) && layout::caps_lock_is_on() {
            return Err(Error::Refused("Caps Lock is on, and would change the letters.".into()));
        }
        keysyms.iter().try_for_each(|keysym| self.layout()?.keys(*keysym, modifiers).map(drop))
    }

    fn tap(&mut self, keysym: Keysym, modifiers: Modifiers) -> Result<()> {
        let keys = self.layout()?.keys(keysym, modifiers)?;
        let (remote, ..) = self.parts()?;
        let press = |code: &u32, down| remote.press("NotifyKeyboardKeycode", *code, down);
        let mut result = keys.iter().try_for_each(|code| press(code, true));
        for code in keys.iter().rev() {
            result = result.and(press(code, false));
        }
        self.checked(result)
    }

    fn point_at(&mut self, target: Target, at: Point, deadline: &Deadline) -> Result<Clear<()>> {
        match self.parts()? {
            (remote, Shell::Gnome(gnome), session) => {
                gnome.point_at(&remote.bus, session, target, at, deadline)
            }
            (remote, Shell::Kde(_), _) => kde::point_at(remote, target, at, deadline),
            (_, Shell::Other, _) => Ok(Err(Refusal::Outside)),
        }
    }

    fn button(&mut self, code: u32, down: bool) -> Result<()> {
        match self.parts()? {
            (_, Shell::Gnome(gnome), _) => gnome.button(code, down),
            (remote, ..) => remote.press("NotifyPointerButton", code, down),
        }
    }

    fn notch(&mut self, direction: Direction) -> Result<()> {
        match self.parts()? {
            (_, Shell::Gnome(gnome), _) => gnome.notch(direction),
            (remote, ..) => kde::notch(remote, direction),
        }
    }

    fn capture(&mut self, target: Target, deadline: &Deadline) -> Result<Image> {
        match self.parts()? {
            (remote, Shell::Gnome(gnome), session) => {
                gnome.capture(&remote.bus, session, target, deadline)
            }
            (remote, Shell::Kde(kde), _) => kde.capture(remote, target, deadline),
            (_, Shell::Other, _) => Err(unplaced()),
        }
    }
}
