//! The gate's answer to a line that commits.

use std::collections::BTreeMap;
use std::path::Path;

use sage_config::Recover;
use sage_host::{Host, Reply, Say};
use sage_policy::{Lacking, Record, RepoPath, Snapshot, StepFacts, Verdict, Waiver, WaiverScope};
use sage_state::{Allowance, now};
use sage_tools::Line;

use super::planned::{PlannedCommit, commits};
use super::{PROGRAM, recover};
use crate::{Result, Workspace, pre_commit, problems, track};

pub fn decide(
    home: &Workspace,
    host: Host,
    id: Option<&str>,
    command: &str,
    line: &Line,
    dir: &Path,
) -> Result<Reply> {
    let (mut reply, mut notes) = (Reply::default(), BTreeMap::new());
    let key = |what: &str| id.map(|id| format!("{id}/{what}"));
    for (index, commit_dir) in commits(line, dir) {
        let other = home.other_at(commit_dir);
        let workspace = other.as_ref().unwrap_or(home);
        reply.to_person = reply.to_person.or_else(|| problems::news(workspace));
        if !workspace.gates_commits() {
            continue;
        }
        workspace.ledger.hear(host.name(), PROGRAM);
        track::observe::await_recorders(workspace);
        track::settle(workspace)?;
        let commit = PlannedCommit::new(workspace, line, index);
        let (mut verdict, mut failure_tail) = (commit.verdict()?, None);
        if workspace.config().recover == Recover::Run && verdict.only_lacks_a_run() {
            failure_tail =
                recover::run_tests(workspace, &verdict, recover::IN_AGENT_HOOK).failure_tail;
            verdict = PlannedCommit::new(&workspace.reopened(), line, index).verdict()?;
        }
        if verdict.blocks() {
            note_block(
                workspace,
                key("blocked"),
                command,
                &verdict,
                Lacking::Commit,
            )?;
            let mut message = verdict.block_message(&workspace.seen_from(dir));
            message.extend(failure_tail.map(|tail| format!("\n{tail}")));
            // Some hosts show the person nothing of a block but its message.
            message.extend(reply.to_person.iter().map(|news| format!("\n{news}")));
            reply.to_agent = Some(Say::Block(message));
            return Ok(reply);
        }
        let _ = note_allow(workspace, key("allowed"), command, &verdict);
        let _ = note_allowance(workspace, commit.line().since_tests(), id);
        // A repo's last commit is judged with the earlier ones, so its notes speak for all.
        notes.insert(workspace.root.clone(), verdict.allow_message());
    }
    let notes: Vec<_> = notes.into_values().flatten().collect();
    reply.to_agent = (!notes.is_empty()).then(|| Say::Tell(notes.join("\n")));
    Ok(reply)
}

pub fn note_block(
    workspace: &Workspace,
    key: Option<String>,
    command: &str,
    verdict: &Verdict,
    of: fn(Vec<RepoPath>) -> Lacking,
) -> Result<()> {
    // No run could clear a block while the ledger cannot take its record.
    crate::unrecorded::check(workspace)?;
    if workspace.session.is_some() {
        workspace.update(|session| *session.blocked_at.get_or_insert(now()))?;
    }
    let blocked = Record::Blocked {
        command: command.to_owned(),
        reason: verdict.reason(),
        lacking: verdict.lacking(of),
    };
    workspace.record(key, blocked).map(drop)
}

pub fn note_allow(
    workspace: &Workspace,
    key: Option<String>,
    command: &str,
    verdict: &Verdict,
) -> Result<()> {
    let command = command.to_owned();
    if !workspace.record(key, Record::Allowed { command })? {
        return Ok(());
    }
    for text in verdict.notes_for_person() {
        workspace.record(None, Record::ForPerson { text })?;
    }
    if let Some(reason) = verdict.excuse() {
        let content = Snapshot::after(workspace.repo()?.head()?, &verdict.changes(|_| true));
        let scope = WaiverScope::Contents(vec![content]);
        workspace.record(None, Record::Excused(Waiver { reason, scope }))?;
    }
    Ok(())
}

/// Tells the git hook of an allow that it could not reach by itself, since the line's tests and
/// formatters are recorded only when the call ends.
pub fn note_allowance(
    workspace: &Workspace,
    since_tests: &[StepFacts],
    id: Option<&str>,
) -> Result<()> {
    let honoured = workspace.location.is_some()
        && pre_commit::has_git_hooks(workspace)
        && !since_tests.iter().any(StepFacts::is_opaque);
    let allowed = honoured.then(|| Allowance {
        call: id.map(str::to_owned),
        work_tree: workspace.root.clone(),
        at: now(),
    });
    if allowed != workspace.state().allowed {
        workspace.update(|session| session.allowed = allowed)?;
    }
    Ok(())
}
