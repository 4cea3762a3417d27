//! The state that the Sage framework's own verify scripts keep. We only read it.

use sage_policy::Millis;

use crate::{Ledger, disk};

/// `.sage/tmp/verify-state`: `key=value` lines, with times in milliseconds since the epoch.
///
/// Sage's tracker stamps an edit when an edit tool touches a source file, and a test run when a
/// shell command so much as names a runner, whatever came of it.
///
/// Sage's gate allows a commit if the run is *fresh*: there is one; it is not from another session
/// (judged only if both ids are known); and it is no earlier than the edit, if there is one.
/// Otherwise it blocks a commit that has a source file in it, even with no edit on record or no
/// file at all. Where git cannot list the commit, it blocks only if an edit is on record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SageState {
    pub last_source_edit: Option<Millis>,
    pub last_test_run: Option<Millis>,
    pub last_test_session: Option<String>,
}

impl SageState {
    /// Sage's trackers overwrite one another without a lock, so a line that makes no sense is skipped.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        let mut state = Self::default();
        let lines = text.trim_start_matches('\u{feff}').lines();
        for (key, value) in lines.filter_map(|line| line.split_once('=')) {
            let value = value.trim();
            let time = value.parse().ok();
            match key.trim() {
                "last_source_edit" => state.last_source_edit = time.or(state.last_source_edit),
                "last_test_run" => state.last_test_run = time.or(state.last_test_run),
                "last_test_session" if !value.is_empty() => {
                    state.last_test_session = Some(value.to_owned());
                }
                _ => {}
            }
        }
        (state != Self::default()).then_some(state)
    }
}

impl Ledger {
    /// `None` if there is no such file, or nothing in it that we know.
    pub fn sage_state(&self) -> Option<SageState> {
        if !self.has_tmp().ok()? {
            return None;
        }
        SageState::parse(&disk::read(&self.tmp.join("verify-state")).ok()??)
    }
}
