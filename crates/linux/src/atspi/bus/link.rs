//! Runs readers that are written one call at a time as waves of calls.
//!
//! A call goes out when it is made, and its [`Answer`] is a future. [`Link::run`] lets every reader
//! go as far as it can, collects the answers to all that they asked, and repeats.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use desktop::{Deadline, Error, Result};
use zbus::Message;
use zbus::message::{Body, Type};

use super::habits::{Habits, Question, Topic};
use super::{Connection, wait};

/// How long an app may stay silent before it counts as frozen.
pub const PATIENCE: Duration = Duration::from_secs(2);
/// The same for an app that has been silent ever since it last counted as frozen.
const SECOND_CHANCE: Duration = Duration::from_millis(200);
/// Calls go out in lots of this size, so that the app works while more are being made.
const LOT_BYTES: usize = 2048;

/// The way to one name on a bus.
pub struct Link {
    name: Arc<str>,
    wires: RefCell<Wires>,
    /// The calls in flight, and whether each went to `name`.
    awaited: RefCell<HashMap<u32, bool>>,
    replies: RefCell<HashMap<u32, Message>>,
    habits: RefCell<Habits>,
    learns: Cell<bool>,
    /// The serials of the questions that were asked ahead.
    ahead: RefCell<HashMap<Question, u32>>,
    /// The questions of the reader that is running, if it has a topic.
    asked: RefCell<Option<Vec<Question>>>,
    frozen: Cell<bool>,
    broken: Cell<bool>,
    calls: Cell<usize>,
}

struct Wires {
    bus: Connection,
    direct: Option<Connection>,
}

impl Link {
    pub fn new(name: Arc<str>, bus: Connection) -> Self {
        Self {
            name,
            wires: RefCell::new(Wires { bus, direct: None }),
            awaited: RefCell::default(),
            replies: RefCell::default(),
            habits: RefCell::default(),
            learns: Cell::new(false),
            ahead: RefCell::default(),
            asked: RefCell::default(),
            frozen: Cell::new(false),
            broken: Cell::new(false),
            calls: Cell::new(0),
        }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// Whether the app or the bus has hung up.
    pub fn is_broken(&self) -> bool {
        self.broken.get()
    }

    /// From now on, the questions of each topic are remembered.
    pub fn learn_habits(&self) {
        self.learns.set(true);
    }

    /// From now on, calls to the app go over its own socket.
    pub fn go_direct(&self, connection: Connection) {
        self.wires.borrow_mut().direct = Some(connection);
    }

    pub fn ask<T>(
        &self,
        destination: &str,
        call: zbus::Result<Message>,
        decode: fn(&Body) -> Option<T>,
    ) -> Answer<'_, T> {
        let serial = call.ok().map(|call| {
            let is_own = destination == &*self.name;
            if is_own && let Some(asked) = &mut *self.asked.borrow_mut() {
                let question = Question::of(&call);
                let ahead = self.ahead.borrow_mut().remove(&question);
                asked.push(question);
                if let Some(serial) = ahead {
                    return serial;
                }
            }
            let serial = call.primary_header().serial_num().get();
            self.post(call.data(), serial, is_own);
            serial
        });
        Answer { link: self, serial, decode }
    }

    fn post(&self, call: &[u8], serial: u32, is_own: bool) {
        let Wires { bus, direct } = &mut *self.wires.borrow_mut();
        let wire = direct.as_mut().filter(|_| is_own).unwrap_or(bus);
        let lots = wire.queued_bytes() / LOT_BYTES;
        wire.queue_bytes(call);
        if wire.queued_bytes() / LOT_BYTES > lots {
            // A broken socket shows again when the answers are collected.
            let _ = wire.flush();
        }
        self.awaited.borrow_mut().insert(serial, is_own);
        self.calls.set(self.calls.get() + 1);
    }

    /// Sends the questions that the next [`Self::run_on`] of this topic is likely to ask. Nothing
    /// may be done to the app in between.
    pub fn ask_ahead(&self, topic: Topic) {
        for question in self.habits.borrow().likely(topic) {
            let (call, serial) = question.again();
            self.post(&call, serial, true);
            self.ahead.borrow_mut().insert(question.clone(), serial);
        }
    }

    /// Drops every answer that has not been taken, so that none is older than what follows.
    pub fn start_afresh(&self) {
        self.ahead.take();
        self.awaited.take();
        self.replies.take();
    }

    /// As [`Self::run`], with the answers to what was asked ahead.
    pub fn run_on<T>(
        &self,
        topic: Topic,
        deadline: &Deadline,
        reader: impl Future<Output = T>,
    ) -> Result<T> {
        self.asked.replace(self.learns.get().then(Vec::new));
        let result = self.run(deadline, reader);
        if let Some(asked) = self.asked.take().filter(|_| result.is_ok()) {
            self.habits.borrow_mut().learn(topic, asked);
        }
        result
    }

    /// Sends a call at once and leaves it out of the waves, since it may never be answered.
    pub fn send(&self, call: &Message) -> Result<u32> {
        let bus = &mut self.wires.borrow_mut().bus;
        let serial = bus.queue(call);
        bus.flush()?;
        Ok(serial)
    }

    /// The reply to a call made by [`Self::send`], if it came while other answers were collected.
    pub fn reply_to(&self, serial: u32) -> Option<Message> {
        self.replies.borrow_mut().remove(&serial)
    }

    pub fn run<T>(&self, deadline: &Deadline, reader: impl Future<Output = T>) -> Result<T> {
        let (started, mut waves) = (Instant::now(), 0);
        let mut reader = pin!(reader);
        loop {
            if let Poll::Ready(done) = reader.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                tracing::debug!(calls = self.calls.take(), waves, time = ?started.elapsed());
                return Ok(done);
            }
            waves += 1;
            self.collect(deadline).inspect_err(|error| {
                self.start_afresh();
                self.broken.set(*error == Error::Gone);
            })?;
        }
    }

    fn collect(&self, deadline: &Deadline) -> Result<()> {
        let Wires { bus, direct } = &mut *self.wires.borrow_mut();
        let mut heard = Instant::now();
        loop {
            for wire in [Some(&mut *bus), direct.as_mut()].into_iter().flatten() {
                wire.flush()?;
                while let Some(message) = wire.receive()? {
                    self.file(message)?;
                    heard = Instant::now();
                }
            }
            if self.awaited.borrow().is_empty() {
                return deadline.check();
            }
            let patience = if self.frozen.get() { SECOND_CHANCE } else { PATIENCE };
            let Some(left) = patience.checked_sub(heard.elapsed()) else {
                self.frozen.set(true);
                return Err(Error::TimedOut);
            };
            let wires = [Some(&*bus), direct.as_ref()].into_iter().flatten();
            wait(wires.map(Connection::interest), deadline.slice()?.min(left));
        }
    }

    fn file(&self, message: Message) -> Result<()> {
        let header = message.header();
        let Some(serial) = header.reply_serial().map(u32::from) else { return Ok(()) };
        let is_own = self.awaited.borrow_mut().remove(&serial);
        // The bus answers for an app that has left it, and for a call that it will not pass on.
        if header.sender().is_none_or(|sender| sender != "org.freedesktop.DBus") {
            self.frozen.set(false);
        } else if is_own == Some(true) {
            let is_refusal =
                |name: &str| name.ends_with("LimitsExceeded") || name.ends_with("AccessDenied");
            return Err(match header.error_name().filter(|name| is_refusal(name)) {
                Some(name) => {
                    Error::Failed(format!("The accessibility bus refused a call: {name}."))
                }
                None => Error::Gone,
            });
        }
        self.replies.borrow_mut().insert(serial, message);
        Ok(())
    }
}

/// `None` if the app answered with an error or with something else than was asked.
pub struct Answer<'a, T> {
    link: &'a Link,
    serial: Option<u32>,
    decode: fn(&Body) -> Option<T>,
}

impl<T> Future for Answer<'_, T> {
    type Output = Option<T>;

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<T>> {
        let Some(serial) = self.serial else { return Poll::Ready(None) };
        if self.link.awaited.borrow().contains_key(&serial) {
            return Poll::Pending;
        }
        let reply = self.link.reply_to(serial);
        let reply = reply.filter(|reply| reply.message_type() == Type::MethodReturn);
        Poll::Ready(reply.and_then(|reply| (self.decode)(&reply.body())))
    }
}
