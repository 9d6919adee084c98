//! Hears what changes in an app.
//!
//! WinEvents cost the app nothing and tell of windows and structure. UI Automation's events name
//! the node that changed, but subscribing waits on the app, so a watch starts without them if they
//! are slow to come.

use std::cell::OnceCell;
use std::time::Duration;

use desktop::{Change, Changes, Deadline, Error, Process, Result};
use windows::Win32::Foundation::HWND;
use windows::Win32::UI::Accessibility::{HWINEVENTHOOK, SetWinEventHook};
use windows::Win32::UI::WindowsAndMessaging::{OBJID_WINDOW, WINEVENT_OUTOFCONTEXT};
use windows::core::Owned;

use super::hooks::Pump;
use super::process::Opened;
use super::uia::Subscription;
use super::{hwnd, prepare};
use crate::backlog::{self, Inbox, Outbox};
use crate::events::{self, WinEvent};

const SUBSCRIBING: Duration = Duration::from_millis(250);

/// How often a waiting watch looks whether the app has ended, which raises no event if it is killed.
const PULSE: Duration = Duration::from_millis(100);

thread_local! {
    /// A hook has no argument for this.
    static WATCHING: OnceCell<(Outbox, Subscription)> = const { OnceCell::new() };
}

pub struct Watch {
    /// `None` once its end has been reported.
    app: Option<Opened>,
    inbox: Inbox,
    _pump: Pump,
}

impl Watch {
    pub fn start(app: Process, deadline: &Deadline) -> Result<Self> {
        prepare();
        let opened = Opened::exactly(&app)?;
        let (outbox, inbox) = backlog::new();
        let subscription = Subscription::start(app, outbox.clone(), &deadline.within(SUBSCRIBING))?;
        let pump = Pump::start(deadline, move || {
            WATCHING.with(|watching| drop(watching.set((outbox, subscription))));
            let (first, last, flags) = (events::FIRST, events::LAST, WINEVENT_OUTOFCONTEXT);
            // SAFETY: The callback has the right type, and the new hook has no other owner.
            let hook = unsafe {
                Owned::new(SetWinEventHook(first, last, None, Some(on_event), app.pid, 0, flags))
            };
            match hook.is_invalid() {
                true => Err(Error::Failed("Windows would not report the app's events.".into())),
                false => Ok(hook),
            }
        })?;
        Ok(Self { app: Some(opened), inbox, _pump: pump })
    }
}

impl Changes for Watch {
    fn next(&mut self, deadline: &Deadline) -> Option<Change> {
        loop {
            if self.app.take_if(|app| !app.is_running()).is_some() {
                return Some(Change::Window);
            }
            match self.inbox.take(&deadline.within(PULSE)) {
                Err(Error::TimedOut) if deadline.check().is_ok() => {}
                other => return other.ok(),
            }
        }
    }

    /// Waits for the app, though its events travel apart from the answer and may come later.
    fn catch_up(&mut self, deadline: &Deadline) -> Result<()> {
        let Some(app) = self.app.as_ref().filter(|app| app.check_reachable().is_ok()) else {
            return Ok(());
        };
        let windows = hwnd::screen()?.windows_of(app.process);
        windows.first().map_or(Ok(()), |window| hwnd::wait_until_idle(window.id, deadline))
    }
}

extern "system" fn on_event(
    _: HWINEVENTHOOK,
    kind: u32,
    window: HWND,
    object: i32,
    child: i32,
    _: u32,
    _: u32,
) {
    // A window that is gone no longer tells whether it was a top-level one.
    let of_toplevel = (object, child) == (OBJID_WINDOW.0, 0)
        && hwnd::toplevel_of(window).is_none_or(|toplevel| Some(toplevel) == hwnd::id(window));
    WATCHING.with(|watching| {
        let Some((outbox, subscription)) = watching.get() else { return };
        let Some(change) = WinEvent { kind, object, of_toplevel }.change(subscription.is_live())
        else {
            return;
        };
        if change == Change::Window {
            subscription.follow_windows();
        } else if kind == events::FOCUS {
            subscription.report_focus();
        }
        outbox.put(change);
    });
}
