//! After the fact: commits that no prediction saw, such as those of `./release.sh`.

use std::time::{Duration, UNIX_EPOCH};

use sage_git::Landed;
use sage_policy::text::{digest, within_limit};
use sage_policy::{
    Audience, Check, Commit, Diff, FinishedLine, Millis, Outcome, Range, Record, Snapshot, Source,
    StepFacts, Subject, TreeId, Verdict,
};
use sage_state::now;

use super::ended::Ended;
use crate::facts::Gathered;
use crate::{Result, pre_commit};

/// A background call that has lasted this long is taken for a server.
const LINGERS: Millis = 600_000;

/// Tells of each commit of the call that the rule would have blocked.
pub fn check(ended: &Ended) -> Result<Vec<String>> {
    let (workspace, call) = (ended.workspace, ended.call);
    let (Some(location), Some(mark)) = (&workspace.location, workspace.own_of(&call.reflogs))
    else {
        return Ok(Vec::new());
    };
    // While a server ran, any commits were the person's or other calls'.
    let lingered = ended.finished.killed || now() > call.at + LINGERS;
    let unseen = || call.background.is_some() && !ended.steps().iter().any(StepFacts::is_commit);
    if location.reflog_mark() == *mark || (lingered && unseen()) {
        return Ok(Vec::new());
    }
    let repo = workspace.repo()?;
    let landed = repo.commits_since(*mark, UNIX_EPOCH + Duration::from_millis(call.at))?;
    if let Some(last) = landed
        .last()
        .filter(|_| FinishedLine::ran_hooks(ended.steps()))
    {
        record_hook_tests(ended, last)?;
    }
    if landed.is_empty() || !workspace.gates_commits() {
        return Ok(Vec::new());
    }
    let has_passed = |index: &usize| {
        let reading = ended.reading(*index);
        reading.is_some_and(|reading| reading.outcome == Outcome::Passed)
    };
    let passed = (0..ended.steps().len()).filter(has_passed).collect();
    let (mut facts, mut escapes) = (Gathered::of(workspace)?, Vec::new());
    let mut notes = Vec::new();
    for landed in landed {
        let (commit, changes) = (landed.commit, repo.diff(&landed.before, &landed.after)?);
        facts.view.move_to_past(landed.before);
        let (steps, passed) = (ended.steps(), &passed);
        let verdict = facts.judge(&Subject::Commit(Commit::Landed {
            changes: &changes,
            steps,
            passed,
        }))?;
        let key = |what: &str| Some(format!("{}{what}", commit.0));
        workspace.record(
            key("/made"),
            Record::Committed {
                commit: commit.clone(),
            },
        )?;
        notes.extend(weakenings(&verdict, &facts)?);
        if !verdict.blocks() || is_tested_in(landed.rebased_to, &changes, &mut facts)? {
            continue;
        }
        let escape = Record::Escape {
            commit: commit.clone(),
            reason: verdict.reason(),
        };
        if workspace.record(key(""), escape)? {
            escapes.push((commit, verdict));
        }
    }
    let at = workspace.seen_from(&call.dir);
    let told = (escapes.pop())
        .map(|(commit, verdict)| verdict.escape_message(&commit, escapes.len(), &at));
    Ok(told.into_iter().chain(notes.pop()).collect())
}

/// What a commit does to the tests, unless the gate has said so.
fn weakenings(verdict: &Verdict, facts: &Gathered) -> Result<Option<String>> {
    let notes = verdict.notes().iter().filter(|note| note.is_of_weakening());
    let mut news = Vec::new();
    for text in notes.map(|note| note.text(Audience::Person)) {
        let record = Record::ForPerson { text: text.clone() };
        let is_told = facts.history.ours().any(|entry| entry.record == record);
        if !is_told && (facts.view.workspace).record(Some(digest(text.as_bytes())), record)? {
            news.push(format!("sage-verify: {text}"));
        }
    }
    Ok((!news.is_empty()).then(|| within_limit(&news.join("\n"))))
}

/// Whether a pass has the paths of a resolved conflict as its rebase left them in the end.
fn is_tested_in(end: Option<TreeId>, resolved: &Diff, facts: &mut Gathered) -> Result<bool> {
    let Some(end) = end else {
        return Ok(false);
    };
    facts.view.move_to_past(end);
    let paths: Vec<_> = resolved.keys().cloned().collect();
    let changes = facts.view.facts().unchanged(&paths);
    let range = Range {
        changes,
        ..Range::default()
    };
    Ok(!facts.judge(&Subject::Range(range))?.blocks())
}

fn record_hook_tests(ended: &Ended, commit: &Landed) -> Result<()> {
    let workspace = ended.workspace;
    if pre_commit::scripts(workspace).is_empty() {
        return Ok(());
    }
    let changes = workspace.repo()?.diff(&commit.before, &commit.after)?;
    for (index, tests) in pre_commit::tests(workspace, &changes)
        .into_iter()
        .enumerate()
    {
        let snapshot = match tests.is_managed {
            true => Snapshot::of_tree(commit.after.clone()),
            false => workspace.snapshot()?.clone(),
        };
        let check = Check {
            snapshot: Some(snapshot),
            ..tests.command.ended(Outcome::Passed, Source::CommitHook)
        };
        workspace.record(ended.key(format!("hook{index}")), Record::Check(check))?;
    }
    Ok(())
}
