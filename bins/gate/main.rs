//! `sage-verify-gate`: decides. Exit 2 is a verdict and nothing else, so bad usage exits 0 or 1.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use sage_engine::gate::{self, PROGRAM};
use sage_engine::hook;
use sage_host::HookRole;

/// Refuses a coding agent's commit of code that has not passed its tests.
/// With no options it is an agent host's hook, and reads the event as JSON on standard input.
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = "\
Examples:
  sage-verify-gate --explain                          why would `git commit` be allowed or blocked?
  sage-verify-gate --explain 'git commit -am fix'     the same for another command line")]
struct Cli {
    /// Show the verdict on a command line and what led to it; exit 0 for allow and 2 for block
    #[arg(long)]
    explain: bool,
    /// The command line to explain
    #[arg(requires = "explain", default_value = "git commit")]
    command: String,
    /// The session to explain for [default: the host's, or else the latest]
    #[arg(long, value_name = "ID", requires = "explain")]
    session: Option<String>,
    /// Print the explanation as one JSON object
    #[arg(long, requires = "explain")]
    json: bool,
    /// Judge the index, as git's pre-commit hook
    #[arg(long, conflicts_with = "explain")]
    git_hook: bool,
    /// Judge the refs on standard input, as git's pre-push hook
    #[arg(long, conflicts_with_all = ["explain", "git_hook"])]
    pre_push: bool,
}

fn main() -> ExitCode {
    if std::env::args_os().len() == 1 {
        if io::stdin().is_terminal() {
            let _ = Cli::command().print_help();
            return ExitCode::SUCCESS;
        }
        return hook::serve(PROGRAM, HookRole::Gate, gate::answer);
    }
    match Cli::try_parse() {
        Ok(cli) if cli.explain => explain(&cli.command, cli.session, cli.json),
        Ok(cli) if cli.git_hook => hook::fail_open(PROGRAM, gate::git_hook),
        Ok(cli) if cli.pre_push => hook::fail_open(PROGRAM, gate::pre_push),
        Ok(_) => hook::serve(PROGRAM, HookRole::Gate, gate::answer),
        Err(error) => {
            let _ = error.print();
            match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => ExitCode::SUCCESS,
                _ if std::env::args_os().any(|arg| arg == "--explain") => ExitCode::FAILURE,
                kind => hook::give_up(PROGRAM, format!("bad usage: {kind}")),
            }
        }
    }
}

fn explain(command: &str, session: Option<String>, json: bool) -> ExitCode {
    sage_config::log_to_stderr(PROGRAM);
    match gate::explain(command, session) {
        Ok(explanation) => {
            let _ = match json {
                true => writeln!(io::stdout(), "{}", explanation.to_json()),
                false => write!(io::stdout(), "{explanation}"),
            };
            ExitCode::from(if explanation.blocks() { 2 } else { 0 })
        }
        Err(error) => {
            let error = sage_policy::text::printable(&error.to_string());
            eprintln!("sage-verify-gate: {error}\nnote: as a hook, the gate would allow");
            ExitCode::SUCCESS
        }
    }
}
