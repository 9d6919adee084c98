//! The changes that callbacks have reported and a watch has not yet been asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use desktop::{Change, Deadline, Result};

const CAPACITY: usize = 4096;

/// The end that callbacks write to. It never blocks them.
#[derive(Clone)]
pub struct Outbox {
    sender: SyncSender<Change>,
    overflowed: Arc<AtomicBool>,
}

pub struct Inbox {
    receiver: Receiver<Change>,
    overflowed: Arc<AtomicBool>,
}

pub fn new() -> (Outbox, Inbox) {
    let ((sender, receiver), overflowed) = (sync_channel(CAPACITY), Arc::<AtomicBool>::default());
    (Outbox { sender, overflowed: overflowed.clone() }, Inbox { receiver, overflowed })
}

impl Outbox {
    pub fn put(&self, change: Change) {
        if self.sender.try_send(change).is_err() {
            self.overflowed.store(true, Ordering::Release);
        }
    }
}

impl Inbox {
    pub fn take(&self, deadline: &Deadline) -> Result<Change> {
        if self.overflowed.swap(false, Ordering::AcqRel) {
            return Ok(Change::Structure);
        }
        deadline.receive(&self.receiver)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_flood_is_bounded_and_its_loss_is_told() {
        let ((outbox, inbox), now) = (new(), Deadline::after(Duration::ZERO));
        (0..2 * CAPACITY).for_each(|_| outbox.put(Change::Cosmetic));
        let changes: Vec<_> = std::iter::from_fn(|| inbox.take(&now).ok()).collect();
        assert_eq!((&changes[0], changes.len()), (&Change::Structure, CAPACITY + 1));
    }
}
