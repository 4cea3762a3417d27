//! The steps of a line that decide what a commit will record.
//!
//! The reader of command lines finds them, and `sage-git` plays them on a model of the repo.

mod pathspec;

use std::path::PathBuf;

use sage_policy::RepoPath;

pub use pathspec::{Defaults, Form, MagicSignature, Pathspec, Pathspecs, Pattern, SearchMode};

/// One step ahead of a commit, or the commit itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Another program gives these files new content, which is [`sage_policy::BlobId::unseen`].
    Wrote(Vec<RepoPath>),
    /// Another program deletes these files or directories from the work tree.
    Removed(Vec<RepoPath>),
    /// Another program puts these lines into the `.gitignore` of a directory.
    Ignored { dir: RepoPath, rules: String },
    /// `git add`: the index takes the work tree's content.
    Add { paths: Pathspecs, adds: Adds },
    /// `git rm`. With `cached`, the files stay in the work tree.
    Remove { paths: Pathspecs, cached: bool },
    /// `git mv`. A target that is a directory, or ends in `/`, receives the sources.
    Move { sources: Pathspecs, target: PathBuf },
    /// `git restore --staged` and `git reset -- PATHS`: the index takes a revision's content.
    Unstage { paths: Pathspecs, from: String },
    /// `git restore` and `git checkout -- PATHS`: the work tree takes the index's content. With
    /// `from_head`, both take HEAD's, for the files that it has.
    Restore { paths: Pathspecs, from_head: bool },
    /// `git reset`: HEAD moves to a revision, and unless `soft` the index follows.
    Reset { to: String, soft: bool },
    /// `git reset A B…` with no `--`, where only the repo can tell whether `first` is a revision or
    /// a path. `all` has every word as a pathspec, `first` included.
    ResetEither { first: String, all: Pathspecs },
    /// `git commit`, or the `--continue` of a merge, cherry-pick or revert.
    Commit { takes: Takes, amend: bool },
}

impl Staging {
    pub fn adds_ignored(&self) -> bool {
        matches!(self, Self::Add { adds, .. } if adds.ignored)
    }

    /// Whether the step changes the work tree's content, so that no earlier run can have seen it.
    pub fn edits_tree(&self) -> bool {
        match self {
            Self::Wrote(_) | Self::Removed(_) | Self::Move { .. } | Self::Restore { .. } => true,
            Self::Remove { cached, .. } => !cached,
            _ => false,
        }
    }
}

/// What an add does besides updating the tracked files that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adds {
    /// It adds untracked files.
    pub new: bool,
    /// It adds ignored files too.
    pub ignored: bool,
    /// It drops the files that are gone from the work tree.
    pub removals: bool,
    /// `-N`: new files become tracked, and no content is staged.
    pub intent_only: bool,
}

impl Adds {
    /// `git add -u`.
    pub const TRACKED: Self = Self {
        new: false,
        ignored: false,
        removals: true,
        intent_only: false,
    };
    /// `git add -A`.
    pub const ALL: Self = Self {
        new: true,
        ..Self::TRACKED
    };
}

/// Where a commit takes its content from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Takes {
    Index,
    /// `-i` and `-a`: the index, with the work tree's content for these tracked paths.
    IndexAnd(Pathspecs),
    /// `-o`, or bare paths: HEAD, with the work tree's content for these tracked paths.
    Only(Pathspecs),
}
