//! Claude Code. A payload that is no other host's is read as its.

use std::path::{Path, PathBuf};

use super::{Protocol, backgrounded, between, leading_number, number_after, shell};
use crate::json::JsonObject;
use crate::output::{FileTail, OutputSource, TAIL};
use crate::{
    Background, Dialect, Ending, EventKind, Finished, HookOutput, HookRole, Host, Received, Reply,
    Say, Tool, answer, edits, environment,
};

pub(super) const PROTOCOL: Protocol = Protocol {
    host: Host::Claude,
    shell: Dialect::Posix,
    sent: |_| true,
    read,
    complete,
    answer,
    can_ask: true,
};

/// The client keeps this many characters from the start of a command's output.
const OUTPUT_LIMIT: usize = 30_000;
const FAILED: &str = "Exit code ";

fn read(payload: &JsonObject, received: &mut Received) -> EventKind {
    received.event.project_dir = environment::variable("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    if received.name.is_empty() {
        received.name = match received.role {
            HookRole::Gate => "PreToolUse",
            HookRole::Tracker if payload.has("error") => "PostToolUseFailure",
            HookRole::Tracker => "PostToolUse",
        }
        .to_owned();
    }
    if payload.is("tool_name", "PowerShell") {
        received.event.shell = Dialect::PowerShell;
    }
    let call = received.call(payload, tool);
    match received.name.as_str() {
        "PreToolUse" => EventKind::Before(call),
        "PostToolUse" => received.after(call, true, |source| success(payload, source)),
        "PostToolUseFailure" => received.after(call, false, |source| failure(payload, source)),
        "SessionStart" => EventKind::SessionStart,
        "UserPromptSubmit" => {
            let text = payload.text("prompt");
            let notice = text
                .as_deref()
                .and_then(|it| task_notice(it, &mut received.source));
            notice.unwrap_or_else(|| EventKind::prompt(text))
        }
        "Stop" => EventKind::stop(payload.text("last_assistant_message"), true),
        // The client's own helpers, such as the one that compacts, have no type.
        "SubagentStop" if payload.name("agent_type").is_some() => {
            EventKind::subagent_stop(payload.text("last_assistant_message"))
        }
        "StopFailure" => EventKind::stop(None, false),
        _ => EventKind::Other,
    }
}

fn tool(name: &str, input: &JsonObject) -> Tool {
    match name {
        "Bash" | "Monitor" | "PowerShell" => shell(input),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => edits::change(input),
        "" if input.has("command") => shell(input),
        "" if input.has("file_path") => edits::change(input),
        _ => Tool::Other,
    }
}

fn success(payload: &JsonObject, source: &mut OutputSource) -> Ending {
    let response = payload.object("tool_response");
    let task = response.any(&["backgroundTaskId", "taskId"]);
    if task.is_some()
        || payload.is("tool_name", "Monitor")
        || (payload.object("tool_input").flag("run_in_background") && !response.has("stdout"))
    {
        let task = task.and_then(|task| task.name());
        return backgrounded(task, response.path("backgroundOutputPath"));
    }
    // Status 1 passes for success when the line ends in the likes of `grep`, even one that never ran.
    let hides_failure =
        response.name("returnCodeInterpretation").is_some() || response.has("exitMeaning");
    let stated = response.any(&["exit_code", "exitCode"]);
    let status = stated
        .and_then(|code| code.number())
        .or(Some(hides_failure.into()));
    let bare = payload.get("tool_response");
    let stdout = response.any(&["stdout", "output"]).or(bare);
    source.keep(&[stdout, response.get("stderr")]);
    source.file = response.path("persistedOutputPath");
    Ending::Finished(Finished::with_status(status).killed_if(response.flag("interrupted")))
}

fn failure(payload: &JsonObject, source: &mut OutputSource) -> Ending {
    let error = payload.get("error");
    let text = error.and_then(|error| error.escaped()).unwrap_or_default();
    let stated = text.strip_prefix(FAILED).and_then(leading_number);
    let killed = payload.flag("is_interrupt") || text.starts_with("Command timed out");
    // Worded in any other way, it is still known not to be 0.
    let status = stated.or((!killed).then_some(1));
    source.keep(&[error]);
    Ending::Finished(Finished::with_status(status).killed_if(killed))
}

/// The end of a background task, which the client words as a prompt.
fn task_notice(text: &str, source: &mut OutputSource) -> Option<EventKind> {
    let notice = text.trim_start().strip_prefix("<task-notification>")?;
    let field = |name: &str| between(notice, &format!("<{name}>"), &format!("</{name}>"));
    // The summary quotes the command before it gives the status.
    let status = field("summary").and_then(|it| number_after(it.rsplit_once('"')?.1, "exit code "));
    let finished = match field("status") {
        // "Completed" may be an excused status 1: only the summary or the file says 0.
        Some("completed" | "failed") => Some(Finished::with_status(status)),
        Some("killed" | "stopped") => Some(Finished::default().killed_if(true)),
        _ => None,
    };
    source.file = field("output-file").map(PathBuf::from);
    Some(EventKind::TaskNotice {
        call: field("tool-use-id").map(str::to_owned),
        task: field("task-id").map(str::to_owned),
        finished: finished.map(Finished::without_output),
    })
}

fn complete(finished: &mut Finished, file: Option<&Path>, _call: Option<&str>) {
    if let Some(tail) = file.and_then(|file| FileTail::read(file, TAIL)) {
        tail.replace_output(finished);
        if let Some((length, ended)) = task_end(&finished.output) {
            finished.output.truncate(length);
            finished.status = finished.status.or(ended.status);
            finished.killed |= ended.killed;
        }
        return;
    }
    let mut length = finished.output.encode_utf16().count();
    if finished.status != Some(0) && finished.output.starts_with(FAILED) {
        let rest = finished.output.split_once('\n').map_or("", |it| it.1);
        finished.output = rest.to_owned();
        let mut notes = finished.output.split("\n... [").skip(1);
        let dropped: Option<usize> =
            notes.find_map(|it| it.split_once(" characters truncated] ...")?.0.parse().ok());
        finished.start_cut |= dropped.is_some();
        length = length.saturating_add(dropped.unwrap_or(0));
        finished.end_cut |= length >= OUTPUT_LIMIT;
    } else {
        // Output of just this length was cut to it; longer output comes from a raised limit.
        finished.end_cut |= file.is_some() || length == OUTPUT_LIMIT;
    }
}

/// How a background task ended, if its output file says that it has.
pub fn background_result(background: &Background) -> Option<Finished> {
    const LAST_LINE: usize = 64;
    let file = background.output.as_deref()?;
    // Every hook asks this of a task that still runs, so look at its last line alone first.
    task_end(&FileTail::read(file, LAST_LINE)?.text)?;
    let mut tail = FileTail::read(file, TAIL)?;
    let (length, mut finished) = task_end(&tail.text)?;
    tail.text.truncate(length);
    tail.replace_output(&mut finished);
    Some(finished)
}

/// The line that the client adds to an ended task's output: where it starts, and what it says.
fn task_end(output: &str) -> Option<(usize, Finished)> {
    let (before, last) = output.trim_end().strip_suffix(']')?.rsplit_once('[')?;
    let finished = match last.strip_prefix("exited with code ") {
        Some(code) => Finished::with_status(Some(leading_number(code)?)),
        None if last == "killed" => Finished::default().killed_if(true),
        None => return None,
    };
    Some((before.len(), finished))
}

fn answer(event: &str, reply: &Reply) -> HookOutput {
    let to_person = reply.to_person.as_deref();
    match &reply.to_agent {
        Some(Say::Block(text)) => {
            // The person is shown no reason but this one. The model gets the one in the JSON,
            // where it would otherwise get our command line ahead of stderr.
            let reason = Vec::from_iter(text.lines().take(1).chain(to_person)).join("\n");
            HookOutput {
                stderr: format!("{}\n", text.trim_end()),
                exit: 2,
                ..answer::json(answer::permission("deny", text), Some(&reason))
            }
        }
        // Context keeps a turn going as a block does, but shows the person no "hook problem".
        Some(Say::Continue(text)) if event != "SubagentStop" => {
            answer::json(answer::context(event, text), to_person)
        }
        _ => answer::usual(event, reply),
    }
}
