//! The X11 display server.
//!
//! Questions, input and captures each have a connection, so that one that waits for an app holds
//! up no other.

mod addressee;
mod aim;
mod capture;
mod keyboard;
mod keymap;
mod link;
mod listen;
mod ping;
mod pointer;
mod put_back;
mod repaint;
mod watch;
mod windows;

use std::sync::{Mutex, MutexGuard};

use desktop::{Deadline, Error, Gestures, Grant, Image, Input, Interrupted, Listen, Rect, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::Window;

use self::aim::{Aim, Sender, wait_until};
use self::capture::Camera;
use self::link::{Lazy, Link, PATIENCE};
use self::put_back::Before;
use crate::display::{Display, Subscription, Target, Toplevel, Typing};
use crate::lock;
use crate::session::Session;

pub struct X11 {
    session: Session,
    questions: Lazy<Link>,
    sender: Lazy<Sender>,
    camera: Lazy<Camera>,
    before: Mutex<Before>,
    typing: Typing,
    beside_wayland: bool,
}

impl X11 {
    pub fn new(session: &Session) -> Self {
        Self {
            session: session.clone(),
            questions: Lazy::new(Ok),
            sender: Lazy::new(Sender::new),
            camera: Lazy::new(Camera::new),
            before: Mutex::default(),
            typing: Typing::default(),
            beside_wayland: false,
        }
    }

    /// XWayland, which knows nothing of the native windows that may lie over its own.
    pub fn beside_wayland(session: &Session) -> Self {
        Self { beside_wayland: true, ..Self::new(session) }
    }

    fn before(&self) -> MutexGuard<'_, Before> {
        lock(&self.before)
    }

    fn deliver(&self, aim: &mut Aim, input: &Input) -> link::Result<()> {
        let (sender, link) = (aim.sender, &aim.sender.link);
        while link.conn.poll_for_event()?.is_some() {}
        if link.surface(aim.window)?.about.pid != aim.pid {
            return Err(Error::Gone.into());
        }
        // A frozen app would act on the input whenever it thaws.
        aim.catch_up(&aim.deadline.within(PATIENCE))?;
        self.before().note_active(link, aim.pid)?;
        let pointer = sender.pointer()?;
        let result = match *input {
            Input::Text(ref text) if text.is_empty() => {
                return aim.when_clear(|| aim.keys_arrive());
            }
            Input::Text(ref text) => return keyboard::type_text(aim, text),
            Input::Key(chord) => return keyboard::press(aim, chord),
            Input::Click { at, button, count } => pointer::click(aim, at, button, count),
            Input::Wheel { at, direction, notches } => {
                pointer::turn_wheel(aim, at, direction, notches)
            }
            Input::Drag { from, to } => pointer::drag(aim, from, to),
        };
        if let Some(left) = sender.last_move.take() {
            self.before().note_pointer(pointer, left);
            // Or whatever comes next would overtake the click.
            wait_until(&aim.deadline.within(PATIENCE), || Ok(!sender.button_is_down()?))?;
        }
        result
    }
}

fn window_of(target: Target) -> Result<Window> {
    let unlisted = || Error::Unsupported("The X server does not list this window.".into());
    target.id.and_then(|id| id.0.try_into().ok()).ok_or_else(unlisted)
}

impl Display for X11 {
    fn access(&self, _prompt: bool, deadline: &Deadline) -> Result<Vec<Grant>> {
        let grant = |name, ready: Result<()>| match ready {
            Err(Error::Unsupported(why)) => Ok(Grant { name, missing: Some(why) }),
            ready => ready.map(|()| Grant { name, missing: None }),
        };
        Ok(vec![
            grant("Screen Recording", self.camera.with(&self.session, deadline, |_| Ok(())))?,
            grant("Input", self.sender.with(&self.session, deadline, |sender| sender.link.sync()))?,
        ])
    }

    fn toplevels(&self, deadline: &Deadline) -> Result<Vec<Toplevel>> {
        self.questions.with(&self.session, deadline, |link| link.toplevels())
    }

    fn lists_all_windows(&self) -> bool {
        true
    }

    fn popups(&self, window: &Toplevel, deadline: &Deadline) -> Result<Vec<Rect>> {
        let find = |link: &mut Link| link.popups_of(window.id.0 as Window, window.pid);
        let popups = self.questions.with(&self.session, deadline, find)?;
        Ok(popups.into_iter().map(|popup| popup.about.surface).collect())
    }

    fn send(&self, target: Target, input: &Input, deadline: &Deadline) -> Result<(), Interrupted> {
        let (window, mut sent) = (window_of(target)?, 0);
        let continues = self.typing.continues(target, input);
        let result = self.sender.with(&self.session, deadline, |sender| {
            let (pid, clicks_need_focus) = (target.pid, self.beside_wayland);
            let mut aim =
                Aim { sender, window, pid, clicks_need_focus, deadline, continues, sent: 0 };
            let delivered = self.deliver(&mut aim, input);
            sent = aim.sent;
            match delivered {
                Err(lost @ link::Fault::Lost(_)) => Err(lost),
                delivered => sender.link.sync().and(delivered),
            }
        });
        result.map_err(|cause| Interrupted { sent, cause })
    }

    fn put_back(&self, deadline: &Deadline) {
        self.typing.end();
        if self.beside_wayland || self.before().is_empty() {
            return;
        }
        let restore = |sender: &mut Sender| self.before().restore(sender, deadline);
        if let Err(error) = self.sender.with(&self.session, deadline, restore) {
            tracing::debug!(%error, "could not put the pointer and the active window back");
        }
    }

    fn capture(&self, target: Target, deadline: &Deadline) -> Result<Image> {
        let window = window_of(target)?;
        self.camera
            .with(&self.session, deadline, |camera| camera.capture(window, target.pid, deadline))
    }

    fn watch(
        &self,
        pid: u32,
        changed: Box<dyn Fn() + Send + Sync>,
        deadline: &Deadline,
    ) -> Result<Subscription> {
        Ok(Box::new(watch::start(Link::open(&self.session, deadline)?, pid, changed)?))
    }

    fn listen(&self, listen: Listen, deadline: &Deadline) -> Result<Box<dyn Gestures>> {
        let open = || Link::open(&self.session, deadline);
        Ok(Box::new(listen::Listener::start(open()?, open()?, listen)?))
    }
}
