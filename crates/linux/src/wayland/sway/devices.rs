//! The virtual keyboard and pointer of wlroots.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;

use desktop::{Direction, Error, Modifiers, Point, Rect, Result};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::time::{ClockId, clock_gettime};
use wayland_client::delegate_noop;
use wayland_client::protocol::wl_pointer::{Axis, AxisSource, ButtonState};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1;
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1;
use wayland_protocols_wlr::virtual_pointer::v1::client::zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1;
use xkeysym::Keysym;

use super::keymap::{Keymap, MODIFIERS};
use crate::session::Session;
use crate::wayland::input::{NOTCH, axis};
use crate::wayland::wire::{Heard, Wire, lost};

const XKB_TEXT: u32 = 1;

delegate_noop!(Heard: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Heard: ZwpVirtualKeyboardV1);
delegate_noop!(Heard: ZwlrVirtualPointerManagerV1);
delegate_noop!(Heard: ZwlrVirtualPointerV1);

pub struct Devices {
    pub wire: Wire,
    keyboard: ZwpVirtualKeyboardV1,
    seat: WlSeat,
    pointers: ZwlrVirtualPointerManagerV1,
    pointer: Option<ZwlrVirtualPointerV1>,
    keymap: Keymap,
}

impl Devices {
    pub fn plug_in(session: &Session) -> Result<Self> {
        let wire = Wire::open(session)?;
        let (seat, handle) = (wire.bind::<WlSeat>(1)?, &wire.handle);
        let keyboard =
            wire.bind::<ZwpVirtualKeyboardManagerV1>(1)?.create_virtual_keyboard(&seat, handle, ());
        let (pointers, keymap) = (wire.bind(1)?, Keymap::with(&[]));
        let mut devices = Self { wire, keyboard, seat, pointers, pointer: None, keymap };
        devices.send_keymap()?;
        Ok(devices)
    }

    /// Plugged in only when it is needed: sway 1.7 crashes if its only pointer goes before a GTK
    /// app has noticed it.
    pub fn pointer(&mut self) -> &ZwlrVirtualPointerV1 {
        self.pointer.get_or_insert_with(|| {
            self.pointers.create_virtual_pointer(Some(&self.seat), &self.wire.handle, ())
        })
    }

    /// Apps get a keymap in order with the keys, so it can change at any time.
    pub fn load(&mut self, keysyms: &[Keysym]) -> Result<()> {
        if keysyms.iter().all(|keysym| self.keymap.stroke(*keysym).is_some()) {
            return Ok(());
        }
        self.keymap = Keymap::with(keysyms);
        self.send_keymap()
    }

    fn send_keymap(&mut self) -> Result<()> {
        let text = self.keymap.text();
        let mut file = File::from(memfd_create("keymap", MemfdFlags::CLOEXEC).map_err(lost)?);
        file.write_all(text.as_bytes()).map_err(lost)?;
        self.keyboard.keymap(XKB_TEXT, file.as_fd(), text.len() as u32);
        self.wire.round_trip()
    }

    pub fn tap(&mut self, keysym: Keysym, modifiers: Modifiers) -> Result<()> {
        let missing = || Error::Unsupported("That key cannot be typed on this desktop.".into());
        let (code, level) = self.keymap.stroke(keysym).ok_or_else(missing)?;
        let held = MODIFIERS.iter().filter(|row| modifiers.contains(row.0));
        let bits = held.clone().fold(level, |bits, row| bits | row.1);
        held.clone().for_each(|row| self.keyboard.key(now(), row.2, 1));
        self.keyboard.modifiers(bits, 0, 0, 0);
        self.keyboard.key(now(), code, 1);
        self.keyboard.key(now(), code, 0);
        held.rev().for_each(|row| self.keyboard.key(now(), row.2, 0));
        self.keyboard.modifiers(0, 0, 0, 0);
        self.wire.round_trip()
    }

    /// `layout` is all outputs together.
    pub fn move_to(&mut self, point: Point, layout: Rect) -> Result<()> {
        // In quarters of a pixel: apps round or cut, and either has to give this pixel.
        let quarters = |length: i32| length.max(0) as u32 * 4;
        let (x, y) = (quarters(point.x - layout.x), quarters(point.y - layout.y));
        // Menus take no notice of a pointer that enters an item and does not move within it.
        for x in [x, x + 1] {
            self.pointer().motion_absolute(
                now(),
                x,
                y + 1,
                quarters(layout.width),
                quarters(layout.height),
            );
            self.pointer().frame();
        }
        self.wire.round_trip()
    }

    pub fn button(&mut self, code: u32, down: bool) -> Result<()> {
        self.pointer().button(
            now(),
            code,
            if down { ButtonState::Pressed } else { ButtonState::Released },
        );
        self.pointer().frame();
        self.wire.round_trip()
    }

    pub fn notch(&mut self, direction: Direction) -> Result<()> {
        let (axis, step) = axis(direction);
        let axis = if axis == 0 { Axis::VerticalScroll } else { Axis::HorizontalScroll };
        self.pointer().axis_discrete(now(), axis, f64::from(step * NOTCH), step);
        self.pointer().axis_source(AxisSource::Wheel);
        self.pointer().frame();
        self.wire.round_trip()
    }
}

/// Milliseconds on the clock that real input uses.
fn now() -> u32 {
    let time = clock_gettime(ClockId::Monotonic);
    (time.tv_sec * 1000 + time.tv_nsec / 1_000_000) as u32
}
