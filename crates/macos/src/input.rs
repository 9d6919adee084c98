//! Breaks input into strokes. A stroke releases all that it presses and is posted whole, so stopping
//! between two of them leaves nothing held.

use desktop::{Button, Direction, Input, Interrupted, Key, Modifiers, Point, Result};

use crate::keys::{Keystroke, Layout};

const LINES_PER_NOTCH: i32 = 3;

/// Points are on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Key {
        stroke: Keystroke,
        down: bool,
    },
    Move(Point),
    /// `click` is 2 for the second click of a double click.
    Button {
        at: Point,
        button: Button,
        down: bool,
        click: u8,
    },
    DragTo(Point),
    /// In lines; positive is up and left.
    Wheel {
        at: Point,
        vertical: i32,
        horizontal: i32,
    },
}

/// What posts events, and checks where they would land.
pub trait Hands {
    /// The layout that holds for a chord with these modifiers.
    fn layout(&self, chord: Modifiers) -> Layout;
    /// Fails unless keys would go to the target.
    fn check_focus(&mut self) -> Result<()>;
    /// Fails unless the target is what lies under the point.
    fn check_point(&mut self, point: Point) -> Result<()>;
    /// Posts all of them or none.
    fn post(&mut self, events: &[Event]) -> Result<()>;
}

/// `origin` is the window's corner on the screen.
pub fn send(hands: &mut impl Hands, input: &Input, origin: Point) -> Result<(), Interrupted> {
    match *input {
        Input::Click { at, button, count } => {
            let at = at.moved(origin);
            each(1..=count, |click| {
                let [down, up] =
                    [true, false].map(|down| Event::Button { at, button, down, click });
                let stroke = [Event::Move(at), down, up];
                hands.check_point(at)?;
                hands.post(&stroke[usize::from(click > 1)..])
            })
        }
        Input::Drag { from, to } => {
            let (from, to) = (from.moved(origin), to.moved(origin));
            hands.check_point(to)?;
            hands.check_point(from)?;
            Ok(hands.post(&drag(from, to))?)
        }
        Input::Wheel { at, direction, notches } => {
            let at = at.moved(origin);
            let (vertical, horizontal) = match direction {
                Direction::Up => (LINES_PER_NOTCH, 0),
                Direction::Down => (-LINES_PER_NOTCH, 0),
                Direction::Left => (0, LINES_PER_NOTCH),
                Direction::Right => (0, -LINES_PER_NOTCH),
            };
            each(0..notches, |notch| {
                let stroke = [Event::Move(at), Event::Wheel { at, vertical, horizontal }];
                hands.check_point(at)?;
                hands.post(&stroke[usize::from(notch > 0)..])
            })
        }
        Input::Key(chord) => {
            let stroke = hands.layout(chord.modifiers).keystroke(chord)?;
            Ok(press(hands, stroke)?)
        }
        Input::Text(ref text) => {
            let layout = hands.layout(Modifiers::empty());
            let mut previous = None;
            each(text.chars(), |character| {
                let key = match (previous.replace(character), character) {
                    (Some('\r'), '\n') => return Ok(()),
                    (_, '\n' | '\r') => Key::Enter,
                    (_, '\t') => Key::Tab,
                    _ => Key::Char(character),
                };
                press(hands, layout.keystroke(key.into())?)
            })
        }
    }
}

/// The direction in which a wheel event mostly goes, from deltas signed like [`Event::Wheel`]'s.
pub fn wheel_direction(vertical: i64, horizontal: i64) -> Option<Direction> {
    Some(match (vertical.unsigned_abs() >= horizontal.unsigned_abs(), vertical, horizontal) {
        (_, 0, 0) => return None,
        (true, 1.., _) => Direction::Up,
        (true, ..) => Direction::Down,
        (false, _, 1..) => Direction::Left,
        (false, ..) => Direction::Right,
    })
}

fn each<T>(
    strokes: impl Iterator<Item = T>,
    mut post: impl FnMut(T) -> Result<()>,
) -> Result<(), Interrupted> {
    strokes
        .enumerate()
        .try_for_each(|(sent, one)| post(one).map_err(|cause| Interrupted { sent, cause }))
}

fn press(hands: &mut impl Hands, stroke: Keystroke) -> Result<()> {
    hands.check_focus()?;
    hands.post(&[true, false].map(|down| Event::Key { stroke, down }))
}

fn drag(from: Point, to: Point) -> Vec<Event> {
    let button = |at, down| Event::Button { at, button: Button::Left, down, click: 1 };
    [Event::Move(from), button(from, true)]
        .into_iter()
        .chain(from.steps_to(to).map(Event::DragTo))
        .chain([button(to, false)])
        .collect()
}

#[cfg(test)]
mod tests {
    use desktop::Error;

    use super::*;

    /// Loses the target after `checks` checks.
    struct Recorder {
        checks: usize,
        posted: Vec<Event>,
    }

    impl Hands for Recorder {
        fn layout(&self, _: Modifiers) -> Layout {
            crate::keys::tests::us()
        }

        fn check_focus(&mut self) -> Result<()> {
            self.checks = self.checks.checked_sub(1).ok_or(Error::Gone)?;
            Ok(())
        }

        fn check_point(&mut self, _: Point) -> Result<()> {
            self.check_focus()
        }

        fn post(&mut self, events: &[Event]) -> Result<()> {
            self.posted.extend(events);
            Ok(())
        }
    }

    fn run(input: &Input, checks: usize) -> (Result<(), Interrupted>, Vec<Event>) {
        let mut hands = Recorder { checks, posted: Vec::new() };
        (send(&mut hands, input, Point { x: 100, y: -50 }), hands.posted)
    }

    #[test]
    fn typing_stops_when_the_focus_goes_and_says_how_far_it_got() {
        let (result, posted) = run(&Input::Text("a😀\r\nb".into()), 3);
        assert_eq!(result, Err(Interrupted { sent: 4, cause: Error::Gone }));
        let pressed = posted.iter().filter_map(|event| match event {
            Event::Key { stroke, down: true } => Some((stroke.code, stroke.character)),
            _ => None,
        });
        assert_eq!(pressed.collect::<Vec<_>>(), [(0, Some('a')), (0, Some('😀')), (0x24, None)]);
    }

    #[test]
    fn nothing_stays_held_wherever_input_stops() {
        let (at, to) = (Point { x: 1, y: 2 }, Point { x: i32::MAX, y: i32::MIN });
        let click = Input::Click { at, button: Button::Right, count: 3 };
        for input in [click, Input::Drag { from: at, to }, Input::Text("Hi\t".into())] {
            for checks in 0..4 {
                let (_, posted) = run(&input, checks);
                let held = posted.iter().map(|event| match event {
                    Event::Key { down, .. } | Event::Button { down, .. } => {
                        i32::from(*down) * 2 - 1
                    }
                    _ => 0,
                });
                assert_eq!(held.sum::<i32>(), 0, "{input:?} after {checks} checks");
                assert!(checks > 0 || posted.is_empty());
            }
        }
    }

    #[test]
    fn a_double_click_counts_its_clicks_at_the_screen_point() {
        let input = Input::Click { at: Point { x: 5, y: 5 }, button: Button::Left, count: 2 };
        let at = Point { x: 105, y: -45 };
        let last = Event::Button { at, button: Button::Left, down: false, click: 2 };
        assert_eq!(run(&input, 2).1.last(), Some(&last));
    }

    #[test]
    fn a_wheel_turn_is_heard_as_it_was_sent() {
        for direction in [Direction::Up, Direction::Down, Direction::Left, Direction::Right] {
            let (_, posted) = run(&Input::Wheel { at: Point::default(), direction, notches: 1 }, 1);
            let [_, Event::Wheel { vertical, horizontal, .. }] = posted[..] else {
                panic!("{posted:?}")
            };
            assert_eq!(wheel_direction(vertical.into(), horizontal.into()), Some(direction));
        }
    }
}
