//! The back end under test, a fixture app on its desktop, and shorthands for calling them.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use desktop::{Action, Button, Deadline, Desktop, Input, Move, Node, NodeKey, Performed, Point};
use desktop::{Reach, Read, Role, State, Tree, Window};
use testkit::{Fixture, Headless, PATIENCE, Toolkit, eventually};

pub fn soon() -> Deadline {
    Deadline::after(PATIENCE)
}

pub fn asking(reach: Reach) -> Read {
    Read { root: None, reach, max_nodes: 5000, text_chars: 1000 }
}

pub fn key(spelling: &str) -> Input {
    Input::Key(spelling.parse().unwrap())
}

/// Waits until `holds`, and says `what` if it never does.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

pub fn named<'a>(tree: &'a Tree, role: Role, name: &str) -> Option<&'a Node> {
    tree.all().map(|id| &tree[id]).find(|node| node.role == role && node.name == name)
}

pub fn content(node: &Node) -> Option<&str> {
    node.text.as_ref().map(|text| text.content.as_str())
}

/// Systems differ in whether a row or a cell has its words as a name or as content.
pub fn says(node: &Node, words: &str) -> bool {
    node.name == words || content(node) == Some(words)
}

pub struct Stage {
    pub desktop: Box<dyn Desktop>,
    _session: Option<Box<dyn Send>>,
    private: Option<Headless>,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Stage {
    pub fn new() -> Self {
        static SHARED_DESKTOP: Mutex<()> = Mutex::new(());
        let place = std::env::var("DESKHAND_CONFORMANCE").unwrap_or_default();
        let mut private =
            (cfg!(target_os = "linux") && place != "here").then(|| testkit::headless!());
        let (desktop, _session) = back_end(private.as_mut(), &place);
        let turn = || SHARED_DESKTOP.lock().unwrap_or_else(PoisonError::into_inner);
        Self { _turn: private.is_none().then(turn), desktop, _session, private }
    }

    pub fn is_private(&self) -> bool {
        self.private.is_some()
    }

    pub fn is_wayland(&self) -> bool {
        self.has_variable("WAYLAND_DISPLAY")
    }

    /// GNOME or KDE, which list no windows and type only what the keyboard layout has.
    pub fn is_behind_a_portal(&self) -> bool {
        self.is_wayland() && !self.has_variable("SWAYSOCK")
    }

    fn has_variable(&self, name: &str) -> bool {
        match &self.private {
            Some(private) => private.variables().contains_key(name),
            None => std::env::var_os(name).is_some(),
        }
    }

    pub fn command(&self, program: &str) -> Command {
        self.private.as_ref().map_or_else(|| Command::new(program), |it| it.command(program))
    }

    /// Starts a scene and waits until its window can be read.
    #[track_caller]
    pub fn open(&self, scene: &str) -> Scene<'_> {
        let app = match &self.private {
            Some(private) => private.fixture(Toolkit::Qt6, scene),
            None => Fixture::start_here(Toolkit::Qt6, scene),
        };
        let desktop = &*self.desktop;
        let process = desktop.lineage(app.process.pid())[0];
        let window = eventually(|| {
            let window = desktop.windows(&process, &soon()).map_err(|it| it.to_string())?.pop();
            let window = window.ok_or("no window")?;
            match desktop.read(&window, &asking(Reach::Visible), &soon()) {
                Ok(tree) if tree.node_count() > 1 => Ok(window),
                other => Err(format!("no tree: {other:?}")),
            }
        });
        Scene { desktop, app, window }
    }
}

/// The back end, and whatever has to live as long as it does.
type BackEnd = (Box<dyn Desktop>, Option<Box<dyn Send>>);

#[cfg(target_os = "linux")]
fn back_end(mut private: Option<&mut Headless>, place: &str) -> BackEnd {
    let compositor = testkit::Compositor::named(place).zip(private.as_deref_mut());
    let wayland = compositor.map(|(kind, private)| testkit::Wayland::start(private, kind, 1));
    let session = private.as_deref().map(|it| linux::session::Session::from_vars(it.variables()));
    let desktop = linux::Linux::new(linux::Options { session, may_prompt: true });
    if let Some((wayland, private)) = wayland.as_ref().zip(private) {
        let grants = || desktop.access(true, &soon()).unwrap();
        wayland.consent(private, || grants().iter().all(|grant| grant.missing.is_none()));
    }
    (Box::new(desktop), wayland.map(|it| Box::new(it) as _))
}

#[cfg(target_os = "macos")]
fn back_end(_: Option<&mut Headless>, _: &str) -> BackEnd {
    (Box::new(deskhand_macos::MacOs::new(deskhand_macos::Options { may_prompt: false })), None)
}

#[cfg(windows)]
fn back_end(_: Option<&mut Headless>, _: &str) -> BackEnd {
    (Box::new(deskhand_windows::Windows::new()), None)
}

pub struct Scene<'a> {
    pub desktop: &'a dyn Desktop,
    pub app: Fixture,
    pub window: Window,
}

impl Scene<'_> {
    #[track_caller]
    pub fn read(&self, read: &Read) -> Tree {
        self.desktop.read(&self.window, read, &soon()).unwrap()
    }

    /// Waits until a read with this reach has such a node, and gives it refreshed.
    #[track_caller]
    pub fn find(&self, reach: Reach, matches: impl Fn(&Node) -> bool) -> Node {
        eventually(|| {
            let tree = self.read(&asking(reach));
            let nodes = || tree.all().map(|id| &tree[id]);
            nodes().find(|node| matches(node)).and_then(|it| self.refresh(&it.key)).ok_or_else(
                || {
                    let line = |it: &Node| {
                        format!("\n  {:?} {:?} {:?} {:?}", it.role, it.name, content(it), it.state)
                    };
                    format!("no such node in{}", nodes().take(150).map(line).collect::<String>())
                },
            )
        })
    }

    #[track_caller]
    pub fn node(&self, role: Role, name: &str) -> Node {
        self.find(Reach::Visible, |node| node.role == role && node.name == name)
    }

    /// The fixture's coloured pad, whose role is up to the system.
    #[track_caller]
    pub fn canvas(&self) -> desktop::Rect {
        self.find(Reach::Visible, |node| node.name == "Canvas").bounds.unwrap()
    }

    #[track_caller]
    pub fn refresh(&self, key: &NodeKey) -> Option<Node> {
        let keys = std::slice::from_ref(key);
        self.desktop.refresh(&self.window, keys, 0..1000, &soon()).unwrap().remove(0)
    }

    /// Waits until the node, refreshed, is as wanted.
    #[track_caller]
    pub fn wait_for(&self, key: &NodeKey, holds: impl Fn(&Node) -> bool) -> Node {
        eventually(|| match self.refresh(key) {
            Some(node) if holds(&node) => Ok(node),
            other => Err(format!("{other:?}")),
        })
    }

    #[track_caller]
    pub fn send(&self, input: Input) {
        self.desktop.send(&self.window, &input, &soon()).unwrap();
    }

    /// Performs an action, making whatever moves the back end names instead.
    #[track_caller]
    pub fn perform(&self, key: &NodeKey, action: Action) {
        let node = self.refresh(key).expect("the target is there");
        if let Performed::Instead(moves) =
            self.desktop.perform(&self.window, &node, &action, &soon()).unwrap()
        {
            moves.into_iter().for_each(|next| self.make(next));
        }
    }

    pub fn click(&self, key: &NodeKey) {
        self.send(Input::Click { at: self.centre(key), button: Button::Left, count: 1 });
    }

    fn make(&self, next: Move) {
        match next {
            Move::Perform(key, action) => self.perform(&key, action),
            Move::Focus(key) => {
                if !self.wait_for(&key, |_| true).is(State::FOCUSED) {
                    self.perform(&key, Action::Focus);
                }
                self.wait_for(&key, |node| node.is(State::FOCUSED));
            }
            Move::Click(key) => self.click(&key),
            Move::Wheel { over, direction, pages } => {
                let notches = (pages * 5.0).ceil() as u32;
                self.send(Input::Wheel { at: self.centre(&over), direction, notches });
            }
            Move::Key(chord) => self.send(Input::Key(chord)),
            Move::Type(text) => self.send(Input::Text(text)),
            Move::Settle => self.app.sync(),
        }
    }

    fn centre(&self, key: &NodeKey) -> Point {
        let shown = self.wait_for(key, |node| !node.is(State::OFFSCREEN) && node.bounds.is_some());
        shown.bounds.unwrap().centre()
    }
}
