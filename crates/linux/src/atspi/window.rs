//! Reads or operates one window.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use desktop::{
    Action, Deadline, Error, Input, Node, NodeKey, Performed, Point, Reach, Read, Result, Role,
    Tree, Window,
};

use super::bus::{Topic, all};
use super::handle::Handle;
use super::locate::{AppAccess, Located};
use super::read::{Scope, Walk};
use super::space::relative;
use super::states::States;
use super::{act, bounds, lazy, point};
use crate::display::{Target, Toplevel};

const NOT_ON_THE_BUS: &str = "This window offers no accessibility. If it is a Chromium or Electron app, restart it with both ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility; Qt needs QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 and Firefox GNOME_ACCESSIBILITY=1. xterm and Tk have none.";
const PAGE_IS_OFF: &str = "This app hides its content from accessibility. Restart it with --force-renderer-accessibility.";

/// For how long an action goes by the frame that the refresh before it found.
const JUST_NOW: Duration = Duration::from_millis(50);
/// A refresh reads at most this many objects for each node.
const MAX_PARTS: usize = 400;

impl AppAccess<'_> {
    fn ask_ahead(&self, topic: Topic) {
        self.reached.peers.iter().for_each(|peer| peer.link.ask_ahead(topic));
    }

    pub fn read(&mut self, window: &Window, read: &Read) -> Result<Tree> {
        let topic = match read.reach {
            Reach::Cells(range) => Topic::of((window.id, &read.root, range.first, range.last)),
            reach => Topic::of((window.id, &read.root, reach == Reach::Visible)),
        };
        self.ask_ahead(topic);
        let located = match self.locate_patiently(window.id) {
            Ok(Some(located)) => located,
            Ok(None) => return bare(window, read, NOT_ON_THE_BUS),
            Err(Error::NoDesktop(why) | Error::Permission(why)) => return bare(window, read, &why),
            Err(error) => return Err(error),
        };
        let stage = self.stage(&located)?;
        let scope = match read.reach {
            Reach::Visible => Scope::Visible,
            Reach::Everything => Scope::Everything,
            Reach::Cells(range) => Scope::Cells(range),
        };
        let root = read.root.as_ref().map(|key| self.handle(key).ok_or(Error::Gone)).transpose()?;
        let read_once = || {
            let walk = Walk::new(&stage, 0..read.text_chars, read.max_nodes, self.deadline);
            let branch = match root.filter(|root| root.object != located.frame.object) {
                Some(root) => {
                    stage.peer.link.run_on(topic, self.deadline, walk.subtree(root, scope))?
                }
                None => {
                    let popups = located.popups(&stage);
                    stage.peer.link.run_on(
                        topic,
                        self.deadline,
                        walk.window(&located.frame.object, &popups, scope),
                    )?
                }
            };
            Ok(walk.tree(branch.ok_or(Error::Gone)?))
        };
        let mut tree = lazy::read_when_filled(&stage, read_once, self.deadline)?;
        (0..tree.node_count()).for_each(|id| stage.placed.correct(&mut tree[id]));
        if let Some(Toplevel { content, .. }) =
            located.toplevel.as_ref().filter(|_| read.root.is_none())
        {
            tree[Tree::ROOT].bounds = Some(relative(*content, *content));
        }
        if read.root.is_none() && tree.node_count() == 1 && stage.toolkit.web {
            tree.notes.push(PAGE_IS_OFF.into());
        }
        Ok(tree)
    }

    fn handle<'k>(&self, key: &'k NodeKey) -> Option<&'k Arc<Handle>> {
        Handle::of(key).filter(|handle| handle.app == self.process)
    }

    pub fn refresh(
        &mut self,
        window: &Window,
        keys: &[NodeKey],
        text: Range<usize>,
    ) -> Result<Vec<Option<Node>>> {
        let topic = Topic::of(keys);
        self.ask_ahead(topic);
        let located = match self.locate(window.id) {
            Ok(Some(located)) => located,
            Ok(None) | Err(Error::NoDesktop(_) | Error::Permission(_)) => {
                let root = self.bare_root(window)?;
                return Ok(keys
                    .iter()
                    .map(|key| (*key == root.key).then(|| root.clone()))
                    .collect());
            }
            Err(error) => return Err(error),
        };
        let stage = self.stage(&located)?;
        let node = async |key| {
            let walk = Walk::new(&stage, text.clone(), MAX_PARTS, self.deadline);
            Some(walk.subtree(self.handle(key)?, Scope::Alone).await?.node)
        };
        let mut nodes = stage.peer.link.run_on(topic, self.deadline, all(keys.iter().map(node)))?;

        nodes.iter_mut().flatten().for_each(|node| stage.placed.correct(node));
        drop(stage);
        self.reached.windows.just_located = Some((Instant::now(), located));
        Ok(nodes)
    }

    fn bare_root(&self, window: &Window) -> Result<Node> {
        let content = self
            .toplevels()?
            .into_iter()
            .find(|toplevel| toplevel.id == window.id)
            .ok_or(Error::Gone)?
            .content;
        Ok(Node { bounds: Some(relative(content, content)), ..bare_node(window) })
    }

    pub fn nodes_at(&mut self, window: &Window, point: Point) -> Result<Vec<NodeKey>> {
        let located = match self.locate(window.id) {
            Ok(Some(located)) => located,
            Ok(None) | Err(Error::NoDesktop(_) | Error::Permission(_)) => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        let stage = self.stage(&located)?;
        let keys = point::nodes_at(
            &stage,
            &located.frame.object,
            &located.popups(&stage),
            point,
            self.deadline,
        )?;
        let is_trusted = keys.first().is_some_and(|hit| bounds::trusts(&stage, hit, self.deadline));
        Ok(if is_trusted { keys } else { Vec::new() })
    }

    pub fn perform(&mut self, window: &Window, node: &Node, action: &Action) -> Result<Performed> {
        let no_access = || Error::Unsupported("This window offers no accessibility.".into());
        let handle = self.handle(&node.key).ok_or_else(no_access)?;
        let is_current = |(at, located): &(Instant, Located)| {
            at.elapsed() < JUST_NOW
                && located.toplevel.as_ref().is_some_and(|it| it.id == window.id)
        };
        let located = match self.reached.windows.just_located.take().filter(is_current) {
            Some((_, located)) => located,
            None => self.locate(window.id)?.ok_or_else(no_access)?,
        };
        let stage = self.stage(&located)?;
        let activate = || {
            // A Wayland window that its compositor calls active may still have no keyboard.
            let knows_it = located.frame.states.contains(States::ACTIVE);
            let listed = located.toplevel.as_ref();
            if listed.map_or(knows_it, |it| it.active && (knows_it || !it.wayland)) {
                return Ok(());
            }
            let describe = |_: &Deadline| self.described(window.id);
            let target =
                Target { pid: self.process.pid, id: listed.map(|it| it.id), describe: &describe };
            self.display
                .send(target, &Input::Text(String::new()), self.deadline)
                .map_err(|stop| stop.cause)
        };
        act::perform(&stage, (node, handle), action, &activate, self.deadline)
    }
}

fn bare_node(window: &Window) -> Node {
    Node {
        name: window.title.clone(),
        ..Node::new(NodeKey::new((window.app, window.id)), Role::Window)
    }
}

fn bare(window: &Window, read: &Read, why: &str) -> Result<Tree> {
    let mut tree = Tree::new(bare_node(window));
    tree.notes.push(why.to_owned());
    read.root
        .as_ref()
        .is_none_or(|root| *root == tree[Tree::ROOT].key)
        .then_some(tree)
        .ok_or(Error::Gone)
}
