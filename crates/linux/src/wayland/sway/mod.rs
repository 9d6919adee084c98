//! sway: windows from its own socket, input and pixels through the protocols of wlroots.

mod devices;
mod ipc;
mod keymap;
mod screencopy;
pub mod watch;

use desktop::{Chord, Deadline, Direction, Error, Image, Modifiers, Point, Result};
use xkeysym::Keysym;

use self::devices::Devices;
pub use self::ipc::{Ipc, NATIVE};
use super::input::{Compositor, Need, is_usual_shortcut};
use super::place::{Place, unplaced};
use crate::display::{Clear, Refusal, Target};
use crate::session::Session;

pub struct Sway {
    session: Session,
    ipc: Ipc,
    devices: Option<Devices>,
}

impl Sway {
    pub fn new(session: &Session, ipc: Ipc) -> Self {
        Self { session: session.clone(), ipc, devices: None }
    }

    fn devices(&mut self) -> Result<&mut Devices> {
        self.devices.as_mut().ok_or(Error::Gone)
    }
}

impl Compositor for Sway {
    fn prepare(&mut self, need: Need, _: &Deadline) -> Result<()> {
        if need != Need::Pixels && self.devices().and_then(|it| it.wire.round_trip()).is_err() {
            self.devices = Some(Devices::plug_in(&self.session)?);
        }
        if need == Need::Pointer {
            let devices = self.devices()?;
            devices.pointer();
            devices.wire.round_trip()?;
        }
        Ok(())
    }

    fn has_focus(&mut self, target: Target, _: &Deadline) -> Result<bool> {
        Ok(self.ipc.focus()? == Some(target.id.ok_or_else(unplaced)?.0 & !NATIVE))
    }

    fn activate(&mut self, target: Target, _: &Deadline) -> Result<()> {
        self.ipc.activate(target.id.ok_or_else(unplaced)?)
    }

    fn keeps(&mut self, chord: Chord, _: &Deadline) -> Result<bool> {
        let binds_alt = |line: &str| {
            let line = line.trim().to_lowercase();
            !line.starts_with('#')
                && line.split([' ', '\t', '+']).any(|word| matches!(word, "mod1" | "alt"))
        };
        Ok(is_usual_shortcut(chord)
            || chord.modifiers.contains(Modifiers::ALT)
                && self.ipc.config()?.lines().any(binds_alt))
    }

    fn can_type(&self, _: &[Keysym], _: Modifiers) -> Result<()> {
        Ok(())
    }

    fn load(&mut self, keysyms: &[Keysym]) -> Result<()> {
        self.devices()?.load(keysyms)
    }

    fn tap(&mut self, keysym: Keysym, modifiers: Modifiers) -> Result<()> {
        self.devices()?.tap(keysym, modifiers)
    }

    fn point_at(&mut self, target: Target, at: Point, _: &Deadline) -> Result<Clear<()>> {
        let tree = self.ipc.tree()?;
        // No window has the focus while a launcher or a lock screen is up.
        if self.ipc.focus()? == Some(0) {
            return Ok(Err(Refusal::Grabbed));
        }
        match tree.place(target.id.ok_or_else(unplaced)?, target.pid)?.uncovered(at) {
            Ok(point) => self.devices()?.move_to(point, tree.layout()).map(Ok),
            Err(obstacle) => Ok(Err(obstacle)),
        }
    }

    fn button(&mut self, code: u32, down: bool) -> Result<()> {
        self.devices()?.button(code, down)
    }

    fn notch(&mut self, direction: Direction) -> Result<()> {
        self.devices()?.notch(direction)
    }

    fn capture(&mut self, target: Target, deadline: &Deadline) -> Result<Image> {
        let id = target.id.ok_or_else(unplaced)?;
        if self.ipc.focus()? == Some(0) {
            return Err(Refusal::Grabbed.into());
        }
        Place::capture(
            &mut self.ipc,
            |ipc| ipc.tree()?.place(id, target.pid),
            |ipc, part| {
                screencopy::copy(
                    &self.session,
                    ipc.tree()?.output_at(part.centre())?,
                    part,
                    deadline,
                )
            },
        )
    }
}
