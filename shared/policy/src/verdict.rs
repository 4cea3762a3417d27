//! What the rules found. Every message that we show renders one of these.

use crate::{Change, Check, Classed, Project, RepoPath, TestCommand, UnknownReason};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub paths: Vec<PathVerdict>,
    /// One for each project that lacks evidence.
    pub gaps: Vec<Gap>,
    /// A step of the line that changes code ahead of the commit, so that no earlier run can help.
    pub writer: Option<String>,
    pub notes: Vec<Note>,
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// This verdict for a reader whose commands no tracker sees.
    #[must_use]
    pub fn untracked(mut self) -> Self {
        for gap in self.gaps.iter_mut().filter(|gap| !gap.commands.is_empty()) {
            gap.commands = vec![TestCommand::recipe()];
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathVerdict {
    pub path: RepoPath,
    pub change: Change,
    pub class: Classed,
    pub project: Option<Project>,
    pub basis: Basis,
}

/// What lets a path be committed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Basis {
    NotCode,
    /// This command passed on it.
    Run(String),
    Waived,
    NothingToRun,
    Missing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The paths that the cause speaks of. Empty outside a git repo.
    pub paths: Vec<RepoPath>,
    pub cause: Cause,
    /// Paths that are staged otherwise than they stand in the work tree, where tests see them.
    pub unstaged: Vec<RepoPath>,
    /// What to run. Empty if the work tree has its pass already, or no runner is known.
    pub commands: Vec<TestCommand>,
    /// The project's latest run, if it was red.
    pub last_failure: Option<Failure>,
}

impl Gap {
    pub fn new(paths: Vec<RepoPath>, cause: Cause) -> Self {
        Self {
            paths,
            cause,
            unstaged: Vec::new(),
            commands: Vec::new(),
            last_failure: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    NoRun,
    /// The latest run was of another project.
    OtherProject {
        command: String,
    },
    /// The paths changed after the latest run.
    Stale,
    /// HEAD brought in other content for the paths after the run.
    Moved,
    Uncounted {
        command: String,
        reason: UnknownReason,
    },
    TargetedOnly {
        command: String,
    },
    Failed(Failure),
    /// [`Verdict::writer`] has yet to write the content.
    Unwritten,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub command: String,
    pub tests: Vec<String>,
}

impl Failure {
    pub fn of(run: &Check) -> Self {
        Self {
            command: run.command.clone(),
            tests: run.failing.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// Tested files that the commit leaves out.
    LeftOut(Vec<RepoPath>),
    OldFailures(Vec<String>),
    /// A targeted pass was enough, although this full run was red.
    FullRunWasRed {
        command: String,
    },
    Waived {
        reason: String,
    },
    NothingToRun,
    /// There are tests, or HEAD has some, but no known way to run them.
    NoRunner {
        deleted: bool,
    },
    StillRunning {
        command: String,
    },
    Unrecognised {
        command: String,
    },
    /// Why the latest attempt at a run was none.
    NoTest {
        command: String,
        why: String,
    },
    /// There is a suite, and running it runs no test.
    EmptySuite,
    /// The line has a test step that the commit does not depend on.
    Unguarded {
        command: String,
    },
    PassedInAnotherSession,
    TrackerSilent,
    /// The same block again, with no run recorded in between: the tracker may have died.
    NothingSinceBlock,
}
