//! The real agent clients, each talking to a scripted model, with our hooks installed.
//!
//! The tests assert on the git log and on what the model was told. A client takes seconds to start,
//! so each test tells a long story in one launch.

mod api;
mod claude;
mod copilot;
mod every_host;
mod launch;
mod mcp;
mod model;
mod network;
mod plugins;
mod powershell;
mod process;
mod project;
mod script;
mod subagents;
