//! Reads shell text into its commands, their order, and the way their statuses and output take.
//!
//! This crate knows nothing of tests and does no I/O: the caller's [`Programs`] says what a program
//! is. Only `parse` and `words` know bash's spelling. [`powershell`] turns that language into bash,
//! and so shares all that follows.

mod builtins;
mod channels;
mod command;
mod compound;
mod filter;
mod flow;
mod invocation;
mod loops;
mod parse;
pub mod powershell;
mod reader;
mod redirect;
mod state;
mod wiring;
mod words;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use builtins::printed_by;
pub use command::InlineScript;
pub use filter::OutputFilter;
pub use flow::FailureOwner;
pub use invocation::{Invocation, Word, WordKind, native_path};
pub use parse::{Limit, check_limits};
pub use reader::read;
pub use wiring::{StatusSource, VisibleOutput, Wiring};

/// What the reader asks of its caller, who sorts programs into kinds `K`.
pub trait Programs<K> {
    /// What a command starts that is neither a builtin nor a function.
    fn resolve(&self, call: Invocation) -> Resolved<K>;
    /// The earlier command, among `skipped`, that the last of `commands` only tries again.
    fn retried(&self, commands: &[SimpleCommand<K>], skipped: Range<usize>) -> Option<usize>;
    /// The paths that a word with wildcards names.
    fn glob(&self, call: &Invocation, word: &Word) -> Option<Vec<PathBuf>>;
    fn is_file(&self, path: &Path) -> bool;
    fn is_dir(&self, path: &Path) -> bool;
}

/// A command without its wrappers, and what they do to it.
pub struct Resolved<K> {
    pub call: Invocation,
    pub modifiers: Modifiers,
    /// Whether the outermost wrapper's status 0 means that the command's was 0.
    pub passes_status: bool,
    /// The program's kind, or the shell text that it runs.
    pub target: Callee<K>,
}

pub enum Callee<K> {
    Program(K),
    Script(Box<InlineScript>),
}

/// Where and how shell text starts.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub dir: Option<&'a Path>,
    /// The root of the work tree, and what `~` stands for.
    pub root: Option<&'a Path>,
    pub home: Option<&'a Path>,
    pub mode: TextKind,
    pub agent_has_zsh: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// A line of an agent's shell: `set -e` does nothing, and every branch is read.
    Agent,
    Script {
        errexit: bool,
    },
}

pub struct CommandList<K> {
    /// In the order in which they start.
    pub commands: Vec<SimpleCommand<K>>,
    /// The words of each simple command that the agent's own shell runs, builtins included.
    pub own_commands: Vec<Vec<Word>>,
    pub wiring: Wiring,
    /// The limit that kept a part of the text from being read.
    pub limit: Option<Limit>,
}

pub struct SimpleCommand<K> {
    /// Without its wrappers. It has no words if no program runs.
    pub call: Invocation,
    /// With its wrappers and its own variables, as it could be typed again.
    pub typed: String,
    /// The program that the agent's own shell looks up, if that is a plain word.
    pub first_word: Option<String>,
    pub operation: Operation<K>,
    /// The commands that have passed whenever this one runs.
    pub after: BTreeSet<usize>,
    /// Whether it shows a file that the text did not write.
    pub shows_old_file: bool,
    pub modifiers: Modifiers,
}

pub enum Operation<K> {
    Program(K),
    /// `echo` or `printf`.
    Print,
    /// `>` or `>>` opens this file, for the command that follows.
    Redirect(Word),
    /// Text that could not be read.
    Unreadable,
}

/// What loops and wrappers do to a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// It runs any number of times.
    pub repeated: bool,
    /// It may be ended without a word, as by `timeout`.
    pub may_be_killed: bool,
    /// The line may end while it still runs, as after `&`.
    pub detached: bool,
    /// A wrapper measures its coverage.
    pub coverage: bool,
    /// A wrapper records how it ends.
    pub recorded: bool,
}

impl Modifiers {
    pub fn add(&mut self, other: Self) {
        self.repeated |= other.repeated;
        self.may_be_killed |= other.may_be_killed;
        self.detached |= other.detached;
        self.coverage |= other.coverage;
        self.recorded |= other.recorded;
    }
}
