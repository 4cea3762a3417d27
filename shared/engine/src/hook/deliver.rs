//! Hands a host's event to a hook: whole, once, and in each folder that it belongs to.

use sage_host::{Event, EventKind, Received, Reply, Tool};

use crate::{Result, Workspace};

pub type Handler = fn(&mut Received) -> Result<Reply>;

pub fn deliver(program: &str, received: &mut Received, handle: Handler) -> Result<Reply> {
    if is_repeat(program, &received.event) {
        return Ok(Reply::default());
    }
    received.load_message();
    let mut reply = in_folder(received, handle)?;
    for dir in std::mem::take(&mut received.event.other_dirs) {
        received.event.dir = Some(dir);
        // A nudge that is not delivered must not be counted.
        if !matches!(received.event.kind, EventKind::Stop { .. }) || reply.to_agent.is_none() {
            let next = in_folder(received, handle)?;
            reply.to_agent = reply.to_agent.or(next.to_agent);
            reply.to_person = reply.to_person.or(next.to_person);
        }
    }
    Ok(reply)
}

/// Whether another of our registrations has just delivered the same event.
fn is_repeat(program: &str, event: &Event) -> bool {
    let Some(fired) = event.fired else {
        return false;
    };
    if let EventKind::Before(call) | EventKind::After(call, _) = &event.kind
        && call.tool == Tool::Other
    {
        return false;
    }
    let (_, workspace) = Workspace::of_event(event);
    let copy = format!("{program} {fired} {:?} {:?}", event.subagent, event.kind);
    workspace.is_on() && workspace.ledger.is_repeat(&workspace.session_id(), &copy)
}

/// Keeps what the agent says for the end of the turn, on a host that sends the two apart.
fn in_folder(received: &mut Received, handle: Handler) -> Result<Reply> {
    let event = &mut received.event;
    match &event.kind {
        EventKind::Response { text } => {
            let (_, workspace) = Workspace::of_event(event);
            if workspace.is_on() {
                let session = workspace.session_id();
                (workspace.ledger)
                    .update_turn(&session, |turn| turn.response = Some(text.clone()))?;
            }
        }
        EventKind::Stop { message, .. } if message.is_empty() => {
            let (_, workspace) = Workspace::of_event(event);
            let turn = workspace.ledger.turn(&workspace.session_id());
            let said = turn.ok().flatten().and_then(|turn| turn.response);
            if let (Some(said), EventKind::Stop { message, .. }) = (said, &mut event.kind) {
                *message = said;
            }
        }
        _ => {}
    }
    handle(received)
}
