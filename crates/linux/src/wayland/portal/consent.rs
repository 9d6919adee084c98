//! Asks the person, through the RemoteDesktop portal, for input and the screen.
//!
//! No call waits for the person for long: the question stays open, and a later call picks up the
//! answer.

use std::collections::HashMap;
use std::time::Duration;

use desktop::{Deadline, Error, Rect, Result};
use zbus::export::serde::Serialize;
use zbus::{DynamicType, ObjectPath, OwnedObjectPath, OwnedVariant, Variant};

use super::inbox::Inbox;
use super::token::TokenFile;
use crate::session::Session;
use crate::session::bus::{Bus, Object};
use crate::wayland::input::Need;

const NAME: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
pub const REMOTE_DESKTOP: Object = [NAME, PATH, "org.freedesktop.portal.RemoteDesktop"];
pub const SCREEN_CAST: Object = [NAME, PATH, "org.freedesktop.portal.ScreenCast"];

pub const KEYBOARD: u32 = 1;
pub const POINTER: u32 = 2;
const MONITORS: u32 = 1;
const UNTIL_REVOKED: u32 = 2;

/// For a step that needs no person.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// For an answer that may come without a dialog, from a restored token.
const FIRST_WAIT: Duration = Duration::from_secs(1);
const ASKED_WAIT: Duration = Duration::from_secs(5);

pub type Options<'a> = HashMap<&'a str, Variant<'a>>;
type Results = HashMap<String, OwnedVariant>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    Never,
    /// Unless the person has said no.
    Once,
    Again,
}

/// What the person has granted.
#[derive(Clone, PartialEq, Eq)]
pub struct Granted {
    pub session: OwnedObjectPath,
    devices: u32,
    pub screens: Vec<Screen>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Screen {
    /// Its PipeWire node.
    pub node: u32,
    /// In screen space; at the origin unless `placed`.
    pub area: Rect,
    pub placed: bool,
}

enum State {
    Unasked,
    Waiting { session: OwnedObjectPath, closed: Inbox, answer: Inbox, had_token: bool },
    Granted { granted: Granted, closed: Inbox },
    Declined,
}

pub struct Consent {
    state: State,
    token: TokenFile,
    requests: u32,
}

pub fn failed(cause: zbus::Error) -> Error {
    Error::Permission(format!(
        "The desktop portal does not work ({cause}). Input and images on this desktop need \
         xdg-desktop-portal with a back end that offers RemoteDesktop."
    ))
}

impl Granted {
    pub fn covers(&self, need: Need) -> Result<()> {
        let (given, what) = match need {
            Need::Keys => (self.devices & KEYBOARD != 0, "remote interaction"),
            Need::Pointer => (self.devices & POINTER != 0, "remote interaction"),
            Need::Pixels => (!self.screens.is_empty(), "sharing the screen"),
        };
        let declined =
            || Error::Permission(format!("The person declined {what}. request_access asks again."));
        given.then_some(()).ok_or_else(declined)
    }

    fn is_whole(&self) -> bool {
        [Need::Keys, Need::Pointer, Need::Pixels].into_iter().all(|need| self.covers(need).is_ok())
    }
}

impl Consent {
    pub fn new(session: &Session) -> Self {
        Self { state: State::Unasked, token: TokenFile::of(session), requests: 0 }
    }

    /// For when the portal has lost our session without saying so.
    pub fn forget(&mut self) {
        self.state = State::Unasked;
    }

    pub fn get(&mut self, bus: &Bus, ask: Ask, deadline: &Deadline) -> Result<Granted> {
        self.hear(&Deadline::after(Duration::ZERO))?;
        let is_due = match (&self.state, ask) {
            (State::Unasked, Ask::Once) | (State::Unasked | State::Declined, Ask::Again) => true,
            (State::Granted { granted, .. }, Ask::Again) if !granted.is_whole() => {
                let _ = bus.call(
                    [NAME, &granted.session, "org.freedesktop.portal.Session"],
                    "Close",
                    &(),
                );
                // Or it would restore the same half.
                self.token.take();
                true
            }
            _ => false,
        };
        if is_due {
            self.state = self.start(bus, deadline)?;
        }
        match ask {
            Ask::Again => self.hear(&deadline.within(ASKED_WAIT.min(deadline.remaining() / 2)))?,
            Ask::Once if is_due => self.hear(&deadline.within(FIRST_WAIT))?,
            _ => {}
        }
        let text = match &self.state {
            State::Granted { granted, .. } => return Ok(granted.clone()),
            State::Unasked => {
                "This desktop wants the person's consent for input and images. request_access asks for it."
            }
            State::Waiting { had_token: false, .. } => {
                "deskhand is waiting for consent: the person has to answer the desktop's dialog. Try again then."
            }
            State::Waiting { had_token: true, .. } => {
                "deskhand is waiting for consent: the desktop did not accept the saved one, and is asking the person again. Try again then."
            }
            State::Declined => {
                "The person declined or ended remote control of this desktop. request_access asks again."
            }
        };
        Err(Error::Permission(text.into()))
    }

    /// Takes in the person's answer, or their ending of the session.
    fn hear(&mut self, deadline: &Deadline) -> Result<()> {
        let ended = |closed: &mut Inbox| closed.next(&Deadline::after(Duration::ZERO)).is_ok();
        self.state = match std::mem::replace(&mut self.state, State::Unasked) {
            State::Waiting { session, closed, mut answer, had_token } => {
                match response(&mut answer, deadline) {
                    Ok(Some(results)) => {
                        State::Granted { granted: self.accept(session, results), closed }
                    }
                    Ok(None) => State::Declined,
                    Err(Error::TimedOut | Error::Cancelled) => {
                        State::Waiting { session, closed, answer, had_token }
                    }
                    Err(error) => return Err(error),
                }
            }
            state => state,
        };
        if let State::Granted { closed, .. } | State::Waiting { closed, .. } = &mut self.state
            && ended(closed)
        {
            self.token.take();
            self.state = State::Declined;
        }
        Ok(())
    }

    fn accept(&self, session: OwnedObjectPath, mut results: Results) -> Granted {
        if let Some(Err(error)) =
            field::<String>(&mut results, "restore_token").map(|it| self.token.keep(&it))
        {
            tracing::warn!(%error, "could not keep the portal's restore token");
        }
        let streams: Vec<(u32, Results)> = field(&mut results, "streams").unwrap_or_default();
        let screens = streams.into_iter().map(|(node, mut about)| {
            let position: Option<(i32, i32)> = field(&mut about, "position");
            let ((x, y), (width, height)) =
                (position.unwrap_or_default(), field(&mut about, "size").unwrap_or_default());
            Screen { node, area: Rect { x, y, width, height }, placed: position.is_some() }
        });
        Granted {
            session,
            screens: screens.collect(),
            devices: field(&mut results, "devices").unwrap_or(0),
        }
    }

    fn start(&mut self, bus: &Bus, deadline: &Deadline) -> Result<State> {
        let step = |mut answer: Inbox| match response(&mut answer, &deadline.within(PATIENCE)) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => Err(failed(zbus::Error::Failure("it refused to set up a session".into()))),
            Err(Error::TimedOut) => Err(failed(zbus::Error::Failure("it does not answer".into()))),
            Err(error) => Err(error),
        };
        let (name, path) = self.handle(bus, "session");
        let session = ObjectPath::try_from(path.as_str()).map_err(failed)?;
        let closed = signal(bus, &path, "Closed")?;
        let options = Options::from([("session_handle_token", name.into())]);
        step(self.request(bus, REMOTE_DESKTOP, "CreateSession", options, |options| (options,))?)?;

        let token = self.token.take();
        let had_token = token.is_some();
        let mut options = Options::from([
            ("types", (KEYBOARD | POINTER).into()),
            ("persist_mode", UNTIL_REVOKED.into()),
        ]);
        options.extend(token.map(|token| ("restore_token", token.into())));
        step(self.request(bus, REMOTE_DESKTOP, "SelectDevices", options, |options| {
            (&session, options)
        })?)?;

        let options = Options::from([("types", MONITORS.into()), ("multiple", true.into())]);
        step(
            self.request(bus, SCREEN_CAST, "SelectSources", options, |options| {
                (&session, options)
            })?,
        )?;
        let answer = self.request(bus, REMOTE_DESKTOP, "Start", Options::new(), |options| {
            (&session, "", options)
        })?;
        Ok(State::Waiting { session: session.into_owned().into(), closed, answer, had_token })
    }

    /// Calls a method whose answer comes as a signal.
    fn request<'a, B: Serialize + DynamicType>(
        &mut self,
        bus: &Bus,
        object: Object,
        method: &str,
        mut options: Options<'a>,
        body: impl FnOnce(Options<'a>) -> B,
    ) -> Result<Inbox> {
        let (name, path) = self.handle(bus, "request");
        let answer = signal(bus, &path, "Response")?;
        options.insert("handle_token", name.into());
        bus.call(object, method, &body(options)).map_err(failed)?;
        Ok(answer)
    }

    /// A new name for a request or session, and the path that the portal will give it.
    fn handle(&mut self, bus: &Bus, kind: &str) -> (String, String) {
        self.requests += 1;
        let sender = bus.unique_name().trim_start_matches(':').replace('.', "_");
        let name = format!("deskhand{}", self.requests);
        let path = format!("{PATH}/{kind}/{sender}/{name}");
        (name, path)
    }
}

fn signal(bus: &Bus, path: &str, member: &str) -> Result<Inbox> {
    Inbox::open(bus, &format!("type='signal',path='{path}',member='{member}'")).map_err(failed)
}

/// `None` for a refusal.
fn response(answer: &mut Inbox, deadline: &Deadline) -> Result<Option<Results>> {
    let (code, results): (u32, Results) =
        answer.next(deadline)?.body().deserialize().map_err(failed)?;
    Ok((code == 0).then_some(results))
}

fn field<T: TryFrom<OwnedVariant>>(results: &mut Results, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}
