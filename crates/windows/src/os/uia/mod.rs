//! UI Automation. Everything here may wait on an app, so it runs on worker threads.

mod client;
mod convert;
mod events;
mod patterns;

use std::ops::Range;

use desktop::{Action, Deadline, Error, Node, NodeKey, Performed, Point, Read, Result, Role};
use desktop::{Reach, Rect, Tree};

use self::client::{Automation, Client};
use self::convert::Handle;
pub use self::events::Subscription;
use super::{Target, hwnd};
use crate::errors;
use crate::model::element::{Depth, Provider};
use crate::model::gather::unless_gone;
use crate::model::nodes::Detail;
use crate::model::routes::{self, Call, Route};
use crate::model::tree::{self, Scene};
use crate::worker::Turn;

pub const UNAVAILABLE: &str = "UI Automation is not available here, so controls cannot be read. Use the image and coordinates.";
const MINIMIZED: &str =
    "The window is minimized, so none of it is in sight. A key press restores it.";

pub fn check_available() -> Result<()> {
    Automation::shared().map(drop)
}

/// A frozen app is found out here, sooner than by a request's own timeout.
fn client<'a>(target: &Target, deadline: &'a Deadline) -> Result<Client<'a>> {
    hwnd::wait_until_idle(target.window.id, deadline)?;
    Client::new(target.window.app, deadline)
}

pub fn read(target: &Target, read: &Read, deadline: &Deadline) -> Result<Tree> {
    let is_whole = read.root.as_ref().is_none_or(|root| *root == bare_root(target).key);
    let tree = client(target, deadline).and_then(|client| {
        let mut scene = Scene {
            origin: target.toplevel.origin(),
            popups: Vec::new(),
            other_windows: target.screen.others_than(target.window.id),
        };
        let root = match &read.root {
            Some(root) if !is_whole => root.clone(),
            _ => client.window(target.window.id)?,
        };
        for popup in target.screen.popups_of(target.window.id).filter(|_| is_whole) {
            scene.popups.extend(unless_gone(client.window(popup.id))?);
        }
        tree::read(&client, &root, &scene, read)
    });
    let mut tree = match tree {
        Err(Error::Unsupported(_)) if is_whole => {
            let mut tree = Tree::new(bare_root(target));
            tree.notes.push(UNAVAILABLE.into());
            tree
        }
        other => other?,
    };
    tree.notes.extend(target.toplevel.is_minimized().then(|| MINIMIZED.into()));
    Ok(tree)
}

/// The window as the window manager knows it.
fn bare_root(target: &Target) -> Node {
    let Target { window, toplevel, .. } = target;
    let role = if window.modal { Role::Dialog } else { Role::Window };
    let mut root = Node::new(NodeKey::new((window.app, window.id)), role);
    root.name = toplevel.title.clone();
    root.bounds = Some(Rect { x: 0, y: 0, ..toplevel.frame });
    root
}

pub fn refresh(
    target: &Target,
    keys: &[NodeKey],
    text: Range<usize>,
    deadline: &Deadline,
) -> Result<Vec<Option<Node>>> {
    let (client, bare) = (client(target, deadline), bare_root(target));
    let detail = Detail { origin: target.toplevel.origin(), text, every_selection: true };
    let refresh = |key: &NodeKey| match key.native::<Handle>() {
        Some(_) => tree::refresh(client.as_ref().map_err(Error::clone)?, key, &detail),
        None => Ok((*key == bare.key).then(|| bare.clone())),
    };
    keys.iter().map(refresh).collect()
}

pub fn nodes_at(target: &Target, point: Point, deadline: &Deadline) -> Result<Vec<NodeKey>> {
    let spot = point.moved(target.toplevel.origin());
    // The system's hit test would ask whichever app is on top.
    if !hwnd::under(spot).is_some_and(|id| target.screen.is_part_of(id, target.window.id)) {
        let look = Read { root: None, reach: Reach::Visible, max_nodes: usize::MAX, text_chars: 0 };
        let tree = read(target, &look, deadline)?;
        return Ok(if tree.node_count() > 1 { tree::hit(&tree, point) } else { Vec::new() });
    }
    let found = client(target, deadline).and_then(|client| {
        let hit = client.at(spot)?;
        let ancestors = client.ancestors(&hit)?.into_iter().map(|it| it.key);
        Ok([hit].into_iter().chain(ancestors).collect::<Vec<_>>())
    });
    match found {
        Ok(keys) if keys.iter().all(Handle::is_identified) => Ok(keys),
        Ok(_) | Err(Error::Unsupported(_) | Error::Gone) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

pub fn perform(
    target: &Target,
    key: &NodeKey,
    action: &Action,
    deadline: &Deadline,
    turn: &Turn,
) -> Result<Performed> {
    if *key == bare_root(target).key {
        return Err(Error::Unsupported(UNAVAILABLE.into()));
    }
    let client = client(target, deadline)?;
    let (on, call, lag, then_close) = match routes::route(&client, key, action)? {
        Route::Call { on, call, lag, then_close } => (on, call, lag, then_close),
        Route::Answer(answer) => return Ok(answer),
    };
    let has_value = matches!(call, Call::SetValue(_) | Call::SetNumber(_) | Call::ScrollTo(..));
    let effect = patterns::prepare(client.element(&on)?, call)?;
    deadline.check()?;
    turn.take()?;
    let performed = errors::after_action(effect().map_err(|error| error.code().0), has_value, lag)?;
    // The choice is made, so nothing from here on may become an error.
    if then_close && client.fetch(key, Depth::Alone).is_ok_and(|it| it.is_expanded() == Some(true))
    {
        let close = client.element(key).and_then(|it| patterns::prepare(it, Call::Collapse));
        let _ = close.map(|close| close());
    }
    Ok(performed)
}
