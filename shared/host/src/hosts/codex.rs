//! Codex CLI. Its payloads look like Claude Code's, but a failed command looks like a success:
//! the exit status is only in the session's transcript.

use std::path::Path;

use serde_json::Value;

use super::{
    Envelope, KindAndSource, Protocol, SYSTEM_SHELL, finished, is_shell, prompt, returned, shell,
    stop, subagent_stop,
};
use crate::json::Object;
use crate::output::{FileTail, OutputSource};
use crate::{Answer, EventKind, Finished, Host, Reply, Say, Tool, ToolCall, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Codex,
    name: "codex",
    shell: SYSTEM_SHELL,
    sent,
    read,
    complete,
    answer,
    can_ask: false,
};

/// How far back the transcript is searched, in bytes. The second try is for a command whose end
/// was polled long after.
const LOOK_BACK: [usize; 2] = [256 * 1024, 4 * 1024 * 1024];

fn sent(payload: &Object<'_>) -> bool {
    let is_rollout = |path: &Path| {
        let name = path.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"rollout-")
    };
    // A session's start is in no turn.
    (payload.has("turn_id") && !payload.has("prompt_id"))
        || payload
            .path("transcript_path")
            .is_some_and(|path| is_rollout(&path))
}

fn read(payload: &Object<'_>, envelope: &mut Envelope) -> KindAndSource {
    let mut call = envelope.call(payload, tool);
    if payload.flag("tool_target_is_remote") {
        call.tool = Tool::Other;
    }
    match envelope.name.as_str() {
        "PreToolUse" => (EventKind::Before(call), None),
        "PostToolUse" => after(call, payload),
        "SessionStart" => (EventKind::SessionStart, None),
        // What a subagent is told starts no turn of the session.
        "UserPromptSubmit" if !payload.has("agent_id") => prompt(payload.text("prompt")),
        "Stop" => stop(payload.text("last_assistant_message"), true),
        "SubagentStop" => subagent_stop(payload.text("last_assistant_message")),
        _ => (EventKind::Other, None),
    }
}

fn tool(name: &str, input: &Object<'_>) -> Tool {
    match name {
        "Bash" => shell(input),
        "apply_patch" => edits::patch(input.text("command")),
        _ => Tool::Other,
    }
}

fn after(call: ToolCall, payload: &Object<'_>) -> KindAndSource {
    if !is_shell(&call) {
        return returned(call, true);
    }
    let source = OutputSource {
        file: payload.path("transcript_path"),
        ..OutputSource::inline([payload.get("tool_response")])
    };
    // Of a command that was polled, the payload has only the last chunk, and no sign of that.
    finished(call, Finished::default().without_start(), source)
}

fn complete(finished: &mut Finished, transcript: Option<&Path>, call: Option<&str>) {
    let (Some(transcript), Some(call)) = (transcript, call) else {
        return;
    };
    for limit in LOOK_BACK {
        let Some(tail) = FileTail::read(transcript, limit) else {
            return;
        };
        let mut lines = tail.text.lines().rev().filter(|line| line.contains(call));
        if let Some(recorded) = lines.find_map(|line| completed_item(line, call, finished)) {
            *finished = recorded;
            return;
        }
        if !tail.cut {
            return;
        }
    }
}

/// How `call` ended, if this line of the transcript tells.
fn completed_item(line: &str, call: &str, from_payload: &Finished) -> Option<Finished> {
    let event = Object::parse(line).ok()?.object("payload");
    let item = event.object("item");
    if !event.is("type", "item_completed") || !item.is("id", call) {
        return None;
    }
    let status = item.number("exit_code")?;
    // -1 is Codex's word for a process that had no status.
    let ended = Finished::with_status(Some(status)).killed_if(status == -1);
    let whole = item.text("aggregated_output");
    Some(Finished {
        start_cut: whole.as_deref().is_none_or(is_cut),
        output: whole.unwrap_or_else(|| from_payload.output.clone()),
        ..ended
    })
}

fn is_cut(output: &str) -> bool {
    /// The transcript keeps 64 KiB, less what falls at the edges of the cut.
    const NEARLY_FULL: usize = 63 * 1024;
    output.len() >= NEARLY_FULL || output.contains(" truncated…")
}

/// Codex takes an answer with a field that it does not know for a failed hook.
fn answer(event: &str, reply: &Reply) -> Answer {
    let fields = match &reply.to_agent {
        Some(Say::Block(text) | Say::Ask(text)) => answer::permission("deny", text),
        Some(Say::Continue(text)) => answer::block(text),
        Some(Say::Tell(text)) => answer::context(event, text),
        None => Value::Null,
    };
    answer::json(fields, answer::system_message(reply))
}
