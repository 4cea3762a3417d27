//! What gix and the `git` program are each asked.

use std::path::{Path, PathBuf};
use std::time::Instant;

use sage_policy::{BlobId, CommitId, Content, Diff, RepoPath, TreeId};

use crate::Result;
use crate::disk::Stamp;

pub trait Backend {
    /// `None` while HEAD is unborn.
    fn head_commit(&self) -> Result<Option<CommitId>>;
    /// The empty tree, for `None`.
    fn tree_of(&self, commit: Option<&CommitId>) -> Result<TreeId>;
    fn diff(&self, old: &TreeId, new: &TreeId) -> Result<Diff>;
    fn content(&self, tree: &TreeId, path: &RepoPath) -> Result<Content>;
    /// The file at `path`, or the files beneath it.
    fn files(&self, tree: &TreeId, path: &RepoPath) -> Result<Vec<(RepoPath, BlobId)>>;
    /// Where an index differs from `head`. An intent to add is no entry here, as in a commit.
    fn staged(&self, head: &TreeId, index_file: Option<&Path>) -> Result<Vec<Staged>>;
    /// The paths that may differ from the index, and the untracked files that are not ignored.
    fn candidates(&self) -> Result<Vec<Candidate>>;
    /// The ids that `git add` would give these regular files; `None` for one that cannot be read.
    /// Past `until` it may stop short, with the ids of the first files.
    fn hash(&self, files: &[&RepoPath], until: Instant) -> Result<Vec<Option<BlobId>>>;
    /// Which of these the ignore rules match, tracked or not.
    fn excluded(&self, paths: &[&RepoPath]) -> Result<Vec<bool>>;
    fn is_tracked(&self, path: &RepoPath) -> Result<bool>;
    fn setting(&self, key: &str) -> Result<Option<String>>;
    /// `core.hooksPath` with `~` expanded, and whether it is set outside the repo's own config.
    fn hooks_path(&self) -> Result<Option<(PathBuf, bool)>>;
}

/// What the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Empty,
    Blob(BlobId),
    /// A line has yet to write what it stages.
    Unseen,
    /// `git add -N`: tracked, but left out of a commit.
    Intent,
    Conflict,
}

impl Slot {
    pub fn content(&self) -> Content {
        match self {
            Self::Blob(id) => Content::Blob(id.clone()),
            Self::Unseen => Content::Unseen,
            _ => Content::Absent,
        }
    }
}

impl From<Content> for Slot {
    fn from(content: Content) -> Self {
        match content {
            Content::Blob(id) => Self::Blob(id),
            Content::Unseen => Self::Unseen,
            Content::Absent => Self::Empty,
        }
    }
}

pub struct Staged {
    pub path: RepoPath,
    pub head: Content,
    pub index: Slot,
}

pub struct Candidate {
    pub path: RepoPath,
    pub index: Slot,
    /// Set if it is known already to be a regular file.
    pub stamp: Option<Stamp>,
}
