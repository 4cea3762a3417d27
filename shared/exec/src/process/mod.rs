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
pub use output::Output;
use output::Reader;
pub use system::shell;
use system::{Tree, exit_code};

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
        thread::sleep(
            (self.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(50)),
        );
    }
}

/// A running command whose two streams are collected as one.
pub struct Job {
    tree: Tree,
    reader: Reader,
    pub output: Output,
}

impl Job {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let output = Output::default();
        Ok(Self {
            tree: Tree::spawn(command)?,
            reader: output.follow(reader, io::sink())?,
            output,
        })
    }

    /// The exit code, once the command itself has ended. A signal counts as it does in a shell.
    pub fn exit_code(&mut self) -> Option<i32> {
        self.tree.status().map(exit_code)
    }

    /// Ends whatever is left of it, and gives its output.
    pub fn end(self) -> Output {
        drop(self.tree);
        self.reader.finish();
        self.output
    }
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
    let (stdout_reader, stdout_writer) = io::pipe()?;
    let (stderr_reader, stderr_writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(stdout_writer)
        .stderr(stderr_writer);
    if let Some(bytes) = stdin {
        let (reader, mut writer) = io::pipe()?;
        command.stdin(reader);
        // A command is free not to read its input.
        thread::Builder::new().spawn(move || drop(writer.write_all(&bytes)))?;
    }
    let mut tree = Tree::spawn(command)?;
    let (stdout, stderr) = (Output::default(), Output::default());
    let readers = [
        stdout.follow(stdout_reader, io::sink())?,
        stderr.follow(stderr_reader, io::sink())?,
    ];

    let pace = Pace::start();
    let status = loop {
        match tree.status() {
            None if pace.elapsed() < timeout => pace.pause(),
            status => break status,
        }
    };
    drop(tree);
    drop(readers.map(Reader::finish));
    Ok(Captured {
        status: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        stdout: stdout.text(),
        stderr: stderr.text(),
    })
}
