//! Turns an app's signals into reasons to read again.
//!
//! Signals wait in the socket until they are asked for, so watching takes no thread. Between
//! watches the connection is kept but subscribed to nothing.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use desktop::{Change, Changes, Deadline, Error, Process, Result};
use rustix::event::{EventfdFlags, PollFd, PollFlags, eventfd};
use zbus::Message;

use super::bus::interface::ACCESSIBLE;
use super::bus::{Connection, Object, PATIENCE, ROOT_PATH, wait};
use super::handle::Handle;
use super::registry::REGISTRY;
use crate::display::Subscription;
use crate::lock;

/// Past this many waiting changes, the rest count as lost.
const MAX_WAITING: usize = 4096;

/// Where a connection waits for the next watch.
pub type Spare = Arc<Mutex<Option<Connection>>>;

pub struct Watch {
    app: Process,
    signals: Option<Signals>,
    waiting: VecDeque<Change>,
    /// Readable once the display server has reported a window.
    bell: Arc<OwnedFd>,
    pub windows: Option<Subscription>,
}

struct Signals {
    connection: Connection,
    names: Vec<Arc<str>>,
    spare: Spare,
}

impl Watch {
    pub fn new(app: Process) -> Result<Self> {
        let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)
            .map_err(|cause| Error::Failed(format!("The app cannot be watched: {cause}.")))?;
        Ok(Self { app, signals: None, waiting: VecDeque::new(), bell: bell.into(), windows: None })
    }

    /// Reports a window, from any thread.
    pub fn bell(&self) -> Box<dyn Fn() + Send + Sync> {
        let bell = self.bell.clone();
        Box::new(move || {
            let _ = rustix::io::write(&bell, &1_u64.to_ne_bytes());
        })
    }

    /// Starts to take the signals of these bus names.
    pub fn subscribe(
        &mut self,
        address: &str,
        names: Vec<Arc<str>>,
        spare: Spare,
        deadline: &Deadline,
    ) -> Result<()> {
        let kept = lock(&spare).take();
        let is_new = kept.is_none();
        let mut connection = kept.map_or_else(|| Connection::to_bus(address, deadline), Ok)?;
        let mut awaited: Vec<_> =
            rules(&names).filter_map(|rule| connection.tell_bus("AddMatch", &rule)).collect();
        if is_new {
            // Toolkits send only what somebody has registered for.
            let registry = Object::new(REGISTRY, "/org/a11y/atspi/registry");
            for event in ["object:", "window:", "document:"] {
                let call = registry.method(REGISTRY, "RegisterEvent").build(&event);
                awaited.extend(call.map(|call| connection.queue(&call)));
            }
        }
        self.signals = Some(Signals { connection, names, spare });
        self.await_replies(awaited, deadline)?;
        if is_new {
            // An app that answers has heard of the registration; a frozen one hears of it first.
            let _ = self.catch_up(&deadline.within(Duration::from_millis(250)));
        }
        self.waiting.clear();
        Ok(())
    }

    fn await_replies(&mut self, mut serials: Vec<u32>, deadline: &Deadline) -> Result<()> {
        let deadline = deadline.within(PATIENCE);
        loop {
            self.take_in(&mut serials);
            match &self.signals {
                Some(signals) if !serials.is_empty() => {
                    wait([signals.connection.interest()], deadline.slice()?);
                }
                _ => return Ok(()),
            }
        }
    }

    /// Queues the changes that have arrived, and strikes out the calls that were answered.
    fn take_in(&mut self, awaited: &mut Vec<u32>) {
        let Some(Signals { connection, .. }) = &mut self.signals else { return };
        let mut received = connection.flush().and_then(|()| connection.receive());
        while let Ok(Some(message)) = received {
            if let Some(serial) = message.header().reply_serial() {
                awaited.retain(|awaited| *awaited != serial.get());
            } else if self.waiting.len() < MAX_WAITING {
                self.waiting.extend(change(self.app, &message));
            } else if self.waiting.back() != Some(&Change::Structure) {
                self.waiting.push_back(Change::Structure);
            }
            received = connection.receive();
        }
        if received.is_err() {
            self.signals = None;
            self.waiting.push_back(Change::Structure);
        }
    }
}

impl Changes for Watch {
    fn next(&mut self, deadline: &Deadline) -> Option<Change> {
        loop {
            if self.waiting.is_empty() {
                self.take_in(&mut Vec::new());
                if rustix::io::read(&self.bell, &mut [0; 8]).is_ok() {
                    self.waiting.push_back(Change::Window);
                }
            }
            if let Some(change) = self.waiting.pop_front() {
                return Some(change);
            }
            let signals = self.signals.as_ref().map(|signals| signals.connection.interest());
            let bell = PollFd::new(&self.bell, PollFlags::IN);
            wait(signals.into_iter().chain([bell]), deadline.slice().ok()?);
        }
    }

    fn catch_up(&mut self, deadline: &Deadline) -> Result<()> {
        let Some(Signals { connection, names, .. }) = &mut self.signals else { return Ok(()) };
        let ask = |name: &Arc<str>| {
            let call = Object::new(name, ROOT_PATH).method(ACCESSIBLE, "GetRole").build(&());
            Some(connection.queue(&call.ok()?))
        };
        let serials = names.iter().filter_map(ask).collect();
        self.await_replies(serials, deadline)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let Some(Signals { mut connection, names, spare }) = self.signals.take() else { return };
        for rule in rules(&names) {
            connection.tell_bus("RemoveMatch", &rule);
        }
        if connection.flush().is_ok() {
            *lock(&spare) = Some(connection);
        }
    }
}

fn rules(names: &[Arc<str>]) -> impl Iterator<Item = String> {
    names.iter().flat_map(|name| {
        let event = |kind| format!("sender='{name}',interface='org.a11y.atspi.Event.{kind}'");
        let left = format!("sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{name}'");
        [event("Object"), event("Window"), event("Document"), left]
    })
}

fn change(app: Process, signal: &Message) -> Option<Change> {
    let header = signal.header();
    let kind = header.interface()?.rsplit('.').next()?;
    let object = Object::new(header.sender()?, header.path()?);
    let body = signal.body();
    let (detail, on) = body.deserialize_ignore_signature::<(&str, i32)>().unwrap_or_default();
    Some(match (kind, header.member()?.as_str(), detail) {
        ("DBus", "NameOwnerChanged", _) | ("Window", "Create" | "Destroy" | "Close", _) => {
            Change::Window
        }
        ("DBus", ..) => return None,
        (_, "StateChanged", "focused") if on != 0 => Change::Focus(Handle::bare_key(app, object)),
        (_, "StateChanged", "focused" | "armed" | "pressed" | "active")
        | (_, "BoundsChanged" | "TextCaretMoved" | "VisibleDataChanged", _)
        | (_, "TextAttributesChanged" | "AttributesChanged" | "TextBoundsChanged", _)
        | ("Window", ..) => Change::Cosmetic,
        (_, "StateChanged", "showing" | "visible" | "defunct")
        | (_, "PropertyChange", "accessible-parent") => Change::Structure,
        (_, "StateChanged" | "PropertyChange" | "TextChanged" | "ValueChanged", _)
        | (_, "SelectionChanged" | "TextSelectionChanged" | "ActiveDescendantChanged", _) => {
            Change::Node(Handle::bare_key(app, object))
        }
        _ => Change::Structure,
    })
}
