//! Gemini CLI. It has no call ids, words a command's status as text, and takes any exit above 1
//! for a refusal, so every answer is JSON with exit 0.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Protocol, SYSTEM_SHELL, backgrounded, between, leading_number, number_after};
use crate::json::JsonObject;
use crate::output::{FileTail, OutputSource, TAIL, end_of};
use crate::{
    Ending, EventKind, Finished, HookOutput, Host, Received, Reply, Say, Tool, ToolCall, answer,
    edits, environment,
};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Gemini,
    shell: SYSTEM_SHELL,
    sent,
    read,
    complete,
    answer,
    // Its "ask" would turn a call that a policy denies into a question, and needs a terminal.
    can_ask: false,
};

const OPENING: &str = "<untrusted_context";
const CLOSING: &str = "</untrusted_context>";
const OUTPUT: &str = "Output: ";
/// The lines that may follow the output, the last first.
const TRAILER: [&str; 4] = [
    "Process Group PGID: ",
    "Background PIDs: ",
    SIGNAL,
    EXIT_CODE,
];
const SIGNAL: &str = "Signal: ";
const EXIT_CODE: &str = "Exit Code: ";

fn sent(payload: &JsonObject) -> bool {
    match payload.name("hook_event_name").as_deref() {
        Some("BeforeTool" | "AfterTool" | "BeforeAgent" | "AfterAgent") => true,
        Some("SessionStart") => payload.has("timestamp") && payload.has("transcript_path"),
        _ => false,
    }
}

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    received.event.project_dir = environment::variable("GEMINI_PROJECT_DIR").map(PathBuf::from);
    let input = payload.object("tool_input");
    let tool = match payload.name("tool_name").as_deref() {
        Some("run_shell_command") => received.shell_in(&["dir_path"], &input),
        Some("write_file" | "replace") => edits::change(&input),
        Some(name) if name.starts_with("mcp_") => received.mcp_tool(name, &input),
        _ => Tool::Other,
    };
    let call = ToolCall { id: None, tool };
    match received.name.as_str() {
        "BeforeTool" => EventKind::Before(call),
        "AfterTool" => last_exited(payload, &mut received.source).unwrap_or_else(|| {
            let response = payload.object("tool_response");
            received.after(call, !response.has("error"), |it| line_end(&response, it))
        }),
        "SessionStart" => EventKind::SessionStart,
        "BeforeAgent" => EventKind::prompt(payload.text("prompt").map(without_context)),
        "AfterAgent" => EventKind::stop(payload.text("prompt_response"), true),
        _ => EventKind::Other,
    }
}

/// The first prompt comes with what the hooks said at the session's start in front of it.
fn without_context(prompt: String) -> String {
    let context = prompt.strip_prefix("<hook_context>");
    match context.and_then(|text| text.split_once("</hook_context>")) {
        Some((_, rest)) => rest.trim_start().to_owned(),
        None => prompt,
    }
}

fn line_end(response: &JsonObject, source: &mut OutputSource) -> Ending {
    /// Room for the trailer, in bytes.
    const LAST_LINES: usize = 1024;
    let content = response.get("llmContent");
    let text = content.and_then(|text| text.escaped()).unwrap_or_default();
    let text = past_opening(text, r"\n");
    if text.starts_with("Command moved to background")
        || text.starts_with("Command is running in background")
    {
        return backgrounded(number_after(text, "PID: ").map(|pid| pid.to_string()), None);
    }
    source.keep(&[content]);
    Ending::Finished(if text.starts_with(OUTPUT) {
        let (_, mut ended) = split_trailer(&end_of(content, LAST_LINES));
        // The shell itself failed, so that the lack of a status does not mean 0.
        if response.has("error") && ended.status == Some(0) {
            ended.status = None;
        }
        ended
    } else if text.starts_with("Command was ") {
        // Cancelled or timed out.
        Finished::default().killed_if(true)
    } else {
        // A model's summary of the output, which gives no status.
        Finished::default().without_output()
    })
}

/// `text` without the tag on its first line, which may have attributes.
fn past_opening<'a>(text: &'a str, newline: &str) -> &'a str {
    let tagged = text
        .strip_prefix(OPENING)
        .and_then(|rest| rest.split_once(newline));
    tagged.map_or(text, |(_, rest)| rest)
}

/// The text before the trailer, and what the trailer says. It has no status if that is 0.
fn split_trailer(text: &str) -> (&str, Finished) {
    let text = text.strip_suffix(CLOSING).unwrap_or(text);
    let mut rest = text.trim_end_matches('\n');
    let mut ended = Finished::with_status(Some(0));
    for label in TRAILER {
        let Some((before, last)) = rest.rsplit_once('\n') else {
            break;
        };
        let Some(value) = last.strip_prefix(label) else {
            continue;
        };
        match label {
            SIGNAL => ended = Finished::default().killed_if(true),
            EXIT_CODE => {
                ended = Finished::with_status(leading_number(value)).killed_if(ended.killed)
            }
            _ => {}
        }
        rest = before;
    }
    (rest, ended)
}

/// The newest ended process in a list of lines like ``- [PID 7] EXITED: `make` (Exit Code: 4)``.
fn last_exited(payload: &JsonObject, source: &mut OutputSource) -> Option<EventKind> {
    let is_list = payload.is("tool_name", "list_background_processes");
    let list = is_list.then(|| payload.object("tool_response").text("llmContent"))??;
    let entry = list
        .rsplit("- [PID ")
        .find(|it| it.contains("] EXITED: "))?;
    let pid = leading_number(entry)?;
    let (_, after_command) = entry.rsplit_once('`')?;
    let status = between(after_command, EXIT_CODE, ")").and_then(leading_number);
    let ended = Finished::with_status(status).without_output();
    let ended = ended.killed_if(after_command.contains(SIGNAL));
    // The transcript is in `tmp/<project>/chats/`.
    source.file = payload.path("transcript_path").and_then(|file| {
        let tmp = file.ancestors().find(|dir| dir.ends_with(".gemini/tmp"))?;
        Some(tmp.join(format!("background-processes/background-{pid}.log")))
    });
    Some(EventKind::task_ended(Some(pid.to_string()), ended))
}

fn complete(finished: &mut Finished, log: Option<&Path>, _call: Option<&str>) {
    if let Some(tail) = log.and_then(|log| FileTail::read(log, TAIL)) {
        return tail.replace_output(finished);
    }
    let (text, _) = split_trailer(&finished.output);
    let text = past_opening(text, "\n");
    finished.output = match text.strip_prefix(OUTPUT) {
        Some("(empty)") => "",
        output => output.unwrap_or(text),
    }
    .to_owned();
}

fn answer(event: &str, reply: &Reply) -> HookOutput {
    let fields = match &reply.to_agent {
        Some(Say::Block(text) | Say::Ask(text) | Say::Continue(text)) => answer::block(text),
        Some(Say::Tell(text)) if event != "BeforeTool" => answer::context(event, text),
        Some(Say::Tell(_)) | None => Value::Null,
    };
    answer::json(fields, reply.to_person.as_deref())
}
