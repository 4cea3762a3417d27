//! Reads a command line into its steps, and tells what each one does.
//!
//! This crate does no I/O: it sees a project's files only through [`Files`].

mod action;
mod args;
mod classify;
mod declared;
mod docs;
mod formatters;
pub mod git;
mod interpreters;
mod invocation;
mod line;
mod names;
pub mod output;
mod own;
mod paths;
mod quiet;
mod rationed;
mod runners;
mod scripts;
mod shell;
mod step;
#[cfg(test)]
mod tests;
mod workspaces;
mod wrappers;
mod writers;

pub use action::{Action, Context, Files, Place, TestCall, Written};
pub use invocation::{Invocation, Word, WordKind};
pub use line::{Blame, Does, Line, Manner, Step, Witness, read_line, read_script};
pub use own::Own;
pub use shell::Limit;

use classify::{add_new, classify, no_test, unknown};
use declared::declared;
pub use docs::runner_table;
use paths::expand;
pub use runners::{Detection, Runner, runners};
use wrappers::unwrap;
use writers::written;
