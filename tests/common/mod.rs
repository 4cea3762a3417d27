//! What the end-to-end tests share: a sealed room to work in, and the tools to work with.

mod parallel;
mod room;
mod tools;
mod transcript;

pub use parallel::in_parallel;
pub use room::Room;
pub use tools::{tool, tool_folder};
