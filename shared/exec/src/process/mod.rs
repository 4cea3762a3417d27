//! Child processes that can be ended with all their descendants.

mod interrupts;
mod output;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod system;

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

pub use interrupts::Interrupts;
pub use output::OutputBuffer;
use output::PipeThread;
use system::ProcessTree;
pub use system::shell;

/// Paces a loop that polls: eagerly at first, so that a quick command is not kept waiting.
pub struct Pace(Instant);

impl Pace {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    pub fn pause(&self) {
        let (least, most) = (Duration::from_millis(1), Duration::from_millis(50));
        thread::sleep((self.elapsed() / 20).clamp(least, most));
    }
}

/// Starts a command with no input, and with both its streams going to `output`.
pub fn start(mut command: Command, output: &OutputBuffer) -> io::Result<(ProcessTree, PipeThread)> {
    let (writer, reader) = output.pipe(io::sink())?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?);
    command.stderr(writer);
    Ok((ProcessTree::spawn(command)?, reader))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Captured {
    /// `None` if it was killed, by a signal or for taking too long.
    pub status: Option<i32>,
    pub timed_out: bool,
    /// The last mebibyte of each stream.
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command to its end or to the timeout, then ends every process that it started.
pub fn capture(
    mut command: Command,
    stdin: Option<Vec<u8>>,
    timeout: Duration,
) -> io::Result<Captured> {
    let (stdout, stderr) = (OutputBuffer::default(), OutputBuffer::default());
    let (to_stdout, stdout_reader) = stdout.pipe(io::sink())?;
    let (to_stderr, stderr_reader) = stderr.pipe(io::sink())?;
    command.stdin(Stdio::null());
    command.stdout(to_stdout).stderr(to_stderr);
    if let Some(bytes) = stdin {
        let (reader, mut writer) = io::pipe()?;
        command.stdin(reader);
        // A command is free not to read its input.
        thread::Builder::new().spawn(move || drop(writer.write_all(&bytes)))?;
    }
    let mut tree = ProcessTree::spawn(command)?;
    let pace = Pace::start();
    let status = loop {
        match tree.status() {
            None if pace.elapsed() < timeout => pace.pause(),
            status => break status,
        }
    };
    drop(tree);
    drop([stdout_reader, stderr_reader].map(PipeThread::finish));
    Ok(Captured {
        status: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        stdout: stdout.text(),
        stderr: stderr.text(),
    })
}
