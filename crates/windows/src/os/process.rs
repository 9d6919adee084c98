//! Processes: who they are, who started them, and whether we may reach them.

use std::ffi::OsString;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;

use desktop::{Error, Launch, Process, Result};
use windows::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows::Win32::Foundation::{
    ERROR_INSUFFICIENT_BUFFER, FILETIME, HANDLE, HANDLE_FLAG_INHERIT, HANDLE_FLAGS,
    SetHandleInformation, WAIT_TIMEOUT,
};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TOKEN_QUERY,
    TokenIntegrityLevel,
};
use windows::Win32::Storage::FileSystem::{
    GetFileVersionInfoSizeW, GetFileVersionInfoW, VerQueryValueW,
};
use windows::Win32::Storage::Packaging::Appx::{GetApplicationUserModelId, GetPackageFamilyName};
use windows::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, GetProcessTimes, OpenProcess, OpenProcessToken,
    PROCESS_BASIC_INFORMATION, PROCESS_NAME_WIN32, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_SYNCHRONIZE, QueryFullProcessImageNameW, WaitForSingleObject,
};
use windows::core::{HSTRING, Owned, PWSTR};

use super::from_wide;
use crate::errors;
use crate::programs::Program;

/// While it is held, the pid is not reused.
pub struct Opened {
    handle: OwnedHandle,
    pub process: Process,
}

impl Opened {
    /// `None` if it has ended, or is closed to this user.
    pub fn new(pid: u32) -> Option<Self> {
        let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: The new handle gets its one owner at once, and the times outlive the call.
        let handle = unsafe {
            let access = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE;
            let raw = OpenProcess(access, false, pid).ok()?;
            let handle = OwnedHandle::from_raw_handle(raw.0);
            GetProcessTimes(raw, &mut created, &mut ended, &mut kernel, &mut user).ok()?;
            handle
        };
        let started = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
        Some(Self { handle, process: Process { pid, started } }).filter(Self::is_running)
    }

    pub fn exactly(process: &Process) -> Result<Self> {
        Self::new(process.pid).filter(|it| it.process == *process).ok_or(Error::Gone)
    }

    pub fn is_running(&self) -> bool {
        // SAFETY: The handle is open.
        unsafe { WaitForSingleObject(self.raw(), 0) == WAIT_TIMEOUT }
    }

    pub fn check_reachable(&self) -> Result<()> {
        // SAFETY: The call takes nothing, and its handle needs no closing.
        let own = integrity(unsafe { GetCurrentProcess() });
        errors::check_integrity(own.unwrap_or(0), integrity(self.raw()))
    }

    pub fn program(&self) -> Option<Program> {
        let (mut path, mut id) = (vec![0_u16; 32_768], [0_u16; 256]);
        let (mut path_size, mut id_size) = (path.len() as u32, id.len() as u32);
        // SAFETY: The handle is open, and each buffer holds as many units as its size says.
        let is_packaged = unsafe {
            let buffer = PWSTR(path.as_mut_ptr());
            QueryFullProcessImageNameW(self.raw(), PROCESS_NAME_WIN32, buffer, &mut path_size)
                .ok()?;
            // The first question spares Wine the second, which it dies of.
            GetPackageFamilyName(self.raw(), &mut 0, None) == ERROR_INSUFFICIENT_BUFFER
                && GetApplicationUserModelId(self.raw(), &mut id_size, Some(PWSTR(id.as_mut_ptr())))
                    .is_ok()
        };
        let path = from_wide(&path);
        let packaged_id = is_packaged.then(|| from_wide(&id));
        Some(Program { description: description(&path), path, packaged_id })
    }

    fn parent(&self) -> Option<Self> {
        let mut info = PROCESS_BASIC_INFORMATION::default();
        let (place, size) = ((&raw mut info).cast(), size_of_val(&info) as u32);
        // SAFETY: The handle is open, and this class fills exactly this structure.
        unsafe {
            NtQueryInformationProcess(self.raw(), ProcessBasicInformation, place, size, &mut 0)
        }
        .ok()
        .ok()?;
        // The pid of a parent that has ended may belong to a younger stranger.
        Self::new(info.InheritedFromUniqueProcessId as u32)
            .filter(|parent| parent.process.started <= self.process.started)
    }

    fn raw(&self) -> HANDLE {
        HANDLE(self.handle.as_raw_handle())
    }
}

pub fn lineage(pid: u32) -> Vec<Process> {
    const LONGEST: usize = 256;
    let line = std::iter::successors(Opened::new(pid), Opened::parent);
    line.take(LONGEST).map(|it| it.process).collect()
}

pub fn start(command: &[OsString]) -> Result<Option<Process>> {
    // A child inherits every inheritable handle, and would keep the host's pipes to us open.
    for stream in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: Only a flag changes, and a missing stream only makes the call fail.
        let _ =
            unsafe { SetHandleInformation(HANDLE(stream), HANDLE_FLAG_INHERIT.0, HANDLE_FLAGS(0)) };
    }
    let child = Launch::spawn(command, |command| command.creation_flags(CREATE_NO_WINDOW.0))?;
    let process = Opened::new(child.id()).map(|it| it.process);
    desktop::children::adopt(child);
    Ok(process)
}

fn integrity(process: HANDLE) -> Option<u32> {
    // Room for the label and the SID that follows it, aligned for both.
    let mut buffer = [0_usize; 16];
    let size = size_of_val(&buffer) as u32;
    // SAFETY: The token is closed by `Owned`. On success the buffer starts with a label whose SID
    // lies in the same buffer and has the level as its one subauthority.
    unsafe {
        let mut token = Owned::<HANDLE>::default();
        OpenProcessToken(process, TOKEN_QUERY, &mut *token).ok()?;
        let label = buffer.as_mut_ptr().cast::<TOKEN_MANDATORY_LABEL>();
        GetTokenInformation(*token, TokenIntegrityLevel, Some(label.cast()), size, &mut 0).ok()?;
        Some(*GetSidSubAuthority((*label).Label.Sid, 0))
    }
}

/// The name that Task Manager shows.
fn description(path: &str) -> Option<String> {
    let path = HSTRING::from(path);
    // SAFETY: The block has at least `size` bytes. A query's answer points into the block, and is
    // used only to index it.
    unsafe {
        let size = GetFileVersionInfoSizeW(&path, None);
        let mut block = vec![0_u16; (size as usize).div_ceil(2)];
        GetFileVersionInfoW(&path, None, size, block.as_mut_ptr().cast()).ok()?;
        let query = |name: &str| {
            let (mut found, mut length) = (std::ptr::null_mut(), 0);
            let name = HSTRING::from(name);
            let is_there = VerQueryValueW(block.as_ptr().cast(), &name, &mut found, &mut length);
            let offset = found.addr().checked_sub(block.as_ptr().addr())? / 2;
            block.get(offset..).filter(|_| is_there.as_bool() && length > 0)
        };
        let [language, code_page] = query(r"\VarFileInfo\Translation")?.first_chunk()?;
        query(&format!(r"\StringFileInfo\{language:04x}{code_page:04x}\FileDescription"))
            .map(from_wide)
    }
}
