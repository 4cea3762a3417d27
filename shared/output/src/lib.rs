//! Reads a test run's outcome from its status and output. No I/O.

mod format;
mod seen;

pub use format::Format;
pub use seen::{Reading, Seen, Status, Suites, View};
