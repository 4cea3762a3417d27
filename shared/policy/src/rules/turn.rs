//! The rules for the end of a turn. In doubt, silence.

use super::backing::{standing_failure, unbacked};
use super::commit::by_content;
use super::compare::Compare;
use super::evidence::Evidence;
use super::untracked::advise_runner;
use super::{range, way_out};
use crate::UnknownReason::{NeverStarted, NoTests};
use crate::text::digest;
use crate::{
    Check, Claim, Diff, Entry, Facts, Failure, ForPerson, Lacking, Message, Millis, Nudge, Outcome,
    Record, RepoPath, Targets, Tracker, Unbacked, Verdict, Write, read_message,
};

const MAX_NUDGES: u32 = 2;

pub struct TurnEnd<'a> {
    /// The agent's closing message.
    pub message: &'a str,
    /// The host's id for the subagent that ends, if it is one.
    pub subagent: Option<&'a str>,
    pub began: Millis,
    /// How the work tree differs from the turn's start.
    pub changes: &'a dyn Fn() -> Diff,
    pub head_moved: bool,
    /// Whether the config has the end of a turn checked, on this surface.
    pub is_checked: bool,
    pub so_far: &'a Nudges,
}

/// How often the agent has been sent back in a turn, and for what.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nudges {
    pub untested: u32,
    /// Digests of the contents that have had their nudge.
    pub contents: Vec<String>,
    pub claim: bool,
    pub after_block: bool,
    /// The subagents that have been sent back.
    pub subagents: Vec<String>,
    pub pre_verify: u32,
}

impl Nudges {
    pub fn count(&mut self, nudge: &Nudge) {
        self.untested += u32::from(nudge.content.is_some());
        self.contents.extend(nudge.content.clone());
        self.claim |= nudge.claim.is_some();
        self.after_block |= nudge.after_block;
    }
}

pub fn judge(turn: &TurnEnd, facts: &Facts) -> Verdict {
    let edited = edited(turn, facts);
    let mut verdict = match turn.is_checked {
        true => check(turn, &edited, facts),
        false => Verdict::default(),
    };
    let is_due = turn.so_far.pre_verify < facts.settings.max_pre_verify_nudges;
    if is_due && verdict.nudge.is_none() && turn.subagent.is_none() {
        verdict.pre_verify = edited.into_keys().collect();
    }
    verdict
}

fn check(turn: &TurnEnd, edited: &Diff, facts: &Facts) -> Verdict {
    let message = read_message(turn.message);
    let mut verdict = by_content(edited, &[], facts);
    let content = digest_of_code(edited, facts);
    let is_fresh = match turn.subagent {
        Some(id) => !turn.so_far.subagents.iter().any(|it| it == id),
        None => turn.so_far.untested < MAX_NUDGES && !turn.so_far.contents.contains(&content),
    };
    let is_due = |verdict: &Verdict| {
        verdict.advises_a_run()
            && facts.running.is_empty()
            && !owns_up(&message, verdict, edited, facts)
    };
    let mut nudge = Nudge {
        content: (is_fresh && is_due(&verdict)).then_some(content),
        ..Nudge::default()
    };
    if let Some((blocked, was_ignored)) = standing_block(turn, facts) {
        nudge.after_block = was_ignored && !turn.so_far.after_block && is_due(&blocked);
        if nudge.content.is_none() && (nudge.after_block || !verdict.blocks()) {
            verdict = blocked;
        }
    }
    let claim = unbacked_claim(turn, &message, facts);
    let is_new_claim = turn.subagent.map_or(!turn.so_far.claim, |_| is_fresh);
    nudge.claim = claim.clone().filter(|_| is_new_claim);
    if nudge == Nudge::default() {
        if turn.subagent.is_none() {
            verdict.for_person = for_person(turn, &verdict, claim, facts);
        }
        return verdict;
    }
    nudge.miscalls_failure = message.calls_failure_old && is_new_failure(&verdict, edited, facts);
    if nudge.content.is_none() && !nudge.after_block {
        verdict = Verdict::default();
        nudge.commands = facts.repo.test_commands(None);
    }
    verdict.nudge = Some(nudge);
    match facts.tracker {
        Tracker::Heard => verdict,
        Tracker::Silent { .. } => advise_runner(verdict),
    }
}

fn entries_in<'a>(
    turn: &TurnEnd,
    facts: &Facts<'a>,
) -> impl DoubleEndedIterator<Item = &'a Entry> + use<'a> {
    let began = turn.began;
    facts.history.ours().filter(move |entry| entry.at >= began)
}

/// What differs from the turn's start and may be this agent's writing, against HEAD.
fn edited(turn: &TurnEnd, facts: &Facts) -> Diff {
    let mut writes = (facts.writes_since)(turn.began);
    writes.retain(|write| {
        Some(&write.session) == facts.history.session.as_ref()
            && turn
                .subagent
                .is_none_or(|id| write.subagent.as_deref() == Some(id))
    });
    let Some(now) = (!writes.is_empty())
        .then(|| facts.repo.work_tree())
        .flatten()
    else {
        return Diff::new();
    };
    let is_commit = |it: &Record| matches!(it, Record::Allowed { .. } | Record::Escape { .. });
    let committed = turn.head_moved
        && (!facts.settings.gates_commits
            || entries_in(turn, facts).any(|it| is_commit(&it.record)));
    let (anywhere, named): (Vec<_>, Vec<_>) = writes
        .iter()
        .partition(|it| it.targets == Targets::Anything);
    let calls = call_times(&anywhere);
    let in_a_call = |path: &RepoPath| match facts.files.last_changed(path) {
        Some(time) => calls
            .iter()
            .any(|call| call.is_none_or(|(from, to)| from <= *time.end() && *time.start() <= to)),
        None => !calls.is_empty(),
    };
    // What is as in HEAD came from a switch or a pull, unless the session named it and committed.
    let is_ours = |path: &RepoPath| {
        let is_named = || named.iter().any(|write| write.targets.includes(path));
        match now.changes.contains_key(path) {
            true => is_named() || in_a_call(path),
            false => committed && is_named(),
        }
    };
    let changes = (turn.changes)();
    let ours = changes.iter().filter(|it| is_ours(it.0));
    facts
        .repo
        .against_base(ours.map(|(path, it)| (path, &it.new)))
}

/// When each call that may have written anything ran. One is noted as it starts and as it ends; if
/// only one of the two was seen, it may have run at any time, and has `None`.
fn call_times(writes: &[&Write]) -> Vec<Option<(Millis, Millis)>> {
    let mut calls = std::collections::BTreeMap::<_, Vec<_>>::new();
    for write in writes {
        calls.entry(&write.call).or_default().push(write.at);
    }
    let span = |times: Vec<Millis>| match times[..] {
        [first, .., last] => Some((first, last)),
        _ => None,
    };
    calls.into_values().map(span).collect()
}

fn digest_of_code(edited: &Diff, facts: &Facts) -> String {
    let code = edited.iter().filter(|(path, _)| facts.repo.is_code(path));
    code.fold(String::new(), |earlier, (path, change)| {
        digest(format!("{earlier}{path:?}{:?}", change.new).as_bytes())
    })
}

/// Whether the agent tried a run on this content and says how that went.
fn owns_up(message: &Message, verdict: &Verdict, edited: &Diff, facts: &Facts) -> bool {
    (message.admits_failure || message.admits_no_run)
        && verdict.gaps.iter().all(|gap| gap.cause.was_tried())
        && !(message.calls_failure_old && is_new_failure(verdict, edited, facts))
}

fn is_new_failure(verdict: &Verdict, edited: &Diff, facts: &Facts) -> bool {
    let evidence = Evidence::new(facts, facts.history.runs());
    let compare = Compare::new(facts.repo, &evidence);
    way_out::red_run(verdict, facts).is_some_and(|red| compare.is_known_new(red, &evidence, edited))
}

/// The verdict on what the turn's last block was about, if that still blocks, and whether the agent
/// has tried no run since.
fn standing_block(turn: &TurnEnd, facts: &Facts) -> Option<(Verdict, bool)> {
    let mut attempts = Vec::new();
    let mut entries = entries_in(turn, facts)
        .rev()
        .filter(|_| turn.subagent.is_none());
    let lacking = entries.find_map(|entry| {
        attempts.extend(entry.is_attempt().then_some(entry));
        match &entry.record {
            Record::Blocked { lacking, .. } => Some(lacking),
            _ => None,
        }
    })?;
    let verdict = match lacking.as_ref()? {
        Lacking::Push(paths) => range::of_paths(paths, facts),
        Lacking::Commit(paths) => {
            let now = facts.repo.work_tree()?;
            let dirty = paths
                .iter()
                .filter_map(|path| Some((path, now.changes.get(path)?)));
            by_content(&facts.repo.against_base(dirty), &[], facts)
        }
    };
    // A command of the agent's own invention that ran no test says nothing of the advised one.
    let advised = verdict.missing_runs();
    let is_misfire = |run: &Check| {
        matches!(run.outcome, Outcome::Unknown(NeverStarted | NoTests))
            && advised.iter().all(|it| it.command != run.command)
    };
    let was_ignored = (attempts.iter()).all(|entry| entry.test_run().is_some_and(is_misfire));
    verdict.blocks().then_some((verdict, was_ignored))
}

/// Why the message's claim, or one in a pull request of this turn, is not borne out.
fn unbacked_claim(turn: &TurnEnd, message: &Message, facts: &Facts) -> Option<Unbacked> {
    let published = entries_in(turn, facts).filter_map(|entry| match &entry.record {
        Record::Claimed(claim) if turn.subagent.is_none() => Some(claim),
        _ => None,
    });
    let mut claims = message.claim.iter().chain(published);
    claims.find_map(|claim| unbacked_if_known(claim, facts))
}

/// With no tracker, a run that really passed would not be in the ledger.
pub(super) fn unbacked_if_known(claim: &Claim, facts: &Facts) -> Option<Unbacked> {
    let can_tell = facts.settings.claim_check && facts.tracker == Tracker::Heard;
    can_tell.then(|| unbacked(claim, facts))?
}

/// What the person would want to know of a turn that is over.
fn for_person(
    turn: &TurnEnd,
    verdict: &Verdict,
    claim: Option<Unbacked>,
    facts: &Facts,
) -> Vec<ForPerson> {
    let mut runs = entries_in(turn, facts).filter_map(Entry::test_run);
    let was_red = runs.any(|run| run.outcome == Outcome::Failed);
    let red = was_red.then(|| standing_failure(facts)).flatten();
    let mut news = Vec::from_iter(red.map(|red| ForPerson::Red(Failure::of(red))));
    if red.is_none() && verdict.blocks() && facts.running.is_empty() {
        news.push(ForPerson::Untested(verdict.reason()));
    }
    news.extend(claim.map(ForPerson::Claim));
    let noted = verdict.notes_for_person();
    let recorded = entries_in(turn, facts).filter_map(|entry| match &entry.record {
        Record::ForPerson { text } => Some(ForPerson::Remark(text.clone())),
        Record::Escape { commit, .. } => Some(ForPerson::Escape(commit.clone())),
        _ => None,
    });
    for item in recorded.chain(noted.into_iter().map(ForPerson::Remark)) {
        if !news.contains(&item) {
            news.push(item);
        }
    }
    news
}
