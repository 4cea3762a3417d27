//! `sage-verify completions SHELL`.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;

const EXAMPLES: &str = "\
Examples:
  sage-verify completions bash > ~/.local/share/bash-completion/completions/sage-verify
  sage-verify completions fish > ~/.config/fish/completions/sage-verify.fish
  source <(sage-verify completions zsh)";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(args: &Args) -> ExitCode {
    // Into memory first: the generator panics when a reader such as `head` closes the pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sage-verify", &mut script);
    match std::io::stdout().write_all(&script) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
