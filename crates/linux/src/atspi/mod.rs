//! Reads and operates apps through AT-SPI.
//!
//! Each app has connections and a lock of its own, so a frozen one holds up nobody else.

mod act;
mod bounds;
mod bus;
mod events;
mod frames;
mod handle;
mod lazy;
mod locate;
mod peer;
mod point;
mod read;
mod registry;
mod roles;
mod space;
mod states;
mod strays;
mod toolkit;
mod wayland;
mod window;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use desktop::{Changes, Deadline, Error, Process, Result};

use self::bus::{Connection, Link, PATIENCE};
use self::events::{Spare, Watch};
pub use self::locate::AppAccess;
use self::locate::Remembered;
use self::peer::Peer;
use self::registry::{Member, Registry};
use crate::display::Display;
use crate::session::Session;
use crate::{lock, process};

/// How many apps keep their connections.
const MAX_APPS: usize = 12;

pub struct Accessibility {
    session: Session,
    registry: Mutex<Option<Registry>>,
    /// The one that was used last comes first.
    apps: Mutex<Vec<Arc<App>>>,
}

struct App {
    process: Process,
    reach: Mutex<Reached>,
    spare: Spare,
}

#[derive(Default)]
struct Reached {
    peers: Vec<Peer>,
    windows: Remembered,
}

impl Accessibility {
    pub fn new(session: &Session) -> Self {
        Self { session: session.clone(), registry: Mutex::default(), apps: Mutex::default() }
    }

    /// The bus's address, and the name and pid of each app on it.
    fn census(&self, deadline: &Deadline) -> Result<(String, Vec<Member>)> {
        let mut kept = lock(&self.registry);
        let mut registry =
            kept.take().map_or_else(|| Registry::open(&self.session, deadline), Ok)?;
        let apps = registry.apps(deadline)?;
        Ok((kept.insert(registry).address.clone(), apps))
    }

    /// The processes that are on the bus. Waits on none of them.
    pub fn pids(&self, deadline: &Deadline) -> Result<Vec<u32>> {
        Ok(self.census(deadline)?.1.into_iter().map(|(_, pid)| pid).collect())
    }

    fn app(&self, process: Process) -> Arc<App> {
        let mut apps = lock(&self.apps);
        let app = match apps.iter().position(|app| app.process == process) {
            Some(index) => apps.remove(index),
            None => {
                apps.retain(|app| is_alive(app.process));
                Arc::new(App { process, reach: Mutex::default(), spare: Spare::default() })
            }
        };
        apps.insert(0, app.clone());
        apps.truncate(MAX_APPS);
        app
    }

    /// Brings the app's peers in line with the bus.
    fn find_peers(
        &self,
        process: Process,
        peers: &mut Vec<Peer>,
        deadline: &Deadline,
    ) -> Result<()> {
        let (address, mut names) = self.census(deadline)?;
        names.retain(|(_, pid)| *pid == process.pid);
        // A pid that was given out again may have been seen on the bus meanwhile.
        if !is_alive(process) {
            return Err(Error::Gone);
        }
        peers.retain(|peer| names.iter().any(|(name, _)| name == peer.link.name()));
        for (name, _) in names {
            if peers.iter().all(|peer| *peer.link.name() != name) {
                let bus = Connection::to_bus(&address, &deadline.within(PATIENCE))?;
                peers.push(Peer::new(process, Link::new(name, bus)));
            }
        }
        Ok(())
    }

    /// Does something with one app, which nobody else uses meanwhile.
    pub fn with<T>(
        &self,
        process: Process,
        display: &dyn Display,
        deadline: &Deadline,
        task: impl FnOnce(&mut AppAccess) -> Result<T>,
    ) -> Result<T> {
        if !is_alive(process) {
            return Err(Error::Gone);
        }
        let app = self.app(process);
        let reached = &mut *lock(&app.reach);
        reached.peers.iter().for_each(|peer| peer.link.start_afresh());
        let result =
            task(&mut AppAccess { accessibility: self, process, reached, display, deadline });
        if matches!(result, Err(Error::Gone))
            && reached.peers.iter().any(|peer| peer.link.is_broken())
        {
            *reached = Reached::default();
        }
        result.map_err(|error| if is_alive(process) { error } else { Error::Gone })
    }

    /// An app that is not on the bus reports only its windows.
    pub fn watch(
        &self,
        process: Process,
        display: &dyn Display,
        deadline: &Deadline,
    ) -> Result<Box<dyn Changes>> {
        let mut watch = Watch::new(process)?;
        watch.windows = Some(display.watch(process.pid, watch.bell(), deadline)?);
        let (address, apps) = match self.census(deadline) {
            Err(Error::NoDesktop(_)) => return Ok(Box::new(watch)),
            census => census?,
        };
        let names: Vec<_> =
            apps.into_iter().filter(|(_, pid)| *pid == process.pid).map(|(name, _)| name).collect();
        if !names.is_empty() {
            let patience = deadline.within(PATIENCE + Duration::from_millis(250));
            watch.subscribe(&address, names, self.app(process).spare.clone(), &patience)?;
        }
        Ok(Box::new(watch))
    }
}

fn is_alive(app: Process) -> bool {
    process::find(app.pid) == Some(app)
}
