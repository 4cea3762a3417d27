//! Calls that the host moved to the background, and their ends.

use sage_host::{EventKind, Finished, Received};
use sage_state::{Background, Call};
use sage_tools::Line;

use super::call::{end, finished};
use super::observe;
use super::visited::Visited;
use crate::{Result, Workspace, lines, steps};

/// Ends each background call whose output file shows that it is over.
pub fn settle(workspace: &Workspace) -> Result<Vec<String>> {
    let mut told = Vec::new();
    if !workspace.is_on() {
        return Ok(told);
    }
    for call in workspace.ledger.background_calls(&workspace.session_id())? {
        if observe::recorder_runs(&call) == Some(false) {
            workspace.ledger.take_call(&call.session, &call.id)?;
        }
        let background = call
            .background
            .clone()
            .map(|Background { task, output }| sage_host::Background { task, output });
        if let Some(finished) = background.as_ref().and_then(sage_host::background_result) {
            told.extend(end_background(workspace, &call, |_| finished)?);
        }
    }
    Ok(told)
}

/// Ends the background call that a host's notice tells of.
pub fn take_notice(workspace: &Workspace, received: &mut Received) -> Result<Vec<String>> {
    let mut told = settle(workspace)?;
    let EventKind::TaskNotice {
        call: id,
        task,
        finished: Some(_),
    } = &received.event.kind
    else {
        return Ok(told);
    };
    let is_meant = |call: &Call| {
        let its_task = call.background.as_ref().and_then(|b| b.task.as_ref());
        id.as_ref() == Some(&call.id) || (task.is_some() && its_task == task.as_ref())
    };
    let calls = workspace.ledger.background_calls(&workspace.session_id())?;
    if let Some(call) = calls.into_iter().find(is_meant) {
        told.extend(end_background(workspace, &call, |line| {
            finished(received, line)
        })?);
    }
    Ok(told)
}

fn end_background(
    workspace: &Workspace,
    call: &Call,
    finished: impl FnOnce(&Line) -> Finished,
) -> Result<Vec<String>> {
    let line = lines::read(workspace, &call.command, &call.dir)?;
    let key = Some(format!("{}@{}", call.id, call.at));
    let visited = Visited::by(&line, workspace);
    end(call, Some(call.at), key, &line, &finished(&line), &visited)
}

/// The test commands that are still running in the background.
pub fn running_tests(workspace: &Workspace) -> Vec<String> {
    let calls = workspace.ledger.background_calls(&workspace.session_id());
    let lines = calls.unwrap_or_default().into_iter();
    let lines = lines.filter_map(|call| lines::read(workspace, &call.command, &call.dir).ok());
    let steps = lines.flat_map(|line| line.steps);
    let tests = steps.filter(|step| steps::tests_of(workspace, step).is_some());
    tests.map(|step| step.typed).collect()
}
