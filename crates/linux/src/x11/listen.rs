//! Reports input through the RECORD extension, which also shows who faked it.
//!
//! The identity of a printable key ends in this file.

use std::sync::mpsc::{self, Receiver, SyncSender};

use desktop::{Chord, Deadline, Error, Gesture, GestureKind, Gestures, Key, Listen, Point};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::errors::ConnectionError;
use x11rb::protocol::record::{self, CS, EnableContextReply, ExtRange, Range, Range8, Range16};
use x11rb::protocol::xproto::{BUTTON_PRESS_EVENT, KEY_PRESS_EVENT, KeyPressEvent, ModMask};
use x11rb::protocol::{xkb, xtest};
use x11rb::x11_utils::TryParse;
use xkeysym::Keysym;

use super::addressee::{Addressee, Taker};
use super::aim::OUR_INPUT;
use super::keymap::{Keymap, Stroke};
use super::link::{HangUp, Link, PATIENCE, Result};
use super::pointer::{BUTTONS, WHEEL};
use crate::display::keysym;

const FROM_SERVER: u8 = 0;
const FROM_CLIENT: u8 = 1;
const START_OF_DATA: u8 = 4;
const EVENT_BYTES: usize = 32;
const FAKE_INPUT_BYTES: usize = 36;
const LONGEST_QUEUE: usize = 4096;
const LONGEST_TAPE: usize = 16_384;

/// `None` says that recording has begun.
type Report = desktop::Result<Option<Gesture>>;

pub struct Listener {
    reports: Receiver<Report>,
    _hang_up: HangUp,
}

impl Listener {
    /// `tape` can do nothing but record, so questions go through `link`.
    pub fn start(tape: Link, link: Link, listen: Listen) -> Result<Self> {
        xkb::use_extension(&link.conn, 1, 0)?.reply()?;
        let xtest = tape.conn.extension_information(xtest::X11_EXTENSION_NAME)?;
        let xtest = xtest.ok_or(ConnectionError::UnsupportedExtension)?.major_opcode;
        let fake_input = xtest::FAKE_INPUT_REQUEST.into();
        let range = Range {
            device_events: Range8 { first: KEY_PRESS_EVENT, last: BUTTON_PRESS_EVENT },
            ext_requests: ExtRange {
                major: Range8 { first: xtest, last: xtest },
                minor: Range16 { first: fake_input, last: fake_input },
            },
            ..Default::default()
        };
        let context = tape.conn.generate_id()?;
        let more = Addressee::ranges().into_iter().filter(|_| listen == Listen::Gestures);
        let ranges: Vec<_> = more.chain([range]).collect();
        record::create_context(&tape.conn, context, 0, &[CS::ALL_CLIENTS.into()], &ranges)?
            .check()?;
        let (sender, reports) = mpsc::sync_channel(LONGEST_QUEUE);
        let hang_up = tape.listen_until_dropped()?;
        let tape = wind(tape, context)?;
        std::thread::Builder::new().name("x11-listen".into()).spawn(move || {
            if let Err(fault) = play(&tape, &link, listen, &sender) {
                let _ = sender.send(Err(fault.into()));
            }
        })?;
        reports.recv_timeout(PATIENCE).map_err(|_| stopped())??;
        Ok(Self { reports, _hang_up: hang_up })
    }
}

impl Gestures for Listener {
    fn next(&mut self, deadline: &Deadline) -> Report {
        match deadline.receive(&self.reports) {
            Err(Error::TimedOut | Error::Cancelled) => Ok(None),
            report => report.map_err(|_| stopped())?,
        }
    }
}

fn stopped() -> Error {
    Error::Failed("The X server is not reporting input.".into())
}

/// Empties the tape's socket on a thread that does nothing else: the X.Org server drops part of a
/// recording when that socket is full. Falling too far behind ends the tape, which is an error.
fn wind(tape: Link, context: record::Context) -> Result<Receiver<EnableContextReply>> {
    let (sender, replies) = mpsc::sync_channel(LONGEST_TAPE);
    std::thread::Builder::new().name("x11-tape".into()).spawn(move || {
        let replies = record::enable_context(&tape.conn, context).into_iter().flatten();
        replies.map_while(Result::ok).try_for_each(|reply| sender.try_send(reply))
    })?;
    Ok(replies)
}

fn play(
    tape: &Receiver<EnableContextReply>,
    link: &Link,
    listen: Listen,
    reports: &SyncSender<Report>,
) -> Result<()> {
    let report = |gesture| reports.send(Ok(gesture)).map_err(|_| stopped());
    // The server makes an event out of a fake one at once, so the two come next to each other.
    let mut ours = None;
    let mut addressee =
        if listen == Listen::Gestures { Addressee::new(link)? } else { Addressee::default() };
    loop {
        let reply = match tape.try_recv() {
            Ok(reply) => reply,
            Err(_) => {
                addressee.catch_up(link)?;
                tape.recv().map_err(|_| stopped())?
            }
        };
        match reply.category {
            START_OF_DATA => report(None)?,
            FROM_CLIENT => {
                let last = reply.data.rchunks_exact(FAKE_INPUT_BYTES).next();
                ours =
                    last.filter(|fake| fake[FAKE_INPUT_BYTES - 1] == OUR_INPUT).map(|fake| fake[4]);
            }
            FROM_SERVER => {
                for bytes in reply.data.chunks_exact(EVENT_BYTES) {
                    // Key and button events have one layout.
                    let (event, _) =
                        KeyPressEvent::try_parse(bytes).map_err(ConnectionError::from)?;
                    if !addressee.note(link, bytes)?
                        && ours.take() != Some(event.response_type)
                        && let Some(gesture) = interpret(link, &mut addressee, &event, listen)?
                    {
                        report(Some(gesture))?;
                    }
                }
            }
            _ => {}
        }
    }
}

fn interpret(
    link: &Link,
    addressee: &mut Addressee,
    event: &KeyPressEvent,
    listen: Listen,
) -> Result<Option<Gesture>> {
    let gesture = |taker, kind| match taker {
        Taker::Window(window) => Some(Gesture { target: Some((window.pid, window.id)), kind }),
        Taker::Unknown => Some(Gesture { target: None, kind }),
        Taker::NoApp => None,
    };
    match event.response_type {
        KEY_PRESS_EVENT => Ok(match key_kind(&Keymap::read(link)?, event) {
            Some(kind) if listen == Listen::Gestures => gesture(addressee.of_keys(link)?, kind),
            Some(kind @ GestureKind::Command(Chord { key: Key::Escape, .. })) => {
                gesture(Taker::Unknown, kind)
            }
            _ => None,
        }),
        BUTTON_PRESS_EVENT if listen == Listen::Gestures => {
            let point = Point { x: event.root_x.into(), y: event.root_y.into() };
            let taker = addressee.of_click(link, point)?;
            let at = match &taker {
                Taker::Window(window) => point.relative_to(window.content.corner()),
                _ => point,
            };
            let click = BUTTONS.iter().find(|row| row.1 == event.detail);
            let scroll = WHEEL.iter().find(|row| row.1 == event.detail);
            let click = click.map(|&(button, _)| GestureKind::Click { at, button });
            let scroll = scroll.map(|&(direction, _)| GestureKind::Scroll { at, direction });
            Ok(click.or(scroll).and_then(|kind| gesture(taker, kind)))
        }
        _ => Ok(None),
    }
}

fn key_kind(map: &Keymap, event: &KeyPressEvent) -> Option<GestureKind> {
    let state = u16::from(event.state);
    let stroke = Stroke {
        keycode: event.detail,
        group: (state >> 13 & 3) as u8,
        mods: ModMask::from(state & 0xff),
    };
    let held = keysym::MODIFIERS.iter().filter(|row| stroke.mods.intersects(map.mask(row.1)));
    let modifiers = held.map(|row| row.0).collect();
    let keysym = map.keysym(stroke)?;
    if (Keysym::dead_grave..=Keysym::dead_greek).contains(&keysym) {
        return Some(GestureKind::Typed);
    }
    let mut chord = Chord { modifiers, key: keysym::to_key(keysym)? };
    if chord.is_printable() {
        return Some(GestureKind::Typed);
    }
    if let Key::Char(_) = chord.key {
        // Shortcuts go by the Latin letter on the key, whatever the layout and Caps Lock.
        let plain = |group| {
            keysym::to_key(map.keysym(Stroke { group, mods: ModMask::default(), ..stroke })?)
        };
        let mut keys = [stroke.group, 0, 1, 2, 3].into_iter().filter_map(plain);
        chord.key = keys
            .find(|key| matches!(key, Key::Char(letter) if letter.is_ascii()))
            .unwrap_or(chord.key);
    }
    (chord.key != Key::CapsLock).then_some(GestureKind::Command(chord))
}
