//! The commits with new content among the moves of HEAD.
//!
//! A reflog's messages are the caller's to choose, so a commit is known by its object being new. The
//! messages only serve to tell what git has merged by itself.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use gix::bstr::ByteSlice;
use sage_policy::{CommitId, TreeId};

use crate::reflog::{self, ReflogEntry};
use crate::{Location, Repo, Result};

/// What git writes when it moves HEAD, or makes a commit from other commits with no help.
#[rustfmt::skip]
const BY_GIT_ALONE: &[&str] = &[
    " (pick)", " (reword)", " (edit)", " (squash)", " (fixup)", " (merge): Merge", " (reset)", " (start)", " (abort)",
    " (finish)", ": Merge made by", "checkout: moving from",
];
const REPLAYS: &[&str] = &["am: ", "cherry-pick: ", "revert: Re"];
/// All that jj writes, whatever it has done.
const BY_JJ: &[u8] = b"export from jj";
/// File times are coarser than the clock: on some disks, by this much.
const SLACK: Duration = Duration::from_secs(2);
/// How far back the start of a rebase is looked for.
const REBASE_LOG_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landed {
    pub commit: CommitId,
    /// HEAD's tree just before. After `--amend` that is not the parent's.
    pub before: TreeId,
    pub after: TreeId,
    /// For a conflict that was resolved in a rebase: the tree that the rebase ended with.
    pub rebased_to: Option<TreeId>,
}

impl ReflogEntry {
    /// Whether the action ahead of the commit's subject has this in it.
    fn says(&self, text: &str) -> bool {
        let action = self.message.find(": ").unwrap_or(0);
        self.message.find(text).is_some_and(|at| at <= action)
    }
}

impl Repo {
    /// The commits made in this work tree since [`Location::reflog_mark`] gave `mark`, at the time
    /// `since`, oldest first. Those of a rebase are given when it has ended.
    pub fn commits_since(&self, mark: u64, since: SystemTime) -> Result<Vec<Landed>> {
        let location = self.location();
        let (mut landed, mut seen) = (Vec::new(), BTreeSet::new());
        let entries = reflog::since(location, mark)?;
        for (index, entry) in entries.iter().enumerate() {
            seen.extend(&entry.old);
            if entry.says(" (finish)") {
                let log = reflog::since(location, mark.saturating_sub(REBASE_LOG_BYTES))?;
                let rebase = log.iter().rev().skip(entries.len() - index);
                let rebase = rebase.take_while(|it| !it.says(" (start)"));
                for resolved in rebase.filter(|it| it.says(" (continue)")) {
                    landed.push(self.landed(resolved, Some(&entry.new))?);
                }
            } else if entry.message == BY_JJ {
                landed.extend(self.made_by_jj(entry, since)?);
            } else if entry.message.starts_with(b"commit")
                || (!seen.contains(&entry.new) && self.is_handmade(entry, since))
            {
                let reset = entries[..index]
                    .last()
                    .filter(|it| it.says("reset: moving to"));
                landed.push(self.nearest_base(self.landed(entry, None)?, reset)?);
            }
        }
        Ok(landed)
    }

    /// A commit just after a `reset` may be a squash, which brings only what HEAD did not have before.
    fn nearest_base(&self, landed: Landed, reset: Option<&ReflogEntry>) -> Result<Landed> {
        let Some(reset) = reset else {
            return Ok(landed);
        };
        let before = self.ask(|git| git.tree_of(reset.old.as_ref()))?;
        let distance = |tree| self.diff(tree, &landed.after).map(|changes| changes.len());
        Ok(match distance(&before)? < distance(&landed.before)? {
            true => Landed { before, ..landed },
            false => landed,
        })
    }

    /// jj keeps HEAD at the parent of its working copy. A commit lands when HEAD moves on to a child,
    /// or to a new version of itself; any other move is a checkout or a rebase.
    fn made_by_jj(&self, entry: &ReflogEntry, since: SystemTime) -> Result<Option<Landed>> {
        let parents = |commit: &CommitId| self.commit(&commit.0).map(|it| it.parents);
        // Where it takes HEAD off a branch, it notes no old commit.
        let old = entry.old.clone().or_else(|| {
            let log = self.recent_moves();
            let earlier = log.into_iter().take_while(|it| it.new != entry.new);
            earlier.last().map(|it| it.new)
        });
        let new_parents = parents(&entry.new);
        let follows = new_parents.as_deref() == Some(old.as_slice());
        let amends = || {
            new_parents == old.as_ref().and_then(parents)
                && is_newer(self.location(), &entry.new, since - SLACK)
        };
        if !(follows || amends()) || self.was_there_before(entry) || self.was_fetched(&entry.new) {
            return Ok(None);
        }
        let (new, message) = (entry.new.clone(), Vec::new());
        self.landed(&ReflogEntry { old, new, message }, None)
            .map(Some)
    }

    fn recent_moves(&self) -> Vec<ReflogEntry> {
        let mark = self.location().reflog_mark();
        reflog::since(self.location(), mark.saturating_sub(REBASE_LOG_BYTES)).unwrap_or_default()
    }

    fn is_handmade(&self, entry: &ReflogEntry, since: SystemTime) -> bool {
        let is_replay = REPLAYS
            .iter()
            .any(|it| entry.message.starts_with(it.as_bytes()));
        let by_git = is_replay || BY_GIT_ALONE.iter().any(|text| entry.says(text));
        // `update-ref` leaves no message, and may be given a commit that an earlier call made.
        let is_new =
            || entry.message.is_empty() || is_newer(self.location(), &entry.new, since - SLACK);
        !by_git
            && !entry.says(" (continue)")
            && is_new()
            && !self.was_there_before(entry)
            && !self.was_fetched(&entry.new)
    }

    /// Whether HEAD has been at this entry's commit before it.
    fn was_there_before(&self, entry: &ReflogEntry) -> bool {
        let log = self.recent_moves();
        let first = log.iter().find(|it| it.new == entry.new);
        first.is_some_and(|first| (&first.old, &first.message) != (&entry.old, &entry.message))
    }

    fn landed(&self, entry: &ReflogEntry, end: Option<&CommitId>) -> Result<Landed> {
        let tree = |commit| self.ask(|git| git.tree_of(commit));
        Ok(Landed {
            commit: entry.new.clone(),
            before: tree(entry.old.as_ref())?,
            after: tree(Some(&entry.new))?,
            rebased_to: end.map(|end| tree(Some(end))).transpose()?,
        })
    }
}

/// Git writes a new commit as a file of its own, and packs it only later.
fn is_newer(location: &Location, commit: &CommitId, than: SystemTime) -> bool {
    let (dir, name) = commit.0.split_at(2);
    let file = location.common_dir.join("objects").join(dir).join(name);
    file.metadata()
        .and_then(|it| it.modified())
        .is_ok_and(|time| time >= than)
}
