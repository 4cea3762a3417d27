//! What a push will send, once the steps ahead of it on its line have run.

use std::collections::{BTreeMap, BTreeSet};

use sage_git::{CommitInfo, Repo};
use sage_policy::{Change, CheckCommand, Content, Diff, RepoPath, Snapshot, TreeId};
use sage_tools::git::HeadMove;
use sage_tools::{Line, Step};

use super::planned::PlannedCommit;
use crate::{Result, Workspace, pre_commit, steps};

/// A tip that is pushed: a commit that exists, and what the line will commit on top of it.
pub struct Outgoing {
    pub commit: CommitInfo,
    /// What the commits that no remote has change.
    paths: BTreeSet<RepoPath>,
    /// The trees of those commits, and of those that they were built on.
    pub earlier: Vec<TreeId>,
    to_come: BTreeMap<RepoPath, Content>,
    pub chained: Vec<(CheckCommand, Snapshot)>,
    /// The last step that merges or picks other commits.
    pub writer: Option<String>,
}

impl Outgoing {
    /// `None` if the remotes have it all, or it names no commit.
    pub fn unpushed(repo: &Repo, revision: &str) -> Result<Option<Self>> {
        let range = repo.unpushed(revision).unwrap_or_default();
        let Some(tip) = range.commits.first() else {
            return Ok(None);
        };
        Ok(Some(Self {
            paths: range.paths(repo)?.into_iter().collect(),
            earlier: range.trees(),
            ..Self::new(tip.clone())
        }))
    }

    fn at(repo: &Repo, revision: &str) -> Result<Option<Self>> {
        let pushed = || Some(Self::new(repo.commit(revision)?));
        Ok(Self::unpushed(repo, revision)?.or_else(pushed))
    }

    fn new(commit: CommitInfo) -> Self {
        Self {
            commit,
            paths: BTreeSet::new(),
            earlier: Vec::new(),
            to_come: BTreeMap::new(),
            chained: Vec::new(),
            writer: None,
        }
    }

    /// HEAD as the step at `index` will find it. `None` if the line leaves it alone and runs no tests.
    pub fn foreseen(workspace: &Workspace, line: &Line, index: usize) -> Result<Option<Self>> {
        let (repo, push) = (workspace.repo()?, &line.steps[index]);
        let ahead = line.steps[..index].iter().enumerate();
        let ahead = ahead.filter(|(_, step)| {
            step.dir().is_none_or(|dir| workspace.holds(dir)) || step.proves_tests()
        });
        let matters =
            |step: &Step| step.is_commit() || step.proves_tests() || step.head_move().is_some();
        let ahead: Vec<_> = ahead.filter(|(_, step)| matters(step)).collect();
        let Some(mut tip) = (!ahead.is_empty())
            .then(|| Self::at(repo, "HEAD"))
            .transpose()?
            .flatten()
        else {
            return Ok(None);
        };
        // A commit that waits for tests is pushed only if they passed, whatever joins the push to it.
        let gates = |at: &usize| {
            push.after.contains(at)
                || ahead
                    .iter()
                    .any(|(_, step)| step.is_commit() && step.after.contains(at))
        };
        for &(at, step) in &ahead {
            let planned = PlannedCommit::new(workspace, line, at);
            let mut tests =
                Vec::from_iter(steps::proved_by(workspace, step).filter(|_| gates(&at)));
            if step.is_commit() {
                let changes = planned.changes()?;
                if planned.line().runs_hooks() {
                    let of_hooks = pre_commit::tests(workspace, &changes).into_iter();
                    tests.extend(of_hooks.map(|it| it.command));
                }
                tip.to_come
                    .extend(changes.into_iter().map(|(path, change)| (path, change.new)));
            } else if let Some(step_of_git) = step.head_move() {
                tip.follow(repo, &step_of_git, step)?;
            }
            for tests in tests {
                let dirty = planned.work_tree_at(at)?.changes;
                let both = tip.to_come.iter().chain(dirty.iter());
                let changes = both.map(|it| (it.0.clone(), it.1.clone())).collect();
                let head = tip.commit.tree.clone();
                tip.chained.push((tests, Snapshot { head, changes }));
            }
        }
        Ok(Some(tip))
    }

    fn follow(&mut self, repo: &Repo, change: &HeadMove, step: &Step) -> Result<()> {
        let with_parent = |revision: &str| {
            let commit = repo.commit(revision)?;
            Some((repo.commit(&commit.parents.first()?.0)?.tree, commit.tree))
        };
        let (trees, only) = match change {
            HeadMove::To(revision) => {
                if let Some(other) = Self::at(repo, revision)?.filter(|it| it.commit != self.commit)
                {
                    let chained = std::mem::take(&mut self.chained);
                    *self = Self { chained, ..other };
                }
                return Ok(());
            }
            HeadMove::Continue => {
                let now = repo.snapshot()?.changes;
                let is_tracked = |path: &RepoPath| {
                    repo.content(&self.commit.tree, path)
                        .is_ok_and(|it| it != Content::Absent)
                };
                let resolved = now.iter().filter(|it| is_tracked(it.0));
                let resolved: Vec<_> = resolved
                    .map(|(path, new)| (path.clone(), new.clone()))
                    .collect();
                self.to_come.extend(resolved);
                (None, None)
            }
            // Whether git can do that cleanly is not known yet. If it cannot, `&&` stops the line.
            HeadMove::Update => return Ok(()),
            HeadMove::Merge(revision) => {
                let Some(other) = Self::unpushed(repo, revision)? else {
                    return Ok(());
                };
                let base = repo.merge_base(&self.commit.id, &other.commit.id);
                (
                    base.map(|base| (base.tree, other.commit.tree)),
                    Some(other.paths),
                )
            }
            HeadMove::Pick(revision) => (with_parent(revision), None),
            HeadMove::Revert(revision) => {
                (with_parent(revision).map(|(old, new)| (new, old)), None)
            }
        };
        self.writer = Some(step.typed.clone());
        trees.map_or(Ok(()), |(from, to)| {
            self.merge(repo, &from, &to, only.as_ref())
        })
    }

    /// Applies what changed between two trees. A file that both sides changed comes out as content
    /// that nobody has seen.
    fn merge(
        &mut self,
        repo: &Repo,
        from: &TreeId,
        to: &TreeId,
        only: Option<&BTreeSet<RepoPath>>,
    ) -> Result<()> {
        for (path, Change { old, new }) in repo.diff(from, to)? {
            let ours = self.content(repo, &path)?;
            let is_local =
                only.is_none_or(|paths| paths.contains(&path)) || self.paths.contains(&path);
            if ours != new && is_local {
                let merged = if ours == old { new } else { Content::Unseen };
                self.to_come.insert(path, merged);
            }
        }
        Ok(())
    }

    fn content(&self, repo: &Repo, path: &RepoPath) -> Result<Content> {
        match self.to_come.get(path) {
            Some(content) => Ok(content.clone()),
            None => Ok(repo.content(&self.commit.tree, path)?),
        }
    }

    /// Each path that is sent, with its content in the commit and as it will be pushed.
    pub fn changes(&self, repo: &Repo) -> Result<Diff> {
        let change = |path: &RepoPath| {
            let old = repo.content(&self.commit.tree, path)?;
            let new = self.content(repo, path)?;
            Ok((path.clone(), Change { old, new }))
        };
        self.paths
            .iter()
            .chain(self.to_come.keys())
            .map(change)
            .collect()
    }
}
