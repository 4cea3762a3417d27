//! What one command does, as far as the rules care.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::output::Format;
use crate::{Modifiers, Step};
use sage_policy::{Language, Scope};

/// The files of the machine, by absolute path.
pub trait Files {
    /// A text file's content, or `None` if it is missing, unreadable or very large.
    fn read(&self, path: &Path) -> Option<String>;
    fn is_file(&self, path: &Path) -> bool;
    fn is_dir(&self, path: &Path) -> bool;
    /// The names in a directory.
    fn list(&self, dir: &Path) -> Vec<String>;
}

/// What a command is read against.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub files: &'a dyn Files,
    /// `verify.test_commands`, and the test commands of a manifest.
    pub test_commands: &'a [String],
    /// `verify.formatters`.
    pub formatters: &'a [String],
    /// The root of the work tree, which a declared command's relative paths start from.
    pub root: Option<&'a Path>,
    /// What `~` stands for.
    pub home: Option<&'a Path>,
    /// Whether the agent's own lines are run by zsh.
    pub agent_has_zsh: bool,
    /// How many scripts deep the command lies.
    pub depth: usize,
    /// Where the steps of every script that is read are collected, if they are wanted.
    pub all_steps: Option<&'a RefCell<Vec<Step>>>,
}

impl<'a> Context<'a> {
    /// The context of a line in the work tree at `root`, with nothing declared.
    pub fn new(files: &'a dyn Files, root: &'a Path) -> Self {
        Self {
            files,
            test_commands: &[],
            formatters: &[],
            agent_has_zsh: false,
            root: Some(root),
            home: None,
            depth: 0,
            all_steps: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Test(TestCall),
    /// It looks like tests but runs none, for the reason given: a dry form, a script that echoes.
    NoTest(String),
    Format,
    /// It is known to write files.
    Write(Written),
    /// It is known to delete these files or directories.
    Remove(Vec<PathBuf>),
    /// It writes no code and makes no commit: `ls`, `grep`, a linter, a type checker, a build.
    Quiet,
    /// It may do anything.
    Unknown {
        looks_like_tests: bool,
    },
}

impl Action {
    /// It may do anything, and nothing suggests tests.
    pub(crate) const UNKNOWN: Self = Self::Unknown {
        looks_like_tests: false,
    };

    /// The same action. If it runs tests, their status counts only if it is `passed_on`.
    pub(crate) fn with_status(mut self, passed_on: bool) -> Self {
        if let Self::Test(test) = &mut self {
            test.status_is_true &= passed_on;
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// These files, and whatever lies beneath those that are directories.
    Paths(Vec<PathBuf>),
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCall {
    /// How its output may be read. Empty when the runner behind a script is not known.
    pub formats: Vec<&'static Format>,
    pub scope: Scope,
    pub places: Vec<Place>,
    /// Whether status 0 means that the tests passed. Not so for a script `jest || true`.
    pub status_is_true: bool,
    /// Whether it may run more than one suite, so that one summary does not speak for it all.
    pub several_suites: bool,
    /// Whether it asks for coverage.
    pub coverage: bool,
    /// Whether it runs under something, such as `timeout`, that may end it without a word.
    pub may_be_killed: bool,
    /// Whether it is asked to stop at a failure, which not every runner's output shows.
    pub fails_fast: bool,
    /// How a line begins that ends its output only if it exits 0: that of a checker after the tests.
    pub closing_line: Option<&'static str>,
    /// The directory and text of the package script that ends it, where that line may be found.
    pub last_script: Option<(PathBuf, String)>,
}

impl TestCall {
    /// One suite, run to its end, whose status tells how it went.
    pub fn new(formats: &[&'static Format], scope: Scope, places: Vec<Place>) -> Self {
        Self {
            formats: formats.to_vec(),
            scope,
            places,
            status_is_true: true,
            several_suites: false,
            coverage: false,
            may_be_killed: false,
            fails_fast: false,
            closing_line: None,
            last_script: None,
        }
    }

    /// Takes on what the wrappers around it do.
    pub(crate) fn run_under(&mut self, modifiers: Modifiers) {
        self.coverage |= modifiers.coverage;
        self.may_be_killed |= modifiers.may_be_killed;
    }

    /// Takes on the formats and the caveats of a run that the same command may make.
    pub(crate) fn include(&mut self, other: &Self) {
        crate::add_new(&mut self.formats, other.formats.iter().copied());
        self.status_is_true &= other.status_is_true;
        self.several_suites |= other.several_suites;
        self.coverage |= other.coverage;
        self.may_be_killed |= other.may_be_killed;
        self.fails_fast |= other.fails_fast;
        (self.closing_line, self.last_script) = (None, None);
    }
}

/// A place whose tests a command runs: the nearest project at or above `path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    /// `None` reaches every language.
    pub language: Option<Language>,
    /// Whether the projects beneath `path` are reached as well.
    pub descends: bool,
}
