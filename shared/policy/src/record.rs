//! What the ledger keeps. The stored form of these types belongs to `sage-state`.

use crate::{Change, Check, Claim, CommitId, Counts, Diff, RepoPath, Scope, Snapshot, Targets};

/// Milliseconds since the Unix epoch.
pub type Millis = u64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SessionId {
    /// The host's name for it. Any text at all, so never a path.
    Named(String),
    /// All the sessions of a host that gives no name, which cannot be told apart.
    Unnamed,
}

impl SessionId {
    pub fn new(name: String) -> Self {
        match name.is_empty() {
            true => Self::Unnamed,
            false => Self::Named(name),
        }
    }

    /// The name as it is stored and printed.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Unnamed => "",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub at: Millis,
    /// `None` for what was done outside any session.
    pub session: Option<SessionId>,
    /// What tells a doubled event from a new one: of entries with the same key, one is kept.
    pub key: Option<String>,
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Record {
    Check(Check),
    Carry(Carry),
    Waiver(Waiver),
    /// `sage-verify` found no tests, in the tree or in HEAD.
    NothingToRun,
    /// A command that looked like tests, but that no table knows.
    Unrecognised {
        command: String,
    },
    /// A command that looked like tests and runs none, such as a dry form.
    NoTest {
        command: String,
        why: String,
    },
    /// A commit that was let through.
    Allowed {
        command: String,
    },
    /// A commit that a call of the session made.
    Committed {
        commit: CommitId,
    },
    /// A commit, a push, or a call that the guard watches, that was refused.
    Blocked {
        command: String,
        reason: String,
        /// `None` unless a run by the agent would clear it.
        lacking: Option<Lacking>,
    },
    /// Content that was let into a commit with no passing run, and why.
    Excused(Waiver),
    /// The session ran tests in another repo or work tree.
    RanElsewhere {
        passed: bool,
        scope: Scope,
        counts: Option<Counts>,
    },
    /// A pull request said that the tests pass, and nothing bore that out.
    Claimed(Claim),
    /// Something for the person's line at the end of the turn.
    ForPerson {
        text: String,
    },
    /// A commit that landed although the rule would have blocked it.
    Escape {
        commit: CommitId,
        reason: String,
    },
    /// The agent was sent back at the end of its turn.
    Nudge {
        kind: NudgeKind,
        text: String,
    },
    /// Something that the log should show, such as a `pre_verify` command that crashed.
    Notice {
        text: String,
    },
}

/// The paths that a block was about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lacking {
    Commit(Vec<RepoPath>),
    Push(Vec<RepoPath>),
}

/// What a formatter did. Evidence for each old content holds for the new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Carry(pub Diff);

impl Carry {
    pub fn at(&self, path: &RepoPath) -> Option<&Change> {
        self.0.get(path)
    }
}

/// A person's leave to commit without a passing run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiver {
    pub reason: String,
    pub scope: WaiverScope,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WaiverScope {
    /// The work tree and the index as they were.
    Contents(Vec<Snapshot>),
    /// Every commit of the entry's session.
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NudgeKind {
    Untested,
    Claim,
    PreVerify,
}

/// A tool call that may have written files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub at: Millis,
    pub session: SessionId,
    /// The host's id for the call, if it has one.
    pub call: Option<String>,
    /// The host's id for the subagent that made the call, if one did.
    pub subagent: Option<String>,
    pub targets: Targets,
    pub by_edit_tool: bool,
    /// Whether it is known to write: an edit tool or `sed -i`, and not just any program.
    pub known: bool,
}
