//! After the fact: commits that no prediction saw, such as those of `./release.sh`.

use sage_policy::{Check, Commit, FinishedLine, Millis, Outcome, Record, Source, Step, Subject};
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
    let unseen = || call.background.is_some() && !ended.steps().iter().any(Step::is_commit);
    if location.reflog_mark() == *mark || (lingered && unseen()) {
        return Ok(Vec::new());
    }
    let repo = workspace.repo()?;
    let landed = repo.commits_since(*mark)?;
    if !landed.is_empty() && FinishedLine::ran_hooks(ended.steps()) {
        record_hook_tests(ended)?;
    }
    if landed.is_empty() || !workspace.gates_commits() {
        return Ok(Vec::new());
    }
    let has_passed = |index: &usize| {
        let reading = ended.reading(*index);
        reading.is_some_and(|reading| reading.outcome == Outcome::Passed)
    };
    let passed = (0..ended.steps().len()).filter(has_passed).collect();
    let (mut facts, mut told) = (Gathered::of(workspace)?, Vec::new());
    for commit in landed {
        facts.view.move_to_past(commit.before.clone());
        let verdict = facts.judge(&Subject::Commit(Commit::Landed {
            changes: &repo.diff(&commit.before, &commit.after)?,
            steps: ended.steps(),
            passed: &passed,
        }))?;
        if verdict.blocks() {
            let text = verdict.escape_message(&commit.commit, &workspace.seen_from(&call.dir));
            let (commit, reason) = (commit.commit, verdict.reason());
            if workspace.record(Some(commit.0.clone()), Record::Escape { commit, reason })? {
                told.push(text);
            }
        }
    }
    Ok(told)
}

fn record_hook_tests(ended: &Ended) -> Result<()> {
    let workspace = ended.workspace;
    for (index, tests) in pre_commit::tests(workspace).into_iter().enumerate() {
        let check = Check {
            snapshot: Some((*workspace.snapshot()?).clone()),
            ..tests.ended(Outcome::Passed, Source::CommitHook)
        };
        workspace.record(ended.key(format!("hook{index}")), Record::Check(check))?;
    }
    Ok(())
}
