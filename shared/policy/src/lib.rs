//! The types, the rules, and the verdict with its text.
//!
//! This crate sees no disk, clock or environment, and depends on no other crate of the workspace.

mod claim;
mod content;
mod language;
mod path;
mod record;
mod run;
mod staging;
pub mod text;

pub use claim::claims_tests_pass;
pub use content::{BlobId, Change, CommitId, Content, Diff, Snapshot, TreeId};
pub use language::{Language, Project};
pub use path::{RepoPath, Targets};
pub use record::{
    Background, Call, Carry, Entry, Fault, Millis, NudgeKind, Record, SessionId, Waiver, Write,
};
pub use run::{Counts, Doubt, Outcome, Reach, Run, Scope};
pub use staging::{Adds, Pathspec, Pathspecs, Staging, Takes, Wildcards};
