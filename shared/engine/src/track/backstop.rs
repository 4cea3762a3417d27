//! After the fact: commits that no prediction saw, such as those of `./release.sh`.

use sage_command::{Action, Does, Step};
use sage_policy::{Millis, Outcome, Record};
use sage_state::now;

use super::call::noted;
use super::outcome;
use super::runs::passed_run;
use super::tested::Ended;
use crate::Result;
use crate::view::View;

const SHORT_ID: usize = 9;
const LINGERS: Millis = 600_000;

/// Tells of each commit of the call that the rule would have blocked.
pub fn check(ended: &Ended) -> Result<Vec<String>> {
    let workspace = ended.workspace;
    let (Some(location), Some(mark)) = (&workspace.location, noted(&ended.call.reflogs, workspace))
    else {
        return Ok(Vec::new());
    };
    // While a server ran, any commits were the person's or other calls'.
    let lingered = ended.finished.killed || now() > ended.call.at + LINGERS;
    let unseen = ended.call.background.is_some() && !ended.line.steps.iter().any(Step::is_commit);
    if location.reflog_mark() == *mark || (lingered && unseen) {
        return Ok(Vec::new());
    }
    let repo = workspace.repo()?;
    let landed = repo.commits_since(*mark)?;
    if landed.is_empty() {
        return Ok(Vec::new());
    }
    record_pre_commit_tests(ended)?;
    if !workspace.gates_commits() || was_foreseen(ended) {
        return Ok(Vec::new());
    }
    let (history, mut told) = (workspace.history()?, Vec::new());
    for commit in landed {
        let mut view = View::of(workspace)?;
        (view.base, view.sees_work_tree) = (commit.before.clone(), false);
        let mut changes = repo.diff(&commit.before, &commit.after)?;
        changes.retain(|path, change| !view.world().only_untracks(path, change));
        let verdict = history.judge(&view, &changes, &[]);
        if !verdict.blocks() {
            continue;
        }
        let (id, reason) = (commit.commit.0.clone(), verdict.reason());
        let tests = verdict.test_command(&workspace.seen_from(&ended.call.dir));
        let tests = tests.map(|tests| format!(" ({})", sage_policy::quoted(&tests)));
        let text = format!(
            "sage-verify: commit {} landed unverified: {reason}\n\
             hint: run the tests{} now, fix what fails, and tell the user",
            id.get(..SHORT_ID).unwrap_or(&id),
            tests.unwrap_or_default()
        );
        let commit = commit.commit;
        if workspace.record(Some(id), Record::Escape { commit, reason })? {
            told.push(text);
        }
    }
    Ok(told)
}

/// Whether the line went on to rewrite the work tree, so that its runs' records no longer show what
/// they tested, while each of its commits stood behind tests that did pass.
fn was_foreseen(ended: &Ended) -> bool {
    let (workspace, steps) = (ended.workspace, &ended.line.steps);
    let Some(last) = steps.iter().rposition(Step::is_commit) else {
        return false;
    };
    let passed = |index: &usize| match &steps[*index].does {
        Does::Tool(Action::Test(test)) => {
            let reading = outcome::read(ended.line, *index, test, ended.finished, ended.call.at);
            reading.outcome == Outcome::Passed
        }
        _ => false,
    };
    let is_chained = |(index, commit): (usize, &Step)| {
        let tests = commit.after.iter().filter(|test| steps[**test].is_test());
        tests.clone().all(passed)
            && tests.max().is_some_and(|test| {
                let between = &steps[*test..index];
                !workspace.reach(&steps[*test]).is_empty()
                    && between.iter().all(|step| workspace.effect(step).is_none())
            })
    };
    let is_opaque = |step: &Step| workspace.effect(step).is_some_and(|effect| !effect.known);
    let mut commits = steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.is_commit());
    let rewritten = steps[last..]
        .iter()
        .any(|step| workspace.effect(step).is_some());
    rewritten && !steps.iter().any(is_opaque) && commits.all(is_chained)
}

/// A commit that landed through a pre-commit script which runs the tests proves that they passed.
fn record_pre_commit_tests(ended: &Ended) -> Result<()> {
    let (workspace, steps) = (ended.workspace, &ended.line.steps);
    let Some(last) = steps.iter().rposition(Step::is_commit) else {
        return Ok(());
    };
    let written_since = steps[last..]
        .iter()
        .any(|step| workspace.effect(step).is_some());
    if written_since || steps.iter().any(Step::skips_hooks) {
        return Ok(());
    }
    for (index, step) in workspace.pre_commit_tests().iter().enumerate() {
        if let Some(run) = passed_run(workspace, step, Some((*workspace.snapshot()?).clone())) {
            workspace.record(ended.key(format!("hook{index}")), Record::Check(run))?;
        }
    }
    Ok(())
}
