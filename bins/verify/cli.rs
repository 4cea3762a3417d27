//! The command line. Bad usage exits 2.

use clap::{Parser, Subcommand};

use crate::completions;

/// Lets a coding agent commit only code that passed its tests.
#[derive(Debug, Parser)]
#[command(name = "sage-verify", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print a completion script for a shell
    Completions(completions::Args),
}
