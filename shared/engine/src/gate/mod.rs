//! The gate: decides before tool calls, at the end of a turn, and in git's own hook.

mod commit;
mod entries;
mod explain;
mod git_hook;
mod guard;
mod mentions;
mod outgoing;
mod planned;
mod pre_verify;
mod push;
mod recover;
mod turn;

use sage_host::{EventKind, Received, Reply, Say, Tool};
use sage_policy::text::within_limit;
use sage_policy::{Objection, Record};

pub use self::explain::{Explanation, explain};
pub use self::git_hook::git_hook;
pub(crate) use self::push::on_pushing_head;
pub use self::push::pre_push;
use crate::workspace::resolve;
use crate::{Result, Workspace, lines};

pub const PROGRAM: &str = "sage-verify-gate";

pub fn answer(received: &mut Received) -> Result<Reply> {
    match decide(received) {
        Err(error) if matches!(received.event.kind, EventKind::Before(_)) => Ok(Reply {
            to_person: Some(crate::unrecorded::excuse(error)?),
            ..Reply::default()
        }),
        reply => reply,
    }
}

fn decide(received: &Received) -> Result<Reply> {
    let event = &received.event;
    let call = match &event.kind {
        EventKind::Before(call) => call,
        EventKind::Stop { .. } => return turn::decide(event),
        EventKind::SubagentStop { message } => return turn::decide_for_subagent(event, message),
        _ => return Ok(Reply::default()),
    };
    let (dir, home) = Workspace::of_event(event);
    let command = match &call.tool {
        Tool::Shell { command } => command,
        Tool::Edit(edits) => {
            let objection = edits.iter().find_map(|edit| guard::edit(&home, dir, edit));
            return Ok(guarded(&home, "an edit", objection));
        }
        Tool::Other => return Ok(Reply::default()),
    };
    let dir = resolve(dir);
    let line = lines::skim(&home, command, &dir)?;
    let objection = guard::line(&home, &line);
    let is_gated = |step: &sage_tools::Step| step.is_commit() || step.push().is_some();
    if !line.steps.iter().any(is_gated) || matches!(objection, Some(Objection::Block(_))) {
        return Ok(guarded(&home, command, objection));
    }
    let (line, id) = (lines::read(&home, command, &dir)?, call.id.as_deref());
    let mut reply = commit::decide(&home, event.host, id, command, &line, &dir)?;
    if !matches!(reply.to_agent, Some(Say::Block(_))) {
        reply.to_agent = match (reply.to_agent, push::decide(&home, id, &line, &dir)?) {
            (Some(Say::Tell(commit)), Some(Say::Tell(push))) => {
                Some(Say::Tell(within_limit(&format!("{push}\n{commit}"))))
            }
            (commit, push) => push.or(commit),
        };
    }
    Ok(match (&reply.to_agent, objection) {
        (Some(Say::Block(_)), _) | (_, None) => reply,
        (_, objection) => guarded(&home, command, objection),
    })
}

/// The guard's answer, which is logged if it is one.
fn guarded(workspace: &Workspace, command: &str, objection: Option<Objection>) -> Reply {
    if let Some(Objection::Block(text) | Objection::Ask(text)) =
        objection.as_ref().filter(|_| workspace.is_on())
    {
        let reason = text.lines().next().unwrap_or_default();
        let blocked = Record::Blocked {
            command: command.to_owned(),
            reason: reason.trim_start_matches("sage-verify: ").to_owned(),
            lacking: None,
        };
        let _ = workspace.record(None, blocked);
    }
    Reply {
        to_agent: objection.map(|objection| match objection {
            Objection::Block(text) => Say::Block(text),
            Objection::Ask(text) => Say::Ask(text),
        }),
        to_person: None,
    }
}
