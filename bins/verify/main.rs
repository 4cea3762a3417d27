//! `sage-verify`: the program for people, and the way out of a block.
//!
//! Each subcommand has a file here with its arguments and its work.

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
        Command::Report(args) => print::findings(report::run(&args)),
        Command::Audit(args) => print::findings(audit::run(&args)),
        Command::Log(args) => person::log(args),
        Command::Waive(args) => person::waive(args),
        Command::Trust(args) => person::trust(&args),
        Command::Install(args) => setup::here(|dir| sage_setup::install(dir, &args.into())),
        Command::Uninstall(args) => setup::here(|dir| sage_setup::uninstall(dir, &args.into())),
        Command::Doctor => setup::here(sage_setup::doctor),
        Command::Completions { shell } => print::completions(shell),
        Command::Schema => print::print(sage_config::SCHEMA),
    }
}
