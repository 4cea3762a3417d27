//! Cursor, from its documentation. It also runs Claude Code's registration, with these payloads.

use std::path::PathBuf;

use sage_policy::SessionId;
use serde_json::{Value, json};

use super::{
    Envelope, KindAndSource, Protocol, SYSTEM_SHELL, backgrounded, finished, is_shell, prompt,
    returned, shell, stop,
};
use crate::json::Object;
use crate::output::OutputSource;
use crate::{Answer, Edit, EventKind, Finished, Host, Reply, Say, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Cursor,
    name: "cursor",
    shell: SYSTEM_SHELL,
    sent: |payload| payload.has("cursor_version") || payload.has("conversation_id"),
    read,
    complete: |_, _, _| {},
    answer,
    // `preToolUse` accepts "ask", but does not act on it.
    can_ask: false,
};

fn read(payload: &Object<'_>, envelope: &mut Envelope) -> KindAndSource {
    envelope.name.make_ascii_lowercase();
    if let Some(id) = payload.name("conversation_id") {
        envelope.event.session = Some(SessionId::new(id));
    }
    // A user's own hooks run in Cursor's directory, so the payload is all there is to go by.
    let roots = payload.list("workspace_roots").into_iter();
    let mut roots = roots
        .filter_map(|root| root.name())
        .map(|root| from_url_path(&root));
    envelope.event.project_dir = roots.next();
    if !payload.has("tool_name") {
        envelope.event.other_dirs = roots.collect();
    }
    let dir = payload.name("cwd").map(|dir| from_url_path(&dir));
    envelope.event.dir = dir.or_else(|| envelope.event.project_dir.clone());
    let input = payload.unwrapped("tool_input");
    let input = Object::parse(&input).unwrap_or_default();
    let tool = match payload.name("tool_name").as_deref() {
        Some("Shell" | "Bash") => {
            envelope.enter(
                input
                    .path("working_directory")
                    .or_else(|| input.path("cwd")),
            );
            shell(&input)
        }
        Some("Write" | "Edit" | "StrReplace" | "MultiEdit" | "EditNotebook") => {
            edits::change(&input)
        }
        Some("Delete") => edits::one_file(&input, Edit::Delete),
        Some(name) if name.starts_with("MCP:") => envelope.mcp_tool(name, &input),
        _ => Tool::Other,
    };
    let id = payload.name("tool_use_id");
    let call = ToolCall { id, tool };
    match envelope.name.as_str() {
        "pretooluse" => (EventKind::Before(call), None),
        "posttooluse" => success(call, payload),
        "posttoolusefailure" => failure(call, payload),
        "sessionstart" => (EventKind::SessionStart, None),
        "beforesubmitprompt" | "userpromptsubmit" => prompt(payload.text("prompt")),
        "afteragentresponse" => {
            let text = payload.text("text").unwrap_or_default();
            (EventKind::Response { text }, None)
        }
        "stop" => stop(
            None,
            payload
                .name("status")
                .is_none_or(|status| status == "completed"),
        ),
        _ => (EventKind::Other, None),
    }
}

/// On Windows its folders are written as in a URL: `/c:/Users`.
fn from_url_path(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    }
}

fn success(call: ToolCall, payload: &Object<'_>) -> KindAndSource {
    if !is_shell(&call) {
        return returned(call, true);
    }
    let whole = payload.get("tool_output");
    let text = payload.unwrapped("tool_output");
    let Ok(result) = Object::parse(&text) else {
        return finished(call, Finished::default(), OutputSource::inline([whole]));
    };
    let status = result
        .any(&["exitCode", "exit_code"])
        .and_then(|code| code.number());
    let output = result.any(&["stdout", "output"]);
    if status.is_none() && output.is_none() {
        return backgrounded(call, None, None);
    }
    let source = OutputSource::inline([output, result.get("stderr")]);
    finished(call, Finished::with_status(status), source)
}

fn failure(call: ToolCall, payload: &Object<'_>) -> KindAndSource {
    if !is_shell(&call) || payload.is("failure_type", "permission_denied") {
        return returned(call, false);
    }
    let killed = payload.flag("is_interrupt") || payload.is("failure_type", "timeout");
    // The status is not given, but it was not 0.
    let ended = Finished::with_status((!killed).then_some(1)).killed_if(killed);
    finished(
        call,
        ended,
        OutputSource::inline([payload.get("error_message")]),
    )
}

fn answer(event: &str, reply: &Reply) -> Answer {
    let fields = match &reply.to_agent {
        Some(Say::Block(text) | Say::Ask(text)) => {
            json!({"permission": "deny", "agent_message": text, "user_message": text})
        }
        Some(Say::Continue(text)) => json!({"followup_message": text}),
        Some(Say::Tell(text)) if event == "sessionstart" || event.starts_with("posttooluse") => {
            json!({"additional_context": text})
        }
        // Users report that no answer refuses the call, and `{}` does not fit the schema.
        _ if event == "pretooluse" => json!({"permission": "allow"}),
        Some(Say::Tell(_)) | None => Value::Null,
    };
    answer::json(fields, None)
}
