//! The steps of a line that decide what a commit will record.

use crate::RepoPath;

/// One step ahead of a commit, or the commit itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Staging {
    /// Another program gives these files new content, which is [`crate::BlobId::unseen`].
    Wrote(Vec<RepoPath>),
    /// Another program deletes these files or directories from the work tree.
    Removed(Vec<RepoPath>),
}
