//! Codex CLI. Its payloads look like Claude Code's, but a failed command looks like a success:
//! the exit status is only in the session's transcript.

use std::path::Path;

use super::{Protocol, SYSTEM_SHELL, shell};
use crate::json::JsonObject;
use crate::output::FileTail;
use crate::{Ending, EventKind, Finished, Host, Received, Tool, answer, edits};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Codex,
    shell: SYSTEM_SHELL,
    sent,
    read,
    complete,
    // It takes an answer with a field that it does not know for a failed hook.
    answer: answer::usual,
    can_ask: false,
};

/// How far back the transcript is searched, in bytes. The second try is for a command whose end
/// was polled long after.
const LOOK_BACK: [usize; 2] = [256 * 1024, 4 * 1024 * 1024];

fn sent(payload: &JsonObject) -> bool {
    let transcript = payload.path("transcript_path");
    let name = transcript.as_deref().and_then(Path::file_name);
    // A session's start is in no turn.
    (payload.has("turn_id") && !payload.has("prompt_id"))
        || name.is_some_and(|name| name.as_encoded_bytes().starts_with(b"rollout-"))
}

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    let mut call = received.call(payload, tool);
    if payload.flag("tool_target_is_remote") {
        call.tool = Tool::Other;
    }
    match received.name.as_str() {
        "PreToolUse" => EventKind::Before(call),
        "PostToolUse" => received.after(call, true, |source| {
            source.keep(&[payload.get("tool_response")]);
            source.file = payload.path("transcript_path");
            // Of a command that was polled, the payload has only the last chunk, and no sign of that.
            Ending::Finished(Finished::default().without_start())
        }),
        "SessionStart" => EventKind::SessionStart,
        // What a subagent is told starts no turn of the session.
        "UserPromptSubmit" if !payload.has("agent_id") => EventKind::prompt(payload.text("prompt")),
        "Stop" => EventKind::stop(payload.text("last_assistant_message"), true),
        "SubagentStop" => EventKind::subagent_stop(payload.text("last_assistant_message")),
        _ => EventKind::Other,
    }
}

fn tool(name: &str, input: &JsonObject) -> Tool {
    match name {
        "Bash" => shell(input),
        "apply_patch" => edits::patch(input.text("command")),
        _ => Tool::Other,
    }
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
    let event = JsonObject::parse(line).ok()?.object("payload");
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
