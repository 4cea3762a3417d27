//! Tells what each step of a command line does, and how a test run ended.
//!
//! Knowledge of tools lives in tables: `runners`, `wrappers`, `formatters`, `writers` and `quiet`.
//! `scripts` looks through make, just, package scripts and their like to the tools that they call.
//! This crate does no I/O: it sees a project's files only through [`Files`].

mod action;
mod args;
mod classify;
mod declared;
mod formatters;
pub mod git;
mod interpreters;
mod limited_reads;
mod line;
mod lookups;
mod names;
mod outcome;
pub mod output;
mod own;
mod paths;
mod quiet;
mod retries;
mod runners;
mod scripts;
mod step;
#[cfg(test)]
mod tests;
mod text;
mod workspaces;
mod wrappers;
mod writers;

pub use action::{Action, Context, Files, Place, TestCall, Written};
use classify::{add_new, classify, no_test, unknown};
use declared::declared;
pub use line::{CommandKind, Line, Step, read_line, read_script, steps_behind};
pub use outcome::LineEnd;
pub use own::Own;
pub use paths::{data, strings};
pub use runners::{Detection, Runner, runners};
pub use sage_shell::{Invocation, Limit, Modifiers, Word, WordKind};
pub use workspaces::workspace_members;
use wrappers::unwrap;
use writers::written;
