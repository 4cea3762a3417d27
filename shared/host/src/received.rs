//! A payload that has been read, with what it takes to answer it.

use std::borrow::Cow;
use std::mem;

use sage_policy::SessionId;

use crate::hosts::{self, Protocol, copilot};
use crate::json::JsonObject;
use crate::output::OutputSource;
use crate::{Ending, Event, EventKind, HookOutput, Reply};

/// Which hook is reading. It decides what a payload with no event name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookRole {
    Gate,
    Tracker,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the payload is empty")]
    Empty,
    /// The cause is given by its place alone, since a payload may hold secrets.
    #[error("the payload is not a JSON object (line {line}, column {column})")]
    Malformed { line: usize, column: usize },
}

#[derive(Debug)]
pub struct Received {
    pub event: Event,
    protocol: &'static Protocol,
    /// The host's own name for the event.
    pub(crate) name: String,
    pub(crate) role: HookRole,
    /// Whether the call is to a tool that is not the host's own, whose result we cannot read.
    pub(crate) is_mcp: bool,
    pub(crate) source: OutputSource,
    /// Whether what `source` holds is in the event by now.
    is_loaded: bool,
}

/// Reads a payload of any host. It touches no file.
pub fn read(payload: &[u8], role: HookRole) -> Result<Received, Error> {
    // Plain validation is several times faster than the lossy decoder.
    let text = str::from_utf8(payload).map_or_else(|_| String::from_utf8_lossy(payload), Cow::from);
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().is_empty() {
        return Err(Error::Empty);
    }
    let payload = JsonObject::parse(text).map_err(|error| Error::Malformed {
        line: error.line(),
        column: error.column(),
    })?;
    let protocol = hosts::recognise(&payload);
    // The fields that Claude Code has, and most others after it.
    let mut received = Received {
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
        protocol,
        name: payload.name("hook_event_name").unwrap_or_default(),
        role,
        is_mcp: false,
        source: OutputSource::default(),
        is_loaded: false,
    };
    received.event.kind = (protocol.read)(&payload, &mut received);
    Ok(received)
}

impl Received {
    /// `reply` in this host's terms. What the host cannot carry at this event is left out.
    pub fn answer(&self, reply: &Reply) -> HookOutput {
        let reply = crate::answer::fit(reply, &self.event.kind, self.protocol);
        (self.protocol.answer)(&self.name, &reply)
    }

    /// Completes the event's [`Finished`](crate::Finished): its output, and on Codex its status.
    ///
    /// This is the costly part of reading, so it is for lines that ran tests.
    pub fn load_output(&mut self) {
        let (id, finished) = match &mut self.event.kind {
            EventKind::After(call, Ending::Finished(finished)) => (&call.id, finished),
            EventKind::TaskNotice {
                task,
                finished: Some(finished),
                ..
            } => (&*task, finished),
            _ => return,
        };
        if !mem::replace(&mut self.is_loaded, true) {
            let file = self.source.current_file();
            self.source.decode_into(finished);
            (self.protocol.complete)(finished, file, id.as_deref());
        }
    }

    /// Completes the end of a turn whose message is only in the session's transcript.
    pub fn load_message(&mut self) {
        if let EventKind::Stop { message, .. } = &mut self.event.kind
            && !mem::replace(&mut self.is_loaded, true)
            && let Some(transcript) = self.source.current_file()
        {
            *message = copilot::last_message(transcript).unwrap_or_default();
        }
    }
}
