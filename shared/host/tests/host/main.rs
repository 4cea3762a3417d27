//! Payloads in, events and answers out. `../payloads/` was captured from the real clients.

mod answers;
mod captures;
mod documented;
mod files;
mod mcp;
mod odd;

use std::path::{Path, PathBuf};

use sage_host::{Edit, Ending, Event, EventKind, Finished, HookRole, Received, Tool, ToolCall};
use serde_json::Value;

fn captures_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads")
}

fn capture(name: &str) -> Value {
    let text = std::fs::read(captures_dir().join(format!("{name}.json"))).expect(name);
    serde_json::from_slice(&text).expect(name)
}

/// `payload` with the values at these JSON pointers set.
fn with<const N: usize>(mut payload: Value, changes: [(&str, Value); N]) -> Value {
    for (pointer, value) in changes {
        let place = (pointer.split('/').skip(1)).fold(&mut payload, |place, key| &mut place[key]);
        *place = value;
    }
    payload
}

fn read(payload: &Value) -> Received {
    sage_host::read(payload.to_string().as_bytes(), HookRole::Tracker).unwrap()
}

fn loaded(payload: &Value) -> Event {
    let mut received = read(payload);
    received.load_output();
    received.event
}

#[track_caller]
fn check(payload: &Value, expected: &str) {
    assert_eq!(describe(&loaded(payload).kind), expected, "{payload}");
}

/// An event on one line. `<` and `>` around output mark a lost start and a lost end.
fn describe(kind: &EventKind) -> String {
    match kind {
        EventKind::SessionStart => "start".into(),
        EventKind::Prompt { text } => format!("prompt {text:?}"),
        EventKind::Before(call) => format!("before {}", tool(call)),
        EventKind::After(call, Ending::NotRun) => format!("not run {}", tool(call)),
        EventKind::After(call, Ending::Finished(ended)) => match call.tool {
            Tool::Shell { .. } => ending(ended),
            _ => format!("after {}", tool(call)),
        },
        EventKind::After(_, Ending::Background(background)) => {
            let task = background.task.as_deref().unwrap_or("?");
            let file = background.output.as_ref().map_or("", |_| " with a file");
            format!("background {task}{file}")
        }
        EventKind::TaskNotice { task, finished, .. } => {
            let ended = finished.as_ref().map_or("?".into(), ending);
            format!("task {}: {ended}", task.as_deref().unwrap_or("?"))
        }
        EventKind::Stop {
            message,
            completed,
            chat,
        } => {
            let failed = if *completed { "" } else { "failed " };
            let chat = if *chat { "chat " } else { "" };
            format!("{failed}{chat}stop {message:?}")
        }
        EventKind::Response { text } => format!("response {text:?}"),
        EventKind::SubagentStop { message } => format!("subagent stop {message:?}"),
        EventKind::Other => "other".into(),
    }
}

fn tool(call: &ToolCall) -> String {
    match &call.tool {
        Tool::Shell { command } => format!("$ {command}"),
        Tool::Other => "other".into(),
        Tool::Edit(files) => {
            let files = files.iter().map(|file| {
                let path = file.path.display();
                match &file.edit {
                    Edit::Write(text) => format!("write {path} {text:?}"),
                    Edit::Replace(pairs) => format!("edit {path} {pairs:?}"),
                    Edit::Delete => format!("delete {path}"),
                    Edit::Unknown => format!("change {path}"),
                }
            });
            files.collect::<Vec<_>>().join(", ")
        }
    }
}

fn ending(ended: &Finished) -> String {
    let status = ended.status.map_or("?".into(), |status| status.to_string());
    let killed = if ended.killed { " killed" } else { "" };
    let output = match ended.output.len() {
        0..100 => format!("{:?}", ended.output),
        _ => format!("..{:?}", ended.output.lines().last().unwrap()),
    };
    let start = if ended.start_cut { "<" } else { "" };
    let end = if ended.end_cut { ">" } else { "" };
    format!("exit {status}{killed} {start}{output}{end}")
}
