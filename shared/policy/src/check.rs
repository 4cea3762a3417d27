//! A check: a run of tests, of a linter or of the app, and what came of it.

use std::collections::BTreeSet;

use crate::{Language, RepoPath, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub kind: CheckKind,
    /// The step as it would be typed, without pipes or redirections.
    pub command: String,
    /// Where it ran.
    pub dir: RepoPath,
    pub reach: Vec<Reach>,
    pub scope: Scope,
    pub outcome: Outcome,
    pub source: Source,
    pub counts: Option<Counts>,
    /// The names of the failing tests. Empty unless every failure of the run has a name here.
    pub failing: Vec<String>,
    /// Whether it ended at a failure and may have left tests unrun.
    pub stopped_early: bool,
    /// The module or the service that it said was missing, if it failed and no test passed.
    pub lacked: Option<String>,
    /// Whether a task runner printed all of it from its cache.
    pub replayed: bool,
    /// What was tested. `None` outside a git repo.
    pub snapshot: Option<Snapshot>,
    /// Paths that were written during the run, so that it says nothing of their content.
    pub untested: BTreeSet<RepoPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Test,
    /// One of `verify.checks`: a linter, a type checker.
    Lint,
    /// The runner started the app and waited for it to answer.
    Boot,
}

/// How a check's outcome is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One of our programs ran it, and saw its status and all its output.
    Observed,
    /// It was read from the status and the output that the host reported for the whole line.
    Output,
    /// A commit landed through a hook that refuses unless it passes.
    CommitHook,
    /// It has yet to run, and the commit that is being judged is made only if it passes.
    /// Only the rules make these, and the ledger refuses them.
    Assumed,
}

/// What a command checks, whatever may come of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckCommand {
    pub kind: CheckKind,
    pub command: String,
    pub dir: RepoPath,
    pub reach: Vec<Reach>,
    pub scope: Scope,
}

impl CheckCommand {
    /// A whole check of this kind, which reaches no project's tests.
    pub fn new(kind: CheckKind, command: &str, dir: RepoPath) -> Self {
        Self {
            kind,
            command: command.to_owned(),
            dir,
            reach: Vec::new(),
            scope: Scope::Full,
        }
    }

    /// The check, as yet without counts, names or content.
    pub fn ended(self, outcome: Outcome, source: Source) -> Check {
        Check {
            kind: self.kind,
            command: self.command,
            dir: self.dir,
            reach: self.reach,
            scope: self.scope,
            outcome,
            source,
            counts: None,
            failing: Vec::new(),
            stopped_early: false,
            lacked: None,
            replayed: false,
            snapshot: None,
            untested: BTreeSet::new(),
        }
    }
}

impl Check {
    /// Whether this runs all the tests of `other`, given that both are of one project.
    pub fn includes(&self, other: &Self) -> bool {
        self.scope == Scope::Full || self.repeats(other)
    }

    /// Whether this runs the same tests as `other`, in the same place. A wrapper in front makes no
    /// difference, and neither do options that only change how much is printed.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        const VERBOSITY: &[&str] = &["-q", "-qq", "-s", "-v", "-vv", "--quiet", "--verbose"];
        let matters = |word: &&str| !VERBOSITY.contains(word) && !word.starts_with("--tb=");
        let (ours, theirs) = (self.command.rsplit(' '), other.command.rsplit(' '));
        let mut from_the_end = ours.filter(matters).zip(theirs.filter(matters));
        self.dir == other.dir && self.scope == other.scope && from_the_end.all(|(a, b)| a == b)
    }
}

/// A place whose tests a run executes: the nearest project at or above `path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    pub path: RepoPath,
    /// `None` reaches every language.
    pub language: Option<Language>,
    /// Whether the projects beneath `path` are reached as well.
    pub descends: bool,
}

impl Reach {
    /// From its stored form. A language that this build does not know reaches nothing.
    pub fn named(path: &str, language: Option<&str>, descends: bool) -> Option<Self> {
        Some(Self {
            path: RepoPath::new(path),
            language: language.map_or(Some(None), |name| Language::named(name).map(Some))?,
            descends,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Full,
    /// Narrowed by a path, a filter or the like.
    Targeted,
}

impl Scope {
    pub fn full_if(is_full: bool) -> Self {
        if is_full { Self::Full } else { Self::Targeted }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// No evidence, and no failure.
    Unknown(UnknownReason),
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unknown(_) => "unknown",
        }
    }
}

/// Why a run's outcome is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownReason {
    NoTests,
    AllSkipped,
    /// Interrupted, killed or timed out.
    Interrupted,
    /// Not found, or bad usage.
    NeverStarted,
    /// The exit status is hidden, and the output that is left proves nothing.
    Hidden,
    /// Other steps of the line wrote files both before and after it.
    WrittenAround,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

/// Passed, failed, skipped.
impl From<[u32; 3]> for Counts {
    fn from([passed, failed, skipped]: [u32; 3]) -> Self {
        Self {
            passed,
            failed,
            skipped,
        }
    }
}

impl From<Counts> for [u32; 3] {
    fn from(counts: Counts) -> Self {
        [counts.passed, counts.failed, counts.skipped]
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            passed: a.passed.saturating_add(b.passed),
            failed: a.failed.saturating_add(b.failed),
            skipped: a.skipped.saturating_add(b.skipped),
        })
    }
}
