//! A desktop in memory, for tests of the engine's own logic.
//!
//! A window is written one node a line, indented by two spaces a level:
//! `text field "Town" settable value="Ghent"`. A node's key is its line, from 0.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use desktop::*;

use crate::{Engine, ScopeSpec, Settings};

pub const APP: &str = "Depot";
const PROCESS: Process = Process { pid: 812, started: 1 };

type Hook = Box<dyn FnMut(&mut World, usize) + Send>;

pub struct World {
    /// Each node with its parent's line. `None` is a node that has gone.
    pub nodes: Vec<Option<(usize, Node)>>,
    pub title: String,
    pub process: Option<Process>,
    /// What the app is called.
    pub name: &'static str,
    /// The title of a modal dialog that is open. It holds what the window holds.
    pub dialog: Option<&'static str>,
    pub locked: bool,
    /// Asking whether the screen is locked fails.
    pub lock_unknown: bool,
    pub frozen: bool,
    pub has_pixels: bool,
    pub partial: bool,
    pub changes: VecDeque<Change>,
    /// Runs once, before the next read of the window.
    pub on_read: Option<fn(&mut World)>,
    effects: Vec<String>,
    on_write: Option<Hook>,
}

impl World {
    pub fn node(&mut self, line: usize) -> &mut Node {
        self.changes.push_back(Change::Node(NodeKey::new(line)));
        &mut self.nodes[line].as_mut().expect("the node is there").1
    }

    /// Adds a node as the last child of the node on a line.
    pub fn add(&mut self, parent: usize, line: &str) {
        self.nodes.push(Some((parent, parse_node(self.nodes.len(), line))));
        self.changes.push_back(Change::Structure);
    }

    pub fn remove(&mut self, line: usize) {
        self.nodes[line] = None;
        self.changes.push_back(Change::Structure);
    }

    fn alive(&self, app: &Process) -> Result<()> {
        if self.process == Some(*app) { Ok(()) } else { Err(Error::Gone) }
    }

    fn copy(&self, line: usize, text: Range<usize>) -> Option<Node> {
        let mut node = self.nodes.get(line)?.as_ref()?.1.clone();
        node.text = node
            .text
            .map(|whole| Text { selection: whole.selection, ..Text::part(&whole.content, text) });
        Some(node)
    }
}

#[derive(Clone)]
pub struct Fake {
    world: Arc<Mutex<World>>,
    folder: Arc<tempfile::TempDir>,
}

fn parse_node(key: usize, line: &str) -> Node {
    let roles = Role::ALL
        .iter()
        .filter(|role| line == role.word() || line.starts_with(&format!("{} ", role.word())));
    let role =
        *roles.max_by_key(|role| role.word().len()).unwrap_or_else(|| panic!("no role in {line}"));
    let mut node = Node::new(NodeKey::new(key), role);
    let mut attribute = "";
    for (at, part) in line[role.word().len()..].split('"').enumerate() {
        match (at % 2, attribute) {
            (1, "") => node.name = part.into(),
            (1, "value=") => node.text = Some(Text::whole(part)),
            (1, "placeholder=") => node.placeholder = part.into(),
            (1, "labelled_by=") => {
                node.labelled_by = Some(NodeKey::new(part.parse::<usize>().unwrap()))
            }
            (1, "unread=") => node.unread_children = part.parse().unwrap(),
            (1, other) => panic!("unknown attribute {other}"),
            _ => {
                let (attributes, flags): (Vec<_>, Vec<_>) =
                    part.split_whitespace().partition(|word| word.ends_with('='));
                attribute = attributes.first().unwrap_or(&"");
                node.state.extend(
                    flags
                        .iter()
                        .map(|flag| State::from_name(&flag.to_uppercase()).expect("a state")),
                );
            }
        }
    }
    node
}

impl Fake {
    pub fn new(window: &str) -> Self {
        let mut above: Vec<usize> = Vec::new();
        let mut nodes = Vec::new();
        for (key, line) in window.trim().lines().enumerate() {
            above.truncate((line.len() - line.trim_start().len()) / 2);
            nodes.push(Some((above.last().copied().unwrap_or(0), parse_node(key, line.trim()))));
            above.push(key);
        }
        let title =
            nodes[0].as_ref().map(|(_, root): &(_, Node)| root.name.clone()).unwrap_or_default();
        let (changes, effects) = Default::default();
        let world = World {
            nodes,
            title,
            process: Some(PROCESS),
            name: APP,
            dialog: None,
            locked: false,
            lock_unknown: false,
            frozen: false,
            has_pixels: false,
            partial: false,
            changes,
            effects,
            on_read: None,
            on_write: None,
        };
        Self { world: Arc::new(Mutex::new(world)), folder: Arc::new(tempfile::tempdir().unwrap()) }
    }

    /// An engine with the app in scope by name.
    pub fn engine(&self, allow_actions: bool) -> Engine {
        self.engine_for(
            ScopeSpec { names: vec![APP.into()], ..ScopeSpec::default() },
            allow_actions,
        )
    }

    pub fn engine_for(&self, scope: ScopeSpec, allow_actions: bool) -> Engine {
        Engine::new(
            Arc::new(self.clone()),
            Settings { scope, allow_actions, owner: "a test".into() },
        )
        .unwrap()
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// Runs after each write, with the line that was written.
    pub fn on_write(&self, hook: impl FnMut(&mut World, usize) + Send + 'static) {
        self.world().on_write = Some(Box::new(hook));
    }

    /// What reached the app, as in `2 SetText("Ghent")`.
    pub fn effects(&self) -> Vec<String> {
        self.world().effects.clone()
    }
}

pub fn soon() -> Deadline {
    Deadline::after(Duration::from_secs(30))
}

fn line_of(key: &NodeKey) -> usize {
    *key.native().expect("a fake's key")
}

fn absent<T>() -> Result<T> {
    Err(Error::Unsupported("The fake has none of that.".into()))
}

impl Desktop for Fake {
    fn seat(&self, _: &Deadline) -> Result<Seat> {
        Ok(Seat { lease_file: self.folder.path().join("desktop.lock"), private: true })
    }

    fn access(&self, _: bool, _: &Deadline) -> Result<Vec<Grant>> {
        Ok(vec![Grant { name: "Accessibility", missing: None }])
    }

    fn is_locked(&self, _: &Deadline) -> Result<bool> {
        let world = self.world();
        if world.lock_unknown { Err(Error::TimedOut) } else { Ok(world.locked) }
    }

    fn running_apps(&self, _: &Deadline) -> Result<Vec<App>> {
        let name = self.world().name;
        let app = |process| App {
            process,
            identity: Identity { name: name.into(), ..Identity::default() },
            frontmost: true,
        };
        Ok(self.world().process.map(app).into_iter().collect())
    }

    fn installed_apps(&self, _: &Deadline) -> Result<Vec<Installed>> {
        Ok(Vec::new())
    }

    fn lineage(&self, pid: u32) -> Vec<Process> {
        self.world().process.into_iter().filter(|process| process.pid == pid).collect()
    }

    fn launch(&self, _: &Launch, _: &Deadline) -> Result<Option<Process>> {
        absent()
    }

    fn windows(&self, app: &Process, _: &Deadline) -> Result<Vec<Window>> {
        let world = self.world();
        world.alive(app)?;
        let window = |id, title: &str, modal| Window {
            id: WindowId(id),
            app: *app,
            title: title.into(),
            modal,
        };
        let dialog = world.dialog.map(|title| window(2, title, true));
        Ok(dialog.into_iter().chain([window(1, &world.title, false)]).collect())
    }

    fn read(&self, window: &Window, read: &Read, _: &Deadline) -> Result<Tree> {
        let mut world = self.world();
        world.on_read.take().into_iter().for_each(|hook| hook(&mut world));
        world.alive(&window.app)?;
        if world.frozen {
            return Err(Error::TimedOut);
        }
        let root = read.root.as_ref().map_or(0, line_of);
        let mut tree = Tree::new(world.copy(root, 0..read.text_chars).ok_or(Error::Gone)?);
        tree.partial = world.partial;
        for (line, (parent, node)) in world
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(line, entry)| Some((line, entry.as_ref()?)))
            .skip(1)
        {
            match tree.find(&NodeKey::new(*parent)) {
                Some(parent) if node.is(State::OFFSCREEN) && read.reach == Reach::Visible => {
                    tree[parent].unread_children += 1
                }
                Some(parent) => drop(
                    world.copy(line, 0..read.text_chars).and_then(|node| tree.push(parent, node)),
                ),
                None => {}
            }
        }
        Ok(tree)
    }

    fn refresh(
        &self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
        _: &Deadline,
    ) -> Result<Vec<Option<Node>>> {
        let world = self.world();
        world.alive(&window.app)?;
        Ok(keys.iter().map(|key| world.copy(line_of(key), text.clone())).collect())
    }

    fn nodes_at(&self, _: &Window, point: Point, _: &Deadline) -> Result<Vec<NodeKey>> {
        let world = self.world();
        let nodes = world.nodes.iter().rev().flatten().map(|(_, node)| node);
        let under = nodes.filter(|node| node.bounds.is_some_and(|bounds| bounds.contains(point)));
        Ok(under.map(|node| node.key.clone()).collect())
    }

    fn perform(
        &self,
        window: &Window,
        node: &Node,
        action: &Action,
        _: &Deadline,
    ) -> Result<Performed> {
        let (world, line) = (&mut *self.world(), line_of(&node.key));
        world.alive(&window.app)?;
        match action {
            Action::Focus => world.node(line).state |= State::FOCUSED,
            Action::ScrollIntoView => world.node(line).state -= State::OFFSCREEN,
            Action::SetText(text) => world.node(line).text = Some(Text::whole(text)),
            Action::SetNumber(value) => {
                world.node(line).number = Some(Number { value: *value, limits: None })
            }
            Action::Choose(option) => {
                world.node(line).text = Some(Text::whole(&world.node(line_of(option)).name))
            }
            Action::Press if node.is(State::CHECKABLE) => {
                world.node(line).state.toggle(State::CHECKED)
            }
            Action::Press => world.changes.push_back(Change::Structure),
            _ => return absent(),
        }
        if !matches!(action, Action::Focus | Action::ScrollIntoView) {
            world.effects.push(format!("{line} {action:?}"));
            if let Some(mut hook) = world.on_write.take() {
                hook(world, line);
                world.on_write = Some(hook);
            }
        }
        Ok(Performed::SENT)
    }

    fn send(&self, _: &Window, input: &Input, _: &Deadline) -> Result<(), Interrupted> {
        let mut world = self.world();
        world.effects.push(format!("{input:?}"));
        world.changes.push_back(Change::Structure);
        Ok(())
    }

    fn put_back(&self, _: &Deadline) {}

    fn capture(&self, _: &Window, _: &Deadline) -> Result<Image> {
        let area = Rect::new(0, 0, 64, 64);
        let white = Image { width: 64, height: 64, pixels: vec![0xff; 64 * 64 * 4], area };
        if self.world().has_pixels { Ok(white) } else { absent() }
    }

    fn recognize(&self, _: &Image, _: &Deadline) -> Result<Vec<TextLine>> {
        absent()
    }

    fn watch(&self, _: &Process, _: &Deadline) -> Result<Box<dyn Changes>> {
        self.world().changes.clear();
        Ok(Box::new(self.clone()))
    }

    fn listen(&self, _: Listen, _: &Deadline) -> Result<Box<dyn Gestures>> {
        absent()
    }
}

impl Changes for Fake {
    fn next(&mut self, deadline: &Deadline) -> Option<Change> {
        let change = self.world().changes.pop_front();
        if change.is_none() {
            std::thread::park_timeout(deadline.remaining());
        }
        change
    }
}
