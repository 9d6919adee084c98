//! A thread that holds hooks and pumps the messages through which Windows calls them.

use std::sync::mpsc::sync_channel;

use desktop::{Deadline, Result};
use windows::Win32::Foundation::{LPARAM, WPARAM};
use windows::Win32::System::Threading::GetCurrentThreadId;
use windows::Win32::UI::WindowsAndMessaging::{
    GetMessageW, MSG, PM_NOREMOVE, PeekMessageW, PostThreadMessageW, WM_QUIT,
};

use crate::worker;

/// Dropping it ends the thread, and with it the hooks.
pub struct Pump {
    thread: u32,
}

impl Pump {
    /// `install` runs on the new thread and gives whatever removes the hooks when dropped.
    pub fn start<H>(
        deadline: &Deadline,
        install: impl FnOnce() -> Result<H> + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(1);
        worker::spawn(move || {
            let mut message = MSG::default();
            // SAFETY: `message` outlives the call, which gives this thread its queue.
            let thread = unsafe {
                let _ = PeekMessageW(&mut message, None, 0, 0, PM_NOREMOVE);
                GetCurrentThreadId()
            };
            let _hooks = match install() {
                Ok(hooks) => hooks,
                Err(error) => return drop(sender.send(Err(error))),
            };
            // If the caller has given up, the pump is dropped and the loop ends at once.
            drop(sender.send(Ok(Self { thread })));
            drop(sender);
            // SAFETY: `message` outlives each call.
            while unsafe { GetMessageW(&mut message, None, 0, 0) }.0 > 0 {}
        })?;
        deadline.receive(&receiver)?
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        // SAFETY: The message carries nothing, and the thread lives until it gets it.
        let _ = unsafe { PostThreadMessageW(self.thread, WM_QUIT, WPARAM(0), LPARAM(0)) };
    }
}
