//! Git's pre-commit hook, which judges the real index however the commit was reached.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use sage_config::GitHookMode;
use sage_host::HookOutput;
use sage_policy::{Commit, Diff, Lacking, Millis, Subject, Verdict};
use sage_state::now;

use super::commit::{note_allow, note_block};
use super::recover;
use crate::facts::Gathered;
use crate::{Result, Workspace, problems, track};

const COMMAND: &str = "git commit";
/// Nothing but the person's patience limits a git hook.
pub const TESTS_TIMEOUT: Duration = Duration::from_secs(6 * 3600);
/// An allow whose call never reported its end lapses after this long.
const ALLOWANCE_LASTS: Millis = 3_600_000;

pub fn git_hook() -> Result<HookOutput> {
    let dir = env::current_dir()?;
    let workspace = Workspace::at(&dir, sage_host::session_from_env());
    let mut told = problems::all(&workspace);
    let blocked = match workspace.gates_commits() {
        true => decide(&workspace, &mut told).or_else(|error| {
            crate::unrecorded::excuse(error)
                .inspect(|text| eprintln!("{text}"))
                .map(|_| None)
        })?,
        false => None,
    };
    let lines = told.iter().map(|line| format!("sage-verify: {line}\n"));
    Ok(HookOutput {
        stdout: String::new(),
        exit: if blocked.is_some() { 2 } else { 0 },
        stderr: lines.chain(blocked.map(|text| text + "\n")).collect(),
    })
}

pub fn is_allowed_in_flight(workspace: &Workspace) -> bool {
    workspace.state().allowed.as_ref().is_some_and(|allowed| {
        // The call was refused after all, or has ended, unless the tracker still has it.
        let is_gone =
            |id: &String| matches!(workspace.ledger.call(&workspace.session_id(), id), Ok(None));
        let in_flight =
            || !workspace.state().tracked || !allowed.call.as_ref().is_some_and(is_gone);
        allowed.work_tree == workspace.root && now() < allowed.at + ALLOWANCE_LASTS && in_flight()
    })
}

/// The message that refuses the commit, if there is one.
fn decide(workspace: &Workspace, told: &mut Vec<String>) -> Result<Option<String>> {
    let index = env::var_os("GIT_INDEX_FILE").map(PathBuf::from);
    let index = index.map(std::path::absolute).transpose()?;
    let changes = workspace.repo()?.staged(index.as_deref())?;
    if is_allowed_in_flight(workspace) {
        let allowed = Subject::Commit(Commit::Allowed { changes: &changes });
        let verdict = Gathered::of(workspace)?.judge(&allowed)?;
        return (verdict.blocks().then(|| refuse(workspace, &verdict))).transpose();
    }
    if workspace.session.is_some() {
        track::settle(workspace)?;
    }
    let mut verdict = verdict_on(workspace, &changes, None)?;
    let mut failure_tail = None;
    if workspace.config().git_hook == GitHookMode::Run && verdict.is_runnable() {
        eprintln!("sage-verify: running the tests, since {}", verdict.reason());
        let recovered = recover::run_tests(workspace, &verdict, TESTS_TIMEOUT);
        failure_tail = recovered.failure_tail;
        let not_started = recovered.not_started.filter(|_| failure_tail.is_none());
        verdict = verdict_on(&workspace.reopened(), &changes, not_started.as_deref())?;
    }
    if !verdict.blocks() {
        let _ = note_allow(workspace, None, COMMAND, &verdict);
        let notes = verdict.allow_message().unwrap_or_default();
        told.extend(
            notes
                .lines()
                .map(|it| it.trim_start_matches("sage-verify: ").to_owned()),
        );
        return Ok(None);
    }
    let message = refuse(workspace, &verdict)?;
    let tail = failure_tail.map(|tail| tail + "\n");
    Ok(Some(tail.unwrap_or_default() + &message))
}

fn refuse(workspace: &Workspace, verdict: &Verdict) -> Result<String> {
    note_block(workspace, None, COMMAND, verdict, Lacking::Commit)?;
    Ok(verdict.block_message(&workspace.seen_from(&workspace.root)))
}

fn verdict_on(workspace: &Workspace, changes: &Diff, not_started: Option<&str>) -> Result<Verdict> {
    Gathered::of(workspace)?.judge(&Subject::Commit(Commit::Staged {
        changes,
        by_agent: sage_host::agent_in_env(),
        not_started,
    }))
}
