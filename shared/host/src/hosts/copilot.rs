//! GitHub Copilot CLI.
//!
//! A registration with camelCase event names gets camelCase payloads that do not name their event.
//! One with PascalCase names, such as Claude Code's, which it also runs, gets Claude-like ones.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use sage_policy::{Millis, SessionId};
use serde_json::{Value, json};

use super::{Protocol, SYSTEM_SHELL, backgrounded, between, number_after, shell};
use crate::json::JsonObject;
use crate::output::{FileTail, TAIL, end_of};
use crate::{
    Dialect, Ending, EventKind, Finished, HookOutput, Host, Received, Reply, Say, Tool, ToolCall,
    answer, edits, environment,
};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Copilot,
    shell: SYSTEM_SHELL,
    sent,
    read,
    complete,
    answer,
    can_ask: true,
};

const RESULT: &[&str] = &["toolResult", "tool_result"];
const TOOL: &[&str] = &["toolName", "tool_name"];

fn sent(payload: &JsonObject) -> bool {
    let only_claude = ["prompt_id", "permission_mode", "tool_response"];
    payload.has("toolName") || (payload.has("timestamp") && payload.any(&only_claude).is_none())
}

/// The event that a payload with no name for it must be, by its fields.
fn implied_event(payload: &JsonObject) -> &'static str {
    let tool = payload.any(TOOL).is_some();
    match () {
        () if tool && payload.any(RESULT).is_some() => "PostToolUse",
        () if tool && payload.has("error") => "PostToolUseFailure",
        () if tool => "PreToolUse",
        () if payload.has("source") => "SessionStart",
        () if payload.has("prompt") => "UserPromptSubmit",
        () if payload.has("agentName") && payload.has("stopReason") => "SubagentStop",
        () if payload.has("stopReason") => "Stop",
        () => "",
    }
}

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    let field = |keys: &[&str]| payload.any_name(keys);
    // A subagent has a session of its own.
    let parent = field(&["parentAgentId", "parent_agent_id"]);
    received.event.session = (parent.or(field(&["sessionId", "session_id"]))).map(SessionId::new);
    received.event.subagent = field(&["agentId", "agent_id"]);
    received.event.fired = fired(payload);
    if received.name.is_empty() {
        received.name = implied_event(payload).to_owned();
    }
    let args = payload.any(&["toolArgs", "tool_input"]);
    let args = args.map(|args| args.unwrapped()).unwrap_or_default();
    let input = JsonObject::parse(&args).unwrap_or_default();
    let name = field(TOOL).unwrap_or_default();
    if name.to_ascii_lowercase().ends_with("powershell") {
        received.event.shell = Dialect::PowerShell;
    }
    let tool = match name.to_ascii_lowercase().as_str() {
        "bash" | "powershell" => shell(&input),
        _ if args.starts_with("*** Begin Patch") => edits::patch(Some(args.to_string())),
        "apply_patch" => edits::patch(input.any(&["input", "patch"]).and_then(|it| it.text())),
        "create" | "edit" | "write" | "str_replace" => edits::change(&input),
        "str_replace_editor" if !input.is("command", "view") => edits::change(&input),
        // `server-tool`
        _ if name.contains('-') => received.mcp_tool(&name, &input),
        _ => Tool::Other,
    };
    let call = ToolCall { id: None, tool };
    match received.name.as_str() {
        "PreToolUse" => EventKind::Before(call),
        "PostToolUse" => after(call, &name, payload, received),
        "PostToolUseFailure" => received.after(call, false, |_| Ending::NotRun),
        "SessionStart" => EventKind::SessionStart,
        "SubagentStop" => EventKind::subagent_stop(field(&["response", "last_assistant_message"])),
        "Notification" => notice(payload, received).unwrap_or(EventKind::Other),
        // A subagent's prompts and stops begin and end no turn of the session.
        _ if received.event.subagent.is_some() => EventKind::Other,
        "UserPromptSubmit" => match payload.text("prompt") {
            // The `Notification` comes next, and by then the output is to be had.
            Some(text) if text.starts_with("<system_notification>") => EventKind::Other,
            text => EventKind::prompt(text),
        },
        "Stop" => {
            let file = field(&["transcriptPath", "transcript_path"]);
            await_transcript(file.map(Into::into), received);
            EventKind::stop(None, true)
        }
        _ => EventKind::Other,
    }
}

/// The event's time, which is given in milliseconds, or as `2026-01-07T08:00:00.123Z`.
pub(super) fn fired(payload: &JsonObject) -> Option<Millis> {
    const DAY: Millis = 86_400_000;
    let text = payload.get("timestamp")?.unwrapped();
    let Some(time) = between(&text, "T", "Z") else {
        return text.parse().ok();
    };
    let parts = time.split([':', '.']).map(|part| part.parse().ok());
    let [hours, minutes, seconds, millis] = parts.collect::<Option<Vec<u16>>>()?[..] else {
        return None;
    };
    let seconds = (Millis::from(hours) * 60 + Millis::from(minutes)) * 60 + Millis::from(seconds);
    let of_day = seconds * 1000 + Millis::from(millis);
    // It was a moment ago, so the date is that of the nearest such time.
    let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs() * 1000;
    Some((now + DAY / 2).checked_sub(of_day)? / DAY * DAY + of_day)
}

/// The session's transcript notes this very event after all that led to it.
fn await_transcript(file: Option<PathBuf>, received: &mut Received) {
    received.source.file = file;
    received.source.awaited = received.event.fired.map(|at| format!("\"timestamp\":{at}"));
}

/// The agent's last message in a transcript of Copilot CLI or VS Code.
pub(crate) fn last_message(transcript: &Path) -> Option<String> {
    let tail = FileTail::read(transcript, TAIL)?;
    let entries = tail.text.lines().rev();
    let mut entries = entries.filter_map(|line| JsonObject::parse(line).ok());
    let is_message = |entry: &JsonObject| {
        !entry.has("agentId")
            && (entry.is("type", "assistant.message") || entry.is("type", "user.message"))
    };
    let last = entries.find(is_message)?;
    (last.object("data").text("content")).filter(|_| last.is("type", "assistant.message"))
}

/// The end of a background command: `Shell command "x" (shellId: 1) has completed successfully.`
fn notice(payload: &JsonObject, received: &mut Received) -> Option<EventKind> {
    let message = payload.text("message")?;
    let (task, how) = message.rsplit_once("(shellId: ")?.1.split_once(") ")?;
    let status = match how.contains("exit code ") {
        true => number_after(how, "exit code "),
        false => how.contains("successfully").then_some(0),
    };
    let session = received.event.session.as_ref();
    let folder = session.and_then(|id| environment::copilot_session(id.as_str()));
    await_transcript(folder.map(|folder| folder.join("events.jsonl")), received);
    let ended = Finished::with_status(status).without_output();
    Some(EventKind::task_ended(Some(task.to_owned()), ended))
}

/// What the client read for the model from this shell, after it had noted the command's end.
fn last_read(transcript: &Path, task: &str) -> Option<String> {
    let tail = FileTail::read(transcript, TAIL)?;
    let note = format!("\"shell_completed\",\"shellId\":{}", json!(task));
    let own = format!("shellId: {task} ");
    tail.text[tail.text.rfind(&note)?..]
        .lines()
        .find_map(|line| {
            let result = JsonObject::parse(line)
                .ok()?
                .object("data")
                .object("result");
            result
                .text("content")
                .filter(|it| split_remark(it).1.starts_with(&own))
        })
}

fn after(call: ToolCall, tool: &str, payload: &JsonObject, received: &mut Received) -> EventKind {
    /// Room for the closing remark, in bytes.
    const LAST_LINE: usize = 512;
    let result = payload.any(RESULT).map(|it| it.object());
    let result = result.unwrap_or_default();
    let kind = result.any_name(&["resultType", "result_type"]);
    let refused = matches!(kind.as_deref(), Some("denied" | "rejected"));
    let text = result.any(&["textResultForLlm", "text_result_for_llm"]);
    let end = end_of(text, LAST_LINE);
    let remark = split_remark(&end).1;
    let ended = Finished::with_status(number_after(remark, "exit code "));
    let task = remark.split_once("shellId: ");
    let task = task.and_then(|(_, id)| id.split(' ').next().map(str::to_owned));

    if matches!(tool, "read_bash" | "read_powershell") && ended.status.is_some() {
        received.source.keep(&[text]);
        return EventKind::task_ended(task, ended.without_start());
    }
    received.after(call, !refused, |source| {
        source.keep(&[text]);
        match ended.status {
            _ if refused => Ending::NotRun,
            None if task.is_some() => backgrounded(task, None),
            _ => Ending::Finished(ended),
        }
    })
}

/// The output, and the client's closing remark, such as `<shellId: 2 completed with exit code 1>`.
fn split_remark(text: &str) -> (&str, &str) {
    let is_remark = |it: &str| it.contains("shellId: ") || it.starts_with("exited with ");
    let closed = text.trim_end().strip_suffix('>');
    let parts = closed.and_then(|text| text.rsplit_once('<'));
    parts.filter(|it| is_remark(it.1)).unwrap_or((text, ""))
}

fn complete(finished: &mut Finished, transcript: Option<&Path>, task: Option<&str>) {
    if let Some(text) = transcript.and_then(|file| last_read(file, task?)) {
        (finished.output, finished.end_cut) = (text, false);
    }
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
fn answer(_event: &str, reply: &Reply) -> HookOutput {
    let permission =
        |decision, text| json!({"permissionDecision": decision, "permissionDecisionReason": text});
    let fields = match &reply.to_agent {
        Some(Say::Block(text)) => permission("deny", text),
        Some(Say::Ask(text)) => permission("ask", text),
        Some(Say::Continue(text)) => answer::block(text),
        Some(Say::Tell(text)) => json!({"additionalContext": text}),
        None => Value::Null,
    };
    let mut answer = answer::json(fields, None);
    // It shows the person such a line, and takes the rest for the answer.
    if let Some(text) = &reply.to_person {
        let line = json!({"type": "progress", "message": text});
        answer.stdout.insert_str(0, &format!("{line}\n"));
    }
    answer
}
