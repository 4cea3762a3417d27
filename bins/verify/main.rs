//! `sage-verify`: the program for people, and the way out of a block.
//!
//! Each subcommand has a file here with its `Args` and a `run` that gives the exit code.

mod cli;
mod completions;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

fn main() -> ExitCode {
    match Cli::parse().command {
        Command::Completions(args) => completions::run(&args),
    }
}
