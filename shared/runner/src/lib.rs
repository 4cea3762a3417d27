//! Projects and their recipes, and the running of them.
//!
//! Detection reads files and runs nothing. This crate knows nothing of git's objects or of the
//! ledger: whoever records a run does so through an [`Observer`].

mod boot;
mod detect;
mod disk;
mod environment;
mod manifest;
mod manifest_format;
mod outside;
mod plan;
mod process;
mod recipe;
mod report;
mod run;
mod tested;

pub use detect::{Suite, has_inline_tests, is_test_file, suites_at};
pub use disk::Disk;
pub use manifest::{MANIFESTS, SaveError, manifest, save};
pub use plan::{Plan, Source, plan, project_root};
pub use process::{Captured, capture, shell};
pub use recipe::{Phase, Recipe};
pub use report::{Conclusion, Ending, Readiness, Report, Skipped, Step};
pub use run::{Observer, Options, run, run_tests};
pub use tested::Tested;
