//! The checks that need more than the `Desktop` trait offers on Linux.

use std::process::{Command, Stdio};

use desktop::{App, Button, Desktop, Error, Input, Window};
use linux::probe::{self, Probe};
use linux::session::Session;

use super::{Finding, checks, patience};

pub fn name() -> String {
    match Session::discover(&patience()) {
        Ok(session) => match session.wayland_socket() {
            Some(socket) => format!("Wayland at {}", socket.display()),
            None => format!("X11 display {}", session.display().unwrap_or_default()),
        },
        Err(cause) => cause.to_string(),
    }
}

/// Whether the environment names a desktop, or the user has one.
pub fn is_expected() -> bool {
    Session::discover(&patience()).is_ok()
}

pub fn capture(desktop: &dyn Desktop, apps: &[App]) -> Result<Finding, Finding> {
    let Some((_probe, window)) = own_window(desktop)? else {
        return checks::capture(desktop, apps);
    };
    let image = desktop.capture(&window, &patience()).map_err(Finding::failed)?;
    let is_right = |pixel: &&[u8]| pixel[..3].iter().all(|&shade| shade == 0xff);
    Ok(match image.pixels.chunks_exact(4).filter(is_right).count() * 2 > image.pixels.len() / 4 {
        true => Finding::ok("Captured a window of deskhand's own."),
        false => Finding::failed("A capture had the wrong colours. Use a 24-bit display."),
    })
}

pub fn input(desktop: &dyn Desktop) -> Result<Finding, Finding> {
    let session = Session::discover(&patience()).map_err(Finding::failed)?;
    if session.wayland_socket().is_some() {
        let seen = probe::wayland_input(&session, &patience()).map_err(Finding::warning)?;
        return Ok(Finding::ok(format!("{seen} No input was sent.")));
    }
    let Some((probe, window)) = own_window(desktop)? else { return checks::untried_input(desktop) };
    let click = Input::Click { at: Probe::AREA.centre(), button: Button::Left, count: 1 };
    let inputs = [click, Input::Text("d".into())];
    let sent = inputs.iter().try_for_each(|input| desktop.send(&window, input, &patience()));
    let arrived = sent.map_err(|it| it.cause).and_then(|()| probe.wait_for_input(&patience()));
    desktop.put_back(&patience());
    match arrived {
        Ok(()) => Ok(Finding::ok("A click and a key reached a window of deskhand's own.")),
        Err(Error::TimedOut) => Err(Finding::failed(
            "Input did not arrive. Close any open menu or program that holds the keyboard.",
        )),
        Err(cause) => Err(Finding::failed(cause)),
    }
}

/// `None` on Wayland, and while the screen is locked.
fn own_window(desktop: &dyn Desktop) -> Result<Option<(Probe, Window)>, Finding> {
    let deadline = &patience();
    let open = || {
        let session = Session::discover(deadline)?;
        if session.wayland_socket().is_some() || desktop.is_locked(deadline)? {
            return Ok(None);
        }
        let probe = Probe::open(&session, deadline)?;
        let us = *desktop.lineage(std::process::id()).first().ok_or(Error::Gone)?;
        // The window manager lists a window some time after it has shown it.
        loop {
            match desktop.windows(&us, deadline)?.pop() {
                Some(window) => return Ok(Some((probe, window))),
                None => std::thread::sleep(deadline.slice()?),
            }
        }
    };
    open().map_err(|cause: Error| Finding::failed(format!("A test window did not show. {cause}")))
}

pub fn portal() -> Result<Finding, Finding> {
    let session = Session::discover(&patience()).map_err(Finding::failed)?;
    if session.wayland_socket().is_none() {
        return Ok(Finding::skipped("X11 needs none."));
    }
    Ok(match probe::portal_version(&session, &patience()) {
        Some(version) => Finding::ok(format!("RemoteDesktop version {version} answers.")),
        None => Finding::warning(
            "No RemoteDesktop portal answers. GNOME needs the package xdg-desktop-portal-gnome \
             and KDE xdg-desktop-portal-kde; sway and its kin need none.",
        ),
    })
}

pub fn headless() -> Finding {
    let trial = std::env::current_exe().and_then(|us| {
        let mut command = Command::new(&us);
        command.args(["headless", "--"]).arg(us).arg("--version").stdin(Stdio::null()).output()
    });
    match trial {
        Ok(output) if output.status.success() => {
            Finding::ok("A private desktop started and ended.")
        }
        Ok(output) => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            Finding::warning(complaint.trim().trim_start_matches("deskhand: "))
        }
        Err(cause) => Finding::warning(format!("deskhand cannot run itself: {cause}.")),
    }
}
