//! The `Desktop` itself, over thin wrappers of the system's frameworks.
//!
//! Nothing here needs the main thread or its run loop. Those threads that call us have no
//! autorelease pool, so each entry that reaches Objective-C opens one.

mod access;
mod apps;
mod ax;
mod capture;
mod cf;
mod completion;
mod front;
mod input;
mod listen;
mod ocr;
mod process;
mod surfaces;
mod wake;
mod watch;

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use desktop::{
    Action, App, Changes, Deadline, Desktop, Error, Gestures, Grant, Image, Input, Installed,
    Interrupted, Launch, Listen, Node, NodeKey, Performed, Point, Process, Read, Result, Seat,
    TextLine, Tree, Window,
};
use objc2::rc::autoreleasepool;

use self::access::Permission;
use self::ax::Ax;
use crate::errors::AxError;
use crate::registry::Registry;
use crate::screen::Surface;
use crate::windows::{Listed, Target};
use crate::{actions, screen, tree, windows};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether `Desktop::access` may raise the system's permission prompts. Nothing else ever does.
    pub may_prompt: bool,
}

pub struct MacOs {
    options: Options,
    registry: Mutex<Registry<Ax>>,
    waker: wake::Waker,
    front: front::Front,
}

impl MacOs {
    /// Touches nothing.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            registry: Mutex::default(),
            waker: Default::default(),
            front: Default::default(),
        }
    }

    fn target(&self, window: &Window) -> Result<Target<Ax>> {
        let app = app_element(&window.app)?;
        let window = lock(&self.registry).element(window.app, window.id).ok_or(Error::Gone)?;
        Ok(Target { app, window })
    }

    /// Asks about a window. An app that ends meanwhile looks like one that does not answer.
    fn ask<T>(&self, window: &Window, ask: impl FnOnce(&Target<Ax>) -> Result<T>) -> Result<T> {
        autoreleasepool(|_| ask(&self.target(window)?)).map_err(|error| match error {
            Error::TimedOut if !process::is_running(&window.app) => Error::Gone,
            error => error,
        })
    }
}

impl Desktop for MacOs {
    fn seat(&self, _: &Deadline) -> Result<Seat> {
        Ok(Seat {
            lease_file: process::user_cache_folder()?.join("deskhand/lease"),
            private: false,
        })
    }

    fn access(&self, prompt: bool, _: &Deadline) -> Result<Vec<Grant>> {
        let prompt = prompt && self.options.may_prompt;
        Ok(Permission::ALL.map(|permission| permission.grant(prompt)).into())
    }

    fn is_locked(&self, _: &Deadline) -> Result<bool> {
        access::is_locked()
    }

    fn running_apps(&self, _: &Deadline) -> Result<Vec<App>> {
        autoreleasepool(|_| apps::running())
    }

    fn installed_apps(&self, deadline: &Deadline) -> Result<Vec<Installed>> {
        deadline.run(|_| Ok(autoreleasepool(|_| apps::installed())))
    }

    fn lineage(&self, pid: u32) -> Vec<Process> {
        process::lineage(pid)
    }

    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Option<Process>> {
        deadline.check()?;
        // Launch Services passes on our whole environment, and can only add to it.
        // SAFETY: macOS's own `getenv` and `unsetenv` share a lock, as do Rust's.
        unsafe { std::env::remove_var(desktop::API_KEY_VARIABLE) };
        match launch {
            Launch::Installed(id) => autoreleasepool(|_| apps::launch(id, deadline)),
            Launch::Command(command) => process::spawn(command),
        }
    }

    fn windows(&self, app: &Process, deadline: &Deadline) -> Result<Vec<Window>> {
        let listed =
            autoreleasepool(|_| app_element(app).map(|app| windows::list(&app, deadline)))?;
        let surfaces = surfaces::of_app(app.pid)?;
        let is_starting = || {
            !surfaces.iter().any(Surface::is_showing_window)
                && !autoreleasepool(|_| apps::has_launched(app.pid))
        };
        let listed = match listed {
            Err(AxError::CannotComplete) if !process::is_running(app) => return Err(Error::Gone),
            // It does not answer yet.
            Err(AxError::CannotComplete | AxError::Unsupported) if is_starting() => Vec::new(),
            listed => listed?,
        };
        let mut registry = lock(&self.registry);
        let window = |one: &Listed<Ax>| {
            let surface = windows::surface_of(one, &listed, &surfaces).map(|surface| surface.id);
            let id = registry.id_of(*app, &one.element, surface);
            Window { id, app: *app, title: one.title.clone(), modal: one.modal }
        };
        Ok(listed.iter().map(window).collect())
    }

    fn read(&self, window: &Window, read: &Read, deadline: &Deadline) -> Result<Tree> {
        self.ask(window, |target| self.waker.read(window.app, target, read, deadline))
    }

    fn refresh(
        &self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Option<Node>>> {
        match self.ask(window, |target| tree::refresh(target, keys, text, deadline)) {
            Err(Error::Gone) => Ok(vec![None; keys.len()]),
            nodes => nodes,
        }
    }

    fn nodes_at(&self, window: &Window, point: Point, deadline: &Deadline) -> Result<Vec<NodeKey>> {
        self.ask(window, |target| tree::nodes_at(target, point, deadline))
    }

    fn perform(
        &self,
        window: &Window,
        node: &Node,
        action: &Action,
        deadline: &Deadline,
    ) -> Result<Performed> {
        self.ask(window, |target| {
            let activate = || self.front.bring(window.app, target, deadline);
            actions::perform::<Ax>(node, action, &activate, deadline)
        })
    }

    fn send(&self, window: &Window, input: &Input, deadline: &Deadline) -> Result<(), Interrupted> {
        self.ask(window, |target| Ok(input::send(&self.front, window, target, input, deadline)))?
    }

    fn put_back(&self, deadline: &Deadline) {
        autoreleasepool(|_| self.front.put_back(deadline));
    }

    fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Image> {
        Permission::ScreenRecording.require()?;
        self.ask(window, |target| {
            let listed = windows::list(&target.app, deadline)?;
            let surfaces = surfaces::of_app(window.app.pid)?;
            let own = listed.iter().find(|one| one.element == target.window).ok_or(Error::Gone)?;
            let surface = windows::surface_of(own, &listed, &surfaces).ok_or_else(|| {
                let cause = "macOS does not tell which pixels are this window's. It may be \
                             minimized, moving, or lying exactly over another.";
                Error::Unsupported(cause.into())
            })?;
            let frames: Vec<_> = listed.iter().map(|one| one.frame).collect();
            capture::capture(surface, &screen::popups(&surfaces, surface, &frames), deadline)
        })
    }

    fn recognize(&self, image: &Image, deadline: &Deadline) -> Result<Vec<TextLine>> {
        let image = image.clone();
        deadline.run(|_| autoreleasepool(|_| ocr::recognize(image)))
    }

    fn watch(&self, app: &Process, deadline: &Deadline) -> Result<Box<dyn Changes>> {
        Ok(Box::new(watch::Watch::start(*app, app_element(app)?, deadline)?))
    }

    fn listen(&self, listen: Listen, deadline: &Deadline) -> Result<Box<dyn Gestures>> {
        Permission::Input.require()?;
        if listen == Listen::Gestures {
            Permission::Accessibility.require()?;
        }
        Ok(Box::new(listen::Listener::start(listen, deadline)?))
    }
}

/// An element holds only a pid, so the process is checked each time.
fn app_element(app: &Process) -> Result<Ax> {
    Permission::Accessibility.require()?;
    process::is_running(app).then(|| Ax::app(app.pid)).ok_or(Error::Gone)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
