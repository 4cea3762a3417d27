//! Spares a hook from checking the ledger's layout again for each of its few uses of it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Longer than an ordinary call takes, and far shorter than a test run, which may remove the files.
const HOLDS_FOR: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Found {
    Readable,
    Writable,
}

/// What the last check found, and when.
#[derive(Debug, Default)]
pub struct Recent(Mutex<Option<(Found, Instant)>>);

impl Recent {
    pub fn shows(&self, wanted: Found) -> bool {
        let last = self.0.lock().ok().and_then(|last| *last);
        last.is_some_and(|(found, at)| found >= wanted && at.elapsed() < HOLDS_FOR)
    }

    pub fn note(&self, found: Found) {
        if let Ok(mut last) = self.0.lock() {
            *last = Some((found, Instant::now()));
        }
    }
}
