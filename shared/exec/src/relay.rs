//! Runs a command with its input, output, signals and status passed through, and keeps what it
//! printed.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader};
use std::process::{self, Command, Stdio};
use std::sync::Arc;

use crate::process::{Interrupts, OutputBuffer, system};

/// How a relayed command ended.
#[derive(Clone, Debug, Default)]
pub struct Relayed {
    /// As a shell would give it.
    pub exit_code: i32,
    /// Whether a signal ended it.
    pub killed: bool,
    /// The last mebibyte of both streams together.
    pub output: String,
    pub is_cut: bool,
    /// The pipes that a process which it left behind still holds, each with our stream for it.
    still_open: Arc<Vec<(PipeReader, File)>>,
}

impl Relayed {
    /// The end of a command that could not be started.
    pub fn not_started(error: &io::Error) -> Self {
        let is_missing = error.kind() == ErrorKind::NotFound;
        Self {
            exit_code: if is_missing { 127 } else { 126 },
            ..Self::default()
        }
    }

    /// Ends this process with the command's status, and with `by_signal` also by the signal that
    /// ended it. What the command left running can go on printing.
    pub fn exit_alike(self, by_signal: bool) -> ! {
        for (pipe, stream) in self.still_open.iter() {
            if let (Ok(pipe), Ok(stream)) = (pipe.try_clone(), stream.try_clone()) {
                let mut cat = Command::new("cat");
                let _ = cat.stdin(pipe).stdout(stream).stderr(Stdio::null()).spawn();
            }
        }
        if self.killed && by_signal {
            system::die_by(self.exit_code - 128);
        }
        process::exit(self.exit_code)
    }
}

/// A program and its arguments, with the program found as a shell would find it.
pub fn command_of(program: &OsString, args: &[OsString]) -> Command {
    // Windows adds only `.exe` to a name, and `npm` is `npm.cmd`.
    let found = cfg!(windows).then(|| which::which(program).ok()).flatten();
    let mut command = Command::new(found.unwrap_or_else(|| program.into()));
    command.args(args);
    command
}

/// Fails only if the command did not start.
pub fn relay(mut command: Command) -> io::Result<Relayed> {
    let (stdout, stderr) = system::own_streams()?;
    // Where both streams go to one place, as after `2>&1`, only one pipe keeps their order.
    let has_own_stderr = !system::is_same_file(&stdout, &stderr);
    let output = OutputBuffer::default();
    let (writer, reader) = output.pipe(stdout.try_clone()?)?;
    command.stdout(writer.try_clone()?).stderr(writer);
    let mut readers = vec![(reader, stdout)];
    if has_own_stderr {
        let (writer, reader) = output.pipe(stderr.try_clone()?)?;
        command.stderr(writer);
        readers.push((reader, stderr));
    }
    let interrupts = Interrupts::catch();
    let child = command.spawn()?;
    // It holds our copies of the pipes' writing ends.
    drop(command);
    let status = system::wait_passing_signals(child, &interrupts).ok();
    drop(interrupts);
    let finished = readers.into_iter();
    let still_open = finished.filter_map(|(reader, stream)| Some((reader.finish()?, stream)));
    Ok(Relayed {
        still_open: Arc::new(still_open.collect()),
        exit_code: status.map_or(1, system::exit_code),
        killed: status.is_some_and(|status| status.code().is_none()),
        output: output.text(),
        is_cut: output.is_cut(),
    })
}
