//! What the hosts' answers have in common.

use serde_json::{Value, json};

use crate::hosts::Protocol;
use crate::{EventKind, HookOutput, Reply, Say};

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

/// Exit 0, with `fields` on stdout unless that is null. `to_person` goes into Claude Code's field
/// for the person, which several hosts have adopted.
pub(crate) fn json(mut fields: Value, to_person: Option<&str>) -> HookOutput {
    if let Some(text) = to_person {
        fields["systemMessage"] = json!(text);
    }
    let mut answer = HookOutput::default();
    if !fields.is_null() {
        answer.stdout = format!("{fields}\n");
    }
    answer
}

/// The answer in the forms that began with Claude Code.
pub(crate) fn usual(event: &str, reply: &Reply) -> HookOutput {
    let fields = match &reply.to_agent {
        Some(Say::Block(text)) => permission("deny", text),
        Some(Say::Ask(text)) => permission("ask", text),
        Some(Say::Continue(text)) => block(text),
        Some(Say::Tell(text)) => context(event, text),
        None => Value::Null,
    };
    json(fields, reply.to_person.as_deref())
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
pub(crate) fn for_plugin(_event: &str, reply: &Reply) -> HookOutput {
    let fields = match &reply.to_agent {
        Some(Say::Block(text) | Say::Ask(text) | Say::Continue(text)) => block(text),
        Some(Say::Tell(text)) => json!({"context": text}),
        None => Value::Null,
    };
    json(fields, reply.to_person.as_deref())
}
