//! Fills in the variables that an agent's host left out, from this user's own places.
//!
//! A variable that is set is never replaced, so a dead display stays an error. A socket is tried
//! only if it is this user's, or the system's and this user holds a cookie for it.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use desktop::{Deadline, Error, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use super::bus::{self, Bus};
use super::{Session, VARIABLES, is_ours, standard_runtime_folder, user, x11_socket, xauthority};
use crate::headless::Folder;

const PATIENCE: Duration = Duration::from_secs(2);

const SYSTEMD: [&str; 3] =
    ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"];

/// What else apps need to know about the desktop.
const DESCRIPTION: [&str; 7] = [
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
    "XDG_DATA_DIRS",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "LANG",
    "LANGUAGE",
];

impl Session {
    /// This session with whatever it lacks filled in.
    pub fn complete(mut self, deadline: &Deadline) -> Result<Self> {
        // A host that strips the environment must not lead us out of a private desktop.
        if let Some(private) = Folder::around_us().and_then(|folder| folder.addresses())
            && (!self.names_a_desktop() || self.has_display_of(&private))
        {
            self.adopt(&private);
            return Ok(self);
        }
        let lacks_cookies = self.display().is_some() && self.path("XAUTHORITY").is_none();
        let was_stripped = self.bus_address().is_none() || self.var("XDG_RUNTIME_DIR").is_none();
        if self.names_a_desktop() && !lacks_cookies && !was_stripped {
            return Ok(self);
        }
        self.find_user_bus();
        if let Some(login) = self.login_session(deadline).filter(|login| self.agrees_with(login)) {
            self.adopt(&login);
        }
        deadline.check()?;
        if !self.names_a_desktop() {
            let only = self.only_desktop()?;
            self.adopt(&only);
        }
        self.find_cookies();
        if self.bus_address().is_none()
            && let Some(address) = self.accessibility_bus_on_root_window()
        {
            self.set_default("AT_SPI_BUS_ADDRESS", address);
        }
        Ok(self)
    }

    pub(crate) fn has_display_of(&self, other: &Self) -> bool {
        let server = |session: &Self| session.parsed_display().map(|it| (it.host, it.display));
        server(self).is_some() && server(self) == server(other)
    }

    fn names_a_desktop(&self) -> bool {
        self.display().is_some() || self.wayland_socket().is_some()
    }

    fn adopt(&mut self, other: &Self) {
        for name in VARIABLES.into_iter().chain(DESCRIPTION) {
            if let Some(value) = other.path(name) {
                self.set_default(name, value);
            }
        }
    }

    fn find_user_bus(&mut self) {
        if let Some(folder) = standard_runtime_folder() {
            self.set_default("XDG_RUNTIME_DIR", folder);
        }
        if let Some(socket) = self.runtime_files(|name| name == "bus").first() {
            self.set_default("DBUS_SESSION_BUS_ADDRESS", bus::address(socket));
        }
    }

    /// What the desktop told the user's service manager about itself at login.
    fn login_session(&self, deadline: &Deadline) -> Option<Self> {
        let bus = Bus::connect(self.bus_address()?, PATIENCE, &deadline.within(PATIENCE)).ok()?;
        let lines: Vec<String> = bus.property(SYSTEMD, "Environment")?;
        let mut login = Self::from_vars(lines.iter().filter_map(|line| line.split_once('=')));
        for name in ["HOME", "XDG_RUNTIME_DIR"] {
            login.set_default(name, self.path(name).unwrap_or_default());
        }
        Some(login)
    }

    fn agrees_with(&self, login: &Self) -> bool {
        match (self.display(), self.wayland_socket()) {
            (Some(_), _) => self.has_display_of(login),
            (None, Some(socket)) => login.wayland_socket() == Some(socket),
            // The service manager may outlive the desktop that it was told about.
            (None, None) => login.is_our_running_desktop(),
        }
    }

    fn is_our_running_desktop(&self) -> bool {
        if let Some(socket) = self.wayland_socket() {
            return is_ours(&socket) && UnixStream::connect(socket).is_ok();
        }
        let Some(display) = self.parsed_display().filter(|it| it.host.is_empty()) else {
            return false;
        };
        let owner = x11_socket(display.display).metadata().map(|socket| socket.uid()).ok();
        let cookies = xauthority::read(&self.xauthority().unwrap_or_default());
        let invited = cookies.iter().any(|cookie| cookie.display == Some(display.display));
        (owner == Some(user()) || (owner == Some(0) && invited)) && self.connect_x11().is_ok()
    }

    fn only_desktop(&self) -> Result<Self> {
        let mut running = BTreeMap::new();
        for (name, candidate) in self.candidates() {
            if !running.contains_key(&name) && candidate.is_our_running_desktop() {
                running.insert(name, candidate);
            }
        }
        let problem = match running.len() {
            0 => "none of this user's desktops was found".to_owned(),
            1 => return running.into_values().next().ok_or(Error::Gone),
            _ => format!(
                "this user has several ({})",
                Vec::from_iter(running.into_keys()).join(", ")
            ),
        };
        Err(Error::NoDesktop(format!(
            "The environment names no desktop, and {problem}. Pass on {} from the desktop to use, \
             or make a private one with `deskhand headless -- COMMAND` or `mcp --headless`.",
            VARIABLES.join(", ")
        )))
    }

    /// The desktops that this user's files mention, each under its name.
    fn candidates(&self) -> Vec<(String, Self)> {
        let is_compositor = |name: &str| name.starts_with("wayland-") && !name.contains('.');
        let mut candidates = Vec::new();
        for socket in self.runtime_files(is_compositor) {
            let name = socket.display().to_string();
            candidates.push((name, Self::from_vars([("WAYLAND_DISPLAY", socket)])));
        }
        for file in self.cookie_files() {
            let cookies = xauthority::read(&file).into_iter().filter(|cookie| cookie.is_local());
            for name in cookies.filter_map(|cookie| Some(format!(":{}", cookie.display?))) {
                let mut candidate = Self::from_vars([("XAUTHORITY", &file)]);
                candidate.set("DISPLAY", &name);
                candidates.push((name, candidate));
            }
        }
        candidates
    }

    fn find_cookies(&mut self) {
        if self.display().is_none() || self.path("XAUTHORITY").is_some() {
            return;
        }
        let opens_display = |file: &PathBuf| {
            let mut trial = self.clone();
            trial.set("XAUTHORITY", file);
            trial.connect_x11().is_ok()
        };
        if let Some(file) = self.cookie_files().into_iter().find(opens_display) {
            self.set("XAUTHORITY", file);
        }
    }

    /// The home folder's, then those of GDM, mutter, KDE and a private desktop.
    fn cookie_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.xauthority());
        files.extend(self.path("XDG_RUNTIME_DIR").map(|folder| folder.join("gdm/Xauthority")));
        let starts = [".mutter-Xwaylandauth", "xauth_", "Xauthority"];
        files.extend(self.runtime_files(|name| starts.iter().any(|it| name.starts_with(it))));
        files.retain(|file| is_ours(file));
        files
    }

    fn runtime_files(&self, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let entries = self.path("XDG_RUNTIME_DIR").and_then(|folder| folder.read_dir().ok());
        let entries = entries.into_iter().flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(&wanted));
        named.map(|entry| entry.path()).filter(|path| is_ours(path)).collect()
    }

    fn accessibility_bus_on_root_window(&self) -> Option<String> {
        let (x11, screen) = self.connect_x11().ok()?;
        let root = x11.setup().roots.get(screen)?.root;
        let name = x11.intern_atom(true, b"AT_SPI_BUS").ok()?.reply().ok()?.atom;
        let property = x11.get_property(false, root, name, AtomEnum::STRING, 0, 1024).ok()?;
        String::from_utf8(property.reply().ok()?.value).ok()
    }
}
