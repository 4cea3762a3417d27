//! Cursor, from its documentation. It also runs Claude Code's registration, with these payloads.

use std::path::PathBuf;

use sage_policy::SessionId;
use serde_json::{Value, json};

use super::{Protocol, SYSTEM_SHELL, backgrounded};
use crate::json::JsonObject;
use crate::output::OutputSource;
use crate::{
    Edit, Ending, EventKind, Finished, HookOutput, Host, Received, Reply, Say, Tool, ToolCall,
    answer, edits,
};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Cursor,
    shell: SYSTEM_SHELL,
    sent: |payload| payload.has("cursor_version") || payload.has("conversation_id"),
    read,
    complete: |_, _, _| {},
    answer,
    // `preToolUse` accepts "ask", but does not act on it.
    can_ask: false,
};

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    received.name.make_ascii_lowercase();
    if let Some(id) = payload.name("conversation_id") {
        received.event.session = Some(SessionId::new(id));
    }
    // A user's own hooks run in Cursor's directory, so the payload is all there is to go by.
    let roots = payload.list("workspace_roots").into_iter();
    let mut roots = roots.filter_map(|root| Some(from_url_path(&root.name()?)));
    received.event.project_dir = roots.next();
    if !payload.has("tool_name") {
        received.event.other_dirs = roots.collect();
    }
    let dir = payload.name("cwd").map(|dir| from_url_path(&dir));
    received.event.dir = dir.or_else(|| received.event.project_dir.clone());
    let input = payload.unwrapped("tool_input");
    let input = JsonObject::parse(&input).unwrap_or_default();
    let tool = match payload.name("tool_name").as_deref() {
        Some("Shell" | "Bash") => received.shell_in(&["working_directory", "cwd"], &input),
        Some("Write" | "Edit" | "StrReplace" | "MultiEdit" | "EditNotebook") => {
            edits::change(&input)
        }
        Some("Delete") => edits::one_file(&input, Edit::Delete),
        Some(name) if name.starts_with("MCP:") => received.mcp_tool(name, &input),
        _ => Tool::Other,
    };
    let id = payload.name("tool_use_id");
    let call = ToolCall { id, tool };
    match received.name.as_str() {
        "pretooluse" => EventKind::Before(call),
        "posttooluse" => received.after(call, true, |source| success(payload, source)),
        "posttoolusefailure" => received.after(call, false, |source| failure(payload, source)),
        "sessionstart" => EventKind::SessionStart,
        "beforesubmitprompt" | "userpromptsubmit" => EventKind::prompt(payload.text("prompt")),
        "afteragentresponse" => {
            let text = payload.text("text").unwrap_or_default();
            EventKind::Response { text }
        }
        "stop" => {
            let status = payload.name("status");
            EventKind::stop(None, status.is_none_or(|status| status == "completed"))
        }
        _ => EventKind::Other,
    }
}

/// On Windows its folders are written as in a URL: `/c:/Users`.
fn from_url_path(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    }
}

fn success(payload: &JsonObject, source: &mut OutputSource) -> Ending {
    let text = payload.unwrapped("tool_output");
    let Ok(result) = JsonObject::parse(&text) else {
        source.keep(&[payload.get("tool_output")]);
        return Ending::Finished(Finished::default());
    };
    let status = result.any(&["exitCode", "exit_code"]);
    let status = status.and_then(|code| code.number());
    let output = result.any(&["stdout", "output"]);
    if status.is_none() && output.is_none() {
        return backgrounded(None, None);
    }
    source.keep(&[output, result.get("stderr")]);
    Ending::Finished(Finished::with_status(status))
}

fn failure(payload: &JsonObject, source: &mut OutputSource) -> Ending {
    if payload.is("failure_type", "permission_denied") {
        return Ending::NotRun;
    }
    let killed = payload.flag("is_interrupt") || payload.is("failure_type", "timeout");
    source.keep(&[payload.get("error_message")]);
    // The status is not given, but it was not 0.
    Ending::Finished(Finished::with_status((!killed).then_some(1)).killed_if(killed))
}

fn answer(event: &str, reply: &Reply) -> HookOutput {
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
