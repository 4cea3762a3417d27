//! Process trees on Windows, where a job object holds them.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};

/// `line` as a command of the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{line}\""));
    command
}

pub fn code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// A process and all that it starts. Dropping it ends them.
pub struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        CommandWrap::from(command).wrap(JobObject).spawn().map(Self)
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // It fails only if nothing is left to end.
        let _ = self.0.kill();
    }
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
}

extern "system" fn note(_: u32) -> i32 {
    INTERRUPTED.store(true, Ordering::Relaxed);
    1
}

/// While it lives, Ctrl-C is noted, so that the run can tear down before it ends.
pub struct Interrupts;

impl Interrupts {
    pub fn catch() -> Self {
        SetConsoleCtrlHandler(note, 1);
        Self
    }

    pub fn came(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        SetConsoleCtrlHandler(note, 0);
    }
}
