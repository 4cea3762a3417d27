//! A shell call from its start to its end, which may come long after the host has returned.

use std::path::Path;

use sage_host::{Ending, Event, EventKind, Finished, Received};
use sage_policy::{Effect, Targets};
use sage_state::{Allowance, Background, Call, digest, now};
use sage_tools::{Action, CommandKind, Line, Own, Step};

use super::ended::Ended;
use super::visited::Visited;
use super::{mark_tracked, note_write, observe};
use crate::workspace::resolve;
use crate::{Result, Workspace, lines, pre_commit, required, steps};

/// The call as it is at this moment. Where the host has no id for it, its text stands for one.
pub fn new(home: &Workspace, id: Option<&str>, command: &str, dir: &Path) -> Call {
    Call {
        id: id.map_or_else(|| digest(command.as_bytes()), str::to_owned),
        session: home.session_id(),
        at: now(),
        command: command.to_owned(),
        dir: resolve(dir),
        before: Vec::new(),
        reflogs: Vec::new(),
        background: None,
    }
}

/// Whether nothing that a line does is of interest to the ledger.
fn is_inert(home: &Workspace, line: &Line) -> bool {
    use sage_tools::git::GitAction;
    line.steps.iter().all(|step| match &step.kind {
        CommandKind::Tool(Action::Quiet) | CommandKind::Own(Own::Other | Own::ForPerson(_)) => true,
        CommandKind::Git(git) => match &git.action {
            GitAction::Stage(staging) => !staging.edits_tree(),
            action => *action == GitAction::Quiet,
        },
        _ => false,
    }) && required::checks_in(home, &line.steps).is_empty()
}

/// Notes what the call's end will be compared to.
pub fn before(home: &Workspace, mut call: Call) -> Result<()> {
    let line = lines::read(home, &call.command, &call.dir)?;
    observe::arrange(home, &call, &line);
    if is_inert(home, &line) {
        return Ok(());
    }
    let visited = Visited::by(&line, home);
    let any = |is: fn(&Step) -> bool| line.steps.iter().any(is);
    for workspace in visited.workspaces() {
        let Some(location) = &workspace.location else {
            continue;
        };
        let reformats = || any(Step::is_commit) && !pre_commit::scripts(workspace).is_empty();
        if (any(Step::is_test)
            || any(Step::is_formatter)
            || reformats()
            || !required::checks_in(workspace, &line.steps).is_empty())
            && let Ok(content) = workspace.snapshot()
        {
            (call.before).push((workspace.root.clone(), content.clone()));
        }
        if any(Step::may_commit) {
            (call.reflogs).push((workspace.root.clone(), location.reflog_mark()));
        }
    }
    for workspace in visited.workspaces() {
        workspace.ledger.begin_call(&call)?;
        for effect in possible_writes(workspace, &line) {
            // Nothing is known to have been written until the call has ended.
            let known = false;
            note_write(workspace, Some(&call.id), Effect { known, ..effect })?;
        }
        // A call that the person refused never ends, and this one must not inherit its allow.
        withdraw_allowance(workspace, |allowed| {
            let other = allowed.filter(|id| *id != call.id);
            let earlier = other.and_then(|id| workspace.ledger.call(&call.session, id).ok()?);
            earlier.is_some_and(|earlier| earlier.background.is_none())
        })?;
    }
    Ok(())
}

/// What a line may write. It is noted as it starts and as it ends, since a run may overlap either.
pub fn possible_writes(workspace: &Workspace, line: &Line) -> Vec<Effect> {
    let effect = |step: &Step| match step.is_formatter() {
        true => Some(Effect {
            targets: Targets::Anything,
            known: false,
        }),
        false => steps::effect(workspace, step),
    };
    let mut effects: Vec<_> = line.steps.iter().filter_map(effect).collect();
    effects.dedup();
    effects
}

/// Records that the host has returned from `call`, and gives what the agent should hear.
pub fn after(home: &Workspace, call: Call, received: &mut Received) -> Result<Vec<String>> {
    let event = received.event.clone();
    let EventKind::After(tool_call, ending) = &event.kind else {
        return Ok(Vec::new());
    };
    let mut line = lines::read(home, &call.command, &call.dir)?;
    let mut visited = Visited::by(&line, home);
    let begun = find_start(&mut visited, &call, &event)?;
    // After a call, the host's directory is where the next line will start.
    if let Some(begun) = begun.as_ref().filter(|begun| begun.dir != call.dir) {
        line = lines::read(home, &call.command, &begun.dir)?;
        visited = Visited::by(&line, home);
    }
    if is_inert(home, &line) {
        return Ok(Vec::new());
    }
    let began = begun.as_ref().map(|begun| begun.at);
    let mut call = begun.unwrap_or(call);
    match ending {
        Ending::NotRun => forget(&call, &visited)?,
        Ending::Background(task) => {
            call.background = Some(Background {
                task: task.task.clone(),
                output: task.output.clone(),
            });
            for workspace in visited.workspaces() {
                workspace.ledger.begin_call(&call)?;
            }
        }
        Ending::Finished(_) => {
            let key = (tool_call.id.clone()).or_else(|| Some(format!("{}@{}", call.id, began?)));
            let finished = finished(received, &line);
            let origin = (event.project_dir.as_deref()).and_then(|dir| home.other_at(dir));
            let origin = origin.as_ref().unwrap_or(home);
            let ended = Ended {
                began,
                key: key.as_deref(),
                ..Ended::new(origin, &call, &line, &finished)
            };
            ended.note_runs_elsewhere()?;
            return end(&call, began, key, &line, &finished, &visited);
        }
    }
    Ok(Vec::new())
}

/// The call as it was noted at its start, in a work tree that it visits or else in the host's.
fn find_start(visited: &mut Visited, call: &Call, event: &Event) -> Result<Option<Call>> {
    let find = |visited: &Visited| {
        let mut each = visited.workspaces();
        each.find_map(|it| it.ledger.call(&call.session, &call.id).transpose())
            .transpose()
    };
    match (find(visited)?, &event.project_dir) {
        (None, Some(dir)) => {
            visited.add(dir);
            Ok(find(visited)?)
        }
        (found, _) => Ok(found),
    }
}

/// How the call ended. Its output is read only if tests may have run.
pub fn finished(received: &mut Received, line: &Line) -> Finished {
    if line.steps.iter().any(Step::is_test) || line.has_unknown_step() {
        received.load_output();
    }
    match &mut received.event.kind {
        EventKind::After(_, Ending::Finished(finished))
        | EventKind::TaskNotice {
            finished: Some(finished),
            ..
        } => std::mem::take(finished),
        _ => Finished::default(),
    }
}

/// Records all that a finished line did. A doubled event does this twice, and `key` keeps one.
pub fn end(
    call: &Call,
    began: Option<sage_policy::Millis>,
    key: Option<String>,
    line: &Line,
    finished: &Finished,
    visited: &Visited,
) -> Result<Vec<String>> {
    let mut told = Vec::new();
    for workspace in visited.workspaces() {
        mark_tracked(workspace)?;
        let ended = Ended {
            began,
            key: key.as_deref(),
            ..Ended::new(workspace, call, line, finished)
        };
        told.extend(ended.record()?);
    }
    forget(call, visited)?;
    Ok(told)
}

fn forget(call: &Call, visited: &Visited) -> Result<()> {
    for workspace in visited.workspaces() {
        observe::withdraw(workspace, Some(call));
        workspace.ledger.take_call(&call.session, &call.id)?;
        withdraw_allowance(workspace, |allowed| allowed.is_none_or(|id| id == call.id))?;
    }
    Ok(())
}

/// Takes back the gate's allow, if `is_over` says so of the call that it was for.
fn withdraw_allowance(workspace: &Workspace, is_over: impl Fn(Option<&str>) -> bool) -> Result<()> {
    let is_over = |allowed: &Allowance| is_over(allowed.call.as_deref());
    if workspace.state().allowed.as_ref().is_some_and(is_over) {
        workspace.update(|session| session.allowed.take_if(|allowed| is_over(allowed)))?;
    }
    Ok(())
}
