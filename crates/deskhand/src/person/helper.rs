//! A process of ours that shows one window. It ends when its input closes, so also when we do.

use std::io::Write;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use desktop::Deadline;
use engine::{Code, Error, Result};

const DISCOVERY_TIME: Duration = Duration::from_secs(5);

pub struct Helper(Child);

impl Helper {
    pub fn start(command: &mut Command, output: Stdio) -> Result<Self> {
        command.env_remove(desktop::API_KEY_VARIABLE);
        let child = command.stdin(Stdio::piped()).stdout(output).stderr(Stdio::null()).spawn();
        child.map(Self).map_err(cannot_start)
    }

    /// `row` counts from the top of the screen.
    pub fn banner(row: u8) -> Result<Self> {
        let mut command = command(&Deadline::after(DISCOVERY_TIME))?;
        // A Wayland window can neither place itself nor decline the focus, so the banner is an X11
        // one. sway's screenshots are cut from the whole screen, and would hold it.
        if command.get_envs().any(|(name, _)| name == "SWAYSOCK") {
            return Err(Code::Unsupported.because("deskhand shows no banner on sway."));
        }
        command.env_remove("WAYLAND_DISPLAY").args(["banner-window", &row.to_string()]);
        Self::start(&mut command, Stdio::null())
    }

    /// A helper that could not open its window has ended, and is told nothing.
    pub fn tell(&mut self, line: &str) {
        if let Some(input) = &mut self.0.stdin {
            let _ = writeln!(input, "{}", line.replace('\n', " "));
        }
    }

    pub fn take_output(&mut self) -> Option<ChildStdout> {
        self.0.stdout.take()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// deskhand itself, on the desktop that it works on. Hosts often start it with no `DISPLAY`.
#[cfg(target_os = "linux")]
pub fn command(deadline: &Deadline) -> Result<Command> {
    // An upgrade removes the file of a server that is still running.
    let file = std::env::current_exe().ok().filter(|file| file.exists());
    Ok(linux::session::Session::discover(deadline)?
        .command(file.unwrap_or("/proc/self/exe".into())))
}

#[cfg(not(target_os = "linux"))]
pub fn command(_: &Deadline) -> Result<Command> {
    std::env::current_exe().map(Command::new).map_err(cannot_start)
}

fn cannot_start(cause: std::io::Error) -> Error {
    Code::Unsupported.because(format!("deskhand's window cannot be started: {cause}."))
}
