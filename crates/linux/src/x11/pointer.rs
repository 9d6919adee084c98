//! Clicks, turns the wheel and drags.

use std::time::Duration;

use desktop::{Button, Direction, Point};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, MOTION_NOTIFY_EVENT,
};

use super::aim::{Aim, Sender};
use super::link::{PATIENCE, Result};
use crate::display::{Clear, Refusal, pace};

pub const BUTTONS: [(Button, u8); 3] = [(Button::Left, 1), (Button::Middle, 2), (Button::Right, 3)];
pub const WHEEL: [(Direction, u8); 4] =
    [(Direction::Up, 4), (Direction::Down, 5), (Direction::Left, 6), (Direction::Right, 7)];

/// Presses that go in without another look at what is under the pointer.
const LONGEST_BURST: usize = 16;

impl Sender {
    fn move_to(&self, point: Point) -> Result<()> {
        self.last_move.set(Some(point));
        self.fake(MOTION_NOTIFY_EVENT, 0, point)
    }

    /// The physical button that apps see as `logical`; a left-handed person swaps them.
    fn physical(&self, logical: u8) -> Result<u8> {
        let map = self.link.conn.get_pointer_mapping()?.reply()?.map;
        Ok(map.iter().position(|mapped| *mapped == logical).map_or(logical, |at| at as u8 + 1))
    }

    fn button(&self, event: u8, button: u8) -> Result<()> {
        self.fake(event, button, Point::default())
    }
}

pub fn click(aim: &mut Aim, at: Point, button: Button, count: u8) -> Result<()> {
    press(aim, at, number(&BUTTONS, button), count.into(), pace::BETWEEN_CLICKS)
}

pub fn turn_wheel(aim: &mut Aim, at: Point, direction: Direction, notches: u32) -> Result<()> {
    press(aim, at, number(&WHEEL, direction), notches as usize, Duration::ZERO)
}

fn number<T: PartialEq>(table: &[(T, u8)], wanted: T) -> u8 {
    table.iter().find(|row| row.0 == wanted).map_or(0, |row| row.1)
}

fn press(aim: &mut Aim, at: Point, button: u8, count: usize, pause: Duration) -> Result<()> {
    let (sender, button) = (aim.sender, aim.sender.physical(button)?);
    while aim.sent < count {
        let burst = (count - aim.sent).min(LONGEST_BURST);
        aim.when_clear(|| {
            let arrived = arrive(aim, at)?;
            for press in 0..if arrived.is_ok() { burst } else { 0 } {
                if press > 0 {
                    sender.link.sync()?;
                    std::thread::sleep(pause);
                }
                sender.button(BUTTON_PRESS_EVENT, button)?;
                sender.button(BUTTON_RELEASE_EVENT, button)?;
            }
            Ok(arrived)
        })?;
        aim.sent += burst;
    }
    Ok(())
}

/// Moves the pointer to a point of window space, if a press there would reach the window.
fn arrive(aim: &Aim, at: Point) -> Result<Clear<Point>> {
    let point = match aim.presses_arrive(at)? {
        Ok(point) => point,
        obstacle => return Ok(obstacle),
    };
    // Menus take no notice of a pointer that enters an item and does not move within it.
    aim.sender.move_to(Point { x: point.x ^ 1, ..point })?;
    aim.sender.move_to(point)?;
    // The pointer cannot enter the gaps between monitors.
    Ok(if aim.sender.pointer()? == point { Ok(point) } else { Err(Refusal::OffScreen) })
}

pub fn drag(aim: &mut Aim, from: Point, to: Point) -> Result<()> {
    let (sender, button) = (aim.sender, aim.sender.physical(1)?);
    let (start, end) = aim.when_clear(|| {
        let ends = match aim.uncovered(to)? {
            Ok(end) => arrive(aim, from)?.map(|start| (start, end)),
            Err(obstacle) => Err(obstacle),
        };
        if ends.is_ok() {
            sender.button(BUTTON_PRESS_EVENT, button)?;
        }
        Ok(ends)
    })?;
    aim.sent = 1;
    let carried = start.steps_to(end).try_for_each(|point| {
        sender.move_to(point)?;
        aim.catch_up(&aim.deadline.within(PATIENCE))?;
        std::thread::sleep(pace::DRAG_STEP);
        Ok(aim.deadline.check()?)
    });
    sender.link.atomically(|| {
        let arrived =
            carried.and_then(|()| Ok(aim.shows_at(end)?.then_some(()).ok_or(Refusal::Covered)?));
        if arrived.is_err() {
            // Dropping it where it was picked up does the least.
            sender.move_to(start)?;
        }
        sender.button(BUTTON_RELEASE_EVENT, button)?;
        arrived
    })
}
