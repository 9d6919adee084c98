//! What the person has allowed, and whether they are at the screen.

use desktop::{Error, Grant, Result};
use objc2::rc::autoreleasepool;
use objc2_application_services::{
    AXIsProcessTrusted, AXIsProcessTrustedWithOptions, kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{CFBoolean, CFDictionary, CFString};
use objc2_core_graphics::{
    CGPreflightListenEventAccess, CGPreflightScreenCaptureAccess, CGRequestListenEventAccess,
    CGRequestScreenCaptureAccess, CGSessionCopyCurrentDictionary,
};

use super::{apps, cf};
use crate::errors::missing_grant;

#[derive(Clone, Copy)]
pub enum Permission {
    /// Reading, acting and sending input.
    Accessibility,
    ScreenRecording,
    /// Hearing the person's input.
    Input,
}

impl Permission {
    pub const ALL: [Self; 3] = [Self::Accessibility, Self::ScreenRecording, Self::Input];

    pub fn grant(self, prompt: bool) -> Grant {
        let (name, pane) = match self {
            Self::Accessibility => ("Accessibility", "Accessibility"),
            Self::ScreenRecording => ("Screen Recording", "Screen Recording"),
            Self::Input => ("Input", "Input Monitoring"),
        };
        let granted = self.is_granted() || prompt && self.ask();
        let explain = || missing_grant(pane, autoreleasepool(|_| apps::host_name()).as_deref());
        Grant { name, missing: (!granted).then(explain) }
    }

    /// Comes before each use, since using a framework without its grant would raise a prompt.
    pub fn require(self) -> Result<()> {
        self.grant(false).missing.map_or(Ok(()), |cause| Err(Error::Permission(cause)))
    }

    fn is_granted(self) -> bool {
        match self {
            // SAFETY: It has no preconditions.
            Self::Accessibility => unsafe { AXIsProcessTrusted() },
            Self::ScreenRecording => CGPreflightScreenCaptureAccess(),
            Self::Input => CGPreflightListenEventAccess(),
        }
    }

    /// Raises the prompt and does not wait for its answer.
    fn ask(self) -> bool {
        match self {
            // SAFETY: The key is the framework's constant, and its value is a boolean as documented.
            Self::Accessibility => unsafe {
                let options = CFDictionary::from_slices(
                    &[kAXTrustedCheckOptionPrompt],
                    &[CFBoolean::new(true)],
                );
                AXIsProcessTrustedWithOptions(Some(options.as_opaque()))
            },
            Self::ScreenRecording => CGRequestScreenCaptureAccess(),
            Self::Input => CGRequestListenEventAccess(),
        }
    }
}

/// Also true while another user has the screen.
pub fn is_locked() -> Result<bool> {
    let session = CGSessionCopyCurrentDictionary().ok_or_else(no_desktop)?;
    let flag = |key| cf::Record(&session).number(&CFString::from_static_str(key));
    // The first key is in no header. It is there only while the screen is locked.
    Ok(flag("CGSSessionScreenIsLocked") == Some(1.0)
        || flag("kCGSSessionOnConsoleKey") == Some(0.0))
}

/// Whether macOS hides all keys from listeners, as it does while a password field has the focus.
pub fn hides_keys() -> bool {
    // This key is in no header either.
    let key = CFString::from_static_str("kCGSSessionSecureInputPID");
    let pid = CGSessionCopyCurrentDictionary().and_then(|it| cf::Record(&it).number(&key));
    pid.is_some_and(|pid| pid != 0.0)
}

pub fn no_desktop() -> Error {
    let cause = "deskhand is not running in a graphical login session. Start it from an app on the \
                 Mac's own screen.";
    Error::NoDesktop(cause.into())
}
