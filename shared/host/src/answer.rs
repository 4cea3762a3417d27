//! What the hosts' answers have in common.

use serde_json::{Map, Value, json};

use crate::hosts::Protocol;
use crate::{Answer, EventKind, Reply, Say};

const CANNOT_ASK: &str = "This host cannot ask for approval: leave this step to the person.";

/// `reply` without what means nothing at this event.
///
/// The same words mean different things at different events. A "block" at a prompt would erase the
/// person's prompt, and on Claude Code context at the end of a turn keeps the turn going.
pub(crate) fn fit(reply: &Reply, kind: &EventKind, protocol: &Protocol) -> Reply {
    let ends = matches!(
        kind,
        EventKind::Stop { .. } | EventKind::SubagentStop { .. }
    );
    let to_agent = reply.to_agent.clone().filter(|say| match (say, kind) {
        (Say::Block(_) | Say::Ask(_), EventKind::Before(_)) => true,
        (Say::Continue(_), _) => ends,
        (Say::Tell(_), EventKind::Response { .. } | EventKind::Other) => false,
        (Say::Tell(text), _) => !ends && !text.is_empty(),
        _ => false,
    });
    Reply {
        to_agent: to_agent.map(|say| match say {
            Say::Ask(text) if !protocol.can_ask => {
                Say::Block(format!("{}\n{CANNOT_ASK}", text.trim_end()))
            }
            say => say,
        }),
        to_person: reply.to_person.clone().filter(|text| !text.is_empty()),
    }
}

/// Exit 0, with `fields` and the text for the person on stdout; or with nothing, if there is neither.
pub(crate) fn json(fields: Value, to_person: Option<(&str, &String)>) -> Answer {
    let mut fields = match fields {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    fields.extend(to_person.map(|(key, text)| (key.to_owned(), json!(text))));
    if fields.is_empty() {
        return Answer::default();
    }
    Answer {
        stdout: format!("{}\n", Value::Object(fields)),
        ..Answer::default()
    }
}

/// Claude Code's field for the person, which several hosts have adopted.
pub(crate) fn system_message(reply: &Reply) -> Option<(&'static str, &String)> {
    Some(("systemMessage", reply.to_person.as_ref()?))
}

/// Refuses a tool call or, at the end of a turn, refuses to stop.
pub(crate) fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

/// The text reaches the model only if `event` is the very event that is being answered.
pub(crate) fn context(event: &str, text: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
}

pub(crate) fn permission(decision: &str, reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

/// The answer that our own plugins read. It is also Hermes' form for shell hooks.
pub(crate) fn for_plugin(_event: &str, reply: &Reply) -> Answer {
    let fields = match &reply.to_agent {
        Some(Say::Block(text) | Say::Ask(text) | Say::Continue(text)) => block(text),
        Some(Say::Tell(text)) => json!({"context": text}),
        None => Value::Null,
    };
    json(fields, system_message(reply))
}
