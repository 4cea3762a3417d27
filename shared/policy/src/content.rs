//! The content of a work tree or a commit, named by git's ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Changes, RepoPath};

/// A file's id, in hex. A submodule's commit id stands in the same place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlobId(pub Arc<str>);

impl BlobId {
    pub fn new(hex: impl Into<Arc<str>>) -> Self {
        Self(hex.into())
    }
}

/// A tree's id, in hex. An unborn HEAD has the empty tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreeId(pub String);

/// A commit's id, in hex.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(pub String);

impl CommitId {
    pub fn short(&self) -> &str {
        self.0.get(..9).unwrap_or(&self.0)
    }
}

/// What stands at a path. The executable bit is no part of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Content {
    Blob(BlobId),
    /// A file that a step of the line has yet to write, or whose record is lost.
    Unseen,
    Absent,
}

impl Content {
    pub(crate) fn is_empty_file(&self) -> bool {
        const SHA_1: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
        const SHA_256: &str = "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813";
        matches!(self, Self::Blob(id) if [SHA_1, SHA_256].contains(&&*id.0))
    }

    pub fn id(&self) -> Option<&BlobId> {
        match self {
            Self::Blob(id) => Some(id),
            Self::Unseen | Self::Absent => None,
        }
    }

    pub fn is_unseen(&self) -> bool {
        *self == Self::Unseen
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub old: Content,
    pub new: Content,
}

/// The paths whose content differs between two states.
pub type Diff = BTreeMap<RepoPath, Change>;

/// A work tree's content: HEAD's tree, and each path that differs from it and is not ignored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub head: TreeId,
    pub changes: Changes,
}

impl Snapshot {
    /// The content of a tree, with no changes.
    pub fn of_tree(head: TreeId) -> Self {
        Self::after(head, &Diff::new())
    }

    /// What `diff` makes of a tree.
    pub fn after(head: TreeId, diff: &Diff) -> Self {
        let new = diff.iter().map(|(path, it)| (path.clone(), it.new.clone()));
        let changes = new.collect();
        Self { head, changes }
    }
}
