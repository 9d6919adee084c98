//! Starts apps: with accessibility on, in a session of their own and without our streams.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use desktop::{Error, Process, Result};

use super::program::Program;
use crate::process;
use crate::session::Session;

const ACCESSIBILITY_ON: [(&str, &str); 4] = [
    ("ACCESSIBILITY_ENABLED", "1"),            // Chromium, Electron
    ("GNOME_ACCESSIBILITY", "1"),              // Firefox
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"), // Qt
    ("SAL_ACCESSIBILITY_ENABLED", "1"),        // LibreOffice
];

/// GTK has it on unless one of these turns it off.
const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

/// Without it Chromium shows its frame but not the page.
const CHROMIUM_SWITCH: &str = "--force-renderer-accessibility";

/// Those that are started through a script, which hides where their files are.
const CHROMIUM_NAMES: &[&str] = &[
    "brave",
    "chrome",
    "chromium",
    "com.brave.Browser",
    "com.google.Chrome",
    "electron",
    "google-chrome",
    "microsoft-edge",
    "opera",
    "org.chromium.Chromium",
    "vivaldi",
    "ungoogled-chromium",
];

pub fn with_accessibility(session: Session) -> Session {
    let kept = session.vars().filter(|(name, _)| !ACCESSIBILITY_OFF.iter().any(|off| name == off));
    let mut session = Session::from_vars(kept);
    for (name, value) in ACCESSIBILITY_ON {
        session.set(name, value);
    }
    // Of LibreOffice's front ends the plain X11 one, its choice off GNOME and KDE, has no tree.
    if session.var("XDG_CURRENT_DESKTOP").is_none_or(|desktop| !desktop.contains("KDE")) {
        session.set_default("SAL_USE_VCLPLUGIN", "gtk3");
    }
    session
}

#[allow(unsafe_code)]
pub fn start(session: &Session, words: &[OsString], folder: Option<&Path>) -> Result<Process> {
    let [program, arguments @ ..] = words else {
        return Err(Error::Failed("The command is empty.".into()));
    };
    let mut command = with_accessibility(session.clone()).command(program);
    command.args(with_switches(session, program, arguments));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let child = command.spawn().map_err(|cause| cannot_start(program, &cause))?;
    let started = process::child(child.id());
    desktop::children::adopt(child);
    started.ok_or(Error::Gone)
}

pub fn cannot_start(program: &OsStr, cause: &io::Error) -> Error {
    let program = program.display();
    Error::Failed(match cause.kind() {
        io::ErrorKind::NotFound => format!("The program \"{program}\" was not found."),
        _ => format!("The program \"{program}\" could not be started: {cause}."),
    })
}

pub fn with_switches(session: &Session, program: &OsStr, arguments: &[OsString]) -> Vec<OsString> {
    let mut arguments = arguments.to_vec();
    let has_switch =
        arguments.iter().any(|word| word.to_string_lossy().starts_with(CHROMIUM_SWITCH));
    // Snap and Flatpak entries start with `env` and `flatpak run`.
    let words = [program].into_iter().chain(arguments.iter().map(OsString::as_os_str));
    let inner = Program::from_words(words.map(|word| word.display().to_string()).collect());
    let mut programs = [program].into_iter().chain(inner.path().map(OsStr::new));
    if !has_switch && programs.any(|program| is_chromium(session, program.as_ref())) {
        // Last, because an Electron app counts its arguments from the start.
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        arguments.insert(end, CHROMIUM_SWITCH.into());
    }
    arguments
}

fn is_chromium(session: &Session, program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let is_named = CHROMIUM_NAMES.iter().filter_map(|known| name.strip_prefix(known)).any(|rest| {
        let channel = rest.trim_start_matches("-browser").trim_start_matches(char::is_numeric);
        ["", "-stable", "-beta", "-unstable", "-dev"].contains(&channel)
    });
    let real =
        session.find_program(program).and_then(|file| file.canonicalize().ok()).unwrap_or_default();
    let mut folders = real.ancestors().skip(1).take(2);
    is_named || folders.any(|folder| folder.join("chrome_100_percent.pak").exists())
}
