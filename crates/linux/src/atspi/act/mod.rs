//! Finds the route by which a toolkit does an action, and takes it.

mod cell;
mod choose;
mod date;
mod effect;
mod press;
mod scroll;
mod write;

use std::cell::Cell;
use std::sync::Arc;

use desktop::{Action, Deadline, Error, Node, Performed, Result, Role, State};

use self::effect::{Effect, Reception};
use super::bus::{Object, Remote};
use super::handle::Handle;
use super::read::{Branch, Scope, Stage, Walk};
use super::toolkit::Toolkit;

/// A control has no more parts than this.
const MAX_PARTS: usize = 400;

/// One action on one node.
pub struct Hand<'a> {
    stage: &'a Stage<'a>,
    toolkit: &'static Toolkit,
    node: &'a Node,
    handle: &'a Arc<Handle>,
    /// Makes the node's window the active one.
    activate: &'a dyn Fn() -> Result<()>,
    deadline: &'a Deadline,
    has_sent: Cell<bool>,
}

pub fn perform(
    stage: &Stage,
    (node, handle): (&Node, &Arc<Handle>),
    action: &Action,
    activate: &dyn Fn() -> Result<()>,
    deadline: &Deadline,
) -> Result<Performed> {
    if matches!(action, Action::SetText(text) | Action::InsertText(text) if text.contains('\0')) {
        return Err(Error::Refused("A text cannot hold a NUL character.".into()));
    }
    let hand = Hand {
        stage,
        toolkit: stage.toolkit,
        node,
        handle,
        activate,
        deadline,
        has_sent: Cell::new(false),
    };
    let performed = match action {
        Action::Press => hand.press(),
        Action::Named(name) => hand.named(name),
        Action::Choose(option) => hand.choose(option),
        Action::Focus => hand.focus(),
        Action::SetText(text) => hand.set_text(text),
        Action::SetNumber(number) => hand.set_number(*number),
        Action::InsertText(text) => hand.insert_text(text),
        Action::SelectText(range) => hand.select_text(range.clone()),
        Action::Scroll { direction, pages } => hand.scroll(*direction, *pages),
        Action::ScrollIntoView => hand.scroll_into_view(),
    };
    if hand.has_sent.get() { performed.or(Ok(Performed::Unanswered)) } else { performed }
}

impl Hand<'_> {
    fn at<'a>(&'a self, object: &'a Object) -> Remote<'a> {
        self.stage.peer.link.at(object)
    }

    fn ask<T>(&self, reader: impl Future<Output = T>) -> Result<T> {
        self.stage.peer.link.run(self.deadline, reader)
    }

    /// Whether the app took the effect.
    fn offer(&self, object: &Object, effect: Effect) -> Result<bool> {
        let reception = effect::send(self.stage.peer, object, effect, self.deadline)?;
        self.has_sent.set(self.has_sent.get() || reception != Reception::Declined);
        match reception {
            Reception::Unanswered => Err(Error::TimedOut),
            reception => Ok(reception == Reception::Taken),
        }
    }

    fn send(&self, object: &Object, effect: Effect) -> Result<Performed> {
        let taken = self.offer(object, effect)?;
        taken
            .then_some(Performed::SENT)
            .ok_or_else(|| Error::Refused("The app declined the action.".into()))
    }

    /// The index of the first of these actions that the object has.
    fn action_among(&self, object: &Object, wanted: &[&str]) -> Result<Option<usize>> {
        let offered = self.ask(self.at(object).actions())?;
        Ok(wanted.iter().find_map(|wanted| offered.iter().position(|name| name == wanted)))
    }

    /// Whether a handler could hang the app, which is so where its own socket is out of reach.
    fn is_risky(&self) -> Result<bool> {
        Ok(self.toolkit.hangs_in_handlers
            && !self.toolkit.web
            && self.stage.peer.about(self.deadline)?.address.is_none())
    }

    /// The node with the objects that it is built from.
    fn parts(&self) -> Result<Branch> {
        let walk = Walk::of_parts(self.stage, MAX_PARTS, self.deadline);
        self.ask(walk.subtree(self.handle, Scope::Visible))?.ok_or(Error::Gone)
    }

    fn part(&self, role: Role) -> Result<Option<Arc<Handle>>> {
        let parts = self.parts()?;
        let part = parts.children.iter().find_map(|part| part.find(&|node| node.role == role));
        Ok(part.and_then(|part| Handle::of(&part.node.key)).cloned())
    }

    /// What holds the node's text: a combo box may have an entry inside.
    fn editor(&self) -> Result<Arc<Handle>> {
        let entry =
            if self.handle.role == Role::PopUpButton { self.part(Role::TextField)? } else { None };
        Ok(entry.unwrap_or_else(|| self.handle.clone()))
    }

    fn focus(&self) -> Result<Performed> {
        let target = match self.node.role {
            Role::DateField => self.part(Role::SpinButton)?.unwrap_or_else(|| self.handle.clone()),
            _ => self.editor()?,
        };
        if self.toolkit.grabs_focus {
            (self.activate)()?;
            self.send(&target.object, Effect::GrabFocus)
        } else if self.node.role.takes_text() || self.node.is(State::SELECTABLE) {
            Ok(Performed::click(&self.node.key))
        } else {
            Err(unsupported(
                "This toolkit gives the focus only by a click, which would operate this control.",
            ))
        }
    }
}

fn unsupported(why: &str) -> Error {
    Error::Unsupported(why.into())
}
