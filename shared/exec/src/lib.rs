//! Starts commands: a plan's phases, a server, or one command whose output is passed through.
//!
//! This crate knows nothing of git's objects or of the ledger. Whoever records a run does so
//! through an [`Observer`].

mod boot;
mod console;
mod environment;
mod git_hook;
mod intercept;
mod json;
mod left_out;
mod outside;
mod probe;
mod process;
#[cfg(unix)]
mod recorder;
mod relay;
mod report;
mod run;
mod setup_steps;
mod tested;
mod verify;

pub use intercept::{Intercept, Intercepted, ShellFile};
pub use process::system::is_running;
pub use process::{Captured, capture, shell};
#[cfg(unix)]
pub use recorder::serve_if_recorder;
pub use relay::{Relayed, command_of, relay};
pub use report::{Conclusion, Readiness, RunReport, Skipped, StepEnd, StepResult};
pub use run::{Observer, RunOptions, run, run_tests};
pub use tested::Tested;
pub use verify::{VerifyMode, nothing_missing, verify};
