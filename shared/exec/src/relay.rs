//! Runs a command with its input, output and status passed through, and keeps what it printed.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::process::Command;

use crate::process::{Output, exit_code, own_streams};

/// How a relayed command ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relayed {
    /// As a shell would give it.
    pub exit_code: i32,
    /// Whether a signal ended it.
    pub killed: bool,
    /// The last mebibyte of both streams together.
    pub output: String,
    pub is_cut: bool,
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
}

pub fn relay(words: &[OsString]) -> io::Result<Relayed> {
    let (program, args) = words.split_first().ok_or(ErrorKind::NotFound)?;
    let ((stdout, to_stdout), (stderr, to_stderr)) = (io::pipe()?, io::pipe()?);
    let (our_stdout, our_stderr) = own_streams()?;
    let output = Output::default();
    let readers = [
        output.follow(stdout, our_stdout)?,
        output.follow(stderr, our_stderr)?,
    ];
    let status = Command::new(program)
        .args(args)
        .stdout(to_stdout)
        .stderr(to_stderr)
        .status()?;
    for reader in readers {
        reader.finish();
    }
    Ok(Relayed {
        exit_code: exit_code(status),
        killed: status.code().is_none(),
        output: output.text(),
        is_cut: output.is_cut(),
    })
}
