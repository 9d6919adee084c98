//! Puts the display server, accessibility and the session together as one `Desktop`.

use std::ops::Range;
use std::sync::OnceLock;

use desktop::{
    Action, App, Changes, Deadline, Desktop, Error, Gestures, Grant, Image, Input, Installed,
    Interrupted, Launch, Listen, Node, NodeKey, Performed, Point, Process, Read, Result, Seat,
    TextLine, Tree, Window,
};

use crate::apps::Apps;
use crate::atspi::{Accessibility, AppAccess};
use crate::display::{self, Display, Target, Toplevel};
use crate::session::{ScreenLock, Session};
use crate::{ocr, process};

const MODAL_WAIT: std::time::Duration = std::time::Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Options {
    /// `None` finds the user's desktop on first use.
    pub session: Option<Session>,
    /// The system may ask the person for consent.
    pub may_prompt: bool,
}

pub struct Linux {
    options: Options,
    parts: OnceLock<Parts>,
}

struct Parts {
    session: Session,
    display: Box<dyn Display>,
    accessibility: Accessibility,
    apps: Apps,
    screen_lock: ScreenLock,
}

impl Linux {
    /// Touches nothing.
    pub fn new(options: Options) -> Self {
        Self { options, parts: OnceLock::new() }
    }

    /// A desktop that was not found is looked for again the next time.
    fn parts(&self, deadline: &Deadline) -> Result<&Parts> {
        if let Some(parts) = self.parts.get() {
            return Ok(parts);
        }
        let session =
            self.options.session.clone().map_or_else(|| Session::discover(deadline), Ok)?;
        Ok(self.parts.get_or_init(|| Parts {
            display: display::open(&session, self.options.may_prompt),
            accessibility: Accessibility::new(&session),
            apps: Apps::new(&session),
            screen_lock: ScreenLock::new(&session),
            session,
        }))
    }

    fn with_app<T>(
        &self,
        app: Process,
        deadline: &Deadline,
        task: impl FnOnce(&mut AppAccess) -> Result<T>,
    ) -> Result<T> {
        let parts = self.parts(deadline)?;
        parts.accessibility.with(app, &*parts.display, deadline, task)
    }

    fn with_target<T, E: From<Error>>(
        &self,
        window: &Window,
        deadline: &Deadline,
        task: impl FnOnce(&dyn Display, Target) -> Result<T, E>,
    ) -> Result<T, E> {
        let parts = self.parts(deadline)?;
        if process::find(window.app.pid) != Some(window.app) {
            return Err(Error::Gone.into());
        }
        let describe = |deadline: &Deadline| {
            self.with_app(window.app, deadline, |app| app.described(window.id))
        };
        let id = Some(window.id).filter(|id| id.0 >> 48 == 0);
        task(&*parts.display, Target { pid: window.app.pid, id, describe: &describe })
    }
}

impl Desktop for Linux {
    fn seat(&self, deadline: &Deadline) -> Result<Seat> {
        Ok(self.parts(deadline)?.session.seat())
    }

    fn access(&self, prompt: bool, deadline: &Deadline) -> Result<Vec<Grant>> {
        let parts = self.parts(deadline)?;
        let missing = parts.accessibility.pids(deadline).err().map(|error| error.to_string());
        let mut grants = vec![Grant { name: "Accessibility", missing }];
        grants.extend(parts.display.access(prompt, deadline)?);
        Ok(grants)
    }

    fn is_locked(&self, deadline: &Deadline) -> Result<bool> {
        self.parts(deadline)?.screen_lock.is_locked(deadline)
    }

    fn running_apps(&self, deadline: &Deadline) -> Result<Vec<App>> {
        let Parts { display, accessibility, apps, .. } = self.parts(deadline)?;
        let windows = display.toplevels(deadline)?;
        let mut pids: Vec<_> = windows.iter().map(|window| window.pid).collect();
        if !display.lists_all_windows() {
            pids.extend(accessibility.pids(deadline)?);
        }
        let mut met = std::collections::HashSet::new();
        let app = |pid| {
            let process = process::find(pid)?;
            let mut own: Vec<_> = windows.iter().filter(|window| window.pid == pid).collect();
            own.sort_by_key(|window| window.transient_for.is_some());
            let classes: Vec<_> =
                own.iter().flat_map(|window| &window.classes).map(String::as_str).collect();
            let identity = apps.identity(&process, &classes);
            Some(App { process, identity, frontmost: own.iter().any(|window| window.active) })
        };
        Ok(pids.into_iter().filter(|pid| met.insert(*pid)).filter_map(app).collect())
    }

    fn installed_apps(&self, deadline: &Deadline) -> Result<Vec<Installed>> {
        Ok(self.parts(deadline)?.apps.installed())
    }

    fn lineage(&self, pid: u32) -> Vec<Process> {
        process::lineage(pid)
    }

    fn launch(&self, launch: &Launch, deadline: &Deadline) -> Result<Option<Process>> {
        self.parts(deadline)?.apps.launch(launch).map(Some)
    }

    fn windows(&self, app: &Process, deadline: &Deadline) -> Result<Vec<Window>> {
        let display = &self.parts(deadline)?.display;
        let mut listed = display.toplevels(deadline)?;
        listed.retain(|window| window.pid == app.pid);
        if process::find(app.pid) != Some(*app) {
            return Err(Error::Gone);
        }
        if listed.is_empty() && !display.lists_all_windows() {
            let mut windows = self.with_app(*app, deadline, |app| app.unlisted_windows())?;
            windows.sort_by_key(|(window, active)| (!window.modal, !active));
            return Ok(windows.into_iter().map(|(window, _)| window).collect());
        }
        if listed.len() > 1 && listed.iter().any(|window| window.wayland) {
            // No compositor tells which window is modal. An app that does not answer has none.
            let patience = deadline.within(MODAL_WAIT);
            let _ = self.with_app(*app, &patience, |app| app.mark_modal(&mut listed));
        }
        listed.sort_by_key(|window| (window.hidden, !window.modal, !window.active));
        let window = |Toplevel { id, title, modal, .. }| Window { id, app: *app, title, modal };
        Ok(listed.into_iter().map(window).collect())
    }

    fn read(&self, window: &Window, read: &Read, deadline: &Deadline) -> Result<Tree> {
        self.with_app(window.app, deadline, |app| app.read(window, read))
    }

    fn refresh(
        &self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
        deadline: &Deadline,
    ) -> Result<Vec<Option<Node>>> {
        match self.with_app(window.app, deadline, |app| app.refresh(window, keys, text)) {
            // The nodes went with their window.
            Err(Error::Gone) if process::find(window.app.pid) == Some(window.app) => {
                Ok(vec![None; keys.len()])
            }
            nodes => nodes,
        }
    }

    fn nodes_at(&self, window: &Window, point: Point, deadline: &Deadline) -> Result<Vec<NodeKey>> {
        self.with_app(window.app, deadline, |app| app.nodes_at(window, point))
    }

    fn perform(
        &self,
        window: &Window,
        node: &Node,
        action: &Action,
        deadline: &Deadline,
    ) -> Result<Performed> {
        self.with_app(window.app, deadline, |app| app.perform(window, node, action))
    }

    fn send(&self, window: &Window, input: &Input, deadline: &Deadline) -> Result<(), Interrupted> {
        self.with_target(window, deadline, |display, target| display.send(target, input, deadline))
    }

    fn put_back(&self, deadline: &Deadline) {
        if let Some(parts) = self.parts.get() {
            parts.display.put_back(deadline);
        }
    }

    fn capture(&self, window: &Window, deadline: &Deadline) -> Result<Image> {
        self.with_target(window, deadline, |display, target| display.capture(target, deadline))
    }

    fn recognize(&self, image: &Image, deadline: &Deadline) -> Result<Vec<TextLine>> {
        ocr::recognize(image, deadline)
    }

    fn watch(&self, app: &Process, deadline: &Deadline) -> Result<Box<dyn Changes>> {
        let parts = self.parts(deadline)?;
        parts.accessibility.watch(*app, &*parts.display, deadline)
    }

    fn listen(&self, listen: Listen, deadline: &Deadline) -> Result<Box<dyn Gestures>> {
        self.parts(deadline)?.display.listen(listen, deadline)
    }
}
