//! Wayland sessions: XWayland's windows through X11, and native ones as far as the compositor allows.
//!
//! A native window that the compositor does not list has a window space of its own kind: it starts
//! at the corner of the window's accessible frame.

mod input;
mod library;
mod pipewire;
mod place;
mod portal;
mod sway;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use desktop::{Deadline, Error, Gestures, Grant, Image, Input, Interrupted, Listen, Rect, Result};

use self::input::{Compositor, Delivery, Need};
pub use self::place::frame_corner;
pub use self::portal::offer::version as portal_version;
use self::portal::{Ask, Portal, offer};
use self::sway::{Ipc, NATIVE, Sway};
use crate::display::{Display, Subscription, Target, Toplevel, Typing};
use crate::lock;
use crate::session::Session;
use crate::x11::X11;

pub struct Wayland {
    session: Session,
    ask: Ask,
    xwayland: Option<X11>,
    route: OnceLock<Route>,
    typing: Typing,
}

enum Route {
    /// Windows are listed on a connection that input does not hold up.
    Sway {
        windows: Mutex<Ipc>,
        sway: Box<Mutex<Sway>>,
    },
    Portal(Box<Mutex<Portal>>),
}

/// Tries as much of input as needs no event and no prompt, and says what it saw.
pub fn try_input(session: &Session, deadline: &Deadline) -> Result<&'static str> {
    if let Some(ipc) = Ipc::find(session) {
        Sway::new(session, ipc).prepare(Need::Keys, deadline)?;
        return Ok("sway took a virtual keyboard, and offers a pointer.");
    }
    offer::check_input(session, deadline)?;
    Ok("The portal offers a keyboard and a pointer, once the person consents.")
}

impl Wayland {
    pub fn new(session: &Session, may_prompt: bool) -> Self {
        Self {
            session: session.clone(),
            ask: if may_prompt { Ask::Once } else { Ask::Never },
            xwayland: session.display().map(|_| X11::beside_wayland(session)),
            route: OnceLock::new(),
            typing: Typing::default(),
        }
    }

    fn route(&self) -> &Route {
        self.route.get_or_init(|| match Ipc::find(&self.session) {
            Some(ipc) => Route::Sway {
                windows: ipc.another().into(),
                sway: Box::new(Sway::new(&self.session, ipc).into()),
            },
            None => Route::Portal(Box::new(Portal::new(&self.session, self.ask).into())),
        })
    }

    fn compositor(&self) -> MutexGuard<'_, dyn Compositor + 'static> {
        match self.route() {
            Route::Sway { sway, .. } => lock::<dyn Compositor>(&**sway),
            Route::Portal(portal) => lock::<dyn Compositor>(&**portal),
        }
    }

    /// XWayland, if the window is one of its.
    fn x11_of(&self, target: Target) -> Option<&X11> {
        self.xwayland.as_ref().filter(|_| target.id.is_some_and(|id| id.0 & NATIVE == 0))
    }

    /// Native apps work on when XWayland is gone.
    fn ask_xwayland<T>(&self, question: impl FnOnce(&X11) -> Result<T>) -> Result<Option<T>> {
        match self.xwayland.as_ref().map(question) {
            Some(Err(Error::NoDesktop(_))) => Ok(None),
            answer => answer.transpose(),
        }
    }
}

impl Display for Wayland {
    fn access(&self, prompt: bool, deadline: &Deadline) -> Result<Vec<Grant>> {
        let check = |need, ask| match self.route() {
            Route::Sway { .. } => wire::socket(&self.session).map(drop),
            Route::Portal(portal) => lock(portal).agree(need, ask, deadline),
        };
        let grant = |name, checked: Result<()>| Grant {
            name,
            missing: checked.err().map(|why| why.to_string()),
        };
        // One dialog asks for both.
        let input = grant("Input", check(Need::Keys, if prompt { Ask::Again } else { Ask::Never }));
        Ok(vec![grant("Screen Recording", check(Need::Pixels, Ask::Never)), input])
    }

    fn toplevels(&self, deadline: &Deadline) -> Result<Vec<Toplevel>> {
        let mut windows = self.ask_xwayland(|x11| x11.toplevels(deadline))?.unwrap_or_default();
        if let Route::Sway { windows: ipc, .. } = self.route() {
            windows.extend(lock(ipc).tree()?.toplevels());
            windows.sort_by_key(|window| !window.active);
        }
        Ok(windows)
    }

    fn lists_all_windows(&self) -> bool {
        matches!(self.route(), Route::Sway { .. })
    }

    fn popups(&self, window: &Toplevel, deadline: &Deadline) -> Result<Vec<Rect>> {
        if window.wayland {
            return Ok(Vec::new());
        }
        Ok(self.ask_xwayland(|x11| x11.popups(window, deadline))?.unwrap_or_default())
    }

    fn send(&self, target: Target, input: &Input, deadline: &Deadline) -> Result<(), Interrupted> {
        let continues = self.typing.continues(target, input);
        if let Some(x11) = self.x11_of(target) {
            // sway answers an X11 request for the focus by marking the window urgent.
            if !continues && matches!(self.route(), Route::Sway { .. }) {
                let mut compositor = self.compositor();
                compositor.prepare(Need::Keys, deadline)?;
                compositor.activate(target, deadline)?;
            }
            return x11.send(target, input, deadline);
        }
        let mut delivery =
            Delivery { compositor: &mut *self.compositor(), target, deadline, continues, sent: 0 };
        delivery.send(input).map_err(|cause| Interrupted { sent: delivery.sent, cause })
    }

    // No compositor tells where the pointer was, or whether a menu is open that giving the focus back
    // would close. So both stay where the input left them.
    fn put_back(&self, deadline: &Deadline) {
        self.typing.end();
        self.xwayland.iter().for_each(|x11| x11.put_back(deadline));
    }

    fn capture(&self, target: Target, deadline: &Deadline) -> Result<Image> {
        if let Some(x11) = self.x11_of(target) {
            return x11.capture(target, deadline);
        }
        let mut compositor = self.compositor();
        compositor.prepare(Need::Pixels, deadline)?;
        compositor.capture(target, deadline)
    }

    /// On GNOME and KDE only the apps announce native windows, through accessibility.
    fn watch(
        &self,
        pid: u32,
        changed: Box<dyn Fn() + Send + Sync>,
        deadline: &Deadline,
    ) -> Result<Subscription> {
        let changed = Arc::new(changed);
        let announcer = || {
            let changed = changed.clone();
            move || changed()
        };
        let x11 = self.ask_xwayland(|x11| x11.watch(pid, Box::new(announcer()), deadline))?;
        Ok(match self.route() {
            Route::Sway { windows, .. } => {
                Box::new((x11, sway::watch::start(lock(windows).another(), pid, announcer())?))
            }
            Route::Portal(_) => Box::new(x11),
        })
    }

    fn listen(&self, _listen: Listen, _deadline: &Deadline) -> Result<Box<dyn Gestures>> {
        Err(Error::Unsupported(
            "Wayland shows no program the input that goes to another, so deskhand can neither record \
             nor see Esc here. Both work in an X11 session."
                .into(),
        ))
    }
}
