//! Types text and presses chords, on any layout.
//!
//! Keys go in bursts. Each burst checks the focus, presses, releases and restores the locks in one
//! atomic step, so nothing is held between bursts, whatever ends the process.

use std::collections::HashMap;
use std::time::Duration;

use desktop::{Chord, Deadline, Error, Key, Modifiers, Point};
use x11rb::protocol::xinput::{self, GrabMode22, GrabOwner, GrabType};
use x11rb::protocol::xkb::{self, GetStateReply};
use x11rb::protocol::xproto::{
    ConnectionExt, GrabMode, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keycode, ModMask,
};
use xkeysym::Keysym;

use super::aim::{Aim, CORE_KEYBOARD, Sender};
use super::keymap::{Keymap, Stroke};
use super::link::{Fault, PATIENCE, Result};
use crate::display::{Clear, Refusal, idle, keysym};

const LONGEST_BURST: usize = 128;
/// An app that was answering a moment ago may be loading a font, or laying out a long text.
const BURST_TIME: Duration = Duration::from_secs(10);
/// An app that never rests is not waited for beyond this.
const NOTICE_TIME: Duration = Duration::from_millis(500);
/// The window manager's shortcut, but all it does is ask the target to close.
const CLOSE_WINDOW: Chord = Chord { modifiers: Modifiers::ALT, key: Key::Function(4) };

pub fn type_text(aim: &mut Aim, text: &str) -> Result<()> {
    let keysyms = keysym::of_text(text)?;
    with_keyboard(aim, |aim, keyboard| {
        while aim.sent < keysyms.len() {
            if aim.sent > 0 {
                keyboard.let_app_read(aim)?;
            }
            let burst = keysym::burst(&keysyms[aim.sent..], LONGEST_BURST);
            aim.sent += keyboard.send(aim, burst, |keyboard, layout, plan| {
                keyboard.type_burst(layout, plan).map(|()| Ok(plan.len()))
            })?;
        }
        Ok(())
    })
}

pub fn press(aim: &mut Aim, chord: Chord) -> Result<()> {
    with_keyboard(aim, |aim, keyboard| {
        let key = [Some(keysym::of_key(chord.key))];
        keyboard
            .send(aim, &key, |keyboard, layout, plan| keyboard.press_chord(layout, plan, chord))?;
        aim.sent = 1;
        Ok(())
    })
}

/// Gives borrowed keys back however `work` ends.
fn with_keyboard(
    aim: &mut Aim,
    work: impl FnOnce(&mut Aim, &mut Keyboard) -> Result<()>,
) -> Result<()> {
    let mut keyboard = Keyboard { sender: aim.sender, borrowed: false, unread: false };
    let result = work(aim, &mut keyboard);
    if !keyboard.borrowed {
        return result;
    }
    let read = match keyboard.unread {
        true => keyboard.let_app_read(aim),
        false => Ok(()),
    };
    aim.sender.link.atomically(|| keyboard.layout()?.map.write(&aim.sender.link))?;
    match read {
        Err(Fault::Other(Error::Gone)) => result,
        read => result.and(read),
    }
}

struct Keyboard<'a> {
    sender: &'a Sender,
    borrowed: bool,
    /// The last burst used borrowed keys, and the app may not have looked them up yet.
    unread: bool,
}

struct Layout {
    map: Keymap,
    state: GetStateReply,
    /// Num Lock if it is on. Other locks would change what a key gives, and are lifted.
    kept: ModMask,
    strokes: HashMap<Keysym, Stroke>,
}

impl Layout {
    /// A stroke for as many of the keysyms as there are spare keys for, and whether any is a spare.
    fn plan(&mut self, keysyms: &[Option<Keysym>]) -> Result<(Vec<Option<Stroke>>, bool)> {
        let mut spares = self.map.spares(self.state.locked_group.into(), self.kept);
        let (mut plan, mut borrows) = (Vec::new(), false);
        for keysym in keysyms {
            if let Some(missing) = keysym.filter(|keysym| !self.strokes.contains_key(keysym)) {
                let Some(stroke) = self.map.borrow(&mut spares, missing) else { break };
                self.strokes.insert(missing, stroke);
                borrows = true;
            }
            plan.push(keysym.map(|keysym| self.strokes[&keysym]));
        }
        if plan.is_empty() {
            let full = "The keyboard layout lacks a key that is needed, and has none to spare.";
            return Err(Error::Unsupported(full.into()).into());
        }
        Ok((plan, borrows))
    }
}

impl Keyboard<'_> {
    /// Has `strike` press the strokes of as many of the keysyms as can be had at once.
    fn send<T>(
        &mut self,
        aim: &Aim,
        keysyms: &[Option<Keysym>],
        strike: impl Fn(&Self, &Layout, &[Option<Stroke>]) -> Result<Clear<T>>,
    ) -> Result<T> {
        loop {
            let struck = aim.when_clear(|| {
                if let Err(obstacle) = aim.keys_arrive()? {
                    return Ok(Err(obstacle));
                }
                let mut layout = self.layout()?;
                let (plan, borrows) = layout.plan(keysyms)?;
                self.borrowed |= borrows;
                if !layout.map.is_written() {
                    return layout.map.write(&self.sender.link).map(|()| Ok(None));
                }
                self.unread = borrows;
                Ok(strike(self, &layout, &plan)?.map(Some))
            })?;
            match struck {
                Some(done) => return Ok(done),
                None => self.let_app_notice(aim)?,
            }
        }
    }

    /// Chromium hears of a new map on one connection and gets keys on another, so it would look a
    /// key that comes at once up in the old map. It has read both when it goes to sleep.
    fn let_app_notice(&mut self, aim: &Aim) -> Result<()> {
        self.let_app_read(aim)?;
        match idle::wait(aim.pid, &aim.deadline.within(NOTICE_TIME), || self.sender.link.sync()) {
            Err(Fault::Other(Error::TimedOut)) => Ok(()),
            rested => rested,
        }
    }

    /// An app looks a key up in the map as it is when the app gets round to it. So after borrowed
    /// keys this wait outlasts a cancel.
    fn let_app_read(&mut self, aim: &Aim) -> Result<()> {
        let read = aim.catch_up(&aim.deadline.within(BURST_TIME));
        if std::mem::take(&mut self.unread) && matches!(read, Err(Fault::Other(Error::Cancelled))) {
            aim.catch_up(&Deadline::after(PATIENCE))?;
        }
        read
    }

    fn layout(&self) -> Result<Layout> {
        // Apps see the map of the keyboard that was used last. Releasing a key that is not down makes
        // that XTEST's, and reaches no app.
        self.key(KEY_RELEASE_EVENT, 8)?;
        let map = Keymap::read(&self.sender.link)?;
        let state = self.sender.keyboard_state()?;
        let kept = state.locked_mods & map.mask(Keysym::Num_Lock);
        let strokes = map.strokes(state.locked_group.into(), kept);
        Ok(Layout { map, state, kept, strokes })
    }

    fn type_burst(&self, layout: &Layout, plan: &[Option<Stroke>]) -> Result<()> {
        let strokes: Vec<Stroke> = plan.iter().flatten().copied().collect();
        let mut runs = strokes.chunk_by(|a, b| (a.group, a.mods) == (b.group, b.mods));
        runs.try_for_each(|run| self.strike(layout, run))
    }

    fn press_chord(
        &self,
        layout: &Layout,
        plan: &[Option<Stroke>],
        chord: Chord,
    ) -> Result<Clear<()>> {
        let Some(mut stroke) = plan[0] else { return Ok(Ok(())) };
        for (_, key) in keysym::MODIFIERS.iter().filter(|row| chord.modifiers.contains(row.0)) {
            let mask = layout.map.mask(*key);
            if u16::from(mask) == 0 {
                let missing = "The keyboard layout lacks one of those modifiers.";
                return Err(Error::Unsupported(missing.into()).into());
            }
            stroke.mods |= mask;
        }
        // GNOME and KDE open their launcher on Super alone, in ways that no grab shows.
        let launcher = chord.key == Key::Modifier(Modifiers::SUPER);
        if launcher || chord != CLOSE_WINDOW && self.is_desktop_shortcut(stroke)? {
            return Ok(Err(Refusal::Shortcut));
        }
        if chord.key == Key::CapsLock {
            self.tap(stroke.keycode)
        } else {
            self.strike(layout, &[stroke])
        }
        .map(Ok)
    }

    /// Presses keys that need the same modifiers and group.
    ///
    /// The modifier keys go down for apps that follow them. Their bits are locked as well, since an
    /// option such as "Ctrl+Shift switches the layout" changes what pressing them does.
    fn strike(&self, layout: &Layout, run: &[Stroke]) -> Result<()> {
        let Stroke { group, mods, .. } = run[0];
        let before = (layout.state.locked_mods, u8::from(layout.state.locked_group));
        let modifiers = keysym::MODIFIERS.iter().map(|row| row.1).chain([Keysym::ISO_Level3_Shift]);
        let held: Vec<Keycode> = modifiers
            .filter(|modifier| mods.intersects(layout.map.mask(*modifier)))
            .filter_map(|modifier| Some(layout.strokes.get(&modifier)?.keycode))
            .collect();
        let relock = (mods, group) != before || u16::from(layout.state.latched_mods) != 0;
        held.iter().try_for_each(|keycode| self.key(KEY_PRESS_EVENT, *keycode))?;
        if relock {
            self.lock(mods, group)?;
        }
        run.iter().try_for_each(|stroke| self.tap(stroke.keycode))?;
        held.iter().rev().try_for_each(|keycode| self.key(KEY_RELEASE_EVENT, *keycode))?;
        if relock {
            self.lock(before.0, before.1)?;
        }
        Ok(())
    }

    fn lock(&self, mods: ModMask, group: u8) -> Result<()> {
        let (conn, all) = (&self.sender.link.conn, ModMask::from(0xffu16));
        xkb::latch_lock_state(conn, CORE_KEYBOARD, all, mods, true, group.into(), all, false, 0)?;
        Ok(())
    }

    fn tap(&self, keycode: Keycode) -> Result<()> {
        self.key(KEY_PRESS_EVENT, keycode)?;
        self.key(KEY_RELEASE_EVENT, keycode)
    }

    fn key(&self, event: u8, keycode: Keycode) -> Result<()> {
        self.sender.fake(event, keycode, Point::default())
    }

    /// A global shortcut is a grab on the root window, core or XInput, and two of a kind collide.
    fn is_desktop_shortcut(&self, Stroke { keycode, mods, .. }: Stroke) -> Result<bool> {
        let (conn, root, free) = (&self.sender.link.conn, self.sender.link.root, GrabMode::ASYNC);
        let core_taken = conn.grab_key(false, root, mods, keycode, free, free)?.check().is_err();
        conn.ungrab_key(keycode, root, mods)?;
        let (key, states, kind) = (u32::from(keycode), [u32::from(mods)], GrabType::KEYCODE);
        let (mode, owner) = (GrabMode22::ASYNC, GrabOwner::NO_OWNER);
        let device = xinput::Device::ALL_MASTER;
        let grab = xinput::xi_passive_grab_device(
            conn,
            0u32,
            root,
            0,
            key,
            device,
            kind,
            mode,
            free,
            owner,
            &[0],
            &states,
        )?;
        let xinput_taken = !grab.reply()?.modifiers.is_empty();
        xinput::xi_passive_ungrab_device(conn, root, key, device, kind, &states)?;
        Ok(core_taken || xinput_taken)
    }
}
