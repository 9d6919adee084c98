//! Hears the person's keys, clicks and scrolls through low-level hooks.
//!
//! All input on the desktop waits for these callbacks, so they never wait on an app, and they find
//! a window as it is before the input reaches it. The identity of a printable key does not leave
//! the callback.

use std::cell::{Cell, RefCell};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use desktop::{Button, Deadline, Direction, Error, Gesture, GestureKind, Gestures, Listen};
use desktop::{Point, Result, WindowId};
use windows::Win32::Foundation::{LPARAM, LRESULT, WPARAM};
use windows::Win32::System::LibraryLoader::GetModuleHandleW;
use windows::Win32::UI::WindowsAndMessaging::{
    CallNextHookEx, HC_ACTION, HHOOK, HOOKPROC, KBDLLHOOKSTRUCT, LLKHF_EXTENDED, LLKHF_UP,
    MSLLHOOKSTRUCT, SetWindowsHookExW, WH_KEYBOARD_LL, WH_MOUSE_LL, WINDOWS_HOOK_ID,
    WM_LBUTTONDOWN, WM_MBUTTONDOWN, WM_MOUSEHWHEEL, WM_MOUSEWHEEL, WM_RBUTTONDOWN,
};
use windows::core::Owned;

use super::hooks::Pump;
use super::inject::{self, Layout, MARK};
use super::{Doing, hwnd, prepare};
use crate::keys::{ESCAPE, Heard};
use crate::screen::Toplevel;

/// The most gestures that wait to be asked for.
const BACKLOG: usize = 4096;
/// The usual `LowLevelHooksTimeout`. Past it the input goes on, and Windows may remove the hook
/// without a word.
const HOOK_TIMEOUT: Duration = Duration::from_millis(300);

// A hook has no argument for these.
thread_local! {
    static LISTEN: Cell<Listen> = const { Cell::new(Listen::Escape) };
    /// Dropped at the first gap, which makes `next` fail once it has given what came before.
    static GESTURES: RefCell<Option<SyncSender<Gesture>>> = const { RefCell::new(None) };
}

pub struct Listener {
    gestures: Receiver<Gesture>,
    _pump: Pump,
}

impl Listener {
    pub fn start(listen: Listen, deadline: &Deadline) -> Result<Self> {
        prepare();
        let (sender, gestures) = sync_channel(BACKLOG);
        let pump = Pump::start(deadline, move || {
            LISTEN.set(listen);
            GESTURES.set(Some(sender));
            let mouse = (listen == Listen::Gestures).then(|| hook(WH_MOUSE_LL, Some(on_mouse)));
            Ok((mouse.transpose()?, hook(WH_KEYBOARD_LL, Some(on_key))?))
        })?;
        Ok(Self { gestures, _pump: pump })
    }
}

impl Gestures for Listener {
    fn next(&mut self, deadline: &Deadline) -> Result<Option<Gesture>> {
        match deadline.receive(&self.gestures) {
            Ok(gesture) => Ok(Some(gesture)),
            Err(Error::TimedOut | Error::Cancelled) => Ok(None),
            Err(_) => {
                Err(Error::Failed("The input listener fell behind, and input was missed.".into()))
            }
        }
    }
}

fn hook(kind: WINDOWS_HOOK_ID, callback: HOOKPROC) -> Result<Owned<HHOOK>> {
    // SAFETY: The callback is the one for this kind of hook, and the new hook has no other owner.
    unsafe {
        GetModuleHandleW(None)
            .and_then(|module| SetWindowsHookExW(kind, callback, Some(module.into()), 0))
            .map(|hook| Owned::new(hook))
            .doing("listen to input")
    }
}

unsafe extern "system" fn on_key(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    // SAFETY: With `HC_ACTION`, `data` points to this structure for the length of the call.
    unsafe {
        if code == HC_ACTION as i32 {
            hear_key(&*(data.0 as *const KBDLLHOOKSTRUCT));
        }
        CallNextHookEx(None, code, message, data)
    }
}

unsafe extern "system" fn on_mouse(code: i32, message: WPARAM, data: LPARAM) -> LRESULT {
    // SAFETY: With `HC_ACTION`, `data` points to this structure for the length of the call.
    unsafe {
        if code == HC_ACTION as i32 {
            hear_mouse(message.0 as u32, &*(data.0 as *const MSLLHOOKSTRUCT));
        }
        CallNextHookEx(None, code, message, data)
    }
}

fn hear_key(event: &KBDLLHOOKSTRUCT) {
    let key = event.vkCode as u16;
    let only_escape = LISTEN.get() == Listen::Escape;
    if event.dwExtraInfo == MARK || event.flags.contains(LLKHF_UP) || only_escape && key != ESCAPE {
        return;
    }
    let (extended, held) = (event.flags.contains(LLKHF_EXTENDED), inject::held_modifiers());
    report(hwnd::foreground(), |window| {
        let cap = Layout::of(window.map_or(0, |it| it.thread)).cap(key);
        Heard { key, extended, held, cap }.gesture()
    });
}

fn hear_mouse(message: u32, event: &MSLLHOOKSTRUCT) {
    let is_forward = (event.mouseData >> 16) as i16 > 0;
    let (button, direction) = match message {
        _ if event.dwExtraInfo == MARK => return,
        WM_LBUTTONDOWN => (Button::Left, None),
        WM_MBUTTONDOWN => (Button::Middle, None),
        WM_RBUTTONDOWN => (Button::Right, None),
        WM_MOUSEWHEEL => {
            (Button::Middle, Some(if is_forward { Direction::Up } else { Direction::Down }))
        }
        WM_MOUSEHWHEEL => {
            (Button::Middle, Some(if is_forward { Direction::Right } else { Direction::Left }))
        }
        _ => return,
    };
    let spot = Point { x: event.pt.x, y: event.pt.y };
    report(hwnd::under(spot), |window| {
        let at = window.map_or(spot, |it| spot.relative_to(it.origin()));
        let scroll = direction.map(|direction| GestureKind::Scroll { at, direction });
        scroll.or(Some(GestureKind::Click { at, button }))
    });
}

/// `kind` gets the app's window that `receiver` is, or is a popup of.
fn report(receiver: Option<WindowId>, kind: impl FnOnce(Option<&Toplevel>) -> Option<GestureKind>) {
    let began = Instant::now();
    let screen = hwnd::screen().ok().filter(|_| began.elapsed() < HOOK_TIMEOUT);
    let window = screen.as_ref().and_then(|screen| screen.window_for(receiver?));
    let target = window.map(|it| (it.pid, it.id));
    let gesture = kind(window).map(|kind| Gesture { target, kind });
    GESTURES.with_borrow_mut(|gestures| {
        gestures.take_if(|sender| {
            gesture.is_some_and(|gesture| sender.try_send(gesture).is_err()) || screen.is_none()
        });
    });
}
