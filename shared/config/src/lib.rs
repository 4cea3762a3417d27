//! The settings, and a person's trust in them. `docs/config.md` is their manual.
//!
//! Loading never fails. What is wrong becomes a [`Problem`], and all else stays in force.

mod edit;
mod error;
mod globs;
mod keys;
mod load;
mod logger;
mod read;
mod salvage;
mod settings;
mod trust;
mod yaml;

pub use edit::{switched_off, switched_on};
pub use error::{Error, Problem, Result};
pub use globs::Globs;
pub use load::{Loaded, Loader, dir_from_env, user_dir};
pub use logger::{log_to_file, log_to_stderr};
pub use sage_policy::Strictness;
pub use settings::{CannotRun, Config, EvidenceFrom, GitHookMode, OnStop, Recover, Require};

/// The config's place in a work tree.
pub const PATH: &str = ".sage/config.yaml";

/// Where the runner's manifest may be, from the root. The first is the one that we write.
pub const MANIFESTS: [&str; 2] = [".sage/environment.json", ".hermes/environment.json"];

/// The config's JSON Schema, for editors.
pub const SCHEMA: &str = include_str!("../config.schema.json");
