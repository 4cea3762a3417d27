//! The state that the Sage framework's own verify scripts keep. We only read it.

use sage_policy::SageState;

use crate::{Ledger, disk};

/// Reads `key=value` lines, with times in milliseconds since the epoch. Sage's trackers overwrite
/// one another without a lock, so a line that makes no sense is skipped.
pub(crate) fn parse(bytes: &[u8]) -> Option<SageState> {
    let (text, mut state) = (sage_text::decode_lossy(bytes), SageState::default());
    let lines = text.lines();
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
    (state != SageState::default()).then_some(state)
}

impl Ledger {
    /// `None` if there is no such file, or nothing in it that we know.
    pub fn sage_state(&self) -> Option<SageState> {
        if !self.has_tmp().ok()? {
            return None;
        }
        parse(&disk::read(&self.tmp.join("verify-state")).ok()??)
    }
}
