//! Starts the programs that make up a private desktop, and waits until each one works.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use desktop::{Deadline, Error, Result};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt, EventMask, PropMode, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::{Folder, environment, failed, family};
use crate::session::bus::{Bus, DAEMON};
use crate::session::{Session, is_readable, x11_socket};

/// The largest image that no host shrinks, so that a screenshot is never scaled.
const SCREEN: &str = "1366x768x24";
const START_TIME: Duration = Duration::from_secs(30);
const ACCESSIBILITY_SERVICE: &str = "org.a11y.Bus.service";

/// Each program, and its package on Debian and Ubuntu.
const PROGRAMS: [(&str, &str); 3] =
    [("Xvfb", "xvfb"), ("dbus-daemon", "dbus"), ("openbox", "openbox")];

pub fn start(folder: &Folder) -> Result<Session> {
    let deadline = &Deadline::after(START_TIME);
    let display = free_display()?;
    folder.assign(display)?;
    let session = environment::private_session(&folder.addresses().ok_or(Error::Gone)?);
    check_installed(&session)?;

    let mut x_server = session.command("Xvfb");
    x_server.arg(format!(":{display}")).arg("-auth").arg(folder.cookie_file());
    x_server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-dpi", "96", "-s", "0"]);
    let mut x_server = Service::start(x_server.args(["-screen", "0", SCREEN]), folder)?;

    write_bus_services(&session, folder)?;
    let address = session.bus_address().unwrap_or_default();
    let config = folder.write("bus.conf", include_str!("bus.conf").replace("ADDRESS", address))?;
    let mut bus = session.command("dbus-daemon");
    bus.args(["--nofork", "--nosyslog", "--print-address", "--config-file"]).arg(config);
    let mut bus = Service::start(&mut bus, folder)?;

    x_server.wait_for_a_line(deadline)?;
    let mut manager = session.command("openbox");
    manager.args(["--sm-disable", "--config-file"]).env("XDG_CACHE_HOME", folder.path());
    // It parses this table at each change of the keymap, and would fall seconds behind our typing.
    manager.env("XCOMPOSEFILE", "/dev/null");
    manager.arg(folder.write("openbox.xml", include_str!("openbox.xml"))?);
    let mut manager = Service::start(&mut manager, folder)?;

    bus.wait_for_a_line(deadline)?;
    start_accessibility(address, deadline).map_err(|cause| {
        Error::Failed(format!("The accessibility bus did not start: {cause}. {}", bus.last_words()))
    })?;
    wait_for_a_managed_window(&session, &mut manager, deadline).map_err(|_| manager.failure())?;
    Ok(session)
}

/// Left to choose, Xvfb would take :0 and could unlink the socket of the person's Xwayland.
/// Counting from our pid keeps desktops that start together apart.
fn free_display() -> Result<u16> {
    let is_free = |&display: &u16| {
        let socket = x11_socket(display);
        let hidden = SocketAddr::from_abstract_name(socket.as_os_str().as_encoded_bytes());
        !socket.exists()
            && !Path::new(&format!("/tmp/.X{display}-lock")).exists()
            && hidden.and_then(|address| UnixListener::bind_addr(&address)).is_ok()
    };
    let mut numbers =
        (0..100).map(|turn| 1000 + ((std::process::id() + turn * 7919) % 50_000) as u16);
    numbers.find(is_free).ok_or_else(|| Error::Failed("No X display number is free.".into()))
}

fn check_installed(session: &Session) -> Result<()> {
    let absent = PROGRAMS.iter().filter(|(program, _)| session.find_program(program).is_none());
    let mut packages: Vec<&str> = absent.map(|&(_, package)| package).collect();
    if !environment::bus_services(session).keys().any(|name| name == ACCESSIBILITY_SERVICE) {
        packages.push("at-spi2-core");
    }
    if packages.is_empty() {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "A private desktop needs programs that are not installed. On Debian or Ubuntu run: sudo \
         apt-get install {}",
        packages.join(" ")
    )))
}

fn write_bus_services(session: &Session, folder: &Folder) -> Result<()> {
    let target = folder.path().join("services");
    fs::create_dir(&target).map_err(failed("create a folder"))?;
    for (name, source) in environment::bus_services(session) {
        let Ok(text) = fs::read_to_string(source) else { continue };
        let switches = if name == ACCESSIBILITY_SERVICE { " --a11y=1" } else { "" };
        let lines = text.lines().map(|line| {
            format!("{line}{}\n", if line.starts_with("Exec=") { switches } else { "" })
        });
        fs::write(target.join(name), lines.collect::<String>()).map_err(failed("write a file"))?;
    }
    Ok(())
}

fn start_accessibility(
    address: &str,
    deadline: &Deadline,
) -> Result<(), Box<dyn std::error::Error>> {
    let launcher = ["org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus"];
    let reply = Bus::connect(address, START_TIME, deadline)?.call(launcher, "GetAddress", &())?;
    let bus = Bus::connect(reply.body().deserialize()?, START_TIME, deadline)?;
    bus.call(DAEMON, "StartServiceByName", &("org.a11y.atspi.Registry", 0u32))?;
    Ok(())
}

/// Openbox announces itself well before it works, so it has to show a window first.
fn wait_for_a_managed_window(
    session: &Session,
    manager: &mut Service,
    deadline: &Deadline,
) -> Result<(), Box<dyn std::error::Error>> {
    let (x11, screen) = session.connect_x11()?;
    let root = x11.setup().roots[screen].root;
    let watching = |events| ChangeWindowAttributesAux::new().event_mask(events);
    x11.change_window_attributes(root, &watching(EventMask::PROPERTY_CHANGE))?;
    let mut pause = || -> Result<(), Box<dyn std::error::Error>> {
        x11.flush()?;
        is_readable(x11.stream(), deadline)?;
        manager.child.try_wait()?.map_or(Ok(()), |_| Err(Error::Gone.into()))
    };
    let root_events = || x11.get_window_attributes(root)?.reply().map(|it| it.all_event_masks);
    while !root_events()?.contains(EventMask::SUBSTRUCTURE_REDIRECT) {
        pause()?;
    }

    let (window, class) = (x11.generate_id()?, WindowClass::INPUT_OUTPUT);
    x11.create_window(0, window, root, 0, 0, 1, 1, 0, class, 0, &Default::default())?;
    x11.change_window_attributes(window, &watching(EventMask::STRUCTURE_NOTIFY))?;
    x11.change_window_attributes(root, &watching(EventMask::NO_EVENT))?;
    x11.map_window(window)?;
    loop {
        match x11.poll_for_event()? {
            Some(Event::MapNotify(_)) => return Ok(x11.destroy_window(window)?.check()?),
            Some(_) => {}
            None => {
                // It overlooks events from during its start until another one comes.
                x11.change_property8(
                    PropMode::REPLACE,
                    root,
                    AtomEnum::NOTICE,
                    AtomEnum::STRING,
                    b"",
                )?;
                pause()?;
            }
        }
    }
}

struct Service {
    name: String,
    child: Child,
    log: PathBuf,
}

impl Service {
    fn start(command: &mut Command, folder: &Folder) -> Result<Self> {
        let name = command.get_program().display().to_string();
        let log = folder.path().join(format!("{name}.log"));
        command.stderr(File::create(&log).map_err(failed("write a log"))?);
        let child = family::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()))
            .map_err(failed(&format!("start {name}")))?;
        Ok(Self { name, child, log })
    }

    /// The X server and the bus print their address once they listen.
    fn wait_for_a_line(&mut self, deadline: &Deadline) -> Result<()> {
        let mut output = self.child.stdout.take().ok_or(Error::Gone)?;
        let mut buffer = [0; 512];
        while let Ok(readable) = is_readable(&output, deadline) {
            match readable.then(|| output.read(&mut buffer)) {
                None => {}
                Some(Err(cause)) if cause.kind() == ErrorKind::Interrupted => {}
                Some(Ok(0) | Err(_)) => break,
                Some(Ok(count)) if buffer[..count].contains(&b'\n') => {
                    // Services that the bus starts inherit this pipe, and may write to it.
                    std::thread::spawn(move || std::io::copy(&mut output, &mut std::io::sink()));
                    return Ok(());
                }
                Some(Ok(_)) => {}
            }
        }
        Err(self.failure())
    }

    fn failure(&self) -> Error {
        Error::Failed(format!("{} did not start. {}", self.name, self.last_words()))
    }

    fn last_words(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<&str> = log.lines().collect();
        match lines[lines.len().saturating_sub(8)..].join("\n") {
            words if words.is_empty() => "It gave no reason.".into(),
            words => format!("It said:\n{words}"),
        }
    }
}
