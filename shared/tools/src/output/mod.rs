//! Reads a test run's outcome from its status and output. No I/O.
//!
//! `text` cleans the output, `scan` finds in it the lines that a [`Format`] describes, `judge`
//! weighs them against the status and the view, and `names` lists the failing tests.

mod common;
mod dependency;
pub(crate) mod format;
mod grep;
mod judge;
mod names;
mod pattern;
mod run;
mod scan;
mod summary;
mod text;

pub use dependency::missing_dependency;
pub use format::Format;
pub(crate) use format::LineKind;
pub use grep::through_grep;
pub use judge::{read, shown_in, speaks_of_tests};
pub use run::{Reading, RunOutput, Status, Suites};
pub use sage_shell::OutputFilter;
pub use text::plain;
