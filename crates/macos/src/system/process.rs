//! Processes, by way of `libproc`.

use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use desktop::{Error, Launch, Process, Result};

const MOST_ANCESTORS: usize = 64;

/// # Safety
/// `T` must be the plain structure that `flavor` fills.
unsafe fn info<T>(pid: u32, flavor: libc::c_int) -> Option<T> {
    let size = size_of::<T>() as libc::c_int;
    // SAFETY: Zeroes are valid for a plain structure, and no more than its size is written.
    unsafe {
        let mut info: T = std::mem::zeroed();
        let written =
            libc::proc_pidinfo(pid.try_into().ok()?, flavor, 0, (&raw mut info).cast(), size);
        (written == size).then_some(info)
    }
}

/// The process and its parent's pid.
fn with_parent(pid: u32) -> Option<(Process, u32)> {
    // SAFETY: Each flavor goes with its own structure.
    let (short, full) = unsafe {
        (
            info::<libc::proc_bsdshortinfo>(pid, libc::PROC_PIDT_SHORTBSDINFO)?,
            info::<libc::proc_bsdinfo>(pid, libc::PROC_PIDTBSDINFO),
        )
    };
    // Another user's process hides its start, as does the `login` between a terminal and its shell.
    let started = full.map_or(0, |full| full.pbi_start_tvsec * 1_000_000 + full.pbi_start_tvusec);
    (short.pbsi_status != libc::SZOMB).then_some((Process { pid, started }, short.pbsi_ppid))
}

pub fn find(pid: u32) -> Option<Process> {
    with_parent(pid).map(|(process, _)| process)
}

pub fn is_running(process: &Process) -> bool {
    find(process.pid) == Some(*process)
}

pub fn lineage(pid: u32) -> Vec<Process> {
    let parent = |&(_, parent): &(Process, u32)| with_parent(Some(parent).filter(|pid| *pid != 0)?);
    let line = std::iter::successors(with_parent(pid), parent);
    line.take(MOST_ANCESTORS).map(|(process, _)| process).collect()
}

pub fn spawn(command: &[OsString]) -> Result<Option<Process>> {
    let child = Launch::spawn(command, |command| command.process_group(0))?;
    let process = find(child.id());
    desktop::children::adopt(child);
    Ok(process)
}

/// Private to the user, and the same whatever the environment says.
pub fn user_cache_folder() -> Result<PathBuf> {
    let mut buffer = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: No more than the buffer's length is written.
    unsafe {
        libc::confstr(libc::_CS_DARWIN_USER_CACHE_DIR, buffer.as_mut_ptr().cast(), buffer.len())
    };
    let path = CStr::from_bytes_until_nul(&buffer).ok().filter(|path| !path.is_empty());
    path.map(|path| OsStr::from_bytes(path.to_bytes()).into())
        .ok_or_else(|| Error::Failed("macOS gave no cache folder for this user.".into()))
}
