//! Printing, and `sage-verify completions` and `schema`, which print a file for another program.

use std::error::Error;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use sage_policy::text::one_line;

use crate::cli::Cli;

pub const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  sage-verify completions bash > ~/.local/share/bash-completion/completions/sage-verify
  sage-verify completions fish > ~/.config/fish/completions/sage-verify.fish
  source <(sage-verify completions zsh)";

pub const SCHEMA_EXAMPLES: &str = "\
Examples:
  sage-verify schema > .sage/config.schema.json
Then, for editors, begin .sage/config.yaml with:
  # yaml-language-server: $schema=config.schema.json";

pub fn completions(shell: Shell) -> ExitCode {
    // Into memory first: the generator panics when a reader such as `head` closes the pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sage-verify", &mut script);
    // Its bash script spells the hyphen in our name in two ways, and so completes no subcommand.
    let mut script = String::from_utf8_lossy(&script).into_owned();
    if shell == Shell::Bash {
        script = script.replace("sage__subcmd__verify", "sage__verify");
    }
    print(&script)
}

pub fn print(text: &str) -> ExitCode {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            eprintln!("sage-verify: cannot write the output: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Prints what a check found, and exits as `grep` or `diff` would: 1 if it objects, 2 for trouble.
pub fn findings(result: Result<(String, bool), Box<dyn Error>>) -> ExitCode {
    match result {
        Ok((text, objects)) if print(&text) == ExitCode::SUCCESS => {
            return u8::from(objects).into();
        }
        Ok(_) => {}
        Err(error) => eprintln!("sage-verify: {}", one_line(&error.to_string())),
    }
    ExitCode::from(2)
}
