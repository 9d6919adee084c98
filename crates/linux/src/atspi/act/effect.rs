//! Sends the calls that change something, so that no handler can hang its app.
//!
//! ATK runs a handler while it holds the lock of the connection that called. If the handler runs a
//! dialog's main loop, then the next message on that connection, or its closing, deadlocks the app.
//! So an effect goes over a line of its own and carries two descriptors, which the app ignores but
//! keeps until the handler returns: our end of that line, so that it stays open even if we are
//! killed, and a pipe, whose closing tells us that the line is free again.

use std::os::fd::AsFd;
use std::time::Duration;

use desktop::{Deadline, Error, Result};
use rustix::event::{PollFd, PollFlags};
use rustix::pipe::{PipeFlags, pipe_with};
use zbus::message::Type;
use zbus::{Fd, Message, Variant};

use crate::atspi::bus::interface::*;
use crate::atspi::bus::{Connection, Object, PATIENCE, wait};
use crate::atspi::peer::Peer;

/// How long a handler runs before we look whether it is waiting in a dialog.
const BRIEF_HANDLER: Duration = Duration::from_millis(20);

/// Offsets and lengths are in the toolkit's units.
#[derive(Clone, Copy)]
pub enum Effect<'a> {
    Do(usize),
    GrabFocus,
    ScrollTo,
    SelectChild(i32),
    SetNumber(f64),
    SetText(&'a str),
    Insert { at: i32, text: &'a str, length: i32 },
    Delete(i32, i32),
    SetCaret(i32),
    AddSelection(i32, i32),
    SetSelection(i32, i32),
}

impl Effect<'_> {
    fn message(self, object: &Object, held: Option<[Fd; 2]>) -> Result<Message> {
        const ANYWHERE: u32 = 6;
        macro_rules! call {
            ($interface:expr, $method:literal $(, $argument:expr)*) => {
                match held {
                    Some([line, pipe]) => object.method($interface, $method).build(&($($argument,)* line, pipe)),
                    None => object.method($interface, $method).build(&($($argument,)*)),
                }
            };
        }
        let message = match self {
            Self::Do(index) => call!(ACTION, "DoAction", index as i32),
            Self::GrabFocus => call!(COMPONENT, "GrabFocus"),
            Self::ScrollTo => call!(COMPONENT, "ScrollTo", ANYWHERE),
            Self::SelectChild(index) => call!(SELECTION, "SelectChild", index),
            Self::SetNumber(value) => {
                call!(PROPERTIES, "Set", VALUE, "CurrentValue", Variant::F64(value))
            }
            Self::SetText(text) => call!(EDITABLE_TEXT, "SetTextContents", text),
            Self::Insert { at, text, length } => {
                call!(EDITABLE_TEXT, "InsertText", at, text, length)
            }
            Self::Delete(start, end) => call!(EDITABLE_TEXT, "DeleteText", start, end),
            Self::SetCaret(at) => call!(TEXT, "SetCaretOffset", at),
            Self::AddSelection(start, end) => call!(TEXT, "AddSelection", start, end),
            Self::SetSelection(start, end) => call!(TEXT, "SetSelection", 0, start, end),
        };
        message.map_err(|_| Error::Refused("Accessibility cannot carry this value.".into()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reception {
    Taken,
    Declined,
    /// It went out, and nothing more is known.
    Unanswered,
}

/// An error means that nothing went out.
pub fn send(
    peer: &Peer,
    object: &Object,
    effect: Effect,
    deadline: &Deadline,
) -> Result<Reception> {
    deadline.check()?;
    peer.link.start_afresh();
    let outcome = match &peer.about(deadline)?.address {
        Some(address) if object.bus == peer.root.bus => {
            let patience = deadline.within(PATIENCE);
            let line = peer.idle_line.take();
            let mut line =
                line.map_or_else(|| Connection::to_app(address, peer.app.pid, &patience), Ok)?;
            let (running, held) = pipe_with(PipeFlags::CLOEXEC)
                .map_err(|cause| Error::Failed(format!("No pipe could be made: {cause}.")))?;
            let message =
                effect.message(object, Some([line.as_fd().into(), held.as_fd().into()]))?;
            line.send_with_descriptors(&message)?;
            drop((message, held));
            await_handler(peer, line, &running, &patience)
        }
        _ => {
            let serial = peer.link.send(&effect.message(object, None)?)?;
            // Calls are handled in order, and go on being handled inside a dialog's main loop.
            peer.link.run(deadline, async {
                peer.link.at(&Object::new(&object.bus, &peer.root.path)).role().await;
                peer.link.reply_to(serial)
            })
        }
    };
    Ok(match outcome {
        Ok(Some(reply)) if reply.message_type() == Type::Error => Reception::Declined,
        Ok(Some(reply)) if reply.body().deserialize::<bool>().is_ok_and(|taken| !taken) => {
            Reception::Declined
        }
        // An app may end because it was told to.
        Ok(_) | Err(Error::Gone) => Reception::Taken,
        Err(_) => Reception::Unanswered,
    })
}

/// Waits until the handler has returned or sits in a main loop, and gives its reply if it sent one.
fn await_handler(
    peer: &Peer,
    mut line: Connection,
    running: &impl AsFd,
    deadline: &Deadline,
) -> Result<Option<Message>> {
    let has_returned = |time| wait([PollFd::new(running, PollFlags::IN)], time);
    while line.queued_bytes() > 0 {
        wait([line.interest()], deadline.slice()?);
        line.flush()?;
    }
    if !has_returned(BRIEF_HANDLER) {
        // The first call may overtake the effect. The second is answered after it or within it.
        let root = peer.link.at(&peer.root);
        peer.link.run(deadline, async { (root.role().await, root.role().await) })?;
    }
    let is_free = has_returned(Duration::ZERO);
    let mut reply = line.receive()?;
    while is_free && reply.is_none() {
        wait([line.interest()], deadline.slice()?);
        reply = line.receive()?;
    }
    if is_free {
        peer.idle_line.set(Some(line));
    }
    Ok(reply)
}
