//! The tracker: records sessions, turns, writes and test runs. It never blocks.

mod advice;
mod background;
mod backstop;
pub(crate) mod call;
mod ended;
pub(crate) mod observe;
mod runs;
mod shown;
mod visited;

use std::mem::ManuallyDrop;

use sage_host::{Ending, Event, EventKind, FileEdit, Received, Reply, Say, Tool};
use sage_policy::text::within_limit;
use sage_policy::{Effect, Millis, Targets, Write};
use sage_state::{Turn, now};

pub(crate) use self::background::{running_tests, settle};
pub(crate) use self::ended::Ended;
pub use self::observe::begin_recording;
pub(crate) use self::runs::{as_read, with_what_it_lacked};
use crate::{Result, Workspace, problems};

pub const PROGRAM: &str = "sage-verify-tracker";

pub fn record(received: &mut Received) -> Result<Reply> {
    // The process ends with the event, so a snapshot's many paths need not be freed one by one.
    let workspace = ManuallyDrop::new(Workspace::of_event(&received.event).1);
    let to_person = match received.event.kind {
        EventKind::SessionStart if workspace.is_on() => problems::news_at_start(&workspace),
        _ => problems::news(&workspace),
    };
    // Before a call the gate runs beside us, and its verdict must not depend on who is first.
    if workspace.is_on() && !matches!(received.event.kind, EventKind::Before(_)) {
        mark_tracked(&workspace)?;
    }
    let mut told = match &received.event.kind {
        EventKind::Before(call) | EventKind::After(call, _) => match &call.tool {
            Tool::Shell { command } => {
                let dir = received.event.dir.as_deref().unwrap_or(&workspace.root);
                let call = call::new(&workspace, call.id.as_deref(), command, dir);
                let mut told = settle(&workspace)?;
                match received.event.kind {
                    EventKind::Before(_) => call::before(&workspace, call)?,
                    _ => told.extend(call::after(&workspace, call, received)?),
                }
                vec![within_limit(&told.join("\n"))]
            }
            Tool::Edit(edits) => note_edits(&workspace, &received.event, edits)?,
            Tool::Other => Vec::new(),
        },
        _ if !workspace.is_on() => Vec::new(),
        EventKind::SessionStart => start_session(&workspace, &received.event)?,
        EventKind::Prompt { text } => {
            workspace.ledger.hear(received.event.host.name(), PROGRAM);
            observe::withdraw(&workspace, None);
            begin_turn(&workspace, Some(text))?;
            let _ = workspace.ledger.prune(now());
            settle(&workspace)?
        }
        EventKind::TaskNotice { .. } => background::take_notice(&workspace, received)?,
        EventKind::Stop { .. }
        | EventKind::SubagentStop { .. }
        | EventKind::Response { .. }
        | EventKind::Other => Vec::new(),
    };
    told.retain(|text| !text.is_empty());
    Ok(Reply {
        to_agent: (!told.is_empty()).then(|| Say::Tell(told.join("\n"))),
        to_person,
    })
}

/// Notes that the tracker is alive, and keeps the config in case its file vanishes.
/// The first time, it also keeps the test commands that the repo gives, ahead of any edit to them.
fn mark_tracked(workspace: &Workspace) -> Result<()> {
    let (state, text) = (workspace.state(), &workspace.loaded().text);
    if !state.tracked || state.config != *text {
        let documented = (!state.tracked).then(|| sage_project::documented_tests(&workspace.root));
        workspace.update(|session| {
            if let (false, Some(documented)) = (session.tracked, documented) {
                session.documented_tests = documented;
            }
            session.tracked = true;
            session.config.clone_from(text);
        })?;
    }
    Ok(())
}

fn start_session(workspace: &Workspace, event: &Event) -> Result<Vec<String>> {
    workspace.ledger.hear(event.host.name(), PROGRAM);
    observe::start_session(workspace, event.host);
    let instructions = workspace.update(|session| {
        let configured = || workspace.config().coding_instructions.clone();
        session.instructions.get_or_insert_with(configured).clone()
    })?;
    // The instructions matter more than either of these.
    let _ = begin_turn(workspace, None).and(workspace.ledger.prune(now()).map_err(Into::into));
    Ok(vec![instructions])
}

/// Starts a turn at a person's prompt, or at the start of a session that has had none.
fn begin_turn(workspace: &Workspace, prompt: Option<&str>) -> Result<()> {
    let session = workspace.session_id();
    let goes_on = |turn: Turn| match (prompt, turn.last_nudge) {
        (Some(prompt), Some(nudge)) => prompt.contains(nudge.trim()),
        (prompt, _) => prompt.is_none(),
    };
    if workspace.ledger.turn(&session)?.is_some_and(goes_on) {
        return Ok(());
    }
    let began = now();
    // Without a snapshot the turn still begins, and is taken to start from HEAD.
    let start = workspace.snapshot().ok();
    let start = start.map(|snapshot| (workspace.root.clone(), snapshot.clone()));
    Ok(workspace.ledger.update_turn(&session, |turn| {
        *turn = Turn {
            began,
            start: start.into_iter().collect(),
            ..Turn::default()
        };
    })?)
}

fn note_edits(home: &Workspace, event: &Event, edits: &[FileEdit]) -> Result<Vec<String>> {
    let (id, known) = match &event.kind {
        EventKind::After(_, Ending::NotRun) => return Ok(Vec::new()),
        EventKind::After(call, _) => (call.id.as_deref(), true),
        _ => (None, false),
    };
    // A run that has ended must be settled on the content from before this edit.
    let told = settle(home)?;
    for edit in edits {
        let path = event.dir.clone().unwrap_or_default().join(&edit.path);
        let dir = path.parent().unwrap_or(&path);
        let other = home.other_at(dir);
        let workspace = other.as_ref().unwrap_or(home);
        if let Some(path) = workspace.path(&path).filter(|_| workspace.is_on()) {
            let targets = Targets::Paths(vec![path]);
            workspace.ledger.note_write(&Write {
                by_edit_tool: true,
                ..write(workspace, id, Effect { targets, known })
            })?;
        }
    }
    Ok(told)
}

fn note_write(workspace: &Workspace, call: Option<&str>, effect: Effect) -> Result<()> {
    Ok(workspace
        .ledger
        .note_write(&write(workspace, call, effect))?)
}

fn write(workspace: &Workspace, call: Option<&str>, effect: Effect) -> Write {
    Write {
        at: workspace.time(),
        subagent: workspace.subagent.clone(),
        by_edit_tool: false,
        session: workspace.session_id(),
        call: call.map(str::to_owned),
        targets: effect.targets,
        known: effect.known,
    }
}

/// What calls other than this one may have written since it began.
pub(crate) fn others_writes(
    workspace: &Workspace,
    call: Option<&str>,
    since: Millis,
) -> Vec<Targets> {
    let (writes, session) = (workspace.ledger.writes_since(since), workspace.session_id());
    let is_own =
        |write: &Write| call.is_some() && write.session == session && write.call.as_deref() == call;
    let others = writes
        .unwrap_or_default()
        .into_iter()
        .filter(|w| !is_own(w));
    others.map(|write| write.targets).collect()
}
