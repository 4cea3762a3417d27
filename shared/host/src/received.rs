//! A payload that has been read, with what it takes to answer it.

use std::borrow::Cow;

use crate::hosts::{self, Reading};
use crate::json::Object;
use crate::output::Source;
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
    /// The host's own name for the event.
    name: String,
    /// `None` once loaded, or if the event has no output.
    source: Option<Source>,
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
    let Reading {
        event,
        name,
        source,
    } = (hosts::recognise(&payload).read)(&payload, role);
    Ok(Received {
        event,
        name,
        source,
    })
}

impl Received {
    /// `reply` in this host's terms. What the host cannot carry at this event is left out.
    pub fn answer(&self, reply: &Reply) -> Answer {
        let protocol = self.event.host.protocol();
        (protocol.answer)(
            &self.name,
            &crate::answer::fit(reply, &self.event.kind, protocol),
        )
    }

    /// Completes the event's [`Finished`](crate::Finished): its output, and on Codex its status.
    ///
    /// This is the costly part of reading, so it is for lines that ran tests.
    pub fn load_output(&mut self) {
        let (call, finished) = match &mut self.event.kind {
            EventKind::After(call, Ending::Finished(finished)) => (&call.id, finished),
            EventKind::TaskNotice {
                call,
                finished: Some(finished),
                ..
            } => (&*call, finished),
            _ => return,
        };
        if let Some(source) = self.source.take() {
            source.decode_into(finished);
            let complete = self.event.host.protocol().complete;
            complete(finished, source.file.as_deref(), call.as_deref());
        }
    }
}
