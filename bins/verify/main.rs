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

use cli::{Cli, CliCommand};

fn main() -> ExitCode {
    sage_git::init();
    sage_config::log_to_stderr("sage-verify");
    let cli = Cli::read();
    let Some(command) = cli.command else {
        return recipe::main(cli.recipe);
    };
    match command {
        CliCommand::Run(args) => run::run(&args),
        CliCommand::Report(args) => print::findings(report::run(&args)),
        CliCommand::Audit(args) => print::findings(audit::run(&args)),
        CliCommand::Log(args) => person::log(args),
        CliCommand::Waive(args) => person::waive(args),
        CliCommand::Trust(args) => person::trust(&args),
        CliCommand::Install(args) => setup::here(|dir| sage_setup::install(dir, &args.into())),
        CliCommand::Uninstall(args) => setup::here(|dir| sage_setup::uninstall(dir, &args.into())),
        CliCommand::Doctor => setup::here(sage_setup::doctor),
        CliCommand::Completions { shell } => print::completions(shell),
        CliCommand::Schema => print::print(sage_config::SCHEMA),
    }
}
