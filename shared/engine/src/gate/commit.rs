//! The gate's answer to a line that commits.

use std::collections::BTreeMap;
use std::path::Path;

use sage_command::{Action, Does, Line};
use sage_config::Recover;
use sage_host::{Host, Reply, Say};
use sage_policy::{Cause, Entry, Note, Record, Verdict};
use sage_state::{Allowance, SageState, now};

use super::pending::{Pending, commits};
use super::{PROGRAM, no_repo, recover};
use crate::workspace::unnamed;
use crate::{Result, Workspace, hook, track};

/// The workspace of a commit in `dir`, unless that is `home`.
pub fn other_workspace(home: &Workspace, dir: &Path) -> Option<Workspace> {
    (!home.holds(dir)).then(|| {
        let mut workspace = Workspace::at(dir, home.session.clone());
        workspace.read_only = home.read_only;
        workspace
    })
}

pub fn pending<'a>(workspace: &'a Workspace, line: &'a Line, index: usize) -> Pending<'a> {
    Pending {
        workspace,
        step: &line.steps[index],
        ahead: &line.steps[..index],
    }
}

/// The verdict on one commit. It writes nothing.
pub fn verdict(pending: &Pending) -> Result<Verdict> {
    let workspace = pending.workspace;
    let history = workspace.history()?;
    let mut verdict = match workspace.location {
        Some(_) => pending.judge(&history)?,
        None => no_repo::judge(pending, &history)?,
    };
    if workspace.state().tracked || workspace.session.is_none() {
        let to_run = verdict.gaps.iter().any(|gap| !gap.commands.is_empty());
        let again = |entry: &Entry| {
            // The same event may come twice at once.
            matches!(&entry.record, Record::Blocked { reason, .. } if *reason == verdict.reason())
                && entry.at < hook::started()
                && workspace
                    .ledger
                    .writes_since(entry.at)
                    .is_ok_and(|writes| writes.iter().all(|w| !w.known))
        };
        let unexplained = to_run && verdict.notes.is_empty() && verdict.writer.is_none();
        // A person who asks why has not tried the commit again.
        if unexplained && !workspace.read_only && history.last_entry().is_some_and(again) {
            verdict.notes.push(Note::NothingSinceBlock);
        }
        return Ok(verdict);
    }
    let sage = workspace.ledger.sage_state();
    match sage.map(|sage| sage_cause(workspace, &sage)) {
        Some(None) if !verdict.has_failure() => verdict = Verdict::default(),
        Some(Some(cause)) => {
            let is_chained = pending.chained().next().is_some();
            if workspace.location.is_none() && history.runs().next().is_none() && !is_chained {
                no_repo::refuse(workspace, cause.clone(), &mut verdict)?;
            }
            let unexplained = verdict.gaps.iter_mut();
            let unexplained = unexplained.filter(|gap| gap.cause == Cause::NoRun);
            unexplained.for_each(|gap| gap.cause = cause.clone());
        }
        _ => {}
    }
    // A host that names no session cannot show that its tracker was heard in this one.
    let others_heard =
        workspace.session_id() == unnamed() && workspace.ledger.latest_session().is_some();
    if verdict.blocks() && !others_heard {
        verdict = verdict.untracked();
        verdict.notes.push(Note::TrackerSilent);
    }
    Ok(verdict)
}

/// What Sage's own scripts hold against a commit, or `None` if they saw a fresh test run.
fn sage_cause(workspace: &Workspace, sage: &SageState) -> Option<Cause> {
    let session = workspace.session_id();
    let theirs = sage.last_test_session.as_ref();
    let is_ours = session == unnamed() || theirs.is_none_or(|theirs| *theirs == session.as_str());
    match (
        sage.last_test_run.filter(|_| is_ours),
        sage.last_source_edit,
    ) {
        (None, None) if workspace.location.is_none() => None,
        (None, _) => Some(Cause::NoRun),
        (Some(run), edit) => edit.is_some_and(|edit| edit > run).then_some(Cause::Stale),
    }
}

pub fn decide(
    home: &Workspace,
    host: Host,
    id: Option<&str>,
    command: &str,
    dir: &Path,
) -> Result<Reply> {
    let line = home.read_line(command, dir)?;
    let (mut reply, mut notes) = (Reply::default(), BTreeMap::new());
    let key = |what: &str| id.map(|id| format!("{id}/{what}"));
    for (index, commit_dir) in commits(&line, dir) {
        let other = other_workspace(home, commit_dir);
        let workspace = other.as_ref().unwrap_or(home);
        reply.to_person = reply.to_person.or_else(|| workspace.news_for_person());
        if !workspace.gates_commits() {
            continue;
        }
        workspace.ledger.hear(host.name(), PROGRAM);
        let mut recovered = None;
        track::settle(workspace)?;
        let mut verdict = self::verdict(&pending(workspace, &line, index))?;
        if workspace.config().recover == Recover::Run && recover::may_help(&verdict) {
            recovered =
                recover::run_tests(workspace, &verdict, recover::IN_AGENT_HOOK).failure_tail;
            verdict = self::verdict(&pending(&workspace.reopened(), &line, index))?;
        }
        let command = command.to_owned();
        if verdict.blocks() {
            // No run could clear a block while the ledger cannot take its record.
            workspace.ledger.check_writable()?;
            workspace.update(|session| *session.blocked_at.get_or_insert(now()))?;
            let reason = verdict.reason();
            workspace.record(key("blocked"), Record::Blocked { command, reason })?;
            let mut message = verdict.block_message(&workspace.seen_from(dir));
            message.extend(recovered.map(|tail| format!("\n{tail}")));
            // Some hosts show the person nothing of a block but its message.
            message.extend(reply.to_person.iter().map(|news| format!("\n{news}")));
            reply.to_agent = Some(Say::Block(message));
            return Ok(reply);
        }
        let _ = workspace.record(key("allowed"), Record::Allowed { command });
        let _ = note_allowance(&pending(workspace, &line, index), id);
        // A repo's last commit is judged with the earlier ones, so its notes speak for all.
        notes.insert(workspace.root.clone(), verdict.allow_message());
    }
    let notes: Vec<_> = notes.into_values().flatten().collect();
    reply.to_agent = (!notes.is_empty()).then(|| Say::Tell(notes.join("\n")));
    Ok(reply)
}

/// Tells the git hook of an allow that it could not reach by itself, since the line's tests and
/// formatters are recorded only when the call ends.
fn note_allowance(pending: &Pending, id: Option<&str>) -> Result<()> {
    let workspace = pending.workspace;
    let unforeseen = |step: &sage_command::Step| {
        matches!(step.does, Does::Tool(Action::Unknown { .. })) && workspace.effect(step).is_some()
    };
    let honoured = workspace.location.is_some()
        && !workspace.pre_commit_scripts().is_empty()
        && !pending.since_tests().iter().any(unforeseen);
    let allowed = honoured.then(|| Allowance {
        call: id.unwrap_or_default().to_owned(),
        work_tree: workspace.root.clone(),
        at: now(),
    });
    if allowed != workspace.state().allowed {
        workspace.update(|session| session.allowed = allowed)?;
    }
    Ok(())
}
