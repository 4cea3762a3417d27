//! Hermes Agent. Our plugin sends what Hermes sends to shell hooks, but with the directory that the
//! command really runs in, and with a subagent's parent as the session.

use std::path::Path;

use super::{Protocol, backgrounded, between, leading_number};
use crate::json::JsonObject;
use crate::{Dialect, Ending, EventKind, Finished, Host, Received, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Hermes,
    shell: Dialect::Posix,
    sent,
    read,
    complete,
    answer: answer::for_plugin,
    // Its approval gate says yes by itself under `--yolo`.
    can_ask: false,
};

/// The platforms that are no chat or messaging service.
const WORKBENCHES: &[&str] = &[
    "cli",
    "tui",
    "desktop",
    "acp",
    "local",
    "subagent",
    "tool",
    "codex",
    "gateway",
    "api_server",
    "webhook",
    "msgraph_webhook",
];

fn sent(payload: &JsonObject) -> bool {
    let name = payload.name("hook_event_name").unwrap_or_default();
    matches!(name.split_once('_'), Some(("pre" | "post" | "on", _)))
}

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    let (input, extra) = (payload.object("tool_input"), payload.object("extra"));
    let tool = match payload.name("tool_name").as_deref() {
        Some("terminal") => received.shell_in(&["workdir"], &input),
        Some("patch") if input.is("mode", "patch") => edits::patch(input.text("patch")),
        Some("write_file" | "patch") => edits::change(&input),
        Some(name) if name.starts_with("mcp_") => received.mcp_tool(name, &input),
        _ => Tool::Other,
    };
    let id = extra.name("tool_call_id");
    let call = ToolCall { id, tool };
    let platform = extra.name("platform");
    match received.name.as_str() {
        "pre_tool_call" => EventKind::Before(call),
        "post_tool_call" => after(call, payload, &extra, received),
        "pre_verify" if received.event.subagent.is_some() => {
            EventKind::subagent_stop(extra.text("final_response"))
        }
        _ if platform.as_deref() == Some("subagent") => EventKind::Other,
        "on_session_start" => EventKind::SessionStart,
        "pre_llm_call" => {
            let text = extra.text("user_message");
            let notice = text.as_deref().and_then(process_notice);
            notice.unwrap_or_else(|| EventKind::prompt(text))
        }
        "pre_verify" => EventKind::Stop {
            message: extra.text("final_response").unwrap_or_default(),
            completed: true,
            chat: platform.is_some_and(|name| !WORKBENCHES.contains(&name.as_str())),
        },
        _ => EventKind::Other,
    }
}

fn after(
    call: ToolCall,
    payload: &JsonObject,
    extra: &JsonObject,
    received: &mut Received,
) -> EventKind {
    const TIMED_OUT: i32 = 124;
    let result = extra.unwrapped("result");
    let result = JsonObject::parse(&result).unwrap_or_default();
    let status = result.number("exit_code");
    // A negative status is the signal that ended the process.
    let killed = status.is_some_and(|status| status < 0 || status == TIMED_OUT);
    let ended = Finished::with_status(status).killed_if(killed);
    let output = result.any(&["output", "output_preview"]);

    if payload.is("tool_name", "process") {
        let killed = result.is("status", "killed") || result.is("completion_reason", "killed");
        if killed || status.is_some() {
            let task = payload.object("tool_input").name("session_id");
            received.source.keep(&[output]);
            // These actions show only the last lines.
            return EventKind::task_ended(task, ended.killed_if(killed).without_start());
        }
    }
    let refused = extra.is("status", "blocked") || result.name("error").is_some();
    received.after(call, !refused, |source| {
        source.keep(&[output]);
        match result.name("session_id") {
            _ if refused && result.name("output").is_none() => Ending::NotRun,
            // Its status of 0 says only that the process started.
            Some(task) => backgrounded(Some(task), None),
            None => Ending::Finished(ended),
        }
    })
}

/// The end of a background process, which Hermes words as a prompt.
fn process_notice(text: &str) -> Option<EventKind> {
    let notice = text.strip_prefix("[IMPORTANT: Background process ")?;
    let (task, how) = notice.lines().next()?.split_once(' ')?;
    let status = between(how, "(exit code ", ")").and_then(leading_number)?;
    let killed = status < 0 || !["completed", "exited"].iter().any(|it| how.starts_with(it));
    let output = notice
        .split_once("\nOutput:\n")
        .and_then(|(_, text)| text.strip_suffix(']'));
    let ended = Finished {
        output: output.unwrap_or_default().to_owned(),
        start_cut: true,
        ..Finished::with_status(Some(status)).killed_if(killed)
    };
    Some(EventKind::task_ended(Some(task.to_owned()), ended))
}

fn complete(finished: &mut Finished, _file: Option<&Path>, _call: Option<&str>) {
    finished.start_cut |= finished.output.contains("[OUTPUT TRUNCATED");
    // A background command runs in a login shell, which takes its leave.
    if let Some(output) = finished.output.trim_end().strip_suffix("\nlogout") {
        finished.output.truncate(output.len());
    }
}
