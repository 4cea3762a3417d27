//! Every rule, and the text of its verdict.
//!
//! [`judge`] takes a commit, a range of commits or the end of a turn, with the [`Facts`], and gives
//! a [`Verdict`] that no other crate can change. [`FinishedLine`] says what a line is evidence of,
//! and [`Tampering`] what the guard answers.
//!
//! This crate sees no disk, clock or environment, and depends on no other crate of the workspace.

mod changes;
mod check;
mod claim;
mod class;
mod content;
mod facts;
mod finding;
mod history;
mod judge;
mod language;
mod messages;
mod path;
mod record;
mod repo;
pub mod retention;
mod rules;
mod step;
#[cfg(test)]
mod tests;
pub mod text;
mod verdict;

pub use changes::{Changes, Pairs, Part};
pub use check::{
    Check, CheckCommand, CheckKind, Counts, Outcome, Reach, Scope, Source, UnknownReason,
};
pub use claim::{Claim, Message, read_message};
pub use class::{Class, Classed, TestDir, classify};
pub use content::{BlobId, Change, CommitId, Content, Diff, Snapshot, TreeId};
pub use facts::{Facts, FileFacts, SageState, Settings, Strictness, Tracker};
pub use finding::{Finding, FindingKind};
pub use history::{History, Viewpoint};
pub use judge::{Subject, judge};
pub use language::{Language, Project};
pub use messages::{Audience, NudgeStyle, OutOfView, ShellDir};
pub use path::{RepoPath, Targets};
pub use record::{
    Carry, Entry, Lacking, Millis, NudgeKind, Record, SessionId, Waiver, WaiverScope, Write,
};
pub use repo::{RepoFacts, TestCommand, TestFiles};
pub use rules::commit::{Commit, Planned};
pub use rules::guard::{Objection, Tampering};
pub use rules::no_tests::{Tests, tests_in};
pub use rules::range::Range;
pub use rules::receipt::{Receipt, receipt};
pub use rules::recording::FinishedLine;
pub use rules::turn::{Nudges, TurnEnd};
pub use rules::why_not::why_not;
pub use step::{CommitLine, Effect, StepFacts, StepKind};
pub use text::{quoted, some_of};
pub use verdict::{
    Basis, Cause, Failure, ForPerson, Gap, Note, Nudge, PathVerdict, Unbacked, Verdict, WayOut,
};
