//! The events that a session's hooks have lately seen, for hosts that deliver one several times.

use sage_policy::SessionId;

use crate::{Ledger, digest, disk};

const FILE: &str = "seen";
/// Enough for the events of other subagents that come between two copies of one.
const KEPT: usize = 16;

impl Ledger {
    /// Notes an event, and tells whether it had been noted. In doubt it had not.
    pub fn is_repeat(&self, session: &SessionId, event: &str) -> bool {
        let Ok(dir) = self.writable_session(session) else {
            return false;
        };
        let (path, event) = (dir.join(FILE), digest(event.as_bytes()));
        let line = disk::first_line(&path).unwrap_or_default();
        let line = String::from_utf8_lossy(&line);
        if line.contains(&event) {
            return true;
        }
        let latest = [&*event].into_iter().chain(line.split(' ')).take(KEPT);
        let _ = disk::overwrite(&path, Vec::from_iter(latest).join(" ").as_bytes());
        false
    }
}
