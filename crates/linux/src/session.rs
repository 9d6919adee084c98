//! Which desktop deskhand is on: its display, its buses and the environment of its apps.

pub(crate) mod bus;
mod discover;
mod lock;
pub(crate) mod xauthority;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use desktop::{Deadline, Error, Result, Seat};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use x11rb::reexports::x11rb_protocol::parse_display::{ParsedDisplay, parse_display};
use x11rb::rust_connection::{DefaultStream, RustConnection};

pub use lock::ScreenLock;

use crate::headless::Folder;

/// The variables that say where a desktop is.
pub const VARIABLES: [&str; 5] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

const CONNECT_TIME: Duration = Duration::from_secs(5);

/// A desktop, as the whole environment of a program that runs on it.
#[derive(Clone)]
pub struct Session {
    vars: BTreeMap<OsString, OsString>,
}

impl Session {
    /// The desktop that these variables name, with no search for what they leave out.
    pub fn from_vars(
        vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        Self { vars: vars.into_iter().map(|(name, value)| (name.into(), value.into())).collect() }
    }

    /// The desktop that our environment names or, where it names none, this user's own.
    pub fn discover(deadline: &Deadline) -> Result<Self> {
        Self::from_vars(std::env::vars_os()).complete(deadline)
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(OsStr::new(name))?.to_str().filter(|value| !value.is_empty())
    }

    pub fn vars(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.vars.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }

    pub fn display(&self) -> Option<&str> {
        self.var("DISPLAY")
    }

    pub fn xauthority(&self) -> Option<PathBuf> {
        self.path("XAUTHORITY").or_else(|| Some(self.path("HOME")?.join(".Xauthority")))
    }

    pub fn wayland_socket(&self) -> Option<PathBuf> {
        let name = self.path("WAYLAND_DISPLAY")?;
        Some(self.path("XDG_RUNTIME_DIR").unwrap_or_default().join(name))
    }

    pub fn bus_address(&self) -> Option<&str> {
        self.var("DBUS_SESSION_BUS_ADDRESS")
    }

    /// Where this is `None`, `org.a11y.Bus` on the session bus knows the address.
    pub fn accessibility_bus_address(&self) -> Option<&str> {
        self.var("AT_SPI_BUS_ADDRESS")
    }

    /// A command that runs on this desktop.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.vars).env_remove(desktop::API_KEY_VARIABLE);
        command
    }

    pub fn seat(&self) -> Seat {
        if let Some(folder) = Folder::of(self) {
            return Seat { lease_file: folder.lease_file(), private: true };
        }
        let name = match (self.parsed_display(), self.wayland_socket()) {
            (Some(display), _) => format!("x11-{}-{}", display.host, display.display),
            (None, socket) => format!("wayland-{}", socket.unwrap_or_default().display()),
        };
        let file = format!("{}.lease", name.replace('/', "-"));
        Seat { lease_file: self.lease_folder().join(file), private: false }
    }

    /// A new connection to the X server, and the number of its screen.
    pub fn connect_x11(&self) -> Result<(RustConnection, usize)> {
        let name = self.display().ok_or_else(|| Error::NoDesktop("DISPLAY is not set.".into()))?;
        let unusable = |cause: &str| {
            Error::NoDesktop(format!(
                "The X display {name} cannot be used: {cause}. Pass the DISPLAY and XAUTHORITY of \
                 a running desktop, or make a private one with `deskhand headless -- COMMAND` or \
                 `mcp --headless`."
            ))
        };
        let display = self.parsed_display().ok_or_else(|| unusable("that is no display name"))?;
        let file = self.xauthority().unwrap_or_default();
        Deadline::after(CONNECT_TIME)
            .run(move |_| Ok(open_display(&display, &file)))
            .map_err(|_| unusable("its server does not answer"))?
            .map_err(|cause| unusable(&cause))
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.vars.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The folders that hold desktop entries and the like, the first one winning.
    pub(crate) fn data_folders(&self) -> Vec<PathBuf> {
        let home = || Some(self.path("HOME")?.join(".local/share"));
        let shared = self.var("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share");
        let own = self.path("XDG_DATA_HOME").or_else(home);
        let folders = own.into_iter().chain(std::env::split_paths(shared));
        folders.filter(|folder| folder.is_absolute()).collect()
    }

    /// The file that [`Self::command`] would run.
    pub(crate) fn find_program(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let program = program.as_ref();
        let is_path = program.components().count() > 1;
        let folders = if is_path { "." } else { self.var("PATH").unwrap_or("/bin:/usr/bin") };
        std::env::split_paths(folders).map(|folder| folder.join(program)).find(|file| {
            file.metadata().is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
        })
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.vars.insert(name.into(), value.into());
    }

    pub(crate) fn set_default(&mut self, name: &str, value: impl Into<OsString>) {
        if self.path(name).is_none() {
            self.set(name, value);
        }
    }

    fn parsed_display(&self) -> Option<ParsedDisplay> {
        parse_display(Some(self.display()?)).ok()
    }

    /// Chosen without the environment, which differs between hosts on one desktop.
    fn lease_folder(&self) -> PathBuf {
        if let Some(runtime) = standard_runtime_folder() {
            return runtime.join("deskhand");
        }
        let shared = PathBuf::from(format!("/tmp/deskhand-{}", user()));
        match (shared.symlink_metadata(), self.path("HOME")) {
            (Ok(found), Some(home)) if found.uid() != user() => home.join(".cache/deskhand"),
            _ => shared,
        }
    }
}

/// The environment may hold secrets, so it is never printed.
impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(VARIABLES.map(|name| (name, self.var(name)))).finish()
    }
}

fn open_display(display: &ParsedDisplay, file: &Path) -> Result<(RustConnection, usize), String> {
    let (stream, (family, address)) = display
        .connect_instruction()
        .find_map(|address| DefaultStream::connect(&address).ok())
        .ok_or("no X server is running there")?;
    let cookie = xauthority::read(file)
        .into_iter()
        .find(|cookie| cookie.opens(family, &address, display.display));
    let (scheme, secret) =
        cookie.map(|cookie| (xauthority::SCHEME.to_vec(), cookie.secret)).unwrap_or_default();
    let screen = display.screen.into();
    RustConnection::connect_to_stream_with_auth_info(stream, screen, scheme, secret)
        .map(|connection| (connection, screen))
        .map_err(|cause| format!("it refused the connection ({})", cause.to_string().trim()))
}

/// Waits for one slice of the deadline at most.
pub(crate) fn is_readable(source: &impl AsFd, deadline: &Deadline) -> Result<bool> {
    let slice = Timespec::try_from(deadline.slice()?).ok();
    Ok(poll(&mut [PollFd::new(source, PollFlags::IN)], slice.as_ref()) == Ok(1))
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub(crate) fn is_ours(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.uid() == user())
}

fn standard_runtime_folder() -> Option<PathBuf> {
    Some(PathBuf::from(format!("/run/user/{}", user()))).filter(|folder| is_ours(folder))
}

pub(crate) fn x11_socket(display: u16) -> PathBuf {
    PathBuf::from(format!("/tmp/.X11-unix/X{display}"))
}
