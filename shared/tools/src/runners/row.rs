//! All that is known of one test runner. The files beside this one hold the rows, by ecosystem.
//!
//! Lists of options are as `args` describes them.

pub use sage_policy::Language::{self, *};
pub use sage_policy::UnknownReason;

pub use super::RunnerCall;
use crate::Action;
pub use crate::args::{Syntax, getopt, whole};
use crate::names::listed;
pub use crate::output::LineKind::*;
pub use crate::output::format::*;

/// What a runner's operands are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    /// Files and directories.
    Paths,
    /// Patterns or names of tests, which may also be paths.
    Filters,
    /// Goals or targets of a build tool.
    Goals,
}

/// What a runner covers when nothing is named.
#[derive(Clone, Copy)]
pub enum Covers {
    /// The project that it runs in.
    Project,
    /// That project and those beneath it.
    Tree,
    /// Whatever lies in and beneath the directory where it runs.
    Directory,
}

pub struct Runner {
    pub name: &'static str,
    /// The ways to start it, separated by commas.
    pub commands: &'static str,
    pub language: Option<Language>,
    pub formats: &'static [&'static Format],
    pub syntax: Syntax,
    pub operands: Operands,
    pub covers: Covers,
    /// Options of which one must be given, and goals of which one must be named, if any are listed.
    pub needs: &'static str,
    pub goals: &'static str,
    /// Subcommands that change nothing: the `run` of `vitest run`.
    pub verbs: &'static str,
    /// Options and subcommands under which no test runs, beside `--help` and `--version`.
    pub dry: &'static str,
    /// Those under which it never ends.
    pub watch: &'static str,
    /// Options that leave tests out, and variables that do.
    pub narrowing: &'static str,
    pub narrowing_env: &'static str,
    /// Options that end it at a failure, beside the usual spellings of `--fail-fast`.
    pub fail_fast: &'static str,
    /// Options under which failing tests still give status 0.
    pub forgiving: &'static str,
    pub coverage: &'static str,
    /// Options that change the directory.
    pub dir: &'static str,
    /// Variables that hold more options.
    pub env: &'static str,
    /// How a project that uses it is found, where one file tells that and the command never varies.
    pub detect: &'static [Detection],
    /// What the columns cannot say. It answers only if the command is no test run after all.
    pub refine: Option<fn(&mut RunnerCall) -> Option<Action>>,
}

/// The file that marks a runner's project, and the commands for such a project.
pub struct Detection {
    pub name: &'static str,
    pub file: &'static str,
    /// What that file must say.
    pub mentions: &'static str,
    pub bootstrap: Option<&'static str>,
    pub test: &'static str,
    /// What a source file with a test says, where its name does not tell.
    pub inline_test: Option<&'static str>,
}

pub const fn by_file(name: &'static str, file: &'static str, test: &'static str) -> Detection {
    Detection {
        name,
        file,
        mentions: "",
        bootstrap: None,
        test,
        inline_test: None,
    }
}

impl Runner {
    /// Whether `goal` runs tests, with or without a module in front: `:app:test`.
    pub fn is_goal(&self, goal: &str) -> bool {
        let name = goal.rsplit([':', '/']).next().unwrap_or(goal);
        listed(self.goals, name)
            && !listed(
                "compile* assemble* clean* lint* generate* process* spotless* ktlint* *Classes testFixtures* *Report *Jar",
                name,
            )
    }
}

/// A row with the usual values. `language` is `None` for a runner that tests any.
pub const fn row(
    name: &'static str,
    commands: &'static str,
    language: Option<Language>,
    formats: &'static [&'static Format],
) -> Runner {
    Runner {
        name,
        commands,
        language,
        formats,
        syntax: getopt(""),
        operands: Operands::Paths,
        covers: Covers::Project,
        needs: "",
        goals: "",
        verbs: "",
        dry: "-h",
        watch: "",
        narrowing: "",
        narrowing_env: "",
        fail_fast: "",
        forgiving: "",
        coverage: "--coverage*",
        dir: "",
        env: "",
        detect: &[],
        refine: None,
    }
}
