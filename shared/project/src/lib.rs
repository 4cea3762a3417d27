//! Finds a repo's projects, and plans how each is installed, built, tested and booted.
//!
//! This crate reads files and runs nothing. The hooks and `sage-verify` share its answers.

mod detect;
mod disk;
mod manifest;
mod manifest_format;
mod plan;
mod port;
mod recipe;
mod script;

pub use detect::{Suite, VENV_BIN, has_inline_tests, is_test_file, suites_at, venv_in};
pub use disk::Disk;
pub use manifest::{MANIFESTS, SaveError, manifest, save};
pub use plan::{Plan, Source, plan, project_root, work_tree};
pub use recipe::{Phase, Recipe, dir_as_text};
pub use script::Script;
