//! The commits of an ordinary push, found without the cost of starting git.

use sage_policy::{CommitId, TreeId};

use super::Library;
use crate::{CommitInfo, CommitRange};

impl Library {
    /// The commits up to a ref that no remote has, if they form one line from a commit that a remote
    /// does have. Merges, and other ways to name a revision, are for git.
    pub fn unpushed_line(&self, name: &str) -> Option<CommitRange> {
        // Where refs are in a reftable, gix sees none.
        let tip = self.repo.find_reference(name).ok()?.peel_to_id().ok()?;
        let references = self.repo.references().ok()?;
        let remotes = references.remote_branches().ok()?;
        let remotes = remotes.map(|it| it.ok()?.peel_to_id().ok());
        let remotes: Vec<_> = remotes.collect::<Option<_>>()?;
        if remotes.is_empty() {
            return None;
        }
        let (mut range, mut base) = (CommitRange::default(), None);
        for found in self.repo.rev_walk([tip]).with_hidden(remotes).all().ok()? {
            let found = found.ok()?;
            let [parent] = found.parent_ids[..] else {
                return None;
            };
            range.commits.push(self.commit_info(found.id)?);
            base = Some(parent);
        }
        if let Some(base) = base {
            range.boundary.push(self.commit_info(base)?);
        }
        Some(range)
    }

    fn commit_info(&self, id: gix::ObjectId) -> Option<CommitInfo> {
        let commit = self.repo.find_commit(id).ok()?;
        Some(CommitInfo {
            id: CommitId(id.to_string()),
            tree: TreeId(commit.tree_id().ok()?.to_string()),
            parents: (commit.parent_ids().map(|id| CommitId(id.to_string()))).collect(),
            subject: commit.message().ok()?.summary().to_string(),
        })
    }
}
