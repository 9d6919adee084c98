//! Real input for one window: brings it to the front, checks before each event that the event will
//! reach it, and afterwards puts the pointer and the foreground back.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use desktop::{Button, Deadline, Error, Input, Interrupted, Point, Result, Window, WindowId};
use windows::Win32::UI::Input::KeyboardAndMouse::INPUT;
use windows::Win32::UI::WindowsAndMessaging::{
    HWND_TOP, IsIconic, SW_RESTORE, SWP_ASYNCWINDOWPOS, SWP_NOMOVE, SWP_NOSIZE,
    SetForegroundWindow, SetWindowPos, ShowWindowAsync,
};

use super::inject::{self, Layout};
use super::{Target, hwnd};
use crate::keys;

/// How long the window gets to come to the front, and the person to let go of their keys.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Hands {
    before: Mutex<Option<Before>>,
}

/// How things stood before the first action.
struct Before {
    foreground: Option<WindowId>,
    /// The windows that showed. A popup that is not among them is a menu that we opened.
    toplevels: Vec<WindowId>,
    /// The latest target.
    window: Window,
    /// Where the pointer was, and where we left it.
    pointer: Option<(Point, Point)>,
}

impl Hands {
    pub fn remember(&self, target: &Target) {
        let first = || Before {
            foreground: target.screen.foreground,
            toplevels: target.screen.toplevels.iter().map(|it| it.id).collect(),
            window: target.window.clone(),
            pointer: None,
        };
        self.before().get_or_insert_with(first).window = target.window.clone();
    }

    pub fn send(
        &self,
        target: &Target,
        input: &Input,
        deadline: &Deadline,
    ) -> Result<(), Interrupted> {
        target.toplevel.check_unblocked()?;
        let layout = Layout::of(target.toplevel.thread);
        // A chord that cannot be sent is refused before anything moves.
        let chord = match input {
            Input::Key(chord) => layout.events(&keys::chord(*chord, |it| layout.scan(it))?),
            _ => Vec::new(),
        };
        let mut run = Run { hands: self, window: &target.window, deadline, sent: 0 };
        // Input to a frozen app would wait in its queue and take effect at some later time.
        run.drain()?;
        let is_free = || inject::held_modifiers().is_empty() && !inject::is_button_held();
        poll(deadline, is_free, "The person is holding a key or button down.")?;
        self.remember(target);
        if run.check_front().is_err() {
            activate(target.window.id, deadline)?;
            // The window comes up only when its own thread has heard of it.
            hwnd::wait_until_idle(target.window.id, deadline)?;
        }
        let outcome = match input {
            Input::Click { at, button, count } => run.click(*at, *button, *count),
            Input::Drag { from, to } => run.drag(*from, *to),
            Input::Wheel { at, direction, notches } => {
                (0..*notches).try_for_each(|_| {
                    // Depending on a setting, the wheel goes to the window that has the focus.
                    run.check_front()?;
                    run.point(*at, &[inject::notch(*direction)])
                })
            }
            Input::Key(_) => run.press(&chord),
            Input::Text(text) => run.text(text, layout),
        };
        outcome.map_err(|cause| Interrupted { sent: run.sent, cause })?;
        // The input is in, however long the app now takes over it.
        let _ = run.drain();
        Ok(())
    }

    pub fn put_back(&self, deadline: &Deadline) {
        let mut remembered = self.before();
        let Some(before) = remembered.take() else { return };
        if before.pointer.is_none() && hwnd::foreground() == before.foreground {
            return;
        }
        let Ok(screen) = hwnd::screen() else { return };
        let mut popups = screen.popups_of(before.window.id);
        if popups.any(|it| !it.is_tooltip() && !before.toplevels.contains(&it.id)) {
            *remembered = Some(before);
            return;
        }
        // What the person has moved since stays where they put it.
        if let Some((home, left_at)) = before.pointer
            && inject::pointer() == Some(left_at)
        {
            let _ = inject::motion(home).and_then(|event| inject::send(&[event]));
        }
        let pid = |id: Option<WindowId>| Some(screen.get(id?)?.pid);
        let app = Some(before.window.app.pid);
        if pid(screen.foreground) == app
            && pid(before.foreground).is_some_and(|earlier| Some(earlier) != app)
            && let Some(earlier) = before.foreground
        {
            let _ = activate(earlier, deadline);
        }
    }

    fn before(&self) -> MutexGuard<'_, Option<Before>> {
        self.before.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One `send` under way.
struct Run<'a> {
    hands: &'a Hands,
    window: &'a Window,
    deadline: &'a Deadline,
    sent: usize,
}

impl Run<'_> {
    fn text(&mut self, text: &str, layout: Layout) -> Result<()> {
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            if character == '\r' && characters.peek() == Some(&'\n') {
                self.sent += 1;
                continue;
            }
            self.press(&layout.events(&keys::character(character)))?;
            // Keys that were queued ahead would land in any dialog that this one opens.
            if characters.peek().is_some() {
                self.drain()?;
            }
        }
        Ok(())
    }

    fn press(&mut self, events: &[INPUT]) -> Result<()> {
        self.check_front()?;
        inject::send(events)?;
        self.sent += 1;
        Ok(())
    }

    fn click(&mut self, at: Point, button: Button, count: u8) -> Result<()> {
        (0..count).try_for_each(|_| self.point(at, &inject::button(button)))
    }

    fn drag(&mut self, from: Point, to: Point) -> Result<()> {
        let [down, up] = inject::button(Button::Left);
        self.aim(to)?;
        self.point(from, &[down])?;
        let dragged = from.steps_to(to).try_for_each(|stop| {
            self.drain()?;
            self.move_to(stop).map(drop)
        });
        dragged.and_then(|()| self.drain()).and(inject::send(&[up]))
    }

    /// Sends pointer events at a point of window space.
    fn point(&mut self, at: Point, events: &[INPUT]) -> Result<()> {
        let motion = self.move_to(at)?;
        self.aim(at)?;
        // The motion goes again with the events, in case the person has nudged the mouse.
        inject::send(&[&[motion], events].concat())?;
        self.sent += 1;
        Ok(())
    }

    fn move_to(&self, at: Point) -> Result<INPUT> {
        let spot = self.aim(at)?;
        let (motion, home) = (inject::motion(spot)?, inject::pointer());
        if let Some(before) = self.hands.before().as_mut() {
            before.pointer = before.pointer.map(|(home, _)| home).or(home).map(|home| (home, spot));
        }
        inject::send(&[motion])?;
        // It stops short between monitors, or where an app confines it.
        poll(self.deadline, || inject::pointer() == Some(spot), "The pointer cannot go there.")?;
        Ok(motion)
    }

    /// The point on the screen, if a click there would reach the window or one of its popups.
    fn aim(&self, at: Point) -> Result<Point> {
        self.deadline.check()?;
        let screen = hwnd::screen()?;
        let spot = at.moved(screen.find(self.window)?.origin());
        match hwnd::under(spot).is_some_and(|id| screen.is_part_of(id, self.window.id)) {
            true => Ok(spot),
            false => Err(Error::Refused("Another window, or none, is at that point.".into())),
        }
    }

    fn check_front(&self) -> Result<()> {
        self.deadline.check()?;
        match hwnd::foreground() {
            Some(front) if front == self.window.id => Ok(()),
            Some(front) if hwnd::screen()?.is_part_of(front, self.window.id) => Ok(()),
            _ => Err(Error::Refused("Another window has taken the focus.".into())),
        }
    }

    /// Waits until the app has taken the input so far. A sent message overtakes queued input, so
    /// it takes one answer for the app to fetch the input and another for it to be done with it.
    fn drain(&self) -> Result<()> {
        (0..2).try_for_each(|_| hwnd::wait_until_idle(self.window.id, self.deadline))
    }
}

fn activate(id: WindowId, deadline: &Deadline) -> Result<()> {
    let window = hwnd::handle(id);
    // SAFETY: The calls take no pointer, fail cleanly on a dead handle, and wait on no app.
    unsafe {
        if IsIconic(window).as_bool() {
            let _ = ShowWindowAsync(window, SW_RESTORE);
        }
        // Only the source of the latest input event may choose the foreground window.
        inject::send(&[inject::nothing()])?;
        let _ = SetForegroundWindow(window);
        let is_front = || hwnd::foreground() == Some(id) && !IsIconic(window).as_bool();
        poll(deadline, is_front, "Windows did not let the window come to the front.")?;
        let _ = SetWindowPos(
            window,
            Some(HWND_TOP),
            0,
            0,
            0,
            0,
            SWP_NOMOVE | SWP_NOSIZE | SWP_ASYNCWINDOWPOS,
        );
    }
    Ok(())
}

/// For states that Windows announces to no thread without a message loop.
fn poll(deadline: &Deadline, holds: impl Fn() -> bool, otherwise: &str) -> Result<()> {
    let came = deadline.poll(PATIENCE, Duration::from_millis(2), || Ok(holds()))?;
    came.then_some(()).ok_or_else(|| Error::Refused(otherwise.to_owned()))
}
