//! `sage-verify-tracker`: records what an agent's session does. As a hook it always exits 0.
//! It is also the recorder of observed runs, and then ends as the program that it ran.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use sage_engine::{hook, track};
use sage_host::HookRole;

const HELP: &str = "\
Records edits and test runs for sage-verify. An agent host runs it as a hook, with the event as
JSON on standard input. `sage-verify install` registers it, and `sage-verify log` shows its record.

Usage: sage-verify-tracker [--help | --version]";

fn main() -> ExitCode {
    #[cfg(unix)]
    sage_exec::serve_if_recorder(track::begin_recording);
    let flag = std::env::args_os().nth(1);
    let text = match flag.as_ref().and_then(|flag| flag.to_str()) {
        Some("--version" | "-V") => concat!("sage-verify-tracker ", env!("CARGO_PKG_VERSION")),
        Some("--help" | "-h") => HELP,
        _ if io::stdin().is_terminal() => HELP,
        _ => return hook::serve(track::PROGRAM, HookRole::Tracker, track::record),
    };
    let _ = writeln!(io::stdout(), "{text}");
    ExitCode::SUCCESS
}
