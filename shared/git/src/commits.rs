//! Questions about commits and their ancestry, nearly all of which the `git` program answers. None
//! uses the network.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use sage_policy::{CommitId, RepoPath, TreeId};

use crate::{Repo, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommitInfo {
    pub id: CommitId,
    pub tree: TreeId,
    pub parents: Vec<CommitId>,
    pub subject: String,
}

/// Commits, the newest first, and those just outside them.
#[derive(Clone, Debug, Default)]
pub struct CommitRange {
    pub commits: Vec<CommitInfo>,
    pub boundary: Vec<CommitInfo>,
}

const LOG: &str = "log --no-show-signature --topo-order -z --format=%m%n%H%n%T%n%P%n%s";

impl Repo {
    fn log(&self, options: &str, revisions: &[&str]) -> Result<CommitRange> {
        let operands: Vec<&OsStr> = revisions.iter().chain(&["--"]).map(AsRef::as_ref).collect();
        let log = self
            .program()
            .read(&format!("{LOG} {options}"), &operands)?;
        let mut range = CommitRange::default();
        for entry in String::from_utf8_lossy(&log).split('\0') {
            let [side, id, tree, parents, subject] = entry.splitn(5, '\n').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let list = if side == "-" {
                &mut range.boundary
            } else {
                &mut range.commits
            };
            list.push(CommitInfo {
                id: CommitId(id.to_owned()),
                tree: TreeId(tree.to_owned()),
                parents: parents
                    .split_whitespace()
                    .map(|id| CommitId(id.to_owned()))
                    .collect(),
                subject: subject.to_owned(),
            });
        }
        Ok(range)
    }

    /// The commit that a revision names, if it names one.
    pub fn commit(&self, revision: &str) -> Option<CommitInfo> {
        self.log("-1 --end-of-options", &[revision])
            .ok()?
            .commits
            .pop()
    }

    /// The commits of a range as `git log` takes it.
    pub fn range(&self, range: &str) -> Result<CommitRange> {
        self.log("--boundary --end-of-options", &[range])
    }

    /// The commits up to `revision` that no remote is known to have.
    pub fn unpushed(&self, revision: &str) -> Result<CommitRange> {
        let by_git = || {
            self.log(
                "--boundary --not --remotes --not --end-of-options",
                &[revision],
            )
        };
        let by_gix = self.library().and_then(|it| it.unpushed_line(revision));
        by_gix.map_or_else(by_git, Ok)
    }

    /// Whether a commit came from a remote.
    pub(crate) fn was_fetched(&self, commit: &CommitId) -> bool {
        let others = self.log(
            "-1 --ignore-missing --not --remotes FETCH_HEAD --not",
            &[&commit.0],
        );
        others.is_ok_and(|range| range.commits.is_empty())
    }

    /// The tips of the local branches that have commits which no remote has.
    pub fn unpushed_branches(&self) -> Result<Vec<CommitId>> {
        let commits = self.log("--branches --not --remotes", &[])?.commits;
        let parents: BTreeSet<_> = commits.iter().flat_map(|it| &it.parents).collect();
        let tips = commits
            .iter()
            .map(|it| &it.id)
            .filter(|id| !parents.contains(id));
        Ok(tips.cloned().collect())
    }

    pub fn merge_base(&self, a: &CommitId, b: &CommitId) -> Option<CommitInfo> {
        let id = self
            .program()
            .read("merge-base", &[a.0.as_ref(), b.0.as_ref()])
            .ok()?;
        self.commit(String::from_utf8_lossy(&id).trim())
    }

    /// The paths at which `tip` differs from each of `others`. With no others, all that it has.
    pub fn new_in<'t>(
        &self,
        tip: &TreeId,
        others: impl IntoIterator<Item = &'t TreeId>,
    ) -> Result<Vec<RepoPath>> {
        let mut others = others.into_iter();
        let Some(first) = others.next() else {
            return self.files(tip);
        };
        let mut changes = self.diff(first, tip)?;
        for other in others {
            changes
                .retain(|path, change| !self.content(other, path).is_ok_and(|it| it == change.new));
        }
        Ok(changes.into_keys().collect())
    }
}

impl CommitRange {
    /// Those of its commits, the newest first, and then those of its boundary.
    pub fn trees(&self) -> Vec<TreeId> {
        let all = self.commits.iter().chain(&self.boundary);
        all.map(|commit| commit.tree.clone()).collect()
    }

    /// The paths that these commits change, taken together.
    pub fn paths(&self, repo: &Repo) -> Result<Vec<RepoPath>> {
        match self.commits.first() {
            Some(tip) => repo.new_in(&tip.tree, self.boundary.iter().map(|it| &it.tree)),
            None => Ok(Vec::new()),
        }
    }
}
