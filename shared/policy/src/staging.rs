//! The steps of a line that decide what a commit will record.

use std::path::PathBuf;

use crate::RepoPath;

/// One step ahead of a commit, or the commit itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Another program gives these files new content, which is [`crate::BlobId::unseen`].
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

/// The paths that some including pathspec matches and no excluding one does. None, if empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pathspecs(pub Vec<Pathspec>);

impl Pathspecs {
    pub fn everything() -> Self {
        Self(vec![Pathspec::everything()])
    }
}

/// A pathspec with its magic worked out. One that names a directory matches all beneath it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pathspec {
    /// The absolute directory that it was given in, or `None` for the root of the work tree.
    pub dir: Option<PathBuf>,
    pub pattern: String,
    pub wildcards: Wildcards,
    pub ignores_case: bool,
    pub excludes: bool,
}

impl Pathspec {
    pub fn everything() -> Self {
        Self::literal(None, "")
    }

    pub fn literal(dir: Option<PathBuf>, pattern: &str) -> Self {
        Self {
            dir,
            pattern: pattern.to_owned(),
            wildcards: Wildcards::None,
            ignores_case: false,
            excludes: false,
        }
    }

    /// The pattern up to the first part that has a wildcard: all that it matches lies in there.
    pub fn fixed_part(&self) -> &str {
        match self.pattern.find(['*', '?', '[', '\\']) {
            Some(at) if !matches!(self.wildcards, Wildcards::None | Wildcards::FileName) => {
                &self.pattern[..self.pattern[..at].rfind('/').map_or(0, |slash| slash + 1)]
            }
            _ => &self.pattern,
        }
    }
}

/// How `*`, `?` and `[…]` are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wildcards {
    /// As themselves.
    None,
    /// As themselves, in the name of one file: `git update-index` does not descend.
    FileName,
    /// Git's default, in which they match `/` too.
    Git,
    /// `:(glob)`, in which only `**` matches `/`.
    Glob,
    /// The shell expands them to the files that exist, and leaves them to git if there are none.
    Shell,
}
