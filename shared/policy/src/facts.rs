//! All that the rules know, besides what they are asked about.

use std::ops::RangeInclusive;

use crate::{Check, Content, Diff, Finding, History, Millis, RepoFacts, RepoPath, Write};

pub struct Facts<'a> {
    pub repo: &'a dyn RepoFacts,
    pub files: &'a dyn FileFacts,
    pub history: &'a History,
    pub settings: Settings,
    pub tracker: Tracker,
    /// The session's test commands that are still running in the background.
    pub running: Vec<String>,
    /// The tool calls, of all sessions, that may have written files since a given time.
    pub writes_since: &'a dyn Fn(Millis) -> Vec<Write>,
}

/// What is in the files, and around them. Few verdicts need any of it.
pub trait FileFacts {
    /// A file's text in the work tree.
    fn text(&self, path: &RepoPath) -> Option<String>;
    fn base_text(&self, path: &RepoPath) -> Option<String>;
    /// When a file was last changed, as near as the disk tells. `None` if it does not.
    fn last_changed(&self, path: &RepoPath) -> Option<RangeInclusive<Millis>>;
    /// In a linked work tree: a file by which the environment of `run` imports the main checkout.
    fn link_to_main_checkout(&self, run: &Check) -> Option<String>;
    /// What these changes do to the tests. It starts a program.
    fn audit(&self, changes: &Diff) -> Vec<Finding>;
    /// Whether two versions of a file are known to differ in comments and layout alone.
    fn is_same_code(&self, path: &RepoPath, a: &Content, b: &Content) -> bool;
}

/// What the config asks of the rules.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub gates_commits: bool,
    pub require_full: bool,
    pub claim_check: bool,
    /// `verify.when_tests_cannot_run: allow`.
    pub allows_unrunnable: bool,
    /// `verify.checks`.
    pub checks: Vec<String>,
    pub max_pre_verify_nudges: u32,
    pub weakened: Strictness,
}

/// What a rule does when it objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    Block,
    #[default]
    Tell,
    Off,
}

/// Whether the session's test runs are being recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tracker {
    Heard,
    Silent {
        sage: Option<SageState>,
        /// Whether it has recorded any other session.
        heard_elsewhere: bool,
    },
}

/// What the Sage framework's own scripts keep in `.sage/tmp/verify-state`.
///
/// They stamp an edit when an edit tool touches a source file, and a test run when a shell command
/// so much as names a runner, whatever came of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SageState {
    pub last_source_edit: Option<Millis>,
    pub last_test_run: Option<Millis>,
    pub last_test_session: Option<String>,
}
