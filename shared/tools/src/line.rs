//! A command line as a list of steps, with what its operators let us know of each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::output::View;

use crate::git::GitCall;
use crate::own::Own;
use crate::rationed::Rationed;
use crate::shell::{self, Limit, Reader};
use crate::{Action, Context, Invocation};

/// Scripts that call scripts are followed this deep.
const MAX_DEPTH: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// In the order in which they start. A file opened by `>` is a step ahead of its command.
    pub steps: Vec<Step>,
    /// The lines that the command line itself prints with `echo` or `printf`.
    pub printed: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The command, without its wrappers.
    pub call: Invocation,
    /// The command with its wrappers and its own variables, as it could be typed again.
    pub typed: String,
    pub does: Does,
    /// The steps that have passed whenever this one runs.
    pub after: BTreeSet<usize>,
    /// Whether status 0 of the whole line proves that this step ran and passed.
    pub decides_status: bool,
    /// What may give this step's status away, the most direct first. Filled for tests only.
    pub witnesses: Vec<Witness>,
    /// How much of each stream reaches the line's output. Filled for tests only.
    pub stdout: View,
    pub stderr: View,
    /// The files that the output passes through. They hold old text if the step never ran.
    pub through: Vec<PathBuf>,
    /// Whether this step only saves a test run's output to a file.
    pub saves_output: bool,
    /// Whether it prints what could pass for a summary: an old file, an unknown program's output.
    pub prints_anything: bool,
    pub manner: Manner,
}

/// What loops and wrappers do to a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Manner {
    /// It runs any number of times.
    pub repeated: bool,
    /// It may be ended without a word.
    pub may_be_killed: bool,
    /// The line may end while it still runs, as after `&`.
    pub detached: bool,
    pub coverage: bool,
    /// `sage-verify run` records it.
    pub recorded: bool,
}

#[derive(Clone, Debug)]
pub enum Does {
    Tool(Action),
    Git(GitCall),
    Own(Own),
}

/// Something that the line leaves behind, and what it proves of one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Witness {
    /// An exit status.
    Status {
        /// The text around it where `echo` prints it; `None` for the line's own status.
        printed: Option<(String, String)>,
        zero_proves_pass: bool,
        otherwise: Blame,
    },
    /// A line that is printed only if the step passed, or only if it failed.
    Marker { text: String, passed: bool },
}

/// Whether a status other than 0 is a step's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Sole,
    Shared,
    None,
}

/// Looks up a git alias by the directory that git runs in, and its name.
pub type Aliases<'a> = &'a dyn Fn(Option<&Path>, &str) -> Option<String>;

/// Reads a line of an agent's shell, in which `set -e` does nothing.
pub fn read_line(
    text: &str,
    dir: &Path,
    context: &Context,
    aliases: Aliases,
) -> Result<Line, Limit> {
    shell::check_limits(text)?;
    let files = &Rationed::new(context.files);
    let context = Context { files, ..*context };
    Reader::new(context, aliases, Some(dir)).read_as_agent(text)
}

/// Reads a package script, a make recipe or a script file.
pub fn read_script(text: &str, dir: Option<&Path>, errexit: bool, context: &Context) -> Line {
    let context = Context {
        depth: context.depth + 1,
        ..*context
    };
    let reader = Reader::new(context, &|_, _| None, dir);
    if context.depth > MAX_DEPTH {
        reader.give_up()
    } else {
        reader.read_as_script(text, errexit)
    }
}
