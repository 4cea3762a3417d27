//! A payload that has been read, with what it takes to answer it.

use std::borrow::Cow;

use crate::hosts::{self, Protocol, copilot};
use crate::json::Object;
use crate::output::OutputSource;
use crate::{Answer, Ending, Event, EventKind, Reply};

/// Which hook is reading. It decides what a payload with no event name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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
    pub(crate) protocol: &'static Protocol,
    /// The host's own name for the event.
    pub(crate) name: String,
    /// `None` once loaded, or if the event has no output.
    pub(crate) source: Option<OutputSource>,
}

/// Reads a payload of any host. It touches no file.
pub fn read(payload: &[u8], role: Role) -> Result<Received, Error> {
    // Plain validation is several times faster than the lossy decoder.
    let text = str::from_utf8(payload).map_or_else(|_| String::from_utf8_lossy(payload), Cow::from);
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().is_empty() {
        return Err(Error::Empty);
    }
    let payload = Object::parse(text).map_err(|error| Error::Malformed {
        line: error.line(),
        column: error.column(),
    })?;
    Ok(hosts::read(&payload, role))
}

impl Received {
    /// `reply` in this host's terms. What the host cannot carry at this event is left out.
    pub fn answer(&self, reply: &Reply) -> Answer {
        let protocol = self.protocol;
        (protocol.answer)(
            &self.name,
            &crate::answer::fit(reply, &self.event.kind, protocol),
        )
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
        if let Some(source) = self.source.take() {
            source.wait();
            source.decode_into(finished);
            (self.protocol.complete)(finished, source.file.as_deref(), id.as_deref());
        }
    }

    /// Completes the end of a turn whose message is only in the session's transcript.
    pub fn load_message(&mut self) {
        if let EventKind::Stop { message, .. } = &mut self.event.kind
            && let Some(source) = self.source.take()
        {
            source.wait();
            let said = source.file.as_deref().and_then(copilot::last_message);
            *message = said.unwrap_or_default();
        }
    }
}
