//! What the rules found. Every message that we show renders one of these.

use crate::{
    Audience, Change, Check, Classed, CommitId, Diff, Finding, Lacking, Project, RepoPath,
    TestCommand, UnknownReason,
};

/// Other crates can read it and have it worded, and cannot change it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub(crate) paths: Vec<PathVerdict>,
    /// One for each project that lacks evidence.
    pub(crate) gaps: Vec<Gap>,
    /// A step of the line that changes code ahead of the commit, so that no earlier run can help.
    pub(crate) writer: Option<String>,
    pub(crate) notes: Vec<Note>,
    /// The runs that gave projects their evidence.
    pub(crate) passes: Vec<Check>,
    pub(crate) audience: Audience,
    pub(crate) nudge: Option<Nudge>,
    pub(crate) for_person: Vec<ForPerson>,
    pub(crate) pre_verify: Vec<RepoPath>,
}

impl Verdict {
    pub fn blocks(&self) -> bool {
        !self.gaps.is_empty()
    }

    /// Whether it objects to anything that more evidence could answer.
    pub fn lacks_evidence(&self) -> bool {
        let mut causes = self.gaps.iter().map(|gap| &gap.cause);
        causes.any(|cause| {
            matches!(
                cause,
                Cause::Stale
                    | Cause::Moved
                    | Cause::Failed(_)
                    | Cause::Uncounted { .. }
                    | Cause::TargetedOnly { .. }
            )
        }) || self.nudge.is_some()
            || !self.for_person.is_empty()
    }

    pub fn paths(&self) -> &[PathVerdict] {
        &self.paths
    }

    /// The paths that lack evidence.
    pub fn missing_paths(&self) -> impl Iterator<Item = &PathVerdict> + Clone {
        self.paths.iter().filter(|it| it.basis == Basis::Missing)
    }

    /// The changes to those paths that are `wanted`.
    pub fn changes(&self, wanted: impl Fn(&PathVerdict) -> bool) -> Diff {
        let paths = self.paths.iter().filter(|it| wanted(it));
        Diff::from_iter(paths.map(|it| (it.path.clone(), it.change.clone())))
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
        let mut gaps = self.gaps.iter().filter(|gap| !gap.cause.is_of_a_check());
        gaps.any(|gap| gap.unstaged.is_empty() && !gap.commands.is_empty())
    }

    /// Whether nothing but a test run is missing, so that a hook may as well make it.
    pub fn only_lacks_a_run(&self) -> bool {
        let is_running = |note: &Note| matches!(note, Note::StillRunning { .. });
        self.is_runnable()
            && self.writer.is_none()
            && !self.has_failure()
            && !self.notes.iter().any(is_running)
    }

    /// The notes that the person should see too, at the end of the turn.
    pub fn notes_for_person(&self) -> Vec<String> {
        let notes = self.notes.iter().filter(|note| note.concerns_person());
        notes.map(|note| note.text(Audience::Person)).collect()
    }

    /// What a run would clear, unless the block has sent the agent to the person.
    pub fn lacking(&self, of: fn(Vec<RepoPath>) -> Lacking) -> Option<Lacking> {
        const MOST_PATHS: usize = 50;
        let is_for_person = |it: &Note| matches!(it, Note::WayOut(_) | Note::EmptySuite);
        let paths = self.gaps.iter().flat_map(|gap| &gap.paths);
        (self.advises_a_run() && !self.notes.iter().any(is_for_person))
            .then(|| of(paths.take(MOST_PATHS).cloned().collect()))
    }

    /// Why code is let through with no run, where nothing in the ledger would say so later.
    pub fn excuse(&self) -> Option<String> {
        self.notes.iter().find_map(|note| match note {
            Note::Waived { reason } => Some(reason.clone()),
            Note::CouldNotStart { .. } => Some(note.to_string()),
            _ => None,
        })
    }

    /// Whether it is tests that are missing, and not only a required check.
    pub(crate) fn lacks_tests(&self) -> bool {
        self.gaps.iter().any(|gap| !gap.cause.is_of_a_check())
    }

    pub(crate) fn has_failure(&self) -> bool {
        (self.gaps.iter()).any(|gap| matches!(gap.cause, Cause::Failed(_) | Cause::CheckFailed(_)))
    }

    pub(crate) fn advises_a_run(&self) -> bool {
        self.gaps.iter().any(|gap| !gap.commands.is_empty())
    }

    pub(crate) fn unstaged(&self) -> impl Iterator<Item = &RepoPath> {
        self.gaps.iter().flat_map(|gap| &gap.unstaged)
    }

    /// The same paths, allowed with a note that says why they are untested.
    pub(crate) fn let_through(mut self, why: Note) -> Self {
        self.gaps.retain(|gap| gap.cause.is_of_a_check());
        self.notes.push(why);
        let paths = self.paths.iter_mut();
        for path in paths.filter(|path| path.basis == Basis::Missing) {
            path.basis = Basis::NothingToRun;
        }
        self
    }
}

/// Why an agent is sent back at the end of its turn. The verdict's gaps say what lacks a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nudge {
    /// A digest of the turn's edits, if they lack a run.
    pub content: Option<String>,
    /// Whether it was blocked, and has tried no run since.
    pub after_block: bool,
    pub claim: Option<Unbacked>,
    /// Whether it calls a failure old that the ledger shows to be new.
    pub miscalls_failure: bool,
    /// What to run, where there is no gap to say.
    pub commands: Vec<TestCommand>,
}

/// Why a claim that the tests pass is not borne out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unbacked {
    NoRun,
    Red(Failure),
    Uncounted {
        command: String,
        reason: UnknownReason,
    },
    /// The claim is about the whole suite.
    OnlySome {
        command: String,
    },
    Replayed {
        command: String,
    },
    OtherContent,
}

/// A part of the line that the person is shown at the end of a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ForPerson {
    Red(Failure),
    Untested(String),
    Claim(Unbacked),
    Escape(CommitId),
    Remark(String),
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
    /// One of `verify.checks` has not passed on the content.
    CheckMissing {
        command: String,
    },
    CheckFailed(Failure),
    /// Tests that the session saw fail, and then weakened.
    Silenced(Vec<Finding>),
}

impl Cause {
    /// Whether a run was tried on this very content.
    pub(crate) fn was_tried(&self) -> bool {
        matches!(
            self,
            Self::Failed(_) | Self::CheckFailed(_) | Self::Uncounted { .. }
        )
    }

    pub(crate) fn is_of_a_check(&self) -> bool {
        matches!(self, Self::CheckMissing { .. } | Self::CheckFailed(_))
    }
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
    /// Failing tests in files that are neither in HEAD nor in the commit.
    FailsOutsideCommit(Vec<String>),
    /// Tests that failed and then passed on the same code.
    Flaky(Vec<String>),
    /// Tests that failed on earlier code, and that the pass may have left out.
    NotRunAgain(Vec<String>),
    OtherProjectRed(Failure),
    /// Tests that the session saw fail, and then weakened.
    Silenced(Vec<Finding>),
    /// Tests that it saw fail, and that now expect something else.
    ExpectationChanged(Vec<Finding>),
    /// Weakened tests that it never saw fail.
    Weakened(Vec<Finding>),
    /// The pass came from a task runner's cache, and no real run has had the change.
    Replayed {
        command: String,
    },
    ImportsMainCheckout {
        link: String,
    },
    IgnoredSources(Vec<RepoPath>),
    BootFailed {
        command: String,
    },
    UnbackedClaim(Unbacked),
    WayOut(WayOut),
    /// How to show that a failure is old.
    MayBeOld {
        has_names: bool,
        /// The paths to stash, if the work tree has others that must stay.
        only: Option<Vec<RepoPath>>,
    },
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
    /// Which manifest cannot be parsed, and why.
    BrokenManifest(String),
    /// There is a suite, and running it runs no test.
    EmptySuite,
    /// The line has a test step that the commit does not depend on.
    Unguarded {
        command: String,
    },
    PassedInAnotherSession,
    TrackerSilent,
    /// The same block again, and the tracker saw no test command in between.
    NoRunSinceBlock,
    /// The same block again, and no sign of the tracker in between.
    TrackerMayBeDead,
}

/// Why a block names the waiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayOut {
    CannotStart,
    OnlyNewTestsFail,
    BlockedAgain,
}

impl Note {
    fn concerns_person(&self) -> bool {
        matches!(
            self,
            Self::Flaky(_) | Self::Waived { .. } | Self::CouldNotStart { .. }
        ) || self.is_of_weakening()
    }

    pub fn is_of_weakening(&self) -> bool {
        matches!(
            self,
            Self::Silenced(_) | Self::ExpectationChanged(_) | Self::Weakened(_)
        )
    }

    /// The agent hears only what it may have to act on, or to pass on.
    pub(crate) fn concerns_agent(&self) -> bool {
        !matches!(self, Self::Flaky(_))
    }
}
