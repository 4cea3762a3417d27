//! VS Code's own agent, from its documentation and source. It runs Copilot CLI's registration and
//! Claude Code's, for every tool whatever the matcher, and sends both the same payloads.

use sage_policy::SessionId;
use serde_json::json;

use super::{Protocol, SYSTEM_SHELL, copilot, leading_number, shell};
use crate::json::JsonObject;
use crate::output::OutputSource;
use crate::{
    Ending, EventKind, Finished, HookOutput, Host, Received, Reply, Say, Tool, answer, edits, mcp,
};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Copilot,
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
fn sent(payload: &JsonObject) -> bool {
    let others = ["prompt_id", "permission_mode", "stop_reason"];
    if !payload.has("timestamp") || payload.any(&others).is_some() {
        return false;
    }
    match payload.any_name(EVENT).as_deref() {
        Some("PreToolUse" | "PostToolUse") => payload.has("tool_use_id"),
        Some("SessionStart") => payload.has("transcript_path") && payload.is("source", "new"),
        Some("UserPromptSubmit" | "Stop" | "SubagentStop") => payload.has("transcript_path"),
        _ => false,
    }
}

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    received.name = payload.any_name(EVENT).unwrap_or_default();
    let session = payload.name("session_id").or(payload.name("sessionId"));
    received.event.session = session.map(SessionId::new);
    received.event.fired = copilot::fired(payload);
    let call = received.call(payload, tool);
    match received.name.as_str() {
        "PreToolUse" => EventKind::Before(call),
        "PostToolUse" => received.after(call, true, |source| line_end(payload, source)),
        "SessionStart" => EventKind::SessionStart,
        "UserPromptSubmit" => EventKind::prompt(payload.text("prompt")),
        "Stop" => {
            received.source.file = payload.path("transcript_path");
            EventKind::stop(None, true)
        }
        _ => EventKind::Other,
    }
}

fn tool(name: &str, input: &JsonObject) -> Tool {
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
fn line_end(payload: &JsonObject, source: &mut OutputSource) -> Ending {
    let input = payload.object("tool_input");
    let response = payload.get("tool_response");
    let text = response.and_then(|text| text.escaped()).unwrap_or_default();
    let status = (text.rsplit_once(r"\nCommand exited with code "))
        .and_then(|(_, status)| leading_number(status));
    source.keep(&[response]);
    Ending::Finished(Finished {
        end_cut: input.flag("isBackground")
            || input.is("mode", "async")
            || STILL_RUNNING.iter().any(|note| text.contains(note)),
        start_cut: text.contains("PREVIOUS OUTPUT TRUNCATED"),
        ..Finished::with_status(status)
    })
}

fn answer(event: &str, reply: &Reply) -> HookOutput {
    let Some(Say::Continue(text)) = &reply.to_agent else {
        return answer::usual(event, reply);
    };
    let block = json!({"hookEventName": event, "decision": "block", "reason": text});
    answer::json(
        json!({"hookSpecificOutput": block}),
        reply.to_person.as_deref(),
    )
}
