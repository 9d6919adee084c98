//! A child process that takes its own children with it when dropped.

use std::io::Write;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};

use crate::eventually;

pub struct Process {
    child: Child,
    status: Option<ExitStatus>,
}

impl Process {
    /// Starts the command in a process group of its own, with a pipe as its standard input.
    #[track_caller]
    pub fn spawn(command: &mut Command) -> Self {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        match command.stdin(Stdio::piped()).spawn() {
            Ok(child) => Self { child, status: None },
            Err(cause) => panic!("cannot start {:?}: {cause}", command.get_program()),
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The pid, as deskhand takes it for an app id.
    pub fn id(&self) -> String {
        self.pid().to_string()
    }

    #[track_caller]
    pub fn write(&self, bytes: &[u8]) {
        self.try_write(bytes).expect("the process reads its input");
    }

    pub fn try_write(&self, bytes: &[u8]) -> std::io::Result<()> {
        self.child.stdin.as_ref().expect("its input is open").write_all(bytes)
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    #[track_caller]
    pub fn take_output(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("its output is piped")
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.status = self.child.try_wait().ok().flatten();
        self.status
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually(|| self.exit_status().ok_or_else(|| "the process still runs".into()))
    }

    /// Kills the process alone and does not reap it, so that it lingers as a zombie.
    pub fn kill(&mut self) {
        self.child.kill().expect("our child can be killed");
    }

    /// Sends the process a signal, such as `STOP`, `CONT` or `INT`.
    #[track_caller]
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.pid());
        let status = Command::new("sh").args(["-c", &script]).status();
        assert!(status.is_ok_and(|status| status.success()), "{script} failed");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once it is reaped, its number may be another's.
        if self.status.is_some() {
            return;
        }
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
