//! All that the rules know, besides what they are asked about.

use crate::{History, Millis, RepoFacts, Write};

pub struct Facts<'a> {
    pub repo: &'a dyn RepoFacts,
    pub history: &'a History,
    pub settings: Settings,
    pub tracker: Tracker,
    /// The session's test commands that are still running in the background.
    pub running: Vec<String>,
    /// The tool calls, of all sessions, that may have written files since a given time.
    pub writes_since: &'a dyn Fn(Millis) -> Vec<Write>,
}

/// What the config asks of the rules.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub gates_commits: bool,
    pub require_full: bool,
    pub claim_check: bool,
    pub max_pre_verify_nudges: u32,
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
