//! What the rules found. Every message that we show renders one of these.

use crate::{Change, Check, Classed, Project, RepoPath, TestCommand, UnknownReason};

/// Other crates can read it and have it worded, and cannot change it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub(crate) paths: Vec<PathVerdict>,
    /// One for each project that lacks evidence.
    pub(crate) gaps: Vec<Gap>,
    /// A step of the line that changes code ahead of the commit, so that no earlier run can help.
    pub(crate) writer: Option<String>,
    pub(crate) notes: Vec<Note>,
    pub(crate) nudge: Option<Nudge>,
    pub(crate) pre_verify: Vec<RepoPath>,
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        !self.gaps.is_empty()
    }

    pub fn paths(&self) -> &[PathVerdict] {
        &self.paths
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Why the agent is sent back at the end of its turn.
    pub fn nudge(&self) -> Option<&Nudge> {
        self.nudge.as_ref()
    }

    /// The turn's edits that the user's `pre_verify` commands are to be asked about.
    pub fn for_pre_verify(&self) -> &[RepoPath] {
        &self.pre_verify
    }

    /// Whether running the tests on the work tree as it is could give a project its evidence.
    pub fn is_runnable(&self) -> bool {
        (self.gaps.iter()).any(|gap| gap.unstaged.is_empty() && !gap.commands.is_empty())
    }

    /// Whether nothing but a test run is missing, so that a hook may as well make it.
    pub fn only_lacks_a_run(&self) -> bool {
        let is_running = |note: &Note| matches!(note, Note::StillRunning { .. });
        self.is_runnable()
            && self.writer.is_none()
            && !self.has_failure()
            && !self.notes.iter().any(is_running)
    }

    pub(crate) fn has_failure(&self) -> bool {
        (self.gaps.iter()).any(|gap| matches!(gap.cause, Cause::Failed(_)))
    }

    pub(crate) fn advises_a_run(&self) -> bool {
        self.gaps.iter().any(|gap| !gap.commands.is_empty())
    }

    pub(crate) fn unstaged(&self) -> impl Iterator<Item = &RepoPath> {
        self.gaps.iter().flat_map(|gap| &gap.unstaged)
    }

    /// The same paths, allowed with a note that says why they are untested.
    pub(crate) fn let_through(mut self, why: Note) -> Self {
        self.gaps.clear();
        self.notes.push(why);
        let paths = self.paths.iter_mut();
        for path in paths.filter(|path| path.basis == Basis::Missing) {
            path.basis = Basis::NothingToRun;
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Nudge {
    /// The turn's edits lack a run: the verdict's gaps say how.
    Untested {
        /// A digest of the edits.
        content: String,
        /// Whether the message also says that the tests pass.
        claimed: bool,
    },
    /// The message says that the tests pass, and no run bears that out.
    Claim {
        last_run: Option<Box<Check>>,
        commands: Vec<TestCommand>,
    },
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
    /// A step of the line has yet to write the content.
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
    /// A person has staged only a part of these files, and the tests saw them whole.
    PartlyStaged(Vec<RepoPath>),
    CouldNotStart {
        command: String,
    },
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
