//! Finds a repo's projects, and plans how each is installed, built, tested and booted.
//!
//! This crate reads files and runs nothing. The hooks and `sage-verify` share its answers.

mod detect;
mod disk;
mod documented;
mod hook_managers;
mod manifest;
mod manifest_format;
mod plan;
mod port;
mod recipe;
mod script;

pub use detect::{
    BrokenManifest, VENV_BIN, broken_at, broken_beneath, has_inline_tests, has_only_tests, hints,
    in_environment, is_test_file, projects_at, projects_beneath, venv_in,
};
pub use disk::Disk;
pub use documented::documented_tests;
pub use hook_managers::HookManager;
pub use manifest::{MANIFESTS, SaveError, manifest, save};
pub use plan::{Plan, PlanSource, plan, project_root, work_tree};
pub use recipe::{Phase, Recipe, dir_as_text};
pub use script::{TaskScript, runs_no_tests};

/// The items of a list in a config. Anything else has none.
fn items(list: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    list.as_array().into_iter().flatten()
}
