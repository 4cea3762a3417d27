//! `sage-verify`: the program for people, and the way out of a block.
//!
//! Each subcommand has a file here with its `Args` and a `run` that gives the exit code.

mod audit;
mod cli;
mod person;
mod print;
mod recipe;
mod report;
mod run;
mod setup;

use std::process::ExitCode;

use cli::{Cli, Command};

fn main() -> ExitCode {
    sage_git::init();
    sage_config::log_to_stderr("sage-verify");
    let cli = Cli::read();
    let Some(command) = cli.command else {
        return recipe::main(cli.recipe);
    };
    match command {
        Command::Run(args) => run::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Log(args) => person::log(args),
        Command::Waive(args) => person::waive(args),
        Command::Trust(args) => person::trust(&args),
        Command::Install(args) => setup::install(args),
        Command::Uninstall(args) => setup::uninstall(args),
        Command::Doctor => setup::doctor(),
        Command::Completions { shell } => print::completions(shell),
        Command::Schema => print::schema(),
    }
}
