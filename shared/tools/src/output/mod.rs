//! Reads a test run's outcome from its status and output. No I/O.
//!
//! `text` cleans the output, `scan` finds in it the lines that a row of `table` describes, `judge`
//! weighs them against the status and the view, and `names` lists the failing tests.

mod format;
mod grep;
mod judge;
mod names;
mod pattern;
mod report;
mod scan;
mod seen;
mod table;
mod text;

pub use format::Format;
pub use judge::read;
pub use seen::{Reading, Seen, Status, Suites, View};
pub use text::plain;
