//! Reads each agent host's payloads, and writes its answers.
//!
//! No other crate knows a payload's field names, or a host's environment variables.

mod answer;
mod edits;
mod environment;
mod event;
mod hosts;
mod json;
mod mcp;
mod output;
mod received;
mod rehearsal;
mod settings;

pub use environment::{agent_in_env, env_file, session_from_env, session_variables, user_has_zsh};
pub use event::{
    Background, Dialect, Edit, Ending, Event, EventKind, FileEdit, Finished, HookOutput, Host,
    Reply, Say, Tool, ToolCall,
};
pub use hosts::claude::background_result;
pub use received::{Error, HookRole, Received, read};
pub use rehearsal::Rehearsed;
pub use settings::registration_files;
