//! The apps of `tests/apps`: their log, and the commands that disturb them.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Area, Headless, PYTHON, Process, eventually, repository};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt5,
    Qt6,
    Chromium,
    Firefox,
}

impl Toolkit {
    pub const ALL: [Self; 6] =
        [Self::Gtk3, Self::Gtk4, Self::Qt5, Self::Qt6, Self::Chromium, Self::Firefox];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    #[track_caller]
    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|toolkit| toolkit.name() == name).expect("a toolkit's name")
    }

    pub fn is_web(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }

    /// The command line of a fixture app, for a test that has deskhand launch it.
    pub fn command_line(self, scene: &str, log: &Path) -> Vec<String> {
        let script = repository().join("tests/apps/fixture.py");
        let start = [PYTHON.into(), script.display().to_string(), self.name()];
        let end = ["--log".into(), log.display().to_string()];
        start.into_iter().chain(scene.split_whitespace().map(String::from)).chain(end).collect()
    }
}

/// One line of the log. `tests/apps/README.md` lists the kinds.
#[derive(Clone, Debug, Deserialize)]
pub struct Event {
    pub event: String,
    pub label: String,
    pub value: String,
    /// Seconds since the Unix epoch.
    pub time: f64,
}

impl Event {
    pub fn read_log(path: &Path) -> Vec<Self> {
        let log = fs::read_to_string(path).unwrap_or_default();
        let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.map(|line| serde_json::from_str(line).expect("an event")).collect()
    }

    /// The parts that are not empty, as in `change Name Ada`, `click Count` or `dialog open`.
    pub fn summary(&self) -> String {
        let parts = [&self.event, &self.label, &self.value].map(String::as_str);
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

pub struct Fixture {
    pub process: Process,
    pub toolkit: Toolkit,
    landmark: &'static str,
    folder: TempDir,
}

impl Fixture {
    #[track_caller]
    pub(crate) fn start(desktop: &Headless, toolkit: Toolkit, scene: &str) -> Self {
        Self::launch(desktop.command(PYTHON), desktop.home(), toolkit, scene)
    }

    /// Starts it on the desktop that this process is on, for systems without a private one.
    #[track_caller]
    pub fn start_here(toolkit: Toolkit, scene: &str) -> Self {
        Self::launch(Command::new(PYTHON), &std::env::temp_dir(), toolkit, scene)
    }

    #[track_caller]
    fn launch(mut command: Command, home: &Path, toolkit: Toolkit, scene: &str) -> Self {
        let folder = TempDir::with_prefix_in(".fixture-", home).expect("a folder");
        let line = toolkit.command_line(scene, &folder.path().join("log"));
        let errors = File::create(folder.path().join("errors")).expect("a file");
        command.args(&line[1..]).stdout(errors.try_clone().expect("a file")).stderr(errors);
        // A browser is killed before it can remove its profile. Chromium needs a short path.
        let process = Process::spawn(command.env("TMPDIR", home));
        let mut app = Self { process, toolkit, landmark: landmark(scene), folder };
        eventually(|| {
            assert!(app.process.exit_status().is_none(), "{line:?} ended: {}", app.errors());
            app.find("ready").ok_or_else(|| format!("{line:?} has no window: {}", app.errors()))
        });
        app
    }

    /// The app id of this copy.
    pub fn id(&self) -> String {
        self.process.id()
    }

    /// Text that a state holds once the scene can be read.
    pub fn landmark(&self) -> &'static str {
        self.landmark
    }

    /// The whole log so far.
    pub fn events(&self) -> Vec<Event> {
        Event::read_log(&self.folder.path().join("log"))
    }

    /// Waits for the first event whose [summary](Event::summary) is, or starts with, these words.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> Event {
        eventually(|| self.find(words).ok_or_else(|| format!("no `{words}` in {}", self.story())))
    }

    /// Waits until this is the last value that the control logged.
    #[track_caller]
    pub fn wait_for_value(&self, label: &str, value: &str) {
        eventually(|| match self.value(label) {
            Some(last) if last == value => Ok(()),
            _ => Err(format!("{label} is not {value:?} in {}", self.story())),
        })
    }

    /// The last value that the control logged.
    pub fn value(&self, label: &str) -> Option<String> {
        let mut latest_first = self.events().into_iter().rev();
        latest_first.find(|it| it.event == "change" && it.label == label).map(|it| it.value)
    }

    /// Summaries of what was done to the app, without keys, scrolling and our own commands.
    ///
    /// A run of changes to one control counts as its last. A button's effect can lag behind its
    /// action, so wait for the last expected event before comparing.
    pub fn effects(&self) -> Vec<String> {
        const NOISE: [&str; 5] = ["ready", "done", "fired", "key", "scroll"];
        let mut effects: Vec<Event> = Vec::new();
        for event in self.events().into_iter().filter(|it| !NOISE.contains(&it.event.as_str())) {
            let is_same_change = |it: &mut Event| it.event == "change" && it.label == event.label;
            effects.pop_if(|last| event.event == "change" && is_same_change(last));
            effects.push(event);
        }
        effects.iter().map(Event::summary).collect()
    }

    /// Waits until the [effects](Self::effects) are exactly these, and still are after a [`sync`].
    ///
    /// [`sync`]: Self::sync
    #[track_caller]
    pub fn assert_effects(&self, expected: &[&str]) {
        eventually(|| match self.effects() {
            effects if effects == expected || effects.len() > expected.len() => Ok(()),
            _ => Err(format!("the effects are not {expected:?} in {}", self.story())),
        });
        self.sync();
        assert_eq!(self.effects(), expected);
    }

    /// The keys that reached the main window.
    pub fn keys(&self) -> Vec<String> {
        self.events().into_iter().filter(|it| it.event == "key").map(|it| it.value).collect()
    }

    /// Has the app carry out or arm a command, and gives its answer.
    #[track_caller]
    pub fn command(&self, command: Value) -> String {
        let answers = || self.events().into_iter().filter(|it| it.event == "done");
        let earlier = answers().count();
        self.send(command);
        let silence = || format!("the app did not answer: {}", self.errors());
        eventually(|| answers().nth(earlier).ok_or_else(silence)).value
    }

    /// Sends a command and does not wait, as `kill` and `freeze` need.
    #[track_caller]
    pub fn send(&self, command: Value) {
        let sent = self.process.try_write(format!("{command}\n").as_bytes());
        assert!(sent.is_ok(), "the app has ended: {}", self.errors());
    }

    /// Returns once the app has handled and logged all that reached it before.
    #[track_caller]
    pub fn sync(&self) {
        self.command(json!({"do": "sync"}));
    }

    /// Where a control is within the window, in logical pixels.
    #[track_caller]
    pub fn locate(&self, label: &str) -> Area {
        let answer = self.command(json!({"do": "locate", "label": label}));
        let numbers: Vec<i32> = answer.split(' ').map(|it| it.parse().expect("a number")).collect();
        Area { x: numbers[0], y: numbers[1], width: numbers[2], height: numbers[3] }
    }

    fn find(&self, words: &str) -> Option<Event> {
        let start = format!("{words} ");
        self.events().into_iter().find(|event| (event.summary() + " ").starts_with(&start))
    }

    fn story(&self) -> String {
        let events = self.events();
        let latest = &events[events.len().saturating_sub(60)..];
        latest.iter().map(|event| format!("\n  {:.200}", event.summary())).collect()
    }

    fn errors(&self) -> String {
        fs::read_to_string(self.folder.path().join("errors")).unwrap_or_default()
    }
}

#[track_caller]
fn landmark(scene: &str) -> &'static str {
    match scene.split(' ').next().unwrap_or_default() {
        "form" => "Postcode",
        "controls" => "Open later",
        "views" => "Belgium",
        "grid" => "Button 1",
        "fields" => "Field 1",
        "table" => "Customer 1",
        "links" => "Link 1",
        "text" => "Line 000001",
        "logger" => "Fixture logger",
        other => panic!("no scene is called {other}"),
    }
}
