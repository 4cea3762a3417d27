//! What the end-to-end tests share: a sealed room to work in, the tools to work with, a stand-in
//! for Claude Code, and the player of the stories in `scenarios/`.
//!
//! It knows the product only as a user does: through its programs and what they register.

#![cfg(unix)]

mod agent;
pub mod case;
mod client;
mod hooks;
mod miss;
mod parallel;
pub mod player;
mod room;
mod sandbox;
mod tools;
mod transcript;

use std::path::Path;

pub use agent::Agent;
pub use client::Ended;
pub use miss::{Kind, Miss};
pub use parallel::in_parallel;
pub use room::Room;
pub use tools::{tool, tool_folder};

/// The root of this repository.
pub fn checkout() -> &'static Path {
    let harness = Path::new(env!("CARGO_MANIFEST_DIR"));
    harness.ancestors().nth(2).expect("tests/harness")
}
