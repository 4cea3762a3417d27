//! Git's pre-commit hook, which judges the real index however the commit was reached.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use sage_config::GitHook;
use sage_host::Answer;
use sage_policy::{Diff, Millis, Record, Verdict, World, quoted, some_of};
use sage_state::now;

use super::recover::{self, Recovered};
use crate::track::{self, passed_run};
use crate::view::View;
use crate::{Result, Workspace};

/// Nothing but the person's patience limits a git hook.
const TESTS_TIMEOUT: Duration = Duration::from_secs(6 * 3600);
/// An allow whose call never reported its end lapses after this long.
const ALLOWANCE_LASTS: Millis = 3_600_000;

pub fn git_hook() -> Result<Answer> {
    let dir = env::current_dir()?;
    let workspace = Workspace::at(&dir, sage_host::session_from_env());
    let mut told: Vec<_> = workspace.problems();
    let blocked = match workspace.gates_commits() && !is_allowed_in_flight(&workspace) {
        true => decide(&workspace, &mut told)?,
        false => None,
    };
    let lines = told.iter().map(|line| format!("sage-verify: {line}\n"));
    Ok(Answer {
        stdout: String::new(),
        exit: if blocked.is_some() { 2 } else { 0 },
        stderr: lines.chain(blocked.map(|text| text + "\n")).collect(),
    })
}

fn is_allowed_in_flight(workspace: &Workspace) -> bool {
    workspace.state().allowed.as_ref().is_some_and(|allowed| {
        // The call was refused after all, or has ended, unless the tracker still has it.
        let in_flight = || match workspace
            .ledger
            .call(&workspace.session_id(), &allowed.call)
        {
            Ok(None) => allowed.call.is_empty() || !workspace.state().tracked,
            _ => true,
        };
        allowed.work_tree == workspace.root && now() < allowed.at + ALLOWANCE_LASTS && in_flight()
    })
}

/// The message that refuses the commit, if there is one.
fn decide(workspace: &Workspace, told: &mut Vec<String>) -> Result<Option<String>> {
    let index = env::var_os("GIT_INDEX_FILE").map(PathBuf::from);
    let index = index.map(std::path::absolute).transpose()?;
    let mut changes = workspace.repo()?.staged(index.as_deref())?;
    if workspace.session.is_some() {
        track::settle(workspace)?;
    }
    let mut verdict = judge(workspace, &changes)?;
    if verdict.blocks() && !sage_host::agent_in_env() {
        // A person who stages part of a file knows it, and tests can only see the work tree.
        let partly: Vec<_> = verdict.gaps.iter().flat_map(|gap| &gap.unstaged).collect();
        if !partly.is_empty() {
            told.push(format!(
                "only a part of {} is staged; the tests see the whole of the work tree",
                some_of(&partly)
            ));
            changes = View::of(workspace)?.world().as_in_work_tree(&changes);
            verdict = judge(workspace, &changes)?;
        }
    }
    let mut recovered = Recovered::default();
    let runnable = |gap: &sage_policy::Gap| gap.unstaged.is_empty() && !gap.commands.is_empty();
    if workspace.config().git_hook == GitHook::Run && verdict.gaps.iter().any(runnable) {
        eprintln!("sage-verify: running the tests, since {}", verdict.reason());
        recovered = recover::run_tests(workspace, &verdict, TESTS_TIMEOUT);
        verdict = judge(&workspace.reopened(), &changes)?;
    }
    let command = "git commit".to_owned();
    if !verdict.blocks() {
        let _ = workspace.record(None, Record::Allowed { command });
        told.extend(verdict.notes.iter().map(ToString::to_string));
        return Ok(None);
    }
    if let (Some(command), None) = (&recovered.not_started, &recovered.failure_tail) {
        let command = quoted(command);
        told.push(format!(
            "{command} could not start, so this commit is untested"
        ));
        return Ok(None);
    }
    workspace.ledger.check_writable()?;
    let blocked = Record::Blocked {
        command,
        reason: verdict.reason(),
    };
    workspace.record(None, blocked)?;
    let at = workspace.seen_from(&workspace.root);
    let message = match sage_host::agent_in_env() && workspace.state().tracked {
        true => verdict.block_message(&at),
        false => verdict.untracked().block_message(&at),
    };
    let tail = recovered.failure_tail.map(|tail| tail + "\n");
    Ok(Some(tail.unwrap_or_default() + &message))
}

/// Git runs this hook only when hooks are not skipped, and so the repo's own script too.
fn judge(workspace: &Workspace, changes: &Diff) -> Result<Verdict> {
    let (view, history) = (View::of(workspace)?, workspace.history()?);
    let verdict = history.judge(&view, changes, &[]);
    if !verdict.blocks() {
        return Ok(verdict);
    }
    let work_tree = view.work_tree().map(|snapshot| (*snapshot).clone());
    let tests = workspace.pre_commit_tests();
    let assumed = tests
        .iter()
        .filter_map(|step| passed_run(workspace, step, work_tree.clone()));
    Ok(history.judge(&view, changes, &assumed.collect::<Vec<_>>()))
}
