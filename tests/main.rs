//! The tests that drive the real binaries, built as one program so that they link once.

#![cfg(unix)]

mod apps;
mod clients;
mod docs;
#[cfg(target_os = "linux")]
mod faults;
mod hooks;
#[cfg(target_os = "linux")]
mod live;
mod observed;
mod player;
mod replay;
mod sealed;
mod setup;
mod tool_lists;
mod walk;
