//! What an agent is told at once when a run does not count.

use sage_policy::text::shell_word;
use sage_policy::{Check, UnknownReason, quoted};
use sage_tools::Step;

use super::ended::Ended;
use crate::Result;
use crate::repo_view::RepoView;

pub fn for_unknown(
    ended: &Ended,
    step: &Step,
    run: &Check,
    reason: UnknownReason,
) -> Result<String> {
    let (command, usual) = (quoted(&step.typed), quoted(&usual_command(ended, run)?));
    let wrapped = quoted(&under_run(step));
    let mut why = reason.to_string();
    let advice = match reason {
        UnknownReason::Hidden | UnknownReason::Interrupted if step.modifiers.detached => {
            why = "the line left it running, so its end is not seen".to_owned();
            format!("use {wrapped} there, or the host's own background option")
        }
        UnknownReason::Hidden => {
            format!("run {command} by itself, or {wrapped} with any pipe after it")
        }
        UnknownReason::WrittenAround => {
            format!("make the changes before and after {command} in commands of their own")
        }
        UnknownReason::Interrupted => "let it finish, in the background if it is long".to_owned(),
        _ if usual == command => "only a run in which tests pass counts".to_owned(),
        UnknownReason::NeverStarted => format!("the project's tests run with {usual}"),
        UnknownReason::NoTests | UnknownReason::AllSkipped => {
            format!("run tests that execute, as with {usual}")
        }
    };
    Ok(did_not_count(step, &why, &advice))
}

pub fn did_not_count(step: &Step, why: &str, advice: &str) -> String {
    let command = quoted(&step.typed);
    format!("sage-verify: {command} does not count as a test run: {why}\nhint: {advice}")
}

/// How the project that `run` was meant for runs its tests.
fn usual_command(ended: &Ended, run: &Check) -> Result<String> {
    let view = RepoView::of(ended.workspace)?;
    let (repo, at) = (view.facts(), ended.workspace.seen_from(&ended.call.dir));
    let reach = run.reach.first();
    let project = reach.and_then(|reach| repo.projects_of(reach).pop());
    let commands = repo.test_commands(project.as_ref());
    Ok(at.commands(&commands))
}

/// The step under `sage-verify run`, which takes a program: variables ahead of it need `env`, and
/// a choice of spellings needs a shell.
fn under_run(step: &Step) -> String {
    let typed = &step.typed;
    let program = match typed.split(' ').next().unwrap_or_default() {
        first if first.starts_with('(') => format!("sh -c {}", shell_word(typed)),
        first if first.contains('=') => format!("env {typed}"),
        _ => typed.clone(),
    };
    format!("sage-verify run -- {program}")
}
