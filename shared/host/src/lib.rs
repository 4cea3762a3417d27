//! Reads each agent host's payloads, and writes its answers.
//!
//! No other crate knows a payload's field names, or a host's environment variables.

mod event;

pub use event::{
    Answer, Edit, Ending, Event, EventKind, FileEdit, Finished, Host, Reply, Say, Tool, ToolCall,
};
