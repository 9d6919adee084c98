//! A private desktop with a scratch home, held open through `deskhand headless`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{Agent, Client, Fixture, Host, Process, Toolkit};

/// Prints the desktop's variables and an empty one, then lives until its input closes.
const HOLD: &str = "env -0; printf '\\0'; exec cat";

pub struct Headless {
    holder: Process,
    deskhand: PathBuf,
    variables: BTreeMap<String, String>,
    home: TempDir,
}

impl Headless {
    /// `deskhand` is the binary under test. In its own package's tests, use [`headless!`].
    ///
    /// [`headless!`]: crate::headless!
    #[track_caller]
    pub fn start(deskhand: impl Into<PathBuf>) -> Self {
        let deskhand = deskhand.into();
        let home = TempDir::with_prefix("deskhand-home-").expect("a scratch home");
        let mut command = Command::new(&deskhand);
        command.args(["headless", "--", "sh", "-c", HOLD]).stdout(Stdio::piped());
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.current_dir(home.path()).env("HOME", home.path()).env("LANG", "C.UTF-8");
        // Without a GPU, GTK 4's default renderer is slow to start and to draw.
        command.env("GSK_RENDERER", "cairo");
        let mut holder = Process::spawn(&mut command);

        let (mut output, mut listing, mut buffer) = (holder.take_output(), Vec::new(), [0; 4096]);
        while !listing.ends_with(b"\0\0") {
            let count = output.read(&mut buffer).expect("a readable pipe");
            assert!(count > 0, "the private desktop did not start");
            listing.extend(&buffer[..count]);
        }
        let listing = String::from_utf8_lossy(&listing);
        let variables = listing.split('\0').filter_map(|pair| pair.split_once('='));
        let variables = variables.map(|(name, value)| (name.into(), value.into())).collect();
        Self { holder, deskhand, variables, home }
    }

    /// The scratch home, which is also the working directory of all that runs here.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// Sets a variable for whatever starts from now on.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn remove_variable(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// From now on deskhand takes this for a desktop that a person is at. It knows a private one
    /// by where its cookie lies.
    pub fn pass_for_the_persons_own(&mut self) {
        let cookie = self.home().join(".Xauthority");
        std::fs::copy(&self.variables["XAUTHORITY"], &cookie).expect("a cookie");
        self.set_variable("XAUTHORITY", &cookie.display().to_string());
    }

    /// A command that runs on this desktop.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.home());
        command
    }

    pub fn deskhand(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(&self.deskhand);
        command.args(arguments);
        command
    }

    /// Runs a program to its successful end, and gives what it printed.
    #[track_caller]
    pub fn run(&self, command_line: &[&str]) -> String {
        let output = self.command(command_line[0]).args(&command_line[1..]).output();
        let output = output.unwrap_or_else(|cause| panic!("{command_line:?}: {cause}"));
        assert!(output.status.success(), "{command_line:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Starts a program without waiting for its window.
    #[track_caller]
    pub fn spawn(&self, command_line: &[&str]) -> Process {
        let mut command = self.command(command_line[0]);
        Process::spawn(command.args(&command_line[1..]).stdout(Stdio::null()).stderr(Stdio::null()))
    }

    /// Starts a fixture app and waits for its window. `scene` is the rest of its command line, as
    /// in `"form"`, `"table 300"` or `"form --name other"`.
    #[track_caller]
    pub fn fixture(&self, toolkit: Toolkit, scene: &str) -> Fixture {
        Fixture::start(self, toolkit, scene)
    }

    /// Connects to `deskhand mcp` with these flags.
    #[track_caller]
    pub fn serve(&self, flags: &[&str]) -> Client {
        self.serve_to(Host::default(), flags)
    }

    #[track_caller]
    pub fn serve_to(&self, host: Host, flags: &[&str]) -> Client {
        host.connect(self.deskhand(&[&["mcp"], flags].concat()))
    }

    /// The window tools with actions allowed and this app alone in scope, once its scene shows.
    #[track_caller]
    pub fn agent(&self, app: &Fixture) -> Agent {
        let mut agent = self.agent_for(&app.id(), app.landmark());
        // A browser's window takes the page's title some time after the page shows.
        if app.toolkit.is_web() {
            crate::eventually(|| match agent.look().text {
                state if state.contains("Window: \"Fixture") => Ok(()),
                state => Err(state),
            });
        }
        agent
    }

    /// The same for any app, once its state holds the landmark.
    #[track_caller]
    pub fn agent_for(&self, app: &str, landmark: &str) -> Agent {
        let mut agent = Agent::new(self.serve(&["--app", app, "--allow-actions"]), app);
        agent.wait_for(landmark);
        agent
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        self.holder.close_input();
        self.holder.wait();
    }
}
