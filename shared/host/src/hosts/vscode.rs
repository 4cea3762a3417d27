//! VS Code's own agent, from its documentation and source. It runs Copilot CLI's registration and
//! Claude Code's, for every tool whatever the matcher, and sends both the same payloads.

use sage_policy::SessionId;
use serde_json::{Value, json};

use super::{
    Envelope, KindAndSource, Protocol, SYSTEM_SHELL, copilot, finished, is_shell, leading_number,
    prompt, returned, shell, stop,
};
use crate::json::Object;
use crate::output::OutputSource;
use crate::{Answer, EventKind, Finished, Host, Reply, Say, Tool, ToolCall, answer, edits, mcp};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Copilot,
    name: "copilot",
    shell: SYSTEM_SHELL,
    sent,
    read,
    complete: |_, _, _| {},
    answer,
    can_ask: true,
};

const EVENT: &[&str] = &["hook_event_name", "hookEventName"];
/// How the note begins that goes ahead of the output of a command which has not ended.
const STILL_RUNNING: &[&str] = &[
    "Note: This terminal execution was moved to the background",
    "Note: Command timed out",
];

/// Its payloads have a time, as Copilot CLI's and Gemini CLI's do.
fn sent(payload: &Object<'_>) -> bool {
    let others = ["prompt_id", "permission_mode", "stop_reason"];
    if !payload.has("timestamp") || payload.any(&others).is_some() {
        return false;
    }
    match payload.any(EVENT).and_then(|name| name.name()).as_deref() {
        Some("PreToolUse" | "PostToolUse") => payload.has("tool_use_id"),
        Some("SessionStart") => payload.has("transcript_path") && payload.is("source", "new"),
        Some("UserPromptSubmit" | "Stop" | "SubagentStop") => payload.has("transcript_path"),
        _ => false,
    }
}

fn read(payload: &Object<'_>, envelope: &mut Envelope) -> KindAndSource {
    envelope.name = (payload.any(EVENT).and_then(|name| name.name())).unwrap_or_default();
    let session = payload.name("session_id").or(payload.name("sessionId"));
    envelope.event.session = session.map(SessionId::new);
    envelope.event.fired = copilot::fired(payload);
    match envelope.name.as_str() {
        "PreToolUse" => (EventKind::Before(envelope.call(payload, tool)), None),
        "PostToolUse" => after(envelope.call(payload, tool), payload),
        "SessionStart" => (EventKind::SessionStart, None),
        "UserPromptSubmit" => prompt(payload.text("prompt")),
        "Stop" => {
            let transcript = OutputSource::file(payload.path("transcript_path"));
            (stop(None, true).0, Some(transcript))
        }
        _ => (EventKind::Other, None),
    }
}

fn tool(name: &str, input: &Object<'_>) -> Tool {
    match name {
        "run_in_terminal" => shell(input),
        "create_file" | "replace_string_in_file" | "insert_edit_into_file" => edits::change(input),
        "edit_notebook_file" => edits::change(input),
        "multi_replace_string_in_file" => edits::changes(&input.list("replacements")),
        "apply_patch" => edits::patch(input.text("input")),
        "runTests" | "run_tests" | "run_task" => Tool::Shell {
            command: mcp::unknown_program(name, input),
        },
        _ => Tool::Other,
    }
}

/// Only a failure's status is given, and only by a terminal with shell integration.
fn after(call: ToolCall, payload: &Object<'_>) -> KindAndSource {
    if !is_shell(&call) {
        return returned(call, true);
    }
    let input = payload.object("tool_input");
    let response = payload.get("tool_response");
    let text = response.and_then(|text| text.escaped()).unwrap_or_default();
    let status = (text.rsplit_once(r"\nCommand exited with code "))
        .and_then(|(_, status)| leading_number(status));
    let ended = Finished {
        end_cut: input.flag("isBackground")
            || input.is("mode", "async")
            || STILL_RUNNING.iter().any(|note| text.contains(note)),
        start_cut: text.contains("PREVIOUS OUTPUT TRUNCATED"),
        ..Finished::with_status(status)
    };
    finished(call, ended, OutputSource::inline([response]))
}

fn answer(event: &str, reply: &Reply) -> Answer {
    let fields = match &reply.to_agent {
        Some(Say::Block(text)) => answer::permission("deny", text),
        Some(Say::Ask(text)) => answer::permission("ask", text),
        Some(Say::Continue(text)) => json!({"hookSpecificOutput": {
            "hookEventName": event, "decision": "block", "reason": text,
        }}),
        Some(Say::Tell(text)) => answer::context(event, text),
        None => Value::Null,
    };
    answer::json(fields, answer::system_message(reply))
}
