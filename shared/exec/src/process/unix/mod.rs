//! Processes, signals and streams on POSIX systems.

mod signals;
mod tree;

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub use signals::{die_by, ending_signals, wait_passing_signals};
pub use tree::ProcessTree;

/// `line` as a command of the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line);
    command
}

/// The exit code, or as in a shell 128 and the signal's number.
pub fn exit_code(status: ExitStatus) -> i32 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// Whether a read would return at once, after waiting for that for at most `limit`.
pub fn is_readable(pipe: &PipeReader, limit: Duration) -> bool {
    let mut asked = libc::pollfd {
        fd: pipe.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let millis = limit.as_millis().try_into().unwrap_or(c_int::MAX);
    // SAFETY: the pointer is to the one `pollfd` that the call is told of.
    unsafe { libc::poll(&mut asked, 1, millis) > 0 }
}

/// Our standard output and standard error, with no buffer.
pub fn own_streams() -> io::Result<(File, File)> {
    let stdout = io::stdout().as_fd().try_clone_to_owned()?;
    let stderr = io::stderr().as_fd().try_clone_to_owned()?;
    Ok((stdout.into(), stderr.into()))
}

pub fn is_same_file(a: &File, b: &File) -> bool {
    let id = |file: &File| file.metadata().map(|it| (it.dev(), it.ino())).ok();
    id(a).is_some() && id(a) == id(b)
}

pub fn is_running(process: u32) -> bool {
    // SAFETY: `kill` takes no pointers, and signal 0 is not sent.
    unsafe { libc::kill(process.cast_signed(), 0) == 0 }
}
