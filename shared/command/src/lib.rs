//! Reads a command line into its steps, and tells what each one does.
//!
//! This crate does no I/O: it sees a project's files only through [`Files`].

mod action;
pub mod git;
mod invocation;
mod line;
mod own;
mod rationed;
mod shell;
mod step;
pub mod tools;

pub use action::{Action, Context, Files, Place, TestCall, Written};
pub use invocation::{Invocation, Word, WordKind};
pub use line::{Blame, Does, Line, Manner, Step, Witness, read_line, read_script};
pub use own::Own;
pub use shell::Limit;
