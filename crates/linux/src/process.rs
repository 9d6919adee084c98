//! What `/proc` says about processes. A zombie counts as ended.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;

use desktop::Process;

/// The kernel's `PF_SIGNALED`, which is set well before the last thread has gone.
const KILLED_BY_SIGNAL: u32 = 0x400;

struct Stat {
    process: Process,
    parent: u32,
    group: i32,
    ended: bool,
    /// Its main thread runs, waits for a disk or is stopped.
    busy: bool,
}

impl Stat {
    fn read(pid: u32) -> Option<Self> {
        Self::parse(pid, &fs::read(format!("/proc/{pid}/stat")).ok()?)
    }

    fn parse(pid: u32, line: &[u8]) -> Option<Self> {
        // The name before it is the process's own choice, brackets and all.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        // A process whose first thread has exited shows as a zombie while the others go on.
        let is_zombie =
            matches!(*fields.first()?, "Z" | "X") && matches!(*fields.get(17)?, "0" | "1");
        let ended = is_zombie || fields.get(6)?.parse::<u32>().ok()? & KILLED_BY_SIGNAL != 0;
        let process = Process { pid, started: fields.get(19)?.parse().ok()? };
        Some(Self {
            process,
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            ended,
            busy: matches!(*fields.first()?, "R" | "D" | "T" | "t"),
        })
    }
}

pub fn find(pid: u32) -> Option<Process> {
    Stat::read(pid).filter(|stat| !stat.ended).map(|stat| stat.process)
}

/// The process, then its parent and so on.
pub fn lineage(pid: u32) -> Vec<Process> {
    let first = Stat::read(pid).filter(|stat| !stat.ended);
    let parent = |child: &Stat| {
        Stat::read(child.parent).filter(|parent| parent.process.started <= child.process.started)
    };
    std::iter::successors(first, parent).map(|stat| stat.process).collect()
}

/// `None` where the group's leader is outside our pid namespace, as can happen in a container.
pub(crate) fn own_group() -> Option<i32> {
    Stat::read(std::process::id()).map(|stat| stat.group).filter(|group| *group > 0)
}

pub(crate) fn is_busy(pid: u32) -> bool {
    Stat::read(pid).is_some_and(|stat| stat.busy)
}

/// A child that has not been reaped yet, even if it has already ended.
pub(crate) fn child(pid: u32) -> Option<Process> {
    Stat::read(pid).map(|stat| stat.process)
}

/// The pids of a process's children, their children and so on.
pub(crate) fn descendants(pid: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<Stat> =
        entries.filter_map(|entry| Stat::read(entry.file_name().to_str()?.parse().ok()?)).collect();
    let mut found = vec![pid];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let children = others.extract_if(.., |stat| stat.parent == parent);
        found.extend(children.map(|stat| stat.process.pid));
        next += 1;
    }
    found.split_off(1)
}

pub(crate) fn command_line(pid: u32) -> Vec<OsString> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let words = line.split(|&byte| byte == 0).filter(|word| !word.is_empty());
    words.map(|word| OsStr::from_bytes(word).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields_after_it() {
        let line = b"7 (a) Z 1 \xff) S 42 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 9001 0 0";
        let stat = Stat::parse(7, line).unwrap();
        assert_eq!((stat.parent, stat.process.started, stat.ended), (42, 9001, false));
    }

    #[test]
    fn a_child_has_a_lineage_until_it_ends_reaped_or_not() {
        let mut cat = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let pids: Vec<u32> = lineage(cat.id()).iter().map(|process| process.pid).collect();
        assert_eq!(pids[..2], [cat.id(), std::process::id()]);
        assert!(descendants(std::process::id()).contains(&cat.id()));

        drop(cat.stdin.take());
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        waitid(WaitId::Pid(Pid::from_child(&cat)), unreaped).unwrap();
        assert_eq!((find(cat.id()), lineage(cat.id())), (None, vec![]));
        cat.wait().unwrap();
    }
}
