//! Gathers the facts that the rules need, and carries their answers out.
//!
//! [`gate`] asks `sage-policy` for verdicts and [`track`] records what happens. Neither holds a
//! rule, and neither can change a verdict.

mod changed;
mod error;
mod facts;
mod file_facts;
pub mod gate;
mod hints;
pub mod hook;
mod lines;
mod log;
mod parsers;
mod pre_commit;
mod problems;
mod recorder;
mod repo_view;
mod report;
mod required;
mod same_code;
mod snapshots;
mod steps;
pub mod track;
mod unrecorded;
mod waive;
mod workspace;

pub use error::{Error, Result};
pub use log::{Log, log, sessions};
pub use parsers::{Parsers, answer_hook};
pub use recorder::{Recorder, WrappedRun};
pub use report::{Report, report};
pub use waive::waive;
pub use workspace::{Workspace, session_or_latest};
