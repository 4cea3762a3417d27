//! `sage-verify run`: a command with its output and status passed through, and its outcome recorded.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use sage_engine::WrappedRun;
use sage_exec::Relayed;
use sage_policy::text::{one_line, shell_word};

pub const EXAMPLES: &str = "\
Examples:
  sage-verify run -- pytest -q | grep FAILED   counts, although the pipe hides how pytest ended
  sage-verify run -- sh -c 'cd web && npm test'";

#[derive(Debug, clap::Args)]
pub struct RunArgs {
    /// The test command and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
}

pub fn run(args: &RunArgs) -> ExitCode {
    let words: Vec<_> = args.command.iter().map(|w| w.to_string_lossy()).collect();
    let line: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    let recording = WrappedRun::begin(&line.join(" "));
    let command = sage_exec::command_of(&args.command[0], &args.command[1..]);
    let ended = sage_exec::relay(command).unwrap_or_else(|error| {
        let program = one_line(&words[0]);
        let _ = writeln!(io::stderr(), "sage-verify: cannot run {program}: {error}");
        Relayed::not_started(&error)
    });
    for note in recording.map(|run| run.end(&ended)).unwrap_or_default() {
        let _ = writeln!(io::stderr(), "{note}");
    }
    ExitCode::from(u8::try_from(ended.exit_code).unwrap_or(1))
}
