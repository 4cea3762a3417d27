//! The rules for the end of a turn. In doubt, silence.

use super::backing::backs_claim;
use super::commit::by_content;
use super::evidence::Evidence;
use super::untracked::advise_runner;
use crate::text::digest;
use crate::{
    Change, Diff, Facts, Millis, Nudge, Record, RepoPath, Targets, Tracker, Verdict, read_message,
};

const MAX_NUDGES: u32 = 2;

pub struct TurnEnd<'a> {
    /// The agent's closing message.
    pub message: &'a str,
    pub began: Millis,
    /// How the work tree differs from the turn's start.
    pub changes: &'a dyn Fn() -> Diff,
    pub head_moved: bool,
    /// Whether the config has the agent sent back, on this surface, for what lacks a run.
    pub may_nudge: bool,
    pub so_far: &'a Nudges,
}

/// How often the agent has been sent back in a turn, and for what.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nudges {
    pub untested: u32,
    /// Digests of the contents that have had their nudge.
    pub contents: Vec<String>,
    pub claim: bool,
    pub pre_verify: u32,
}

impl Nudges {
    pub fn count(&mut self, nudge: &Nudge) {
        match nudge {
            Nudge::Untested { content, claimed } => {
                self.untested += 1;
                self.contents.push(content.clone());
                self.claim |= claimed;
            }
            Nudge::Claim { .. } => self.claim = true,
        }
    }
}

pub fn judge(turn: &TurnEnd, facts: &Facts) -> Verdict {
    let edited = edited(turn, facts);
    let nudged = || untested(turn, &edited, facts).or_else(|| unbacked_claim(turn, facts));
    if let Some(verdict) = turn.may_nudge.then(nudged).flatten() {
        return verdict;
    }
    let is_due = turn.so_far.pre_verify < facts.settings.max_pre_verify_nudges;
    Verdict {
        pre_verify: edited.into_keys().filter(|_| is_due).collect(),
        ..Verdict::default()
    }
}

/// What differs from the turn's start and may be this session's writing, against HEAD.
fn edited(turn: &TurnEnd, facts: &Facts) -> Diff {
    let mut writes = (facts.writes_since)(turn.began);
    writes.retain(|write| Some(&write.session) == facts.history.session.as_ref());
    let Some(now) = (!writes.is_empty())
        .then(|| facts.repo.work_tree())
        .flatten()
    else {
        return Diff::new();
    };
    let is_commit = |it: &Record| matches!(it, Record::Allowed { .. } | Record::Escape { .. });
    let mut recent = facts.history.ours().filter(|entry| entry.at >= turn.began);
    let committed = turn.head_moved
        && (!facts.settings.gates_commits || recent.any(|entry| is_commit(&entry.record)));
    // What is as in HEAD came from a switch or a pull, unless the session named it and committed.
    let is_ours = |path: &RepoPath| {
        writes.iter().any(|write| match &write.targets {
            Targets::Anything => now.changes.contains_key(path),
            named => named.includes(path) && (committed || now.changes.contains_key(path)),
        })
    };
    let ours = (turn.changes)().into_iter().filter(|it| is_ours(&it.0));
    let against_head = ours.map(|(path, Change { new, .. })| {
        let old = facts.repo.base_content(&path);
        (path, Change { old, new })
    });
    against_head.collect()
}

fn untested(turn: &TurnEnd, edited: &Diff, facts: &Facts) -> Option<Verdict> {
    if edited.is_empty() || turn.so_far.untested >= MAX_NUDGES || !facts.running.is_empty() {
        return None;
    }
    let code = edited.iter().filter(|(path, _)| facts.repo.is_code(path));
    let code: Vec<_> = code.map(|(path, change)| (path, &change.new)).collect();
    let content = digest(format!("{code:?}").as_bytes());
    if turn.so_far.contents.contains(&content) {
        return None;
    }
    let mut verdict = Some(by_content(edited, &[], facts)).filter(Verdict::advises_a_run)?;
    // An agent that has been told that it is untested needs no second nudge for its claim.
    let claimed = read_message(turn.message).claim.is_some();
    verdict.nudge = Some(Nudge::Untested { content, claimed });
    Some(match facts.tracker {
        Tracker::Heard => verdict,
        Tracker::Silent { .. } => advise_runner(verdict),
    })
}

fn unbacked_claim(turn: &TurnEnd, facts: &Facts) -> Option<Verdict> {
    // With no tracker, a run that really passed would not be in the ledger.
    if !facts.settings.claim_check || facts.tracker != Tracker::Heard || turn.so_far.claim {
        return None;
    }
    read_message(turn.message).claim?;
    let evidence = Evidence::new(facts, facts.history.runs());
    if backs_claim(facts.repo, &*facts.repo.work_tree()?, &evidence) {
        return None;
    }
    let nudge = Nudge::Claim {
        last_run: facts.history.runs().next_back().cloned().map(Box::new),
        commands: facts.repo.test_commands(None),
    };
    Some(Verdict {
        nudge: Some(nudge),
        ..Verdict::default()
    })
}
