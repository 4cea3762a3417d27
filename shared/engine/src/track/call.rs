//! A shell call from its start to its end, which may come long after the host has returned.

use std::path::{Path, PathBuf};

use sage_command::{Action, Does, Line, Own, Step};
use sage_host::{Ending, EventKind, Finished, Received, Tool};
use sage_policy::{Call, Record, Targets};
use sage_state::{Allowance, digest, now};

use super::background::settle;
use super::tested::Ended;
use super::{backstop, mark_tracked, note_write};
use crate::effect::Effect;
use crate::workspace::resolve;
use crate::{Result, Workspace};

/// The work trees that a line visits and that have enforcement on.
pub struct Visited<'a> {
    home: &'a Workspace,
    others: Vec<Workspace>,
}

impl<'a> Visited<'a> {
    pub fn by(line: &Line, home: &'a Workspace) -> Self {
        let mut visited = Self {
            home,
            others: Vec::new(),
        };
        let mut dirs: Vec<&Path> = line.steps.iter().filter_map(Step::dir).collect();
        for step in &line.steps {
            if let Does::Tool(Action::Test(test)) = &step.does {
                dirs.extend(test.places.iter().map(|place| place.path.as_path()));
            }
        }
        dirs.dedup();
        dirs.into_iter().for_each(|dir| visited.add(dir));
        visited
    }

    fn add(&mut self, dir: &Path) {
        if !self.home.holds(dir) && !self.others.iter().any(|workspace| workspace.holds(dir)) {
            self.others
                .push(Workspace::at(dir, self.home.session.clone()));
        }
    }

    fn workspaces(&self) -> impl Iterator<Item = &Workspace> {
        let all = [self.home].into_iter().chain(&self.others);
        all.filter(|workspace| workspace.is_on())
    }
}

/// Whether nothing that a step does is of interest to the ledger.
fn is_inert(step: &Step) -> bool {
    use sage_command::git::GitAction;
    match &step.does {
        Does::Tool(Action::Quiet) | Does::Own(Own::Other | Own::ForPerson(_)) => true,
        Does::Git(git) => match &git.action {
            GitAction::Stage(staging) => !staging.edits_tree(),
            action => *action == GitAction::Quiet,
        },
        _ => false,
    }
}

/// Records the start or the end of a shell call, and returns what the agent should hear.
pub fn record(home: &Workspace, received: &mut Received) -> Result<Vec<String>> {
    let event = received.event.clone();
    let (EventKind::Before(tool_call) | EventKind::After(tool_call, _)) = &event.kind else {
        return Ok(Vec::new());
    };
    let Tool::Shell { command } = &tool_call.tool else {
        return Ok(Vec::new());
    };
    let id = (tool_call.id.clone()).unwrap_or_else(|| digest(command.as_bytes()));
    let dir = resolve(event.dir.as_deref().unwrap_or(&home.root));
    let mut call = Call {
        id,
        session: home.session_id(),
        at: now(),
        command: command.clone(),
        dir,
        before: Vec::new(),
        reflogs: Vec::new(),
        background: None,
    };
    let mut told = if home.is_on() {
        settle(home)?
    } else {
        Vec::new()
    };
    let mut line = home.read_line(command, &call.dir)?;
    let mut visited = Visited::by(&line, home);
    let EventKind::After(_, ending) = &event.kind else {
        begin(call, &line, &visited)?;
        return Ok(told);
    };
    let mut begun = find(&visited, &call)?;
    if let (None, Some(dir)) = (&begun, &event.project_dir) {
        visited.add(dir);
        begun = find(&visited, &call)?;
    }
    let was_begun = begun.is_some();
    // After a call, the host's directory is where the next line will start.
    if let Some(begun) = begun {
        if begun.dir != call.dir {
            line = home.read_line(command, &begun.dir)?;
            visited = Visited::by(&line, home);
        }
        call = begun;
    }
    if line.steps.iter().all(is_inert) {
        return Ok(told);
    }
    match ending {
        Ending::NotRun => forget(&call, &visited)?,
        Ending::Background(background) => {
            call.background = Some(background.clone());
            for workspace in visited.workspaces() {
                workspace.ledger.begin_call(&call)?;
            }
        }
        Ending::Finished(_) => {
            let key = match (&tool_call.id, was_begun) {
                (Some(id), _) => Some(id.clone()),
                (None, true) => Some(format!("{}@{}", call.id, call.at)),
                (None, false) => None,
            };
            if !was_begun {
                call.at = 0;
            }
            let finished = finished(received, &line);
            told.extend(end(&call, key, &line, &finished, &visited)?);
        }
    }
    Ok(told)
}

fn find(visited: &Visited, call: &Call) -> Result<Option<Call>> {
    for workspace in visited.workspaces() {
        if let Some(begun) = workspace.ledger.call(&call.session, &call.id)? {
            return Ok(Some(begun));
        }
    }
    Ok(None)
}

/// How the call ended. Its output is read only if tests ran.
pub fn finished(received: &mut Received, line: &Line) -> Finished {
    if line.steps.iter().any(Step::is_test) {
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

fn begin(mut call: Call, line: &Line, visited: &Visited) -> Result<()> {
    if line.steps.iter().all(is_inert) {
        return Ok(());
    }
    let any = |is: fn(&Step) -> bool| line.steps.iter().any(is);
    for workspace in visited.workspaces() {
        let Some(location) = &workspace.location else {
            continue;
        };
        let reformats = || any(Step::is_commit) && !workspace.pre_commit_scripts().is_empty();
        if any(Step::is_test) || any(Step::is_formatter) || reformats() {
            let before = workspace.snapshot().ok();
            let before = before.map(|before| (workspace.root.clone(), (*before).clone()));
            call.before.extend(before);
        }
        if any(Step::may_commit) {
            let mark = location.reflog_mark();
            call.reflogs.push((workspace.root.clone(), mark));
        }
    }
    for workspace in visited.workspaces() {
        workspace.ledger.begin_call(&call)?;
        note_writes(workspace, &call, line, false)?;
        // A call that the person refused never ends, and this one must not inherit its allow.
        withdraw_allowance(workspace, |allowed| {
            let earlier = workspace.ledger.call(&call.session, allowed).ok().flatten();
            allowed != call.id && earlier.is_some_and(|earlier| earlier.background.is_none())
        })?;
    }
    Ok(())
}

/// Notes what the line may write, both as it starts and as it ends: a run may overlap either.
fn note_writes(workspace: &Workspace, call: &Call, line: &Line, ended: bool) -> Result<()> {
    let effects = line
        .steps
        .iter()
        .filter_map(|step| match step.is_formatter() {
            true => Some(Effect {
                targets: Targets::Anything,
                known: false,
            }),
            false => workspace.effect(step),
        });
    let mut effects: Vec<_> = effects.collect();
    effects.dedup();
    for mut effect in effects {
        effect.known &= ended;
        note_write(workspace, &call.id, effect)?;
    }
    Ok(())
}

/// Records all that a finished line did. A doubled event does this twice, and `key` keeps one.
pub fn end(
    call: &Call,
    key: Option<String>,
    line: &Line,
    finished: &Finished,
    visited: &Visited,
) -> Result<Vec<String>> {
    let mut told = Vec::new();
    for workspace in visited.workspaces() {
        mark_tracked(workspace)?;
        let ended = Ended {
            workspace,
            call,
            key: key.as_deref(),
            line,
            finished,
        };
        // Outside a repo their order decides, and a line's runs come after its earlier writes.
        let writes_last = line.steps.iter().rev().take_while(|step| !step.is_test());
        let writes_last = writes_last
            .filter_map(|step| workspace.effect(step))
            .any(|e| e.known);
        if !writes_last {
            note_writes(workspace, call, line, true)?;
        }
        ended.record_carry()?;
        told.extend(ended.record_runs()?);
        if writes_last {
            note_writes(workspace, call, line, true)?;
        }
        note_the_rest(&ended)?;
        told.extend(backstop::check(&ended)?);
    }
    forget(call, visited)?;
    Ok(told)
}

fn note_the_rest(ended: &Ended) -> Result<()> {
    let workspace = ended.workspace;
    for (index, step) in ended.line.steps.iter().enumerate() {
        if let Does::Tool(Action::Unknown {
            looks_like_tests: true,
        }) = step.does
        {
            let command = step.typed.clone();
            workspace.record(ended.key(index), Record::Unrecognised { command })?;
        }
    }
    let records_itself = |step: &Step| step.manner.recorded || matches!(step.does, Does::Own(_));
    if ended.call.at > 0 && ended.line.steps.iter().any(records_itself) {
        // Where the host names no session to its shell, our own command could not tell whose it was.
        for entry in workspace.ledger.shared()? {
            if entry.session.is_none() && entry.at >= ended.call.at {
                let key = digest(format!("{entry:?}").as_bytes());
                workspace.record(Some(key), entry.record)?;
            }
        }
    }
    Ok(())
}

fn forget(call: &Call, visited: &Visited) -> Result<()> {
    for workspace in visited.workspaces() {
        workspace.ledger.take_call(&call.session, &call.id)?;
        withdraw_allowance(workspace, |allowed| {
            allowed.is_empty() || allowed == call.id
        })?;
    }
    Ok(())
}

/// Takes back the gate's allow, if `is_over` says so of the call that it was for.
fn withdraw_allowance(workspace: &Workspace, is_over: impl Fn(&str) -> bool) -> Result<()> {
    let is_over = |allowed: &Allowance| is_over(&allowed.call);
    if workspace.state().allowed.as_ref().is_some_and(is_over) {
        workspace.update(|session| session.allowed.take_if(|allowed| is_over(allowed)))?;
    }
    Ok(())
}

/// What was noted of a work tree before the call.
pub fn noted<'c, T>(notes: &'c [(PathBuf, T)], workspace: &Workspace) -> Option<&'c T> {
    let ours = notes.iter().find(|(root, _)| *root == workspace.root);
    ours.map(|(_, note)| note)
}
