//! Writes a browser's date field, whose parts take no values, only digits.

use std::time::Duration;

use desktop::{Action, Error, Key, Move, Performed, Result};

use super::{Hand, unsupported};
use crate::atspi::bus::both;
use crate::atspi::handle::Handle;
use crate::atspi::read::date_parts;

/// Followed by digits, the step of a route that waits until a part shows them.
pub const AWAIT: &str = "Await ";
const TYPING_TIME: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(5);

impl Hand<'_> {
    pub(super) fn set_date(&self, date: &str) -> Result<Performed> {
        let field = self.parts()?;
        let parts = date_parts(&field)
            .ok_or_else(|| unsupported("This field is not a plain date. Set its parts instead."))?;
        if date.is_empty() {
            let clear = parts.map(|part| {
                [Move::Focus(part.key.clone()), Move::Key(Key::Backspace.into()), Move::Settle]
            });
            return Ok(Performed::Instead(clear.concat()));
        }
        let is_date = date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
            && date.split('-').map(str::len).eq([4, 2, 2]);
        if !is_date {
            return Err(Error::Refused("A date is written as YYYY-MM-DD.".into()));
        }
        let mut moves = Vec::new();
        for (part, digits) in parts.into_iter().zip(date.split('-')) {
            // A part that is right already could not show when its keys have arrived.
            if !self.shows(Handle::of(&part.key).ok_or(Error::Gone)?, digits)? {
                let arrival =
                    Move::Perform(part.key.clone(), Action::Named(format!("{AWAIT}{digits}")));
                moves.extend([Move::Focus(part.key.clone()), Move::Type(digits.into()), arrival]);
            }
        }
        Ok(Performed::Instead(moves))
    }

    /// Keys travel apart from our calls, so moving the focus on too soon would take some along.
    /// Digits that never show are left to the read-back, which tells what the field holds.
    pub(super) fn await_digits(&self, digits: &str) -> Result<Performed> {
        self.deadline.poll(TYPING_TIME, LOOK_AGAIN, || self.shows(self.handle, digits))?;
        Ok(Performed::Instead(Vec::new()))
    }

    fn shows(&self, part: &Handle, digits: &str) -> Result<bool> {
        let part = self.at(&part.object);
        let (text, value) = self.ask(both(part.text(0, -1), part.value("CurrentValue")))?;
        let shown = text.and_then(|text| text.parse().ok()).or(value);
        Ok(shown.is_some() && shown == digits.parse().ok())
    }
}
