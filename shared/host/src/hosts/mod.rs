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

use sage_policy::SessionId;

use crate::json::{self, Object};
use crate::output::OutputSource;
use crate::{
    Answer, Background, Dialect, Ending, Event, EventKind, Finished, Host, Received, Reply, Role,
    Tool, ToolCall, environment, mcp,
};

/// How one host talks.
#[derive(Debug)]
pub(crate) struct Protocol {
    host: Host,
    name: &'static str,
    /// The language of its usual shell.
    shell: Dialect,
    /// Whether a payload is this host's, given that it is of none before it in [`recognise`].
    sent: fn(&Object<'_>) -> bool,
    /// Tells what happened, and corrects the envelope where the host differs from Claude Code.
    read: fn(&Object<'_>, &mut Envelope) -> KindAndSource,
    /// Takes the host's own remarks out of the decoded output, and adds what its file holds for
    /// the call or the task of this id.
    pub complete: fn(&mut Finished, Option<&Path>, Option<&str>),
    /// Answers the event of this name.
    pub answer: fn(&str, &Reply) -> Answer,
    /// Whether a hook can put a tool call to the person.
    pub can_ask: bool,
}

/// The shell of a host that uses PowerShell on Windows.
const SYSTEM_SHELL: Dialect = match cfg!(windows) {
    true => Dialect::PowerShell,
    false => Dialect::Posix,
};

impl Host {
    pub const ALL: [Self; 7] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Hermes,
        Self::Opencode,
        Self::Cursor,
        Self::Copilot,
    ];

    /// As in `--host`.
    pub fn name(self) -> &'static str {
        self.protocol().name
    }

    pub(crate) fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Hermes => &hermes::PROTOCOL,
            Self::Opencode => &opencode::PROTOCOL,
            Self::Cursor => &cursor::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
        }
    }
}

/// Most hosts imitate Claude Code, so those with the plainest signs go first, and it goes last.
fn recognise(payload: &Object<'_>) -> &'static Protocol {
    use Host::{Claude, Codex, Copilot, Cursor, Gemini, Hermes, Opencode};
    let ahead = [Opencode, Cursor, Hermes].map(Host::protocol);
    let behind = [Gemini, Codex, Copilot].map(Host::protocol);
    let mut protocols = ahead.into_iter().chain([&vscode::PROTOCOL]).chain(behind);
    let sender = protocols.find(|protocol| (protocol.sent)(payload));
    sender.unwrap_or(Claude.protocol())
}

/// An event's kind, with the source of its output if it has any.
type KindAndSource = (EventKind, Option<OutputSource>);

/// What a payload says besides what happened.
struct Envelope {
    /// All but its kind.
    event: Event,
    /// The host's own name for the event.
    name: String,
    role: Role,
    /// Whether the call is to a tool that is not the host's own, whose result we cannot read.
    is_mcp: bool,
}

pub(crate) fn read(payload: &Object<'_>, role: Role) -> Received {
    let protocol = recognise(payload);
    // The fields that Claude Code has, and most others after it.
    let mut envelope = Envelope {
        event: Event {
            host: protocol.host,
            session: payload.name("session_id").map(SessionId::new),
            subagent: payload.name("agent_id"),
            dir: payload.path("cwd"),
            project_dir: None,
            other_dirs: Vec::new(),
            fired: None,
            shell: protocol.shell,
            kind: EventKind::Other,
        },
        name: payload.name("hook_event_name").unwrap_or_default(),
        role,
        is_mcp: false,
    };
    let (kind, source) = match (protocol.read)(payload, &mut envelope) {
        // Whatever it returned, that is neither a line's status nor its output.
        (EventKind::After(call, _), _) if envelope.is_mcp && is_shell(&call) => {
            let unknown = Finished::default().without_output();
            (EventKind::After(call, Ending::Finished(unknown)), None)
        }
        happening => happening,
    };
    envelope.event.kind = kind;
    Received {
        event: envelope.event,
        protocol,
        name: envelope.name,
        source,
    }
}

impl Envelope {
    /// The tool call of a payload like Claude Code's. `own` reads the host's own tools.
    fn call(&mut self, payload: &Object<'_>, own: fn(&str, &Object<'_>) -> Tool) -> ToolCall {
        let name = payload.name("tool_name").unwrap_or_default();
        let input = payload.object("tool_input");
        let tool = match name.starts_with("mcp_") {
            true => self.mcp_tool(&name, &input),
            false => own(&name, &input),
        };
        let id = payload.name("tool_use_id");
        ToolCall { id, tool }
    }

    fn mcp_tool(&mut self, name: &str, input: &Object<'_>) -> Tool {
        (self.is_mcp, self.event.shell) = (true, Dialect::Posix);
        mcp::read(name, input)
    }

    /// Moves to a tool call's own directory, which may be relative.
    fn enter(&mut self, dir: Option<PathBuf>) {
        if let Some(dir) = dir.map(environment::with_home) {
            self.event.dir.get_or_insert_default().push(dir);
        }
    }
}

fn shell(input: &Object<'_>) -> Tool {
    input
        .text("command")
        .map_or(Tool::Other, |command| Tool::Shell { command })
}

fn prompt(text: Option<String>) -> KindAndSource {
    let text = text.unwrap_or_default();
    (EventKind::Prompt { text }, None)
}

fn stop(message: Option<String>, completed: bool) -> KindAndSource {
    let kind = EventKind::Stop {
        message: message.unwrap_or_default(),
        completed,
        chat: false,
    };
    (kind, None)
}

fn subagent_stop(message: Option<String>) -> KindAndSource {
    let message = message.unwrap_or_default();
    (EventKind::SubagentStop { message }, None)
}

fn finished(call: ToolCall, finished: Finished, source: OutputSource) -> KindAndSource {
    (
        EventKind::After(call, Ending::Finished(finished)),
        Some(source),
    )
}

/// The end of a call that is no shell command, and so has no status or output to speak of.
fn returned(call: ToolCall, ran: bool) -> KindAndSource {
    let ending = match ran {
        true => Ending::Finished(Finished::with_status(Some(0))),
        false => Ending::NotRun,
    };
    (EventKind::After(call, ending), None)
}

fn backgrounded(call: ToolCall, task: Option<String>, output: Option<PathBuf>) -> KindAndSource {
    let ending = Ending::Background(Background { task, output });
    (EventKind::After(call, ending), None)
}

fn task_ended(task: Option<String>, finished: Finished, source: OutputSource) -> KindAndSource {
    let kind = EventKind::TaskNotice {
        call: None,
        task,
        finished: Some(finished),
    };
    (kind, Some(source))
}

fn is_shell(call: &ToolCall) -> bool {
    matches!(call.tool, Tool::Shell { .. })
}

/// The text between the first `open` and the `close` after it.
fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// The number that `text` starts with.
fn leading_number(text: &str) -> Option<i32> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-');
    json::status(&text[..end.unwrap_or(text.len())])
}
