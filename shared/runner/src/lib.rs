//! Projects and their recipes, and the running of them.
//!
//! Detection reads files and runs nothing. This crate knows nothing of git's objects or of the
//! ledger: whoever records a run does so through an [`Observer`].

mod boot;
mod environment;
mod outside;
mod process;
mod report;
mod run;
mod tested;

pub use process::{Captured, capture, shell};
pub use report::{Conclusion, Ending, Readiness, Report, Skipped, Step};
pub use run::{Observer, Options, run, run_tests};
pub use sage_project::*;
pub use tested::Tested;
