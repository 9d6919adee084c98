//! A connection to the X server that gives up on a server that has stopped answering.

use std::io::{self, IoSlice};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use desktop::{Deadline, Error};
use rustix::event::{PollFd, PollFlags, Timespec};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt, EventMask, Window};
use x11rb::protocol::{ErrorKind, Event};
use x11rb::rust_connection::{DefaultStream, PollMode, RustConnection, Stream};
use x11rb::utils::RawFdContainer;

pub use crate::display::HangUp;
use crate::display::Refusal;
use crate::lock;
use crate::session::Session;

/// How long the server, or an app, may take to answer.
pub const PATIENCE: Duration = Duration::from_secs(2);

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        UTF8_STRING,
        WM_PROTOCOLS,
        _GTK_APPLICATION_ID,
        _GTK_FRAME_EXTENTS,
        _KDE_NET_WM_DESKTOP_FILE,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST_STACKING,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MODAL,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DND,
        _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_NOTIFICATION,
        _NET_WM_WINDOW_TYPE_SPLASH,
        _NET_WM_WINDOW_TYPE_TOOLTIP,
    }
}

pub type Result<T, E = Fault> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Fault {
    /// The connection is of no more use.
    Lost(ConnectionError),
    Other(Error),
}

impl From<ConnectionError> for Fault {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::UnsupportedExtension => Self::Other(Error::Unsupported(
                "This X server lacks an extension that is needed for that. deskhand uses XTEST, \
                 XKB, XInput, Composite, Damage, XFixes and RECORD."
                    .into(),
            )),
            error => Self::Lost(error),
        }
    }
}

impl From<ReplyOrIdError> for Fault {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::ConnectionError(error) => error.into(),
            ReplyOrIdError::IdsExhausted => Self::Lost(ConnectionError::InsufficientMemory),
            ReplyOrIdError::X11Error(error) => Self::Other(match error.error_kind {
                ErrorKind::Window | ErrorKind::Drawable => Error::Gone,
                kind => {
                    let request = error.request_name.unwrap_or("a request");
                    Error::Failed(format!("The X server refused {request} ({kind:?})."))
                }
            }),
        }
    }
}

impl From<ReplyError> for Fault {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Lost(error.into())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self::Other(refusal.into())
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Lost(cause) => {
                Error::NoDesktop(format!("The X server does not answer: {cause}."))
            }
            Fault::Other(error) => error,
        }
    }
}

/// Turns "that window is gone" into `None`.
pub fn unless_gone<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Fault::Other(Error::Gone)) => Ok(None),
        result => result.map(Some),
    }
}

pub struct Socket {
    stream: DefaultStream,
    patient: AtomicBool,
    /// The last write found the socket full.
    full: AtomicBool,
}

impl Socket {
    /// Whether it became ready in time.
    fn ready(&self, flags: PollFlags, time: Option<Duration>) -> io::Result<bool> {
        let time = time.and_then(|time| Timespec::try_from(time).ok());
        let poll = || rustix::event::poll(&mut [PollFd::new(&self.stream, flags)], time.as_ref());
        Ok(rustix::io::retry_on_intr(poll)? > 0)
    }
}

impl Stream for Socket {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        // x11rb polls before every request, even one that it only buffers.
        if mode.writable() && !self.full.load(Ordering::Relaxed) {
            return Ok(());
        }
        let flags = if mode.writable() { PollFlags::IN | PollFlags::OUT } else { PollFlags::IN };
        let time = (!self.patient.load(Ordering::Relaxed)).then_some(PATIENCE);
        if self.ready(flags, time)? { Ok(()) } else { Err(io::ErrorKind::TimedOut.into()) }
    }

    fn read(&self, buffer: &mut [u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.read(buffer, fds)
    }

    fn write(&self, buffer: &[u8], fds: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(buffer)], fds)
    }

    fn write_vectored(
        &self,
        parts: &[IoSlice],
        fds: &mut Vec<RawFdContainer>,
    ) -> io::Result<usize> {
        let written = self.stream.write_vectored(parts, fds);
        self.full.store(written.is_err(), Ordering::Relaxed);
        written
    }
}

pub type Conn = RustConnection<Socket>;

pub struct Link {
    pub conn: Conn,
    pub root: Window,
    pub screen: usize,
    pub atoms: Atoms,
}

impl Link {
    pub fn open(session: &Session, deadline: &Deadline) -> Result<Self> {
        let (greeted, screen) = greet(session, deadline)?;
        let socket = UnixStream::from(greeted.stream().as_fd().try_clone_to_owned()?);
        let (stream, _) = DefaultStream::from_unix_stream(socket)?;
        let socket = Socket { stream, patient: false.into(), full: false.into() };
        let conn = Conn::for_connected_stream(socket, greeted.setup().clone())
            .map_err(io::Error::other)?;
        let atoms = Atoms::new(&conn)?.reply()?;
        Ok(Self { root: conn.setup().roots[screen].root, conn, screen, atoms })
    }

    /// For a thread that only listens: waits have no limit until the returned value is dropped,
    /// which breaks the connection.
    pub fn listen_until_dropped(&self) -> Result<HangUp> {
        self.conn.stream().patient.store(true, Ordering::Relaxed);
        Ok(HangUp::of(&self.conn.stream().stream)?)
    }

    /// The next event, if one comes within `time`.
    pub fn event(&self, time: Duration) -> Result<Option<Event>> {
        self.conn.flush()?;
        if let Some(event) = self.conn.poll_for_event()? {
            return Ok(Some(event));
        }
        self.conn.stream().ready(PollFlags::IN, Some(time))?;
        Ok(self.conn.poll_for_event()?)
    }

    /// Returns once the server has carried out every request so far.
    pub fn sync(&self) -> Result<()> {
        self.conn.get_input_focus()?.reply()?;
        Ok(())
    }

    pub fn select(&self, window: Window, events: EventMask) -> Result<()> {
        let attributes = ChangeWindowAttributesAux::new().event_mask(events);
        self.conn.change_window_attributes(window, &attributes)?.ignore_error();
        Ok(())
    }

    /// Runs `work` while the server serves no other client, so that what it checks still holds when
    /// it acts. `work` must not wait for any of them.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.conn.grab_server()?;
        let result = work();
        self.conn.ungrab_server()?;
        self.conn.flush()?;
        result
    }
}

fn greet(session: &Session, deadline: &Deadline) -> Result<(RustConnection, usize)> {
    let session = session.clone();
    match deadline.within(PATIENCE).run(move |_| session.connect_x11()) {
        Err(Error::TimedOut) => Err(io::Error::from(io::ErrorKind::TimedOut).into()),
        greeted => Ok(greeted?),
    }
}

/// Something built on a connection of its own: made on first use, and again after a loss.
pub struct Lazy<T> {
    build: fn(Link) -> Result<T>,
    built: Mutex<Option<T>>,
}

impl<T> Lazy<T> {
    pub fn new(build: fn(Link) -> Result<T>) -> Self {
        Self { build, built: Mutex::new(None) }
    }

    pub fn with<R>(
        &self,
        session: &Session,
        deadline: &Deadline,
        work: impl FnOnce(&mut T) -> Result<R>,
    ) -> desktop::Result<R> {
        let mut slot = lock(&self.built);
        let mut built = match slot.take() {
            Some(built) => built,
            None => (self.build)(Link::open(session, deadline)?)?,
        };
        let result = work(&mut built);
        if !matches!(result, Err(Fault::Lost(_))) {
            *slot = Some(built);
        }
        Ok(result?)
    }
}
