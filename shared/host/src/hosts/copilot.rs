//! GitHub Copilot CLI, from its documentation.
//!
//! A registration with camelCase event names gets camelCase payloads that do not name their event.
//! One with PascalCase names, such as Claude Code's, which it also runs, gets Claude-like ones.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    Envelope, Happening, Protocol, Reading, backgrounded, between, finished, is_shell,
    leading_number, prompt, returned, shell, stop, task_ended,
};
use crate::json::{self, Object};
use crate::output::{Escaped, FileTail, Source, TAIL};
use crate::{Answer, EventKind, Finished, Host, Reply, Role, Say, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    name: "copilot",
    sent,
    read,
    complete,
    answer,
    can_ask: true,
};

const RESULT: &[&str] = &["toolResult", "tool_result"];
const TOOL: &[&str] = &["toolName", "tool_name"];

fn sent(payload: &Object<'_>) -> bool {
    let only_claude = ["prompt_id", "permission_mode", "tool_response"];
    payload.has("toolName") || (payload.has("timestamp") && payload.any(&only_claude).is_none())
}

/// The event that a payload with no name for it must be, by its fields.
fn implied_event(payload: &Object<'_>) -> &'static str {
    let tool = payload.any(TOOL).is_some();
    match () {
        () if tool && payload.any(RESULT).is_some() => "PostToolUse",
        () if tool && payload.has("error") => "PostToolUseFailure",
        () if tool => "PreToolUse",
        () if payload.has("source") => "SessionStart",
        () if payload.has("prompt") => "UserPromptSubmit",
        () if payload.has("stopReason") && !payload.has("agentName") => "Stop",
        () => "",
    }
}

fn read(payload: &Object<'_>, _: Role) -> Reading {
    let mut envelope = Envelope::common(Host::Copilot, payload);
    envelope.session = envelope.session.or_else(|| payload.name("sessionId"));
    if envelope.name.is_empty() {
        envelope.name = implied_event(payload).to_owned();
    }
    let args = payload.any(&["toolArgs", "tool_input"]);
    let args = args.map(|args| args.unwrapped()).unwrap_or_default();
    let input = Object::parse(&args).unwrap_or_default();
    let name = payload
        .any(TOOL)
        .and_then(|name| name.name())
        .unwrap_or_default();
    let tool = match name.to_ascii_lowercase().as_str() {
        "bash" | "powershell" => shell(&input),
        _ if args.starts_with("*** Begin Patch") => edits::patch(Some(args.to_string())),
        "apply_patch" => edits::patch(input.any(&["input", "patch"]).and_then(json::Value::text)),
        "create" | "edit" | "write" | "str_replace" => edits::change(&input),
        "str_replace_editor" if !input.is("command", "view") => edits::change(&input),
        _ => Tool::Other,
    };
    let call = ToolCall { id: None, tool };
    let happening = match envelope.name.as_str() {
        "PreToolUse" => (EventKind::Before(call), None),
        "PostToolUse" => after(call, &name, payload),
        "PostToolUseFailure" => returned(call, false),
        "SessionStart" => (EventKind::SessionStart, None),
        "UserPromptSubmit" => prompt(payload.text("prompt")),
        "Stop" => stop(payload.text("last_assistant_message"), true),
        _ => (EventKind::Other, None),
    };
    envelope.holding(happening)
}

fn after(call: ToolCall, tool: &str, payload: &Object<'_>) -> Happening {
    /// Room for the closing remark, in bytes.
    const LAST_LINE: usize = 512;
    let result = payload
        .any(RESULT)
        .map(json::Value::object)
        .unwrap_or_default();
    let kind = result
        .any(&["resultType", "result_type"])
        .and_then(json::Value::text);
    let refused = matches!(kind.as_deref(), Some("denied" | "rejected"));
    let text = result.any(&["textResultForLlm", "text_result_for_llm"]);
    let end = text.and_then(|text| Escaped::tail(text, LAST_LINE));
    let end = end.map(|end| end.decode()).unwrap_or_default();
    let remark = split_remark(&end).1;
    let status = remark
        .split_once("exit code ")
        .and_then(|(_, code)| leading_number(code));
    let task = remark
        .split_once("shellId: ")
        .and_then(|(_, id)| id.split(' ').next());
    let task = task.map(str::to_owned);
    let (ended, source) = (Finished::with_status(status), Source::inline([text]));

    if matches!(tool, "read_bash" | "read_powershell") && status.is_some() {
        let ended = Finished {
            start_cut: true,
            ..ended
        };
        task_ended(task, ended, source)
    } else if refused || !is_shell(&call) {
        returned(call, !refused)
    } else if status.is_none() && task.is_some() {
        backgrounded(call, task, None)
    } else {
        finished(call, ended, source)
    }
}

/// The output, and the client's closing remark, such as `<shellId: 2 completed with exit code 1>`.
fn split_remark(text: &str) -> (&str, &str) {
    let parts = text
        .trim_end()
        .strip_suffix('>')
        .and_then(|text| text.rsplit_once('<'));
    let is_remark =
        |remark: &str| remark.contains("shellId: ") || remark.starts_with("exited with ");
    parts
        .filter(|(_, remark)| is_remark(remark))
        .unwrap_or((text, ""))
}

fn complete(finished: &mut Finished, _file: Option<&Path>, _call: Option<&str>) {
    let length = split_remark(&finished.output).0.len();
    finished.output.truncate(length);
    // Of long output it gives only the start, and the name of a file that has the whole.
    if finished.output.starts_with("Output too large") {
        finished.end_cut = true;
        let file = between(&finished.output, "Saved to: ", "\n");
        let file = file.filter(|file| file.contains("copilot-tool-output"));
        if let Some(tail) = file.and_then(|file| FileTail::read(Path::new(file), TAIL)) {
            tail.replace_output(finished);
        }
    }
}

/// Always exit 0: its versions differ on whether another status refuses the call or only warns.
fn answer(event: &str, reply: &Reply) -> Answer {
    let permission =
        |decision, text| json!({"permissionDecision": decision, "permissionDecisionReason": text});
    let fields = match &reply.to_agent {
        Some(Say::Block(text)) => permission("deny", text),
        Some(Say::Ask(text)) => permission("ask", text),
        Some(Say::Continue(text)) => answer::block(text),
        Some(Say::Tell(text)) if event != "UserPromptSubmit" => json!({"additionalContext": text}),
        Some(Say::Tell(_)) | None => Value::Null,
    };
    answer::json(fields, None)
}
