//! What happened in a host, and what we answer, in terms that every host shares.

use std::path::PathBuf;

use sage_policy::{Millis, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Hermes,
    Opencode,
    Cursor,
    Copilot,
}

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

    /// As in `--host`. It is also the name of the host's program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Hermes => "hermes",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    /// For a subagent, its parent's session.
    pub session: Option<SessionId>,
    /// The id of the subagent whose event this is.
    pub subagent: Option<String>,
    /// The directory that the event belongs to. Before a shell call, where its line starts.
    pub dir: Option<PathBuf>,
    /// Where the host was started, if it says so.
    pub project_dir: Option<PathBuf>,
    /// More directories that an event of the whole session belongs to: an editor's other folders.
    pub other_dirs: Vec<PathBuf>,
    /// When the host fired it. Only a host that calls our registrations one after the other, and
    /// so needs this to show that a call is a repeat, gives it.
    pub fired: Option<Millis>,
    /// The language of the call's line, or else of the host's usual shell.
    pub shell: Dialect,
    pub kind: EventKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// A session starts, or goes on after a resume or a compaction.
    SessionStart,
    /// A prompt: a person's, or on some hosts our own nudge coming back.
    Prompt {
        text: String,
    },
    Before(ToolCall),
    After(ToolCall, Ending),
    /// The host tells of a background task, by the call that began it or by its own name for it.
    TaskNotice {
        call: Option<String>,
        task: Option<String>,
        /// `None` if the notice does not say how the task ended.
        finished: Option<Finished>,
    },
    /// What the agent has just said, on a host whose end of turn lacks the message.
    Response {
        text: String,
    },
    /// The end of a subagent's work. The event has its id, and the directory that it worked in.
    SubagentStop {
        message: String,
    },
    /// The end of a turn.
    Stop {
        message: String,
        /// False for a turn that was cancelled or ended in an error.
        completed: bool,
        /// Whether the agent is talking on a chat or messaging surface.
        chat: bool,
    },
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    /// The same before and after the call. `None` if the host has no such id.
    pub id: Option<String>,
    pub tool: Tool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tool {
    /// A shell line, or the one that does what an MCP server's tool does.
    Shell {
        command: String,
    },
    Edit(Vec<FileEdit>),
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// Absolute, or relative to the event's directory.
    pub path: PathBuf,
    pub edit: Edit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The file's whole new text.
    Write(String),
    /// Pairs of old and new text, applied in order.
    Replace(Vec<(String, String)>),
    Delete,
    Unknown,
}

/// How a tool call returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished(Finished),
    /// The command is still running.
    Background(Background),
    /// It was blocked or refused, and never ran.
    NotRun,
}

/// Where a call went on after the host returned from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Background {
    /// The host's name for the task.
    pub task: Option<String>,
    /// The file that its output goes to.
    pub output: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finished {
    /// The line's exit status, if the host gives it away.
    pub status: Option<i32>,
    /// Whether it was interrupted, killed or timed out.
    pub killed: bool,
    /// A bounded tail of the output, both streams together.
    pub output: String,
    /// Whether the start of the output, or a part of its middle, is missing.
    pub start_cut: bool,
    /// Whether its end is missing.
    pub end_cut: bool,
}

/// What a hook has to say, whatever the host.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub to_agent: Option<Say>,
    /// For the person alone.
    pub to_person: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Say {
    /// Refuse the tool call.
    Block(String),
    /// Let the person decide on the tool call; refuse it where the host cannot ask.
    Ask(String),
    /// Add to the agent's context, and change nothing else.
    Tell(String),
    /// Keep the turn going.
    Continue(String),
}

/// A reply in one host's terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HookOutput {
    pub stdout: String,
    pub stderr: String,
    pub exit: u8,
}
