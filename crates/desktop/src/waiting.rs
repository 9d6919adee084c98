//! Waits for another thread or for a state, up to a deadline.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use crate::{Deadline, Error, Result};

impl Deadline {
    /// The next message. Gives one that is waiting even if the deadline has passed.
    pub fn receive<T>(&self, receiver: &Receiver<T>) -> Result<T> {
        if let Ok(message) = receiver.try_recv() {
            return Ok(message);
        }
        loop {
            match receiver.recv_timeout(self.slice()?) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Failed("A thread ended without giving its answer.".into()));
                }
            }
        }
    }

    /// Waits for a state that no event announces. `false` if it has not come within `patience`.
    pub fn poll(
        &self,
        patience: Duration,
        pause: Duration,
        holds: impl FnMut() -> Result<bool>,
    ) -> Result<bool> {
        self.repeat(patience, pause, holds, |holds| matches!(holds, Ok(false)))?
    }

    /// Asks again for as long as the answer `is_early`, within `patience`. Gives the last answer.
    pub fn repeat<T>(
        &self,
        patience: Duration,
        pause: Duration,
        mut ask: impl FnMut() -> T,
        is_early: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let patience = Self::after(patience);
        loop {
            let answer = ask();
            if !is_early(&answer) {
                return Ok(answer);
            }
            self.check()?;
            if patience.remaining().is_zero() {
                return Ok(answer);
            }
            std::thread::sleep(pause);
        }
    }

    /// Does work that can block on a thread of its own. At the deadline it is left to end by itself.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Deadline) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.check()?;
        let ((sender, receiver), own) = (sync_channel(1), self.clone());
        std::thread::Builder::new()
            .spawn(move || drop(sender.send(work(&own))))
            .map_err(|error| Error::Failed(format!("No thread could start: {error}.")))?;
        self.receive(&receiver)?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_waiting_message_outlives_the_deadline() {
        let ((sender, receiver), over) = (sync_channel(1), Deadline::after(Duration::ZERO));
        sender.send(7).unwrap();
        assert_eq!(
            [over.receive(&receiver), over.receive(&receiver)],
            [Ok(7), Err(Error::TimedOut)]
        );
    }

    #[test]
    fn lost_patience_is_told_apart_from_the_deadline() {
        let poll = |time| Deadline::after(time).poll(Duration::ZERO, Duration::ZERO, || Ok(false));
        assert_eq!(poll(Duration::from_secs(60)), Ok(false));
        assert_eq!(poll(Duration::ZERO), Err(Error::TimedOut));
    }

    #[test]
    fn a_cancel_ends_the_wait_for_work_that_blocks() {
        let (_hold, blocked) = sync_channel::<()>(0);
        let answer = Deadline::after(Duration::from_secs(60)).run(move |deadline| {
            deadline.cancel_switch().cancel();
            blocked.recv().map_err(|_| Error::Gone)
        });
        assert_eq!(answer, Err(Error::Cancelled));
    }
}
