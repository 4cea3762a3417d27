//! Hermes Agent. Our plugin sends what Hermes sends to shell hooks, but with the directory that the
//! command really runs in, and with a subagent's parent as the session.

use std::path::Path;

use super::{
    Envelope, KindAndSource, Protocol, backgrounded, between, finished, is_shell, leading_number,
    prompt, returned, shell, subagent_stop, task_ended,
};
use crate::json::Object;
use crate::output::OutputSource;
use crate::{Dialect, EventKind, Finished, Host, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Hermes,
    name: "hermes",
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

fn sent(payload: &Object<'_>) -> bool {
    let name = payload.name("hook_event_name").unwrap_or_default();
    ["pre_", "post_", "on_"]
        .iter()
        .any(|start| name.starts_with(start))
}

fn read(payload: &Object<'_>, envelope: &mut Envelope) -> KindAndSource {
    let (input, extra) = (payload.object("tool_input"), payload.object("extra"));
    let tool = match payload.name("tool_name").as_deref() {
        Some("terminal") => {
            envelope.enter(input.path("workdir"));
            shell(&input)
        }
        Some("patch") if input.is("mode", "patch") => edits::patch(input.text("patch")),
        Some("write_file" | "patch") => edits::change(&input),
        Some(name) if name.starts_with("mcp_") => envelope.mcp_tool(name, &input),
        _ => Tool::Other,
    };
    let id = extra.name("tool_call_id");
    let call = ToolCall { id, tool };
    let platform = extra.name("platform");
    match envelope.name.as_str() {
        "pre_tool_call" => (EventKind::Before(call), None),
        "post_tool_call" => after(call, payload, &extra),
        "pre_verify" if envelope.event.subagent.is_some() => {
            subagent_stop(extra.text("final_response"))
        }
        _ if platform.as_deref() == Some("subagent") => (EventKind::Other, None),
        "on_session_start" => (EventKind::SessionStart, None),
        "pre_llm_call" => {
            process_notice(&extra).unwrap_or_else(|| prompt(extra.text("user_message")))
        }
        "pre_verify" => {
            let kind = EventKind::Stop {
                message: extra.text("final_response").unwrap_or_default(),
                completed: true,
                chat: platform.is_some_and(|name| !WORKBENCHES.contains(&name.as_str())),
            };
            (kind, None)
        }
        _ => (EventKind::Other, None),
    }
}

fn after(call: ToolCall, payload: &Object<'_>, extra: &Object<'_>) -> KindAndSource {
    const TIMED_OUT: i32 = 124;
    let result = extra.unwrapped("result");
    let result = Object::parse(&result).unwrap_or_default();
    let status = result.number("exit_code");
    // A negative status is the signal that ended the process.
    let killed = status.is_some_and(|status| status < 0 || status == TIMED_OUT);
    let ended = Finished::with_status(status).killed_if(killed);
    let source = OutputSource::inline([result.any(&["output", "output_preview"])]);

    if payload.is("tool_name", "process") {
        let killed = result.is("status", "killed") || result.is("completion_reason", "killed");
        if killed || status.is_some() {
            let task = payload.object("tool_input").name("session_id");
            // These actions show only the last lines.
            return task_ended(task, ended.killed_if(killed).without_start(), source);
        }
    }
    let refused = extra.is("status", "blocked") || result.name("error").is_some();
    if !is_shell(&call) || (refused && result.name("output").is_none()) {
        return returned(call, !refused);
    }
    match result.name("session_id") {
        // Its status of 0 says only that the process started.
        Some(task) => backgrounded(call, Some(task), None),
        None => finished(call, ended, source),
    }
}

/// The end of a background process, which Hermes words as a prompt.
fn process_notice(extra: &Object<'_>) -> Option<KindAndSource> {
    let text = extra.text("user_message")?;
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
    Some(task_ended(
        Some(task.to_owned()),
        ended,
        OutputSource::default(),
    ))
}

fn complete(finished: &mut Finished, _file: Option<&Path>, _call: Option<&str>) {
    finished.start_cut |= finished.output.contains("[OUTPUT TRUNCATED");
    // A background command runs in a login shell, which takes its leave.
    if let Some(output) = finished.output.trim_end().strip_suffix("\nlogout") {
        finished.output.truncate(output.len());
    }
}
