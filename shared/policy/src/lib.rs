//! The types, the rules, and the verdict with its text.
//!
//! This crate sees no disk, clock or environment, and depends on no other crate of the workspace.

mod backing;
mod check;
mod claim;
mod class;
mod compare;
mod content;
mod failures;
mod language;
mod nudge;
mod path;
mod record;
mod rule;
mod staging;
#[cfg(test)]
mod tests;
pub mod text;
mod verdict;
mod why_not;
mod wording;
mod world;

pub use UnknownReason as Doubt;
pub use backing::backs_claim;
pub use check::{
    Check, CheckCommand, CheckKind, Counts, Outcome, Reach, Scope, Source, UnknownReason,
};
pub use claim::{Claim, Message, claims_tests_pass, read_message};
pub use class::{Class, Classed, classify};
pub use content::{BlobId, Change, CommitId, Content, Diff, Snapshot, TreeId};
pub use language::{Language, Project};
pub use nudge::Nudge;
pub use path::{RepoPath, Targets};
pub use record::{
    Background, Call, Carry, Entry, Fault, Millis, NudgeKind, Record, SessionId, Waiver,
    WaiverScope, Write,
};
pub use rule::{Evidence, judge};
pub use staging::{Adds, Pathspec, Pathspecs, Staging, Takes, Wildcards};
pub use verdict::{Basis, Cause, Failure, Gap, Note, PathVerdict, Verdict};
pub use why_not::why_not;
pub use wording::{ShellDir, quoted, some_of};
pub use world::{TestCommand, World};
