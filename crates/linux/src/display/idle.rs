//! Waits for an app that has no way to say that it has caught up.

use std::time::Duration;

use desktop::{Deadline, Result};

use crate::process;

const SAMPLES: u32 = 3;
const BETWEEN_SAMPLES: Duration = Duration::from_millis(2);

/// Returns once the process's main thread has been seen asleep several times in a row. An event
/// loop with input waiting is runnable, however loaded the machine is. `flush` makes a round trip
/// to the display server, so that the app is not merely waiting for that.
pub fn wait<E: From<desktop::Error>>(
    pid: u32,
    deadline: &Deadline,
    mut flush: impl FnMut() -> Result<(), E>,
) -> Result<(), E> {
    let mut asleep = 0;
    while asleep < SAMPLES {
        deadline.check()?;
        flush()?;
        std::thread::sleep(BETWEEN_SAMPLES);
        asleep = if process::is_busy(pid) { 0 } else { asleep + 1 };
    }
    Ok(())
}
