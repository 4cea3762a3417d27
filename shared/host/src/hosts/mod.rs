//! One file a host, and the table that tells their payloads apart.

pub(crate) mod claude;
mod codex;
pub(crate) mod copilot;
mod cursor;
mod gemini;
mod hermes;
mod opencode;
mod vscode;

use std::path::{Path, PathBuf};

use crate::json::{self, JsonObject};
use crate::output::OutputSource;
use crate::{
    Background, Dialect, Ending, EventKind, Finished, HookOutput, Host, Received, Reply, Tool,
    ToolCall, environment, mcp,
};

/// How one host talks.
#[derive(Debug)]
pub(crate) struct Protocol {
    pub host: Host,
    /// The language of its usual shell.
    pub shell: Dialect,
    /// Whether a payload is this host's, given that it is of none before it in [`recognise`].
    sent: fn(&JsonObject) -> bool,
    /// Tells what happened, and corrects the rest where the host differs from Claude Code.
    pub read: fn(&JsonObject, &mut Received) -> EventKind,
    /// Takes the host's own remarks out of the decoded output, and adds what its file holds for
    /// the call or the task of this id.
    pub complete: fn(&mut Finished, Option<&Path>, Option<&str>),
    /// Answers the event of this name.
    pub answer: fn(&str, &Reply) -> HookOutput,
    /// Whether a hook can put a tool call to the person.
    pub can_ask: bool,
}

/// The shell of a host that uses PowerShell on Windows.
const SYSTEM_SHELL: Dialect = match cfg!(windows) {
    true => Dialect::PowerShell,
    false => Dialect::Posix,
};

/// Most hosts imitate Claude Code, so those with the plainest signs go first, and it goes last.
pub(crate) fn recognise(payload: &JsonObject) -> &'static Protocol {
    let others = [
        &opencode::PROTOCOL,
        &cursor::PROTOCOL,
        &hermes::PROTOCOL,
        &vscode::PROTOCOL,
        &gemini::PROTOCOL,
        &codex::PROTOCOL,
        &copilot::PROTOCOL,
    ];
    let sender = others.into_iter().find(|protocol| (protocol.sent)(payload));
    sender.unwrap_or(&claude::PROTOCOL)
}

impl Received {
    /// The tool call of a payload like Claude Code's. `own` reads the host's own tools.
    fn call(&mut self, payload: &JsonObject, own: fn(&str, &JsonObject) -> Tool) -> ToolCall {
        let name = payload.name("tool_name").unwrap_or_default();
        let input = payload.object("tool_input");
        let tool = match name.starts_with("mcp_") {
            true => self.mcp_tool(&name, &input),
            false => own(&name, &input),
        };
        let id = payload.name("tool_use_id");
        ToolCall { id, tool }
    }

    fn mcp_tool(&mut self, name: &str, input: &JsonObject) -> Tool {
        (self.is_mcp, self.event.shell) = (true, Dialect::Posix);
        mcp::read(name, input)
    }

    /// A shell call that may name its own directory, under one of `keys`. That may be relative.
    fn shell_in(&mut self, keys: &[&str], input: &JsonObject) -> Tool {
        if let Some(dir) = keys.iter().find_map(|key| input.path(key)) {
            self.event
                .dir
                .get_or_insert_default()
                .push(environment::with_home(dir));
        }
        shell(input)
    }

    /// The end of a call. For the host's own shell, `line_end` says how it ended and notes where
    /// its output is. Any other tool has no status or output to speak of: it `ran`, or did not.
    fn after(
        &mut self,
        call: ToolCall,
        ran: bool,
        line_end: impl FnOnce(&mut OutputSource) -> Ending,
    ) -> EventKind {
        let ending = match call.tool {
            // Whatever it returned, that is neither a line's status nor its output.
            Tool::Shell { .. } if self.is_mcp => {
                Ending::Finished(Finished::default().without_output())
            }
            Tool::Shell { .. } => line_end(&mut self.source),
            _ if ran => Ending::Finished(Finished::with_status(Some(0))),
            _ => Ending::NotRun,
        };
        EventKind::After(call, ending)
    }
}

fn shell(input: &JsonObject) -> Tool {
    let line = input.text("command");
    line.map_or(Tool::Other, |command| Tool::Shell { command })
}

impl EventKind {
    fn prompt(text: Option<String>) -> Self {
        let text = text.unwrap_or_default();
        Self::Prompt { text }
    }

    fn stop(message: Option<String>, completed: bool) -> Self {
        Self::Stop {
            message: message.unwrap_or_default(),
            completed,
            chat: false,
        }
    }

    fn subagent_stop(message: Option<String>) -> Self {
        let message = message.unwrap_or_default();
        Self::SubagentStop { message }
    }

    fn task_ended(task: Option<String>, finished: Finished) -> Self {
        Self::TaskNotice {
            call: None,
            task,
            finished: Some(finished),
        }
    }
}

fn backgrounded(task: Option<String>, output: Option<PathBuf>) -> Ending {
    Ending::Background(Background { task, output })
}

/// The text between the first `open` and the `close` after it.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// The number that follows the first `label`.
fn number_after(text: &str, label: &str) -> Option<i32> {
    leading_number(text.split_once(label)?.1)
}

/// The number that `text` starts with.
fn leading_number(text: &str) -> Option<i32> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-');
    json::status(&text[..end.unwrap_or(text.len())])
}
