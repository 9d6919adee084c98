//! The person's keyboard layout, which is all that the portal can type on.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::os::unix::fs::FileExt;

use desktop::{Error, Modifiers, Result};
use xkeysym::Keysym;

use crate::display::keysym;
use crate::session::Session;
use crate::wayland::library::c_library;
use crate::wayland::wire::{Wire, lost};

c_library!(Xkb = "libxkbcommon.so.0" {
    fn xkb_context_new(c_int) -> *mut c_void;
    fn xkb_context_unref(*mut c_void);
    fn xkb_keymap_new_from_string(*mut c_void, *const c_char, c_int, c_int) -> *mut c_void;
    fn xkb_keymap_unref(*mut c_void);
    fn xkb_keymap_num_layouts(*mut c_void) -> u32;
    fn xkb_keymap_key_get_syms_by_level(*mut c_void, u32, u32, u32, *mut *const u32) -> c_int;
});

const NO_INCLUDES: c_int = 1;
const TEXT_FORMAT: c_int = 1;
/// XKB numbers keys from 8, the kernel from 0.
const OFFSET: u32 = 8;
/// The kernel's codes up to Help; media keys come later.
const CODES: std::ops::RangeInclusive<u32> = 1..=138;

/// A key's code in the kernel's numbering, and its level: bit 0 is Shift and bit 1 is AltGr.
type Stroke = (u32, u32);

/// The strokes of each layout that the person can switch to. Only the focused app learns which of
/// them is in use.
pub struct Layout(Vec<HashMap<Keysym, Stroke>>);

impl Layout {
    pub fn read(session: &Session) -> Result<Self> {
        let unknown =
            || Error::Unsupported("The compositor does not tell the keyboard layout.".into());
        let (mut wire, seat) = Wire::with_seat(session)?;
        if wire.heard.has_keyboard {
            seat.get_keyboard(&wire.handle, ());
            wire.round_trip()?;
        }
        let (file, size) = wire.heard.keymap.take().ok_or_else(unknown)?;
        let mut text = vec![0; size as usize + 1];
        File::from(file).read_exact_at(&mut text[..size as usize], 0).map_err(lost)?;
        Self::parse(Xkb::get()?, &text).ok_or_else(unknown)
    }

    /// `text` ends in NUL.
    fn parse(xkb: &Xkb, text: &[u8]) -> Option<Self> {
        // SAFETY: every object is checked for null before use and released once, after its last use.
        // A key's keysyms live as long as the keymap, and are read only if there is one.
        unsafe {
            let context = std::ptr::NonNull::new((xkb.xkb_context_new)(NO_INCLUDES))?.as_ptr();
            let keymap =
                (xkb.xkb_keymap_new_from_string)(context, text.as_ptr().cast(), TEXT_FORMAT, 0);
            (xkb.xkb_context_unref)(context);
            let keymap = std::ptr::NonNull::new(keymap)?.as_ptr();
            let layouts = (0..(xkb.xkb_keymap_num_layouts)(keymap)).map(|layout| {
                strokes(|(code, level)| {
                    let mut found = std::ptr::null();
                    let count = (xkb.xkb_keymap_key_get_syms_by_level)(
                        keymap,
                        code + OFFSET,
                        layout,
                        level,
                        &mut found,
                    );
                    (count == 1).then(|| Keysym::new(*found))
                })
            });
            let layouts = layouts.collect();
            (xkb.xkb_keymap_unref)(keymap);
            Some(Self(layouts))
        }
    }

    /// The keys to press, in order, with the one that gives the keysym last.
    pub fn keys(&self, keysym: Keysym, modifiers: Modifiers) -> Result<Vec<u32>> {
        let missing = || {
            Error::Unsupported(
                "This desktop can only press keys that are in the same place on each of the person's \
                 keyboard layouts, and one that is needed is not. Use set_value for such text."
                    .into(),
            )
        };
        // Apps look for a shortcut's letter on every layout, if the one in use has no Latin one there.
        let is_shortcut = modifiers.intersects(Modifiers::CONTROL | Modifiers::ALT);
        let find = |keysym: Keysym| {
            let stroke =
                *self.0.iter().find_map(|layout| layout.get(&keysym)).ok_or_else(missing)?;
            let agrees = |layout: &HashMap<Keysym, Stroke>| {
                let is_rival =
                    |(other, at): (&Keysym, &Stroke)| *at == stroke && other.raw() < 0x80;
                layout.get(&keysym) == Some(&stroke)
                    || (is_shortcut && !layout.iter().any(is_rival))
            };
            self.0.iter().all(agrees).then_some(stroke).ok_or_else(missing)
        };
        let (code, level) = find(keysym)?;
        let modifiers =
            modifiers | if level & 1 == 0 { Modifiers::empty() } else { Modifiers::SHIFT };
        let held =
            keysym::MODIFIERS.iter().filter(|row| modifiers.contains(row.0)).map(|row| row.1);
        let held = held.chain((level & 2 != 0).then_some(Keysym::ISO_Level3_Shift));
        held.map(|key| Ok(find(key)?.0)).chain([Ok(code)]).collect()
    }
}

fn strokes(keysym_at: impl Fn(Stroke) -> Option<Keysym>) -> HashMap<Keysym, Stroke> {
    let mut strokes = HashMap::new();
    for stroke in (0..4).flat_map(|level| CODES.map(move |code| (code, level))) {
        // The higher levels of other keys hang on Num Lock, Ctrl and the like.
        let is_plain = |keysym: &Keysym| {
            stroke.1 == 0 || matches!(keysym::to_key(*keysym), Some(desktop::Key::Char(_)))
        };
        if let Some(keysym) = keysym_at(stroke).filter(is_plain) {
            strokes.entry(keysym::canonical(keysym)).or_insert(stroke);
        }
    }
    strokes
}

/// Only the focused app is told, but the keyboard's light shows it.
pub fn caps_lock_is_on() -> bool {
    let lights = std::fs::read_dir("/sys/class/leds").into_iter().flatten().flatten();
    let mut caps =
        lights.filter(|light| light.file_name().as_encoded_bytes().ends_with(b"::capslock"));
    caps.any(|light| {
        std::fs::read(light.path().join("brightness")).is_ok_and(|level| !level.starts_with(b"0"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_two_layouts_a_shortcut_is_pressed_but_a_letter_is_not_guessed() {
        let layout = |letter| {
            [
                (letter, (31, 0)),
                (Keysym::Control_L, (29, 0)),
                (Keysym::exclam, (2, 1)),
                (Keysym::Shift_L, (42, 0)),
            ]
        };
        let both = Layout(vec![layout(Keysym::s).into(), layout(keysym::of_char('ы')).into()]);
        assert_eq!(both.keys(Keysym::s, Modifiers::CONTROL), Ok(vec![29, 31]));
        assert_eq!(both.keys(Keysym::exclam, Modifiers::empty()), Ok(vec![42, 2]));
        assert!(both.keys(Keysym::s, Modifiers::empty()).is_err());
    }

    #[test]
    fn a_shortcut_that_another_layout_would_turn_into_another_is_refused() {
        let layout = |a, q| {
            [
                (Keysym::a, (a, 0)),
                (Keysym::q, (q, 0)),
                (Keysym::s, (31, 0)),
                (Keysym::Control_L, (29, 0)),
            ]
        };
        let us_and_french = Layout(vec![layout(30, 16).into(), layout(16, 30).into()]);
        assert!(us_and_french.keys(Keysym::a, Modifiers::CONTROL).is_err());
        assert_eq!(us_and_french.keys(Keysym::s, Modifiers::CONTROL), Ok(vec![29, 31]));
    }
}
