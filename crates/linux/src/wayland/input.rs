//! Sends input through any compositor.
//!
//! Wayland has no way to check and act in one step, so the check comes before every single key and
//! press.

use std::time::Duration;

use desktop::{
    Button, Chord, Deadline, Direction, Error, Image, Input, Key, Modifiers, Point, Result,
};
use xkeysym::Keysym;

use crate::display::{Clear, Patience, Refusal, Target, idle, keysym, pace};

/// A compositor disconnects an app that lets too many events pile up.
const LONGEST_BURST: usize = 48;
const APP_WAIT: Duration = Duration::from_secs(2);

/// What libinput reports for one notch of a wheel.
pub const NOTCH: i32 = 15;

/// The kernel's codes.
const LEFT: u32 = 0x110;
const RIGHT: u32 = 0x111;
const MIDDLE: u32 = 0x112;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Keys,
    Pointer,
    Pixels,
}

/// What one kind of compositor can do with a native window.
pub trait Compositor: Send {
    /// Gets consent and devices. Comes before any other call.
    fn prepare(&mut self, need: Need, deadline: &Deadline) -> Result<()>;

    fn has_focus(&mut self, target: Target, deadline: &Deadline) -> Result<bool>;

    /// Asks for the window to be raised and focused, where that is allowed.
    fn activate(&mut self, target: Target, deadline: &Deadline) -> Result<()>;

    /// Whether the compositor may take this chord for itself.
    fn keeps(&mut self, chord: Chord, _deadline: &Deadline) -> Result<bool> {
        Ok(is_usual_shortcut(chord))
    }

    /// Fails unless every one of these can be typed with these modifiers.
    fn can_type(&self, keysyms: &[Keysym], modifiers: Modifiers) -> Result<()>;

    /// Announces the keysyms of the next taps.
    fn load(&mut self, _keysyms: &[Keysym]) -> Result<()> {
        Ok(())
    }

    fn tap(&mut self, keysym: Keysym, modifiers: Modifiers) -> Result<()>;

    /// Moves the pointer to a point of window space, and tells whether the window is under it.
    fn point_at(&mut self, target: Target, at: Point, deadline: &Deadline) -> Result<Clear<()>>;

    fn button(&mut self, code: u32, down: bool) -> Result<()>;

    fn notch(&mut self, direction: Direction) -> Result<()>;

    fn capture(&mut self, target: Target, deadline: &Deadline) -> Result<Image>;
}

/// No compositor tells which shortcuts it has. These are the ones that desktops usually take.
pub fn is_usual_shortcut(Chord { modifiers, key }: Chord) -> bool {
    let with_alt =
        matches!(key, Key::Tab | Key::Escape | Key::Char(' ' | '`') | Key::Function(..=3 | 5..));
    key == Key::Modifier(Modifiers::SUPER)
        || modifiers.contains(Modifiers::SUPER)
        || modifiers.contains(Modifiers::CONTROL | Modifiers::ALT)
        || modifiers.contains(Modifiers::ALT) && with_alt
}

fn is_chromium(pid: u32) -> bool {
    let program = std::fs::read_link(format!("/proc/{pid}/exe"));
    program.is_ok_and(|program| program.with_file_name("resources.pak").exists())
}

/// The axis, 0 for vertical, and the step along it.
pub fn axis(direction: Direction) -> (u32, i32) {
    match direction {
        Direction::Up => (0, -1),
        Direction::Down => (0, 1),
        Direction::Left => (1, -1),
        Direction::Right => (1, 1),
    }
}

pub struct Delivery<'a> {
    pub compositor: &'a mut dyn Compositor,
    pub target: Target<'a>,
    pub deadline: &'a Deadline,
    /// The input goes on with an earlier text.
    pub continues: bool,
    /// Characters or presses that have gone in.
    pub sent: usize,
}

impl Delivery<'_> {
    pub fn send(&mut self, input: &Input) -> Result<()> {
        let keys = matches!(input, Input::Text(_) | Input::Key(_));
        self.compositor.prepare(if keys { Need::Keys } else { Need::Pointer }, self.deadline)?;
        // A frozen app would act when it thaws, and a live one has to pick up any new device.
        self.catch_up()?;
        match *input {
            Input::Text(ref text) if text.is_empty() => self.focus(),
            Input::Text(ref text) => self.keys(&keysym::of_text(text)?, Modifiers::empty()),
            Input::Key(chord) if self.compositor.keeps(chord, self.deadline)? => {
                Err(Refusal::Shortcut.into())
            }
            Input::Key(chord) => self.keys(&[Some(keysym::of_key(chord.key))], chord.modifiers),
            Input::Click { at, button, count } => self.click(at, button, count),
            Input::Wheel { at, direction, notches } => self.turn_wheel(at, direction, notches),
            Input::Drag { from, to } => self.drag(from, to),
        }
    }

    fn keys(&mut self, keysyms: &[Option<Keysym>], modifiers: Modifiers) -> Result<()> {
        let pressed =
            |keysyms: &[Option<Keysym>]| keysyms.iter().flatten().copied().collect::<Vec<_>>();
        let is_wide = |keysym: &Keysym| keysym.key_char().is_some_and(|it| it.len_utf16() > 1);
        if keysyms.iter().flatten().any(is_wide) && is_chromium(self.target.pid) {
            let why = "On Wayland, Chromium and Electron drop emoji and other rare characters that come as keys.";
            return Err(Error::Unsupported(why.into()));
        }
        self.compositor.can_type(&pressed(keysyms), modifiers)?;
        while self.sent < keysyms.len() {
            if self.sent > 0 {
                self.catch_up()?;
            }
            let burst = keysym::burst(&keysyms[self.sent..], LONGEST_BURST);
            self.compositor.load(&pressed(burst))?;
            for keysym in burst {
                self.focus()?;
                keysym.map_or(Ok(()), |keysym| self.compositor.tap(keysym, modifiers))?;
                self.sent += 1;
            }
        }
        Ok(())
    }

    fn click(&mut self, at: Point, button: Button, count: u8) -> Result<()> {
        let code = match button {
            Button::Left => LEFT,
            Button::Middle => MIDDLE,
            Button::Right => RIGHT,
        };
        self.point_at(at)?;
        for _ in 0..count {
            if self.sent > 0 {
                std::thread::sleep(pace::BETWEEN_CLICKS);
            }
            let pressed = self.compositor.button(code, true);
            self.compositor.button(code, false).and(pressed)?;
            self.sent += 1;
        }
        Ok(())
    }

    fn turn_wheel(&mut self, at: Point, direction: Direction, notches: u32) -> Result<()> {
        for _ in 0..notches {
            if self.sent.is_multiple_of(LONGEST_BURST) {
                self.catch_up()?;
                self.point_at(at)?;
            }
            self.compositor.notch(direction)?;
            self.sent += 1;
        }
        Ok(())
    }

    fn drag(&mut self, from: Point, to: Point) -> Result<()> {
        self.point_at(to)?;
        self.point_at(from)?;
        let carried = self.compositor.button(LEFT, true).and_then(|()| {
            self.sent = 1;
            from.steps_to(to)
                .try_for_each(|at| self.point_at(at).map(|()| std::thread::sleep(pace::DRAG_STEP)))
        });
        if carried.is_err() {
            // Dropping it where it was picked up does the least.
            let _ = self.compositor.point_at(self.target, from, &Deadline::after(APP_WAIT));
        }
        self.compositor.button(LEFT, false).and(carried)
    }

    fn focus(&mut self) -> Result<()> {
        self.when_clear(|this| {
            let focused = this.compositor.has_focus(this.target, this.deadline)?;
            Ok(focused.then_some(()).ok_or(Refusal::NoFocus))
        })
    }

    fn point_at(&mut self, at: Point) -> Result<()> {
        self.when_clear(|this| this.compositor.point_at(this.target, at, this.deadline))
    }

    fn when_clear(&mut self, check: impl Fn(&mut Self) -> Result<Clear<()>>) -> Result<()> {
        let mut patience = Patience::new(self.deadline, self.sent == 0 && !self.continues)?;
        while let Err(obstacle) = check(self)? {
            patience.wait(obstacle, || self.compositor.activate(self.target, self.deadline))?;
        }
        Ok(())
    }

    fn catch_up(&self) -> Result<()> {
        idle::wait(self.target.pid, &self.deadline.within(APP_WAIT), || Ok::<_, Error>(()))
    }
}
