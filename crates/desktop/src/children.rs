//! Remembers how the last few programs that a back end started have ended.

use std::collections::VecDeque;
use std::process::{Child, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

const KEPT: usize = 16;

fn ended() -> MutexGuard<'static, VecDeque<(u32, ExitStatus)>> {
    static ENDED: Mutex<VecDeque<(u32, ExitStatus)>> = Mutex::new(VecDeque::new());
    ENDED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for the child on a thread of its own.
pub fn adopt(mut child: Child) {
    ended().retain(|(pid, _)| *pid != child.id());
    std::thread::spawn(move || {
        let status = child.wait();
        let mut ended = ended();
        ended.truncate(KEPT - 1);
        status.map(|status| ended.push_front((child.id(), status)))
    });
}

/// It comes a moment after the child's end.
pub fn exit_status(pid: u32) -> Option<ExitStatus> {
    ended().iter().find(|(child, _)| *child == pid).map(|(_, status)| *status)
}
